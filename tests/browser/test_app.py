import re

import pytest
from in_browser import MISFITS, button, download, row
from playwright.sync_api import expect

PYTHON = r"import |def |Run All|Error|Traceback|rpgrules\.|\w\(\w+=|True|False|as code"


def test_the_app_by_keyboard_on_a_phone(servers, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(servers.start("app"))
    explorer = page.locator(".rpg-live").first
    expect(explorer).to_be_visible(timeout=120_000)
    expect(page).to_have_title("Start here - rpgrules")
    slider = explorer.get_by_role("slider", name="Six sided dice")
    for _ in range(20):
        if not slider.evaluate("slider => slider == document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(row(explorer, "10")).to_have_text(["10", "6.94%"])
    for _ in range(2):
        button(explorer, "Pin").press("Space")
        explorer.get_by_role("slider", name="Bonus").press("ArrowRight")
    button(explorer, "Export").press("Space")
    legend = ["Bonus: 3", "Bonus: 4", "Bonus: 5"]
    expect(explorer.locator(".rpg-legend li")).to_have_text(legend)
    assert explorer.evaluate(MISFITS) == []
    assert download(page, explorer, "PNG").path().read_bytes().startswith(b"\x89PNG")

    roll = page.get_by_role("textbox", name="Roll")
    for typed, answer in [
        ("2d", "no number of sides"),
        ("9999d999", "too large"),
        ("d66", "sides"),
        ("5d10>=8", "count those that show 8 or more"),
    ]:
        roll.fill(typed)
        roll.press("Enter")
        expect(page.locator(".rpg-answer").last).to_contain_text(answer)
        assert not re.findall(PYTHON, page.inner_text("body"))

    page.reload()
    expect(explorer.locator(".rpg-legend li")).to_have_text(legend)
    servers.stop()
    slider.press("Home")
    expect(explorer.get_by_role("status")).to_contain_text("Reload the page")
    expect(explorer.locator(".rpg-settings")).to_have_text("Six sided dice: 3")


@pytest.mark.parametrize(
    "name",
    ["Recharge dice", "Five ways to limit a hero", "Dice of many games", "Playtest your rule"],
)
def test_the_pages_link_to_each_other_and_speak_no_python(servers, page, name):
    page.goto(servers.start("app"))
    for title in (name, "Start here"):
        page.get_by_role("navigation").get_by_role("link", name=title).press(
            "Enter", timeout=120_000
        )
        expect(page).to_have_title(f"{title} - rpgrules")
        expect(page.locator(".rpg-live").first).to_be_visible(timeout=120_000)
        assert not re.findall(PYTHON, page.inner_text("body"))
        expect(page.get_by_role("link", name="Write your own rule")).to_have_count(0)
