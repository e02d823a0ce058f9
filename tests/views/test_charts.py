import io
from typing import NamedTuple

import charts
import icepool
import nbformat
import numpy
import pandas
import pytest
import sympy
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from nbclient import NotebookClient
from sympy import Rational

from rpgrules import Distribution, End, Game, d, dice, explore, plot, sweep
from rpgrules.common.exact_frames import exact_frame
from rpgrules.views import markup
from rpgrules.views.data import Look
from rpgrules.views.layout import Scale, arrange
from rpgrules.views.result_to_data import read
from rpgrules.views.view import view_of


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


def test_an_endless_roll_has_no_chance_below_its_lowest_outcome():
    rows = checked({"low": d(4), "high": dice("d6!") + 2}).table(summary=False)
    assert [row[2] for row in rows[1:4]] == ["0%", "0%", "16.67%"]
    far = checked({"far": d(2) - 99, "either way": dice("d6!") - dice("d6!")}).table(summary=False)
    assert far[1] == ["-98", "50.00%", ""]  # it is counted in the row for all that lies under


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


def test_rows_with_one_name_are_refused():
    hits = pandas.DataFrame({"hits": [1, 2, 3]}, index=[4, 4, 5])
    for result in hits, hits["hits"]:
        with pytest.raises(ValueError, match="Several rows are called 4"):
            plot(result)


@pytest.mark.parametrize(("result", "hint"), [(None, "return"), ("2d6", r"dice\('2d6'\)")])
def test_a_likely_slip_gets_a_hint(result, hint):
    with pytest.raises(TypeError, match=hint):
        plot(result)


def test_a_list_of_rolls_is_labelled_by_their_notation():
    legend = plot([d(6), dice("2d4")]).get_legend()
    assert [text.get_text() for text in legend.texts] == ["1: d6", "2: 2d4"]


def checked(result, **look):
    """The view of a result, once its chart has been held to its table."""
    view = view_of(read(result, look.get("heat", False)), Look(**look))
    charts.check(view)
    return view


def test_a_plain_number_is_never_guessed_to_be_a_chance():
    for look in ({}, {"ylabel": "Chance", "title": "Odds"}):
        assert checked({"damage": 0.6}, **look).table()[1] == ["damage", "0.6"]
    assert checked({"hit": 0.6}, percent=True).table()[1] == ["hit", "60.00%"]


@pytest.mark.parametrize("index", [(4, 6, 8), (1, 2, 3), (0, 1, 2)])
def test_a_table_of_curves_is_one_whatever_its_index(index):
    gains = pandas.DataFrame({n: {"a": sympy.Rational(n + 1, 7), "b": 0, "c": 1} for n in index}).T
    assert checked(gains, heat=True).table()[0][1:] == [*map(str, index)]
    assert [series.label for series in checked(gains).data.series] == ["a", "b", "c"]


def test_a_users_table_has_a_series_for_each_column():
    ax = plot(pandas.DataFrame({"fighter": [10, 16], "wizard": [6, 10]}))
    assert [list(line.get_ydata()) for line in ax.lines] == [[10, 16], [6, 10]]
    assert checked(pandas.DataFrame({"a": [1, pandas.NA, 2]})).table()[2] == ["1", ""]
    named = pandas.DataFrame({"weapon": ["axe", "bow"], "damage": [7, 5]})
    assert checked(named).table() == [["weapon", "damage"], ["axe", "7"], ["bow", "5"]]


def test_a_frame_of_ours_can_set_columns_aside():
    frame = exact_frame(
        {"loot": [1, 3], "alive": [1, 0.5], "plan": "x"}, value="alive", aside=["plan"]
    )
    assert checked(frame).table() == [["Loot", "Alive"], ["1", "1"], ["3", "0.5"]]


def test_our_own_tables_say_what_they_are():
    grid = sweep(lambda a, b: sympy.Rational(a, b), a=[0.5, 1, 2], b=[3, 4])
    assert [series.label for series in checked(grid[grid.a > 0.5]).data.series] == ["3", "4"]
    assert checked(dice("d6!").to_frame()).notes == ["Off the chart, over 23: 0.08%"]
    assert checked(sweep(lambda outcome: outcome / 4, outcome=[1, 2])).table()[1] == ["1", "0.25"]
    assert checked(Distribution({"over 3": 1, "under 3": 1}).to_frame()).notes == []


DAMAGE = Distribution({0: 6} | dict.fromkeys(range(11, 17), 1))


def test_at_least_steps_across_a_gap():
    assert heights(plot(DAMAGE, showing="at least"))[:13] == [1, *[0.5] * 11, 5 / 12]
    both = plot({"a": DAMAGE, "b": d(2)}, showing="at most")
    assert list(both.lines[0].get_ydata()[:11]) == [0.5] * 11
    far = plot({"a": DAMAGE * 100, "b": d(2) / 3}, showing="at least")
    assert far.lines[0].get_drawstyle() == "steps-pre"


def test_a_line_of_exact_chances_drops_to_zero_in_a_gap():
    line = plot({"a": DAMAGE, "b": DAMAGE + 1, "c": DAMAGE - 1}).lines[0]
    assert numpy.interp([4, 8], *line.get_data()).tolist() == [0, 0]


