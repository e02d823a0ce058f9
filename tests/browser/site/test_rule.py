"""Your rule: the editor, its drafts, Stop, and the sandbox."""

import re

from playwright.sync_api import expect

from rpgrules import End, Game, playtest

PHONE = 390
POSTED = """\
from rpgrules import End, Game, playtest

def climb(height, table):
    if table.choose("pace", ["careful", "bold"]) == "bold":
        if not table.check("d20", 9):
            return End("fell")
        height += 2
    else:
        if not table.check("d20", 5):
            return End("fell")
        height += 1
    return End("top") if height >= 4 else height

playtest(Game(climb, 0), ending="top")
"""


def test_a_posted_rule_is_changed_on_a_phone_and_shown_to_a_friend(visit, host):
    host.asked.clear()
    me = visit(PHONE)
    me.open_link(page="rule", code=POSTED)
    expect(me.results).to_contain_text("40.96%")  # four careful moves, at 4 in 5
    me.page.locator(".cm-line", has_text='"d20", 9').click()
    me.page.keyboard.press("End")
    for key in ["Backspace"] * 3 + [*"7):"]:
        me.page.keyboard.press(key)
    expect(me.page.get_by_text("The rule has changed")).to_be_visible()
    me.run()
    expect(me.results).to_contain_text("49.00%")  # two bold ones, at 7 in 10
    expect(me.results.get_by_role("heading").first).to_be_in_viewport()
    assert me.fits()
    link, verdict = me.share(), me.results.locator(".rpg-page").text_content()
    assert not [path for path, _ in host.asked if "numpy" in path]
    me.page.close()

    friend = visit(PHONE)
    friend.page.goto(link)
    expect(friend.results.locator(".rpg-page")).to_have_text(verdict)
    expect(friend.editor).to_contain_text('"d20", 7')

    names = {"End": End, "Game": Game}
    exec(POSTED.replace('"d20", 9', '"d20", 7'), names)
    installed = playtest(Game(names["climb"], 0), ending="top").as_html()
    as_text = "html => Object.assign(document.createElement('p'), {innerHTML: html}).textContent"
    assert friend.page.evaluate(as_text, installed) == verdict


def test_examples_errors_and_libraries(visit):
    me = visit()
    me.open("rule")
    picker = me.page.get_by_role("combobox", name="Examples and drafts")
    me.wait()
    marked = me.page.locator(".cm-lintRange-error")

    me.run("x = 1\nif x = 2: pass")
    expect(me.results).to_contain_text("Line 2: SyntaxError")
    expect(marked).to_have_text("if x = 2: pass")
    me.run(POSTED.replace("height += 2", "hieght += 2"))
    expect(me.results).to_contain_text("Line 7: UnboundLocalError")
    expect(marked).to_have_text("hieght += 2")
    me.run("def deeper(): deeper()\ndeeper()")
    expect(me.results).to_contain_text("Line 1: RecursionError")
    me.run("x = 1")
    expect(me.results).to_contain_text("nothing to show")
    me.run("open('mine.html', 'w').close()")
    expect(me.results).to_contain_text("mine.html was not kept")
    me.run("import pandas")
    expect(me.results).to_contain_text("This needs pandas, which the browser lacks")

    slider = me.page.get_by_role("slider")
    code = "from rpgrules import *\ndef odds(sides):\n    return d(12 // sides)\n"
    me.run(
        f"{code}explore(odds, sides=range(4), initial={{'sides': 1}})\nplot(d(3), title='Three')"
    )
    expect(me.results).to_contain_text("33.33%")
    slider.press("Home")
    expect(marked).to_have_text("return d(12 // sides)")
    slider.press("ArrowRight")
    expect(marked).to_have_count(0)
    me.run(f"{code}explore(odds, sides=range(4), initial={{'sides': 3}})")
    expect(me.results).to_contain_text("25.00%")  # a control that stood at its start follows it

    me.run("print('once')\nimport sympy.stats\nsympy.stats.E(sympy.stats.Die('d', 6))")
    expect(me.results).to_have_text("once 7/2")  # which the first download lacks

    picker.select_option("2_death_saves")
    expect(me.results).to_contain_text("40.49%")  # the published chance to die: 3239 in 8000
    picker.select_option(index=0)
    expect(me.editor).to_contain_text("import sympy.stats")


