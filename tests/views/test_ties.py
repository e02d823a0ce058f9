"""Charts of a plan's table mark its ties, whatever has been done to the table first."""

import copy
import csv
import io
import pickle

import charts
import pandas
import pytest

from rpgrules import Game, d, explore, plot
from rpgrules.views import exports, markup
from rpgrules.views.arranging import arrange
from rpgrules.views.scale import Scale

pytestmark = pytest.mark.slow

BEST = "best choice"
COLUMNS = ["roll", "steps left", BEST]
# A reroll of a d5 is worth 3, and costs 1/2 in the first of two steps. So both steps pick alike,
# but only the last has a tie.
FIRST = ["reroll +1.5", "reroll +0.5", "keep +0.5", "keep +1.5", "keep +2.5"]
LAST = ["reroll +2", "reroll +1", "tie: keep or reroll", "keep +1", "keep +2"]


def plan(keep="keep", reroll="reroll", exact=True):
    def step(cost, table):
        roll = table.roll(d(5))
        if table.choose("reroll?", [keep, reroll], roll=roll) == reroll:
            roll = table.roll(d(5)) - cost / 2
        table.tally("score", roll)
        return 0

    return Game(step, 1, exact).best("score", 2)


def view(result):
    made = explore(lambda: result)._view
    charts.check(made)
    return made


def cells(result):
    return [row[1:] for row in view(result).table()[1:]]


def last(table):
    return table[table["steps left"] == 1]


@pytest.fixture(params=[False, True], ids=["plain", "values"])
def table(request):
    return plan().table(values=request.param)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t[COLUMNS],
        lambda t: t[["roll", *t.columns.drop("roll")]],
        lambda t: t[[BEST, "roll", "steps left"]],
        lambda t: t[COLUMNS].sort_values(["roll", "steps left"], ascending=False),
        lambda t: t[COLUMNS].drop_duplicates().reset_index(drop=True),
        lambda t: t[COLUMNS].rename(columns={BEST: "do", "roll": "die"}),
        lambda t: t[COLUMNS].assign(roll=t["roll"] + 1),
        lambda t: t[COLUMNS].astype({BEST: "category"}),
        lambda t: t[COLUMNS].astype({BEST: "category"}).astype({BEST: str}),
        lambda t: t.pivot(index="roll", columns="steps left", values=BEST).iloc[:, ::-1],
        lambda t: pandas.concat([t[t["steps left"] == 2], last(plan().table(values=True))])[
            ["roll", "steps left", BEST, "keep", "margin"]
        ],
        lambda t: {
            n: dict(rows[["roll", BEST]].values) for n, rows in t.groupby("state", sort=False)
        },
    ],
)
def test_ties_and_gains_last_through_changes(table, change):
    assert cells(change(table)) == [FIRST, LAST]


def test_rows_are_not_taken_for_those_whose_labels_they_have_got(table):
    assert cells(last(table).reset_index(drop=True)[["roll", BEST]]) == [LAST]
    assert cells(table.query("state == 1")[["roll", BEST]].drop_duplicates()) == [FIRST]
    assert cells(last(table).set_index("roll")[BEST]) == [LAST]


def test_a_cell_for_several_decisions_says_only_what_holds_for_all(table):
    both = ["reroll +1.5 to 2", "reroll +0.5 to 1", "keep?", "keep +1 to 1.5", "keep +2 to 2.5"]
    rows = table[["roll", BEST]]
    for result in rows, rows.drop_duplicates(), table.drop_duplicates("roll")[["roll", BEST]]:
        assert cells(result) == [both]
        assert "Chart more columns" in view(result).notes[-1]
    assert cells(table[COLUMNS]) == [FIRST, LAST]


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.assign(**{BEST: t[BEST].map({"keep": "KEEP", "reroll": "REROLL"})}),
        lambda t: t.assign(**{BEST: t[BEST].map(str.title).map(str.upper)}),
        lambda t: t.assign(**{BEST: t[BEST].replace({"keep": "KEEP", "reroll": "REROLL"})}),
        lambda t: t.assign(**{BEST: t[BEST].str.upper()}),
        lambda t: t.assign(advice=t[BEST].str.upper()),
        lambda t: t.replace({"keep": "KEEP", "reroll": "REROLL"}),
    ],
)
def test_other_words_for_the_choices(table, change):
    wanted = [
        [x.replace("keep", "KEEP").replace("reroll", "REROLL") for x in row]
        for row in (FIRST, LAST)
    ]
    assert cells(change(table[COLUMNS])) == wanted


