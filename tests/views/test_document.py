"""Pages, and the charts in them."""

import re
import subprocess
import sys

import mistune
import pytest
from sympy import Rational

from rpgrules import dice
from rpgrules.views.data import Look
from rpgrules.views.document import Chart, Document, Heading, Items, Paragraph, TextTable
from rpgrules.views.layout import Scale, arrange


class Page(Document):
    def __init__(self, *blocks):
        self.blocks = blocks

    def _write(self):
        return [Heading("A <page>", 2), *self.blocks]


def test_a_chart_is_a_picture_in_html_and_a_table_elsewhere():
    page = Page(Chart({"<won>": Rational(7, 12), "lost": Rational(5, 12)}, Look(percent=True)))
    assert page.as_html().count('class="rpg-bar"') == 4  # two bars, at two widths
    assert "&lt;won&gt;: 58.33%</tspan>" in page.as_html() and "<won>" not in page.as_file()
    assert r"| \<won\> | 58.33% |" in page.as_markdown() and "<won>  58.33%" in repr(page)
    assert "<title>A &lt;page&gt;</title>" in page.as_file()


def test_an_estimate_is_drawn_and_written_with_its_interval():
    intervals = {"best": (0.5, 0.7), "never seen": (float("nan"),) * 2}
    chart = Chart({"best": 0.6, "never seen": 0.0}, Look(percent=True), intervals)
    laid = arrange(chart.view, 300, Scale())
    assert [whisker.xs for whisker in laid.whiskers] == [(0.5, 0.7)] and laid.x.high >= 0.7
    assert "60.00% (50.00% to 70.00%)" in chart.plain and "95% interval" in chart.plain
    assert "nan" not in chart.html


@pytest.mark.parametrize(
    "text", ["1. Attack", "12) Attack", "- Attack", "+ 3", "---", "- - -", "1.", "# a", "> a", "-3"]
)
def test_text_stays_text_in_markdown(text):
    blocks = Paragraph(text), Items([text]), TextTable([["a"], [text]])
    for block, tag in zip(blocks, ("p", "li", "td"), strict=True):
        html = mistune.html(block.markdown)
        assert re.findall(f"<{tag}[^>]*>(.*)</{tag}>", html) == [text.replace(">", "&gt;")]


def test_a_chart_of_a_roll_says_how_it_was_read():
    assert dice("2d6").reading in Chart(dice("2d6")).plain


@pytest.mark.slow
def test_a_page_with_advice_needs_no_heavy_library():
    code = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "scipy", "pandas", "matplotlib", "IPython"]))
from rpgrules import End, Game
from rpgrules.views.document import Chart
game = Game(lambda _, table: End(table.choose("go", ["in", "out"])), 0)
print(Chart(game.best(ending="in").grid("state")).html)
"""
    assert "in (gains 1)" in subprocess.check_output([sys.executable, "-c", code], text=True)
