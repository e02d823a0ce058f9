"""What the browser tests do again and again."""

from playwright.sync_api import expect

# Each label of a chart that leaves its picture or the screen, or lies on another.
MISFITS = """explorer => {
  const found = [], screen = document.documentElement.clientWidth;
  for (const part of explorer.querySelectorAll("label, button, input, .rpg-legend li, .rpg-numbers"))
    if (part.getBoundingClientRect().right > screen) found.push(`off the screen: ${part.outerHTML}`);
  for (const svg of explorer.querySelectorAll(".rpg-plot")) {
    const all = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map(x => [x.textContent, x.getBoundingClientRect()]);
    labels.forEach(([text, a], i) => {
      if (a.left < all.left - 1 || a.right > all.right + 1 || a.top < all.top - 1 || a.bottom > all.bottom + 1)
        found.push(`clipped: ${text}`);
      for (const [other, b] of labels.slice(0, i))
        if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2)
          found.push(`${text} on ${other}`);
    });
  }
  return found;
}"""  # noqa: E501


def row(explorer, name):
    return explorer.locator(f"tr:has(td:first-child:text-is('{name}')) td")


def button(explorer, name):
    return explorer.get_by_role("button", name=name, exact=True)


def run_all(page):
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu [data-command='runmenu:run-all']").click()
    return page.locator(".rpg-live")


def download(page, explorer, name):
    with page.expect_download() as started:
        explorer.get_by_role("link", name=name).press("Enter")
    return started.value
