import nbformat
import pandas
import pytest
import sympy
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from nbclient import NotebookClient

from rpgrules import Distribution, d, dice, plot


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


@pytest.mark.parametrize(
    ("showing", "expected"),
    [
        ("exactly", [0.25] * 4),
        ("At Least", [1, 0.75, 0.5, 0.25]),
        ("at_most", [0.25, 0.5, 0.75, 1]),
    ],
)
def test_a_distribution_is_bars_in_percent(showing, expected):
    ax = plot(d(4), showing=showing)
    assert isinstance(ax, Axes) and heights(ax) == expected
    assert ax.yaxis.get_major_formatter()(0.25) == "25%"


def test_numbers_words_and_curves():
    assert heights(plot(sympy.Rational(7, 2))) == [3.5]
    assert heights(plot(Distribution({"hit": 3, "miss": 1}), showing="at least")) == [0.75, 0.25]
    ax = plot({"_a": {1: 2, 2: 4}, "b": {1: 3, 2: sympy.oo}})
    assert list(ax.lines[0].get_ydata()) == [2, 4]
    assert [text.get_text() for text in ax.get_legend().texts] == ["_a", "b"]
    assert ax._repr_png_().startswith(b"\x89PNG")


def test_words_make_a_grid_of_advice():
    ax = plot({"fresh": {1: "try", 2: "try"}, "tired": {1: "try", 2: "rest"}})
    assert [text.get_text() for text in ax.texts] == ["try", "try", "try", "rest"]


def test_an_endless_chart_says_what_lies_past_its_edge():
    assert "over 23: 0.08%" in plot(dice("d6!")).texts[0].get_text()


def test_it_draws_on_the_users_axes():
    ax = Figure().subplots()
    assert plot(d(2), ax=ax) is ax and heights(ax) == [0.5, 0.5]


@pytest.mark.parametrize(
    ("result", "cause"), [(sympy.Symbol("p"), "formula"), (object(), "Give a")]
)
def test_what_cannot_be_charted_is_explained(result, cause):
    with pytest.raises(TypeError, match=cause):
        plot(result)


@pytest.mark.slow
def test_a_chart_shows_once_wherever_it_stands_in_a_cell():
    cells = [
        "from rpgrules import d, plot; plot(d(4))",
        "plot(d(4));",
        "for n in 4, 6: plot(d(n))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [*cells, "pass"])])
    shown = [cell.outputs for cell in NotebookClient(notebook).execute().cells]
    assert [sum("image/png" in each.data for each in outputs) for outputs in shown] == [1, 1, 2, 0]
    assert shown[1][0].data["text/plain"].count("25.00%") == 4  # the numbers that nbval checks


def test_rows_that_disagree_are_refused():
    advice = pandas.DataFrame({"roll": [4, 4, 5, 5], "best": ["keep", "reroll", "keep", "keep"]})
    with pytest.raises(ValueError, match=r"Rows disagree at Roll 4\. Keep the column"):
        plot(advice)


@pytest.mark.parametrize(("result", "hint"), [(None, "return"), ("2d6", r"dice\('2d6'\)")])
def test_a_likely_slip_gets_a_hint(result, hint):
    with pytest.raises(TypeError, match=hint):
        plot(result)


def test_a_list_of_rolls_is_labelled_by_their_notation():
    legend = plot([d(6), dice("2d4")]).get_legend()
    assert [text.get_text() for text in legend.texts] == ["1: d6", "2: 2d4"]
