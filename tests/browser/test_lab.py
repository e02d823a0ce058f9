from playwright.sync_api import expect


def row(explorer, name):
    return explorer.locator(f"tr:has(td:first-child:text-is('{name}')) td")


def test_a_slider_gives_the_right_new_number(lab):
    explorer = lab.locator(".rpg-explorer").first
    expect(row(explorer, "10")).to_have_text(["10", "16.67%"])
    before = explorer.locator("img").get_attribute("src")
    explorer.get_by_role("slider").first.press("ArrowRight")
    expect(row(explorer, "10")).to_have_text(["10", "6.94%"])  # 3d6 makes 7 in 15 ways of 216
    expect(explorer.locator("img")).not_to_have_attribute("src", before)