def test_a_column_of_the_users_own():
    first, other = plan().table().head(5), last(plan().table())
    both = pandas.concat([first[["roll", BEST]].assign(n="a"), other[["roll", BEST]].assign(n="b")])
    assert cells(both) == [FIRST, LAST]
    gains = last(plan().table(values=True))[["roll", "margin"]]
    assert cells(gains.set_index("roll")) == [["2"], ["1"], ["0"], ["1"], ["2"]]
    assert not view(gains.set_index("roll")).notes


def test_one_word_for_both_options_of_a_tie_is_no_tie(table):
    rows = last(table)[["roll", BEST]]
    assert cells(rows.assign(**{BEST: rows[BEST].map(lambda _: "play")})) == [["play"] * 5]


def test_options_that_are_not_text():
    assert cells(plan(False, True).table()[COLUMNS])[1][1:4] == [
        "yes +1",
        "tie: no or yes",
        "no +1",
    ]
    table = plan(0, 1).table()
    assert cells(table[COLUMNS])[1][1:4] == ["1 +1", "tie: 0 or 1", "0 +1"]
    assert cells(last(table).reset_index()[["roll", BEST]])[0][2] == "0?"


@pytest.mark.parametrize(
    "change",
    [
        lambda t: pickle.loads(pickle.dumps(t)),
        lambda t: pandas.read_csv(io.StringIO(t.to_csv(index=False))),
        lambda t: t.assign(**{BEST: ["keep", "reroll"] * 5}),
        lambda t: t.assign(x=t[BEST].str.upper()).pivot(
            index="roll", columns="steps left", values="x"
        ),
        lambda t: t.astype({BEST: "category"}).set_index(["roll", "steps left"])[BEST].unstack(),
        lambda t: plan(0, 1).table().pivot(index="roll", columns="steps left", values=BEST),
        lambda t: pandas.concat([last(plan(0, 1).table()), plan(0, 1).table().head(5)])[COLUMNS],
        lambda t: last(t).set_index("roll")[BEST].str.upper(),
    ],
)
def test_advice_that_cannot_be_traced_says_so(table, change):
    assert view(change(table[COLUMNS])).notes[-1].startswith("Ties are not marked")


def test_advice_itself_can_be_charted_and_floats_tie_too():
    best = plan(exact=False)
    assert cells({each.seen["roll"]: each for each in best.advice(0, 1)}) == [LAST]
    assert cells(best.table()[COLUMNS]) == [FIRST, LAST]


def test_a_tie_looks_the_same_whichever_option_comes_first():
    rows = last(plan("reroll", "keep").table())[["roll", BEST]]
    ax = plot(rows)
    assert [text.get_text() for text in ax.texts[:5]] == ["keep", "keep", "tie", "reroll", "reroll"]
    assert ax.get_legend().texts[-1].get_text() == "tie: keep or reroll"


def test_the_screen_and_the_exports_have_the_ties(table):
    shown = view(table[COLUMNS])
    chart = arrange(shown, 300, Scale())
    page = markup.answer(shown, chart)
    assert page.count("rpg-gauge") == 9 and "1: tie: keep or reroll</title>" in page
    assert "A full bar is a gain of 2.5" in page
    assert b"| reroll +1 | tie: keep or reroll |" in exports.as_markdown(shown)
    assert b"tie: keep or reroll" in exports.as_picture(shown, chart, "svg")
    lines = list(csv.reader(io.StringIO(exports.as_csv(shown).decode("utf-8-sig"))))
    assert lines[0][5:7] == ["3", "3 (gain)"]
    assert [line[5:7] for line in lines[1:3]] == [["keep", "0.5"], ["tie: keep or reroll", "0"]]


def test_an_option_keeps_its_colour_when_a_scale_is_copied(table):
    shown, scale = view(table[COLUMNS]), Scale()
    keys = arrange(shown, 560, scale).keys
    assert arrange(shown, 560, copy.deepcopy(scale)).keys == keys


def test_a_choice_from_the_table_is_still_plain_text(table):
    best = plan()
    advice = table.set_index(["state", "roll"])[BEST]
    assert repr(advice[0, 3]) == "'keep'" and type(pickle.loads(pickle.dumps(advice[0, 3]))) is str
    played = best._game.following(lambda asked: advice[asked.state, asked.seen["roll"]])
    assert played.expected("score", 2) == best.value