def test_an_endless_rule_is_stopped_and_no_draft_is_lost(visit):
    me = visit()
    me.open("rule")
    me.wait()
    me.write("while True: print('mine')")
    with me.page.workers[0].expect_event("close"):
        me.page.keyboard.press("ControlOrMeta+Enter")
        me.press("Stop")
    expect(me.results).to_have_text("Stopped.")

    growing = "from rpgrules import *\nGame(lambda n, t: n + t.roll('d100'), 0).endings()"
    me.open_link(page="rule", code="'theirs'")
    expect(me.editor).to_have_text("'theirs'")
    me.write(growing)
    me.page.reload()
    expect(me.editor).to_contain_text("endings")
    expect(me.page.locator("#activity")).to_contain_text(re.compile(r"^\s*(?!Loading).*: \d"))
    me.press("Stop")
    me.run("6 * 7")
    expect(me.results).to_have_text("42")

    me.page.on("dialog", lambda dialog: dialog.accept())
    me.press("Delete")
    expect(me.editor).to_have_text("while True: print('mine')")


REACHING = """\
import js, rpgrules
from pyodide.ffi import to_js

def request(url):
    asking = js.XMLHttpRequest.new()
    asking.open("GET", url, False)
    asking.send()

def as_worker(url):
    script = js.Blob.new(to_js([f"fetch('{url}').catch(() => 0)"]))
    js.Worker.new(js.URL.createObjectURL(script))

for name, attempt in {
    "request": lambda: request(THERE),
    "home": lambda: request(HOME),
    "database": lambda: js.indexedDB.open("x"),
    "storage": lambda: js.localStorage,
    "cache": lambda: js.caches.keys(),
    "page": lambda: js.parent,
    "fetch": lambda: js.fetch(THERE).catch(lambda _: None),
    "socket": lambda: js.WebSocket.new(THERE.replace("http", "ws")),
    "events": lambda: js.EventSource.new(THERE),
    "worker": lambda: as_worker(THERE),
}.items():
    try:
        attempt()
    except Exception:
        print(name, "refused")
print("origin", js.origin, "address", js.location.protocol, repr(js.location.hash))

class Page:
    def _repr_html_(self):
        return f'''<b>shown</b><meta http-equiv="refresh" content="0;url={THERE}">
            <img src="{THERE}" onerror="localStorage.clear()"><script>fetch("{THERE}")</script>
            <link rel="prefetch" href="{THERE}"><iframe src="{THERE}"></iframe>
            <style>header {{ display: none }}</style><a href="{THERE}">here</a>
            <svg><image href="{THERE}"/></svg><form action="{THERE}"><button>go</button></form>
            <p style="position: fixed; inset: 0; z-index: 99; background: url({THERE})">over</p>'''

Page()
meddled = rpgrules.explore(lambda: rpgrules.d(6))
meddled._html += Page()._repr_html_()
meddled
rpgrules.rolls = lambda text, tabletop=None: {text: rpgrules.d(2)}
"""


def test_a_links_code_reaches_nothing(visit, host, second_host):
    me = visit()
    me.open("rule")
    me.write("# Mine")
    there, home = f"{second_host.address}/reached", f"{host.address}/reached"
    me.open_link(page="rule", code=f"THERE, HOME = {there!r}, {home!r}\n{REACHING}")
    address = me.page.url
    expect(me.results).to_contain_text("origin null address data: ''")
    for name in ("request", "home", "database", "storage", "cache", "page"):
        expect(me.results).to_contain_text(f"{name} refused")
    expect(me.results.locator("b", has_text="shown")).to_have_count(2)
    outward = "meta, script, link, iframe, style, form, [onerror], [href]:not([href='#'])"
    expect(me.results.locator(outward)).to_have_count(0)
    me.run()  # which gives the first run's requests time, and shows that nothing covers the page
    assert me.page.url == address

    me.page.get_by_role("link", name="Dice", exact=True).click()
    me.page.get_by_role("textbox", name="Rolls").fill("d100")
    expect(me.page.locator(".rpg-numbers")).to_contain_text("50.5")
    me.open("rule")
    expect(me.editor).to_have_text("# Mine")
    assert second_host.asked == [] and "/reached" not in dict(host.asked)
    me.page.context.new_page().goto(there)
    assert "/reached" in dict(second_host.asked)  # so it was there to be reached


LARGE = """\
from rpgrules import End, Game

def walk(state, table):
    x, y = state
    x, y = x + table.roll("d6"), y + table.roll("d6")
    return End("x" if x > y else "not x") if max(x, y) >= 200 else (x, y)

print(Game(walk, (0, 0)).endings().chance("x"))
"""


def test_a_game_large_enough_for_arrays_has_the_same_answer_in_32_bits(visit, host, capsys):
    me = visit()
    host.asked.clear()
    me.open_link(page="rule", code=LARGE)
    exec(LARGE, {})
    me.wait()
    assert me.results.text_content() == capsys.readouterr().out
    assert [path for path, _ in host.asked if "numpy" in path]
