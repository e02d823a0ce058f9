"""Small rules with answers worked by hand, each put to every solver."""

import pytest
import sympy
from sympy import Rational, oo

from rpgrules import NEVER, End, Game

x = sympy.Symbol("x")
THIRD = Rational(1, 3)


def waiting(p):
    def step(state, table):
        table.tally("n")
        return End("hit") if table.chance(p) else state

    return step


def ruin(p):
    def step(coins, table):
        change = 1 if table.chance(p) else -1
        table.tally("n", change)
        return {0: End("broke"), 3: End("rich")}.get(coins + change, coins + change)

    return step


def cycle(p):
    def step(state, table):
        table.tally("n", state == 1)
        return (1 if table.chance(p) else 2) if state == 0 else 0

    return step


def fork(p):
    """Ends, or falls into one of two closed classes."""

    def step(state, table):
        if state == 0:
            return End("out") if table.chance(p) else table.roll({"still": 1, "tick": 1})
        table.tally("n", -0.5 * (state == "tock"))
        return {"still": "still", "tick": "tock", "tock": "tick"}[state]

    return step


def twice(p):
    def step(state, table):
        table.tally("n", 1000.5 if table.chance(p) else 1)
        return End("done") if state else 1

    return step


def mean_and_variance(odds):
    return {"mean": odds.mean(), "variance": odds.variance()}


QUESTIONS = {
    "after": lambda game: game.after(2),
    "endings": lambda game: game.endings(),
    "length": lambda game: mean_and_variance(game.length()),
    "lasts 2": lambda game: game.length().chance(2),
    "never": lambda game: game.length().chance(NEVER),
    "total in 2": lambda game: game.total("n", 2),
    "total": lambda game: game.total("n"),
    "expected in 2": lambda game: game.expected("n", 2),
    "expected": lambda game: game.expected("n"),
    "long run": lambda game: game.long_run(),
    "rate": lambda game: game.rate("n"),
}
# Each rule with its start, and its answers at p = 1/3 as fractions in text.
CATALOGUE = {
    (waiting, 0): {
        "after": {0: "4/9", End("hit"): "5/9"},
        "endings": {"hit": "1"},
        "length": {"mean": "3", "variance": "6"},
        "lasts 2": "2/9",
        "never": "0",
        "total in 2": {1: "1/3", 2: "2/3"},
        "expected in 2": "5/3",
        "expected": "3",
        "long run": {End("hit"): "1"},
        "rate": "0",
    },
    (ruin, 1): {
        "after": {End("broke"): "2/3", 1: "2/9", End("rich"): "1/9"},
        "endings": {"rich": "1/7", "broke": "6/7"},
        "length": {"mean": "12/7", "variance": "78/49"},
        "lasts 2": "1/9",
        "total": {-1: "6/7", 2: "1/7"},
        "expected": "-4/7",
    },
    (cycle, 0): {
        "after": {0: "1"},
        "endings": {NEVER: "1"},
        "length": {"mean": "oo", "variance": "oo"},
        "never": "1",
        "expected": "oo",
        "long run": {0: "1/2", 1: "1/6", 2: "1/3"},
        "rate": "1/6",
    },
    (fork, 0): {
        "endings": {"out": "1/3", NEVER: "2/3"},
        "never": "2/3",
        "lasts 2": "0",
        "expected": "-oo",
        "long run": {End("out"): "1/3", "still": "1/3", "tick": "1/6", "tock": "1/6"},
        "rate": "-1/12",
    },
    (twice, 0): {
        "length": {"mean": "2", "variance": "0"},
        "total": {2: "4/9", Rational(2003, 2): "4/9", 2001: "1/9"},
        "expected": "2005/3",
    },
}
CASES = [
    pytest.param(rule, start, QUESTIONS[name], answer, id=f"{rule.__name__}, {name}")
    for (rule, start), answers in CATALOGUE.items()
    for name, answer in answers.items()
]


def each(f, answer):
    return {k: f(v) for k, v in answer.items()} if hasattr(answer, "items") else f(answer)


@pytest.mark.parametrize(("rule", "start", "ask", "answer"), CASES)
class TestEverySolver:
    def test_exact(self, rule, start, ask, answer):
        found = ask(Game(rule(THIRD), start))
        assert each(repr, found) == answer

    def test_floats(self, rule, start, ask, answer):
        found = ask(Game(rule(THIRD), start, exact=False))
        expected = each(lambda text: float(sympy.S(text)), answer)
        assert each(float, found) == pytest.approx(expected, abs=1e-9)

    def test_formulas(self, rule, start, ask, answer):
        found = ask(Game(rule((x - 3) / x), start))
        assert each(lambda f: f.subs(x, Rational(9, 2)), found) == each(sympy.S, answer)


@pytest.mark.parametrize(("rule", "start"), CATALOGUE)
def test_best_with_no_choices_is_the_mean(rule, start):
    game = Game(rule(THIRD), start)
    assert game.best("n", 5).value == game.expected("n", 5)
    if abs(game.expected("n")) < oo:
        assert game.best("n").value == game.expected("n")


@pytest.mark.parametrize(("rule", "start"), CATALOGUE)
def test_simulation_brackets_the_exact_mean(rule, start):
    game = Game(rule(THIRD), start)
    row = game.simulate(2000, seed=1, steps=4).loc["total n"]
    assert row.low < game.expected("n", 4) < row.high


def test_a_question_about_some_steps_explores_no_further():
    def step(height, table):
        assert height < 3
        table.tally("n", height)
        return height + table.roll({0: 1, 1: 1})

    game = Game(step, 0)
    assert game.after(3).chance(3) == Rational(1, 8)
    assert game.total("n", 3).mean() == game.best("n", 3).value == Rational(3, 2)


def test_no_steps_at_all():
    game = Game(waiting(THIRD), 0)
    assert game.after(0) == game.total("n", 0) == {0: 1}
    assert game.expected("n", 0) == game.best("n", 0).value == 0


def test_length_has_no_cut_off():
    length = Game(waiting(THIRD), 0).length()
    assert length.at_least(500) == Rational(2, 3) ** 499
    assert (length.quantile(0.5), length.quantile(1)) == (2, oo)
    assert "over 18" in repr(length)


def test_a_check_on_exploding_dice_is_exact():
    game = Game(lambda _, table: End(table.check("d6!", 13)), 0)
    assert game.endings().chance(True) == Rational(1, 36)


def test_symbols_may_be_weights_and_any_expression():
    game = Game(lambda _, table: End(table.roll({"a": sympy.sqrt(x), "b": 2})), 0)
    assert game.endings().chance("a").subs(x, 9) == Rational(3, 5)


def test_a_crowded_loop_agrees_with_floats():
    def step(n, table):
        return End(n % 2) if table.chance(0.1) else (n * n + table.roll("d30")) % 41

    exact, rough = (Game(step, 0, exact).endings().chance(0) for exact in (True, False))
    assert float(exact) == pytest.approx(rough)


def test_floats_survive_a_start_that_play_almost_never_returns_to():
    def step(n, table):
        return min(n + 1, 3000) if table.chance(0.75) else max(n - 1, 0)

    assert Game(step, 0, exact=False).long_run().chance(3000) == pytest.approx(2 / 3)
