import charts
import pytest
from in_browser import MISFITS

from rpgrules.views import markup
from rpgrules.views.explorer.answers import as_html
from rpgrules.views.layout import Scale


@pytest.mark.parametrize("path", charts.NOTEBOOKS, ids=lambda path: path.stem)
def test_every_chart_of_a_notebook_fits_a_phone_and_a_desk(path, page, monkeypatch):
    explorers, plots = charts.run(path, monkeypatch)
    sheets = markup.asset("markup.css", "explorer/explorer.css")
    style = f"body {{ margin: 0; font-family: sans-serif }} {sheets}"
    for width in (300, 340, 560):
        page.set_viewport_size({"width": width, "height": 800})
        for view in [*plots, *(explorer.view for explorer in explorers)]:
            body = as_html(view, width, Scale.roomy())
            shown = f'<div class="rpg-answer">{body}</div>'
            page.set_content(f'<style>{style}</style><div class="rpg-explorer">{shown}</div>')
            assert page.locator(".rpg-explorer").evaluate(MISFITS) == [], (view.title, width)