def test_an_icepool_die_is_odds():
    assert heights(plot(2 @ icepool.d2)) == [0.25, 0.5, 0.25]
    assert d(6) + icepool.d6 == dice("2d6") and (dice("d6!") - icepool.d6).mean() == Rational(7, 10)
    shown = explore(lambda die, n: n @ die, die=icepool.d2, n=range(1, 4))
    assert list(shown.controls) == ["n"] and "50.00%" in repr(shown)
    with pytest.raises(TypeError):
        icepool.d6 + d(6)


class Saves(NamedTuple):
    passed: int
    failed: int


def saves(state, table):
    if max(state) == 3:
        return End("a long name for what comes of three of a kind")
    return (
        Saves(state.passed + 1, state.failed)
        if table.chance(0.55)
        else Saves(state[0], state[1] + 1)
    )


def test_pairs_make_a_map():
    view = checked(Game(saves, Saves(0, 0)).after(2), heat=True)
    assert view.table()[:2] == [["Failed / Passed", "0", "1", "2"], ["0", "0%", "0%", "30.25%"]]


def test_long_names_are_written_whole():
    odds = Game(saves, Saves(0, 0)).after(4)
    checked(odds)
    labels = [*(ax := plot(odds)).texts, *ax.get_xticklabels()]
    assert set(map(str, odds)) <= {" ".join(text.get_text().split()) for text in labels}
    checked({f"a rather long name, number {n}": {"one": n, "two": -n} for n in range(9)})


def test_words_that_do_not_fit_a_grid_get_letters_and_a_key():
    advice = {
        row: {n: ["counterattack", "cautious retreat"][n % 2] for n in range(20)} for row in "ab"
    }
    checked(advice)
    keys = [text.get_text() for text in plot(advice).get_legend().texts]
    assert keys == ["CR: cautious retreat", "C: counterattack"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "result",
    [
        {n: {x: n * x for x in range(5)} for n in range(25)},
        dice("10d100"),
        d(1),
        {1: 0, 2: 0},
        {1: sympy.oo, 2: 5},
        {10**9: 3e12, 2 * 10**9: -4e12},
        Distribution({0: 1, 10**6: 1, 10**6 + 1: 1}),
    ],
)
def test_awkward_results_stay_readable(result):
    checked(result)


def test_dollars_stay_text_on_the_users_axes():
    text, figure = "Loot: $5 at 50% or $10", Figure()
    names = {"title": text, "xlabel": text, "ylabel": text, "legend": text}
    ax = plot({text: {text: 1}, "b": {text: 2}}, ax=figure.subplots(), **names)
    figure.savefig(io.BytesIO())
    assert ax.get_title("left") == text


@pytest.mark.parametrize("other", ["halves", "thirds", "offset"])
def test_a_line_keeps_to_its_own_outcomes(other):
    beside = {"halves": 8 @ d(6) / 2, "thirds": 8 @ d(6) / 3, "offset": 8 @ d(6) + Rational(1, 2)}
    rolls = {"a": dice("2d6!"), "b": beside[other], "c": 2 * (3 @ d(4))}
    checked(rolls)
    exploding, _, doubled = plot(rolls).lines
    assert min(numpy.interp(numpy.arange(2, 20, 0.25), *exploding.get_data())) > 0
    assert min(numpy.interp(range(6, 25), *doubled.get_data())) > 0


def test_a_line_does_not_bridge_two_far_outcomes():
    line = plot({"all or nothing": Distribution({0: 1, 20: 1}), "b": d(20), "c": d(8)}).lines[0]
    assert numpy.interp([1, 10, 19], *line.get_data()).tolist() == [0, 0, 0]


def test_names_that_would_read_alike_are_told_apart():
    first, second = ("a long name " * 20 + end for end in "AB")
    assert view_of(read({first: d(2), second: d(3)}), Look()).table()[0][1:] == [first, second]
    rows = view_of(read({first: 1, second: 2}), Look()).table()
    assert rows[1:] == [[first, "1"], [second, "2"]]
    assert checked({1: d(2), "1": d(3)}).table()[0][1:] == ["1", "1 (2)"]


def test_an_error_among_results_is_a_note():
    view = checked({"axe": d(2), "bow": ValueError("No such die."), "huge": d(20_001)})
    assert [series.label for series in view.data.series] == ["axe"]
    assert view.notes == [
        "bow: No such die.",
        "huge: There are 20,001 outcomes, and a chart holds 20,000 at most.",
    ]
    assert checked({"a": 1, "b": ValueError("b is unknown")}).notes == ["b is unknown"]
    with pytest.raises(ValueError, match="a: One\nb: Two"):
        plot({"a": ValueError("One"), "b": ValueError("Two")})


def test_how_a_roll_was_read_comes_above_its_chart():
    view = checked({"Fireball": dice("8d6"), "plain": d(4) + d(4)})
    assert view.readings == [f"Fireball: {dice('8d6').reading}"]
    html = markup.figure(view, arrange(view, 560, Scale()))
    assert html.index("rpg-reading") < html.index("<svg")
