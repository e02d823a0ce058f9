import charts
import pytest
from in_browser import MISFITS

from rpgrules.views import markup, screen
from rpgrules.views.arranging import arrange
from rpgrules.views.scale import Scale


@pytest.mark.parametrize("path", charts.NOTEBOOKS, ids=lambda path: path.stem)
def test_every_chart_of_a_notebook_fits_a_phone_and_a_desk(path, page, monkeypatch):
    explorers, plots = charts.run(path, monkeypatch)
    for width in (300, 340, 560):
        page.set_viewport_size({"width": width, "height": 800})
        for view in [*plots, *(explorer._view for explorer in explorers)]:
            body = markup.answer(view, arrange(view, width, Scale.roomy()))
            style = f"body {{ margin: 0; font-family: sans-serif }} {screen.CSS}"
            shown = screen.answer(body, {})
            page.set_content(f'<style>{style}</style><div class="rpg-explorer">{shown}</div>')
            assert page.locator(".rpg-explorer").evaluate(MISFITS) == [], (view.title, width)
