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


def test_pin_and_download_from_the_keyboard(lab):
    explorer = lab.locator(".rpg-explorer").first
    explorer.get_by_role("button", name="Pin", exact=True).press("Space")
    expect(explorer.get_by_role("button", name="Unpin")).to_be_visible()
    explorer.get_by_role("slider").last.press("ArrowRight")
    expect(explorer.locator("th")).to_have_text(["Damage dealt", "Bonus: 3", "Bonus: 4"])
    explorer.get_by_role("button", name="Export").press("Space")
    with lab.expect_download() as download:
        explorer.get_by_role("link", name="CSV").press("Enter")
    assert download.value.suggested_filename == "damage.csv"
    assert ",1/6,0.1388888888888889,5/36" in download.value.path().read_text(encoding="utf-8")


def test_arrow_keys_work_a_selector(lab):
    explorer = lab.locator(".rpg-explorer").first
    explorer.get_by_role("combobox").first.press("ArrowDown")
    expect(row(explorer, "10")).to_have_text(["10", "58.33%"])  # at least 7 on 2d6


def test_a_drag_ends_on_its_last_value_and_an_error_clears(lab):
    explorer = lab.locator(".rpg-explorer").first
    explorer.get_by_role("slider").last.hover()
    lab.mouse.down()
    for x in (1300, 0, 1300):
        lab.mouse.move(x, 400, steps=30)
    lab.mouse.up()
    expect(row(explorer, "mean")).to_have_text(["mean", "13"])

    explorer = lab.locator(".rpg-explorer").last
    explorer.evaluate("element => element.scrollIntoView()")
    for notation, shown in [("2d<b>", "Cannot read the dice '2d<b>'"), ("d8", "12.50%")]:
        explorer.get_by_role("textbox").fill(notation)
        explorer.get_by_role("textbox").press("Enter")
        expect(explorer.locator(".rpg-numbers")).to_contain_text(shown)
    expect(explorer.get_by_role("alert")).to_have_count(0)


def test_the_app_has_sliders_and_no_code(serve, page):
    page.goto(serve("app"))
    with page.expect_popup() as opened:
        page.get_by_text("00_start_here.ipynb").dblclick()
    page = opened.value
    explorer = page.locator(".rpg-explorer").first
    explorer.get_by_role("slider").first.press("ArrowRight", timeout=90_000)
    expect(row(explorer, "10")).to_have_text(["10", "6.94%"])
    assert "import" not in page.inner_text("body")
