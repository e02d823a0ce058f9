"""A plan's table and its grid say where options tie, and how much each choice gains."""

import copy
import csv
import io

import charts
import pandas
import pytest
from sympy import Rational

from rpgrules import Game, advice, d, plot
from rpgrules.views import markup
from rpgrules.views.data import Look
from rpgrules.views.explorer import exports
from rpgrules.views.layout import Scale, arrange
from rpgrules.views.result_to_data import read
from rpgrules.views.view import view_of

BEST = "best choice"
COLUMNS = ["roll", "steps left", BEST]
# A reroll of a d5 is worth 3, and costs 1/2 in the first of two steps. So both steps pick alike,
# but only the last has a tie.
TIE = "tie: keep or reroll"
FIRST = [
    f"{x} (gains {n})"
    for x, n in [("reroll", 1.5), ("reroll", 0.5), ("keep", 0.5), ("keep", 1.5), ("keep", 2.5)]
]
LAST = ["reroll (gains 2)", "reroll (gains 1)", TIE, "keep (gains 1)", "keep (gains 2)"]
WORDS = [["reroll", "reroll", middle, "keep", "keep"] for middle in ("keep", TIE)]


def plan(keep="keep", reroll="reroll", exact=True):
    def step(cost, table):
        roll = table.roll(d(5))
        if table.choose("reroll?", [keep, reroll], roll=roll) == reroll:
            roll = table.roll(d(5)) - cost / 2
        table.tally("score", roll)
        return 0

    return Game(step, 1, exact).best("score", 2)


def view(result):
    return view_of(read(result), Look())


def cells(result):
    return [row[1:] for row in view(result).table()[1:]]


def rows_of(*situations):
    """Rows from facts and the value of each option."""

    def advised(values):
        best = tuple(x for x in values if values[x] == max(values.values()))
        return advice.Advice("do", {}, best, values, 0)

    return [advice.AdviceRow(facts, lambda x=x: advised(x)) for facts, x in situations]


def test_the_table_is_plain_and_says_where_options_tie():
    table = plan().table()
    assert type(table) is pandas.DataFrame and {type(x) for x in table[BEST]} == {str}
    assert list(table[BEST]) == WORDS[0] + WORDS[1]
    assert list(table)[-1] == BEST  # programs unpack its rows
    assert list(plan().table(values=True)["tied"]) == [x == TIE for x in table[BEST]]
    assert list(plan().table(values=True)["margin"])[5:] == [2, 1, 0, 1, 2]


def test_long_fractions_print_short_and_stay_exact():
    tiny = Rational(1, 7**900)
    table = advice.table(rows_of(({"tied": 1}, {"a": 1 + tiny, "margin": tiny})), values=True)
    assert list(table) == ["tied (seen)", BEST, "a", "margin (value)", "margin", "tied"]
    assert table["a"][0] == 1 + tiny and str(7**900) in table.to_csv()
    assert max(map(len, [repr(table), table.to_string(), table._repr_html_()])) < 900


@pytest.mark.parametrize("values", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda t: t[COLUMNS],
        lambda t: t[["roll", *t.columns.drop("roll")]],
        lambda t: t[[BEST, "roll", "steps left"]],
        lambda t: t[COLUMNS].drop_duplicates().reset_index(drop=True),
        lambda t: t[COLUMNS].rename(columns={BEST: "do", "roll": "die"}),
        lambda t: t[COLUMNS].astype({BEST: "category"}),
        lambda t: t.pivot(index="roll", columns="steps left", values=BEST).iloc[:, ::-1],
        lambda t: {n: dict(x[["roll", BEST]].values) for n, x in t.groupby("state", sort=False)},
    ],
)
def test_charts_of_the_table_show_its_ties(values, change):
    result = change(plan().table(values=values))
    assert cells(result) == WORDS and view(result).notes[0].startswith("In a tie")


def test_rows_of_the_table_that_share_a_cell():
    assert cells(plan().table()[["roll", BEST]]) == WORDS[:1]
    with pytest.raises(ValueError, match=r"Rows disagree at Steps left 2\. Keep the column"):
        plot(plan().table()[["steps left", BEST]])
    margins = plan().table(values=True)[5:][["roll", "margin"]]
    assert cells(margins) == [["2"], ["1"], ["0"], ["1"], ["2"]]


@pytest.mark.parametrize("exact", [True, False])
def test_a_grid_has_ties_and_gains(exact):
    best = plan(exact=exact)
    assert cells(best.grid("roll", "steps left")) == [LAST, FIRST]
    assert cells(best.grid("roll", "steps_left", steps_left=[2, 1])) == [FIRST, LAST]
    assert cells({n: best.grid("roll", steps_left=n) for n in (2, 1)}) == [FIRST, LAST]
    assert cells({each.seen["roll"]: each for each in best.advice(0, 1)}) == [LAST]


def test_a_grids_axes_and_filters():
    best = plan()
    assert cells(best.grid(lambda roll: -roll, where=lambda state: state == 0)) == [LAST[::-1]]
    assert cells(best.grid("roll", where={"steps left": 1}, roll=[5, 4])) == [LAST[:2:-1]]
    assert cells(best.grid("roll", state=0, roll=range(5, 7), blank="none")) == [[LAST[4], "none"]]
    assert str(best.grid("roll", "state")[3, 0]) == str(best.grid("roll", state=0)[3]) == TIE
    look = view(best.grid("roll", "steps left")).look
    assert (look.xlabel, look.legend) == ("Roll", "Steps left")


