// The browser's side of an explorer. Its answers come from Python, or from the `store` of a page.
// One request is out at a time, and the next carries the controls as they then stand.
async function explorer(root, store) {
  if (!root || root.started) return;
  root.started = true;
  const SHOW_BUSY = 250, GIVE_UP = 2500, DOUBT = 8000; // milliseconds
  const find = selector => root.querySelector(selector);
  const all = selector => [...root.querySelectorAll(selector)];
  const watch = (element, action) =>
    new MutationObserver(action).observe(element, { childList: true, subtree: true });
  const needed = [".rpg-tools", ".rpg-answer", ...(store ? [] : [".rpg-replies", ".rpg-previews", ".rpg-requests *"])];
  while (!needed.every(find)) await new Promise(done => setTimeout(done, 20));

  const about = () => JSON.parse(find(".rpg-answer").dataset.about);
  const start = store ? store.start : about().start;
  const me = Math.random().toString(36).slice(2);
  const memory = about().remember !== false && !store &&
    JSON.stringify([location.pathname, about().remember, start, find(".rpg-form").textContent]);
  let pins = [], style = "", out = null, waiting = [], count = 0, shownWidth = 560, clock, near;

  // The controls

  const controls = () => all("[data-key]");
  function valueOf(control) {
    if (control.type == "checkbox") return control.checked;
    if (control.options) return control.selectedIndex;
    return control.type == "text" ? control.value : Number(control.value);
  }
  function put(control, value) {
    if (control.type == "checkbox") control.checked = value;
    else if (control.options) control.selectedIndex = value;
    else control.value = value;
    if (control.type == "range") control.nextSibling.value = control.ariaValueNow = control.value;
    control.accepted = value;
  }
  const state = () => ({
    values: Object.fromEntries(controls().map(control => [control.dataset.key, valueOf(control)])),
    pins, style, showing: find("[data-tool=showing]").value,
  });
  function adopt(next) {
    for (const control of controls()) put(control, next.values[control.dataset.key]);
    ({ pins, style } = next);
    find("[data-tool=showing]").value = next.showing;
  }
  function offer({ hasTails, styles, code }) {
    const selector = find("[data-tool=style]");
    if (styles) {
      if ([...selector.options].map(option => option.text).join() != styles.join())
        selector.replaceChildren(...styles.map(name => new Option(name)));
      selector.value = styles.includes(style) ? style : styles[0];
      selector.hidden = !styles.length;
      find("[data-tool=showing]").hidden = !hasTails;
    }
    if (store) return;
    find("[data-do=unpin]").hidden = !pins.length;
    if (find(".rpg-export textarea")) find(".rpg-export textarea").value = code ?? "";
  }
  function width() {
    const room = (find(".rpg-chart") ?? find(".rpg-answer")).clientWidth || shownWidth;
    return [560, 480, 400, 340, 300, 260].find(least => least <= room) ?? 220;
  }

  // The line of status

  function say(text, kind = "", progress = null) {
    const status = find(".rpg-status");
    status.className = `rpg-status ${kind}`;
    status.replaceChildren(text);
    if (!progress) return;
    const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Progress" });
    if (progress.total) Object.assign(bar, { max: progress.total, value: progress.done });
    status.prepend(bar);
  }
  function tick() {
    const now = performance.now(), { began, heard, progress: [label, done, total] = [] } = out;
    if (now - began < SHOW_BUSY) return;
    root.classList.add("rpg-stale");
    if (!heard && now - began > GIVE_UP) {
      const remedy = memory ? "Reload the page, after starting the app again if it was stopped."
        : "If no cell is running, the server or the kernel has stopped: start it, and Run All Cells.";
      return say(`No reply, so the chart may not follow the controls: it is for the settings under its title. ${remedy}`, "rpg-error");
    }
    const counted = label ? `${label}: ${done.toLocaleString()}` : "Working";
    const doubt = now - (heard ?? began) > DOUBT ? ". No word lately: the server may have stopped." : "";
    const text = `${counted}${total ? ` of ${total.toLocaleString()}` : ""}`;
    say(`${text} (${Math.floor((now - began) / 1000)} s)${doubt}`, "", { done, total });
  }

  // Requests

  const previews = new Map();
  const fingerprint = ({ values, pins, showing, style, width }) =>
    JSON.stringify([values, pins, showing, style, width]);

  function ask(want) {
    if (memory) localStorage.setItem(memory, JSON.stringify(state()));
    if (!out) shownWidth = width();
    if (out) return (waiting = [...waiting.filter(each => each && each != want), want]);
    out = { id: `${me} ${count++}`, began: performance.now(), want };
    clock = setInterval(tick, 100);
    say("");
    if (store) return lookUp().then(() => finish({}));
    const fixed = all("[data-live]:not(:checked)").map(box => box.dataset.live);
    const open = !find(".rpg-export").hidden && !!find(".rpg-export textarea");
    const early = !want && previews.get(fingerprint({ ...state(), width: shownWidth }));
    if (early) find(".rpg-answer").innerHTML = early;
    previews.clear(); // their axes follow from the chart that was showing
    send({ ...state(), id: out.id, width: shownWidth, want, fixed, open, near });
  }
  function send(request) {
    const box = find(".rpg-requests textarea");
    box.value = JSON.stringify(request);
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
  function approach(key) { // lets Python work ahead on what the reader is likely to move next
    near = key;
    if (!store && !out) send({ id: `${me} ${count++}`, near });
  }
  function finish({ name, content, refusal }) {
    const { want } = out;
    clearInterval(clock);
    out = null;
    if (root.classList.contains("rpg-stale")) say("");
    root.classList.remove("rpg-stale");
    if (name) {
      const href = window.URL.createObjectURL(new Blob([bytes(content)]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => window.URL.revokeObjectURL(href), 60000);
    }
    if (want == "code") {
      find(".rpg-export textarea").select();
      navigator.clipboard?.writeText(about().code ?? "").then(() => say("Copied."), () => {});
    }
    if (waiting.length) ask(waiting.shift());
    else requestAnimationFrame(refit);
    if (refusal) say(refusal, "rpg-error");
  }
  const bytes = base64 => Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));

  async function lookUp() {
    const { values, showing } = state();
    const number = store.places.reduce((n, [key, all]) => n * all.length + all.indexOf(values[key]), 0);
    const packed = new Blob([bytes(store.batches[Math.floor(number / store.batch)])]).stream();
    const batch = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
    const answer = batch[number % store.batch];
    if (answer.problem) return (find(".rpg-answer").innerHTML = answer.problem);
    const how = answer.styles.includes(style) ? style : answer.styles[0] ?? "";
    const parts = answer.views[`${answer.hasTails ? showing : "exactly"} ${how}`];
    const chart = parts[shownWidth >= store.widths[0] ? 0 : 1];
    find(".rpg-answer").innerHTML = answer.parts[chart] + answer.parts[parts.at(-1)];
    offer(answer);
  }

  // What the reader does

  const actions = {
    reset() { adopt(start); ask("reset"); },
    pin() {
      const { values } = state(), same = pin => Object.keys(values).every(key => pin[key] == values[key]);
      if (find("[role=alert]") && !out) return say("There is no result to pin.", "rpg-error");
      if (pins.some(same)) return say("This result is pinned. Move a control to compare with it.");
      if (pins.length >= about().mostPins)
        return say(`${pins.length} pins is the most that a chart holds. Unpin to start again.`, "rpg-error");
      pins = [...pins, values];
      ask();
      say("Pinned. Move a control to compare with it.");
    },
    unpin() { pins = []; find("[data-do=pin]").focus(); ask(); },
    export(button) {
      button.ariaExpanded = find(".rpg-export").hidden;
      find(".rpg-export").hidden = !find(".rpg-export").hidden;
      ask();
    },
  };
  root.addEventListener("click", event => {
    const name = event.target.dataset?.do;
    if (!name) return;
    event.preventDefault();
    actions[name] ? actions[name](event.target) : ask(name);
  });
  root.addEventListener("input", ({ target }) => {
    if (target.type != "range") return;
    put(target, valueOf(target));
    ask();
  });
  root.addEventListener("change", ({ target }) => {
    if (!target.closest(".rpg-form") || target.type == "range" || target.dataset.live) return;
    if (target.dataset.tool == "style") style = target.value;
    if (target.type == "number") {
      const { min, max, step, value } = target, control = target.dataset.key ? target : target.previousSibling;
      if (value === "" || !target.checkValidity()) {
        const range = min ? `goes from ${min} to ${max}${step > 1 ? ` in steps of ${step}` : ""}` : "takes a number";
        put(control, control.accepted);
        return say(`${control.ariaLabel} ${range}, so it stays at ${control.accepted}.`, "rpg-error");
      }
      put(control, Number(value));
    }
    ask();
  });
  root.addEventListener("keydown", event => { // JupyterLab would take these as its own shortcuts
    const runs = event.key == "Enter" && (event.shiftKey || event.altKey);
    if (!(event.ctrlKey || event.metaKey || runs || event.key == "Escape")) event.stopPropagation();
  });
  const refit = () => !out && width() != shownWidth && ask();
  new ResizeObserver(refit).observe(root);

  // Starting

  if (store) {
    adopt(start);
    return ask();
  }
  function follow() { // an answer that this page did not ask for moves its controls
    if (!find(".rpg-answer") || !find(".rpg-tools")) return;
    if (!out && !about().id.startsWith(me)) adopt(about());
    offer(about());
    if (out && !out.want && about().id == out.id) finish({});
  }
  watch(find(".rpg-screen"), follow);
  new MutationObserver(() => { adopt(about()); follow(); })
    .observe(find(".rpg-tools").parentNode, { childList: true });
  watch(find(".rpg-replies"), () => {
    const reply = JSON.parse(find(".rpg-replies .widget-html-content").textContent || "{}");
    if (!out || reply.id != out.id) return;
    Object.assign(out, { heard: performance.now(), progress: reply.progress });
    if (reply.done) finish(reply);
  });
  watch(find(".rpg-previews"), () => {
    const text = find(".rpg-previews .widget-html-content").textContent;
    if (!text) return previews.clear(); // a cell has run, and may have changed the rule
    const { state, body } = JSON.parse(text);
    previews.set(fingerprint(state), body);
  });
  follow();
  root.classList.add("rpg-live");
  for (const kind of ["focusin", "pointerover"])
    root.addEventListener(kind, ({ target: { dataset } }) => {
      if (dataset.key && dataset.key != near) approach(dataset.key);
    });
  new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && approach(near))
    .observe(find(".rpg-form"));

  // A live explorer stands in for the saved note and picture, in the two outputs after it.
  const output = root.closest(".jp-OutputArea-child, .output_area, .display_data");
  function cover() {
    const note = output.nextElementSibling;
    if (!note?.querySelector(".rpg-saved")) return;
    note.querySelector("style")?.remove();
    for (const each of [note, note.nextElementSibling]) if (each) each.style.display = "none";
  }
  if (output) watch(output.parentNode, cover), cover();
  const kept = memory && localStorage.getItem(memory);
  if (kept) {
    adopt(JSON.parse(kept));
    ask();
  }
}