def test_a_cell_for_several_decisions_says_what_holds_for_all():
    assert cells(plan().grid("roll"))[0][1:3] == [
        "reroll (gains 0.5 to 1)",
        "keep (gains 0 to 0.5)",
    ]


def test_decisions_that_disagree_are_refused():
    with pytest.raises(ValueError, match="'reroll' is best at roll=1, and 'keep' at roll=3"):
        plan().grid("steps left")
    ties = [({"x": 0, "n": n}, dict.fromkeys(pair, 1)) for n, pair in enumerate(["ab", "bc", "ca"])]
    with pytest.raises(ValueError, match="Put 'n' on an axis"):
        advice.grid(rows_of(*ties), "x")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"across": "rol"}, "no field 'rol'. Did you mean 'roll'"),
        ({"across": lambda step_left: 1}, "Did you mean 'steps left'"),
        ({"across": "roll", "stat": 0}, "Did you mean 'state'"),
        ({"across": "roll", "decision": "act"}, r"decision is one of 'reroll\?'"),
        ({"across": "roll", "decision": ["x", "reroll"]}, r"Did you mean 'reroll\?'"),
        ({"across": "ROLL"}, "Did you mean 'roll'"),
        ({"across": "roll", "state": 1, "steps_left": 1}, "state=1 and steps left=1"),
        ({"across": "roll", "where": lambda roll: roll > 9}, "passes `where`"),
    ],
)
def test_a_mistake_in_a_grid_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        plan().grid(**arguments)


@pytest.mark.parametrize("arguments", [{"down": False}, {"state": lambda n: n > 0}])
def test_a_filter_in_the_wrong_place_points_to_where(arguments):
    with pytest.raises(TypeError, match="where="):
        plan().grid("roll", **arguments)


def test_a_tie_is_not_lost_in_rewording_the_table():
    table = plan().table()[COLUMNS]
    with pytest.raises(ValueError, match="names="):
        plot(table.assign(**{BEST: table[BEST].map({"keep": "stay", "reroll": "go"})}))


def test_other_words_for_the_options():
    assert (
        cells(plan().grid("roll", state=0, names={"keep": "stay"}))[0][2] == "tie: reroll or stay"
    )
    assert cells(plan().grid("roll", state=0, names=lambda _: "play")) == [["play"] * 5]


def test_options_that_are_not_text():
    assert cells(plan(False, True).table()[COLUMNS])[1][1:4] == ["yes", "tie: no or yes", "no"]
    assert cells(plan(0, 1).table()[COLUMNS][:5]) == [["1", "1", "0", "0", "0"]]
    assert cells(plan(0, 7).grid("roll", state=0))[0][1:3] == ["7 (gains 1)", "tie: 0 or 7"]


def test_a_mix_says_how_often_and_is_no_tie():
    chances = {"check": Rational(2, 3), "bluff": Rational(1, 3), "fold": 0}
    mixed = advice.Advice("bet", {}, ("check", "bluff"), dict.fromkeys(chances, 0), 0, "", chances)
    rows = [advice.AdviceRow({"card": "jack"}, lambda: mixed)]
    words = "bluff 1 time in 3, check 2 times in 3"
    assert advice.table(rows).values.tolist() == [["jack", words]]
    assert list(advice.table(rows, values=True)["tied"]) == [False]
    assert "bluff 1 time in 3" in repr(mixed) and cells(advice.grid(rows, "card")) == [[words]]
    assert plot(advice.grid(rows, "card")).texts[0].get_text() == "bluff 33%\ncheck 67%"


def test_a_tie_looks_the_same_whichever_option_comes_first():
    ax = plot(plan("reroll", "keep").grid("roll", state=0))
    assert [text.get_text() for text in ax.texts[:5]] == ["keep", "keep", "tie", "reroll", "reroll"]
    assert ax.get_legend().texts[-1].get_text() == TIE


def test_a_tie_too_long_for_its_cell_leaves_the_others_named():
    many = dict.fromkeys(range(40), 1)
    rows = rows_of(({"x": 1}, {10: 1, 2: 1, 3: 0}), ({"x": 2}, many), ({"x": 3}, {2: 1, 3: 0}))
    ax = plot(advice.grid(rows, "x"))
    assert [text.get_text() for text in ax.texts[:3]] == ["tie: 2 or 10", "tie", "2"]


def test_the_screen_and_the_exports_have_the_ties():
    shown = view(plan().grid("roll", "steps left"))
    charts.check(shown)
    chart = arrange(shown, 300, Scale())
    page = markup.answer(shown, chart)
    assert page.count("rpg-gauge") == 9 and f"1: {TIE}</title>" in page
    assert "A full bar is a gain of 2.5" in page and "in &#x27;score&#x27;" in page
    assert "| reroll (gains 1) | tie: keep or reroll |" in exports.as_markdown(shown)
    assert TIE in exports.as_svg(shown, chart)
    lines = list(csv.reader(io.StringIO(exports.as_csv(shown)[1:])))
    assert lines[0][5:7] == ["3", "3 (gain)"]
    assert [line[5:7] for line in lines[1:3]] == [[TIE, "0"], ["keep", "0.5"]]


def test_an_option_keeps_its_colour_when_a_scale_is_copied():
    shown, scale = view(plan().grid("roll", "steps left")), Scale()
    keys = arrange(shown, 560, scale).keys
    assert arrange(shown, 560, copy.deepcopy(scale)).keys == keys
