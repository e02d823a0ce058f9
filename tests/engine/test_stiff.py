"""Loops that are left only once in an age. Floats give six digits of them, or refuse."""

from fractions import Fraction

import pytest
from sympy import Rational, oo

from rpgrules import End, Game, RuleError, d, dice


def close(value):
    return pytest.approx(float(value), rel=1e-6, abs=0)


def home_or_go(s, table):
    if s == "home":
        return s if table.choose("go?", ["stay", "go"]) == "stay" else 0
    table.tally("cost")
    if not table.chance(0.45):
        return max(s - 2, 0)
    return s + 1 if s < 60 else End() if table.chance(0.5) else "home"


def slippery(s, table):
    if not table.chance(table.choose("how", [0.2, 0.6])):
        return max(s - 2, 0)
    table.tally("x", 1000 * (s == 66))
    return s + 1 if s < 66 else End()


@pytest.mark.parametrize("exact", [True, False])
def test_best_play_in_stiff_loops(exact):
    plan = Game(home_or_go, "home", exact).best("cost", minimize=True)
    assert plan.value == plan.game.expected("cost") == 0
    assert Game(slippery, 0, exact).best("x").value == 1000


def troll(hp, table):
    hp = min(hp + 5, 84)
    hp -= table.roll("d8") if table.chance(0.6) else 0
    return hp if hp > 0 else End("slain")


def walk(edge, below, above, ends):
    def step(s, table):
        table.tally("high", s > 0)
        s += 1 if table.chance(below if s < 0 else above if s else 0.3) else -1
        return End(s) if ends and abs(s) == edge else max(-edge, min(s, edge))

    return step


def test_a_troll_that_outheals_its_wounds():
    rough, exact = Game(troll, 84, exact=False).length(), Game(troll, 84).length()
    assert rough.mean() == close(exact.mean()) == pytest.approx(4.794e20, rel=1e-3)
    assert rough.variance() == close(exact.variance())
    assert rough.chance(40) == close(exact.chance(40))


@pytest.mark.parametrize("edge", [28, 600, 1500])
def test_walks_that_cross_or_leave_their_middle_almost_never(edge):
    assert Game(walk(edge, 0.2, 0.8, False), 0, exact=False).rate("high") == close(0.3)
    assert Game(walk(edge, 0.8, 0.2, True), 0, exact=False).endings().chance(edge) == close(0.3)


@pytest.mark.parametrize("edge", [600, 1500])
def test_a_mean_beyond_floats_is_refused(edge):
    with pytest.raises(RuleError, match="exact=True"):
        Game(walk(edge, 0.8, 0.2, True), 0, exact=False).length().mean()


@pytest.mark.parametrize("goal", [30, 700, 1100])  # the last is too long to list at once
def test_the_ends_of_a_length_are_there_however_unlikely(goal):
    def step(total, table):
        table.tally("sum", roll := table.roll("d3"))
        return End() if total + roll > goal else total + roll

    game = Game(step, 0, exact=False)
    assert (game.length().quantile(0), game.length().quantile(1)) == (goal // 3 + 1, goal + 1)
    assert (game.length() + d(4)).quantile(1) == goal + 5


def test_the_ends_of_a_total_and_a_state_are_there_however_unlikely():
    def step(state, table):
        table.tally("sum", roll := table.roll("d6"))
        return state + (roll == 6)

    game = Game(step, 0, exact=False)
    assert game.after(500).quantile(1) == 500
    rough = Game(lambda _, table: step(0, table) * 0, 0, exact=False).total("sum", 500)
    assert (rough.quantile(0), rough.quantile(0.5), rough.quantile(1)) == (500, 1750, 3000)
    with pytest.raises(ValueError, match="exact=True"):
        rough.given(lambda total: total > 2990)


def two_in_a_row(streak, table):
    if streak == "stuck" or table.chance(0.001):
        return "stuck" if streak else 0
    return (End() if streak else 1) if table.chance(0.65) else 0


@pytest.mark.parametrize(
    "step", [two_in_a_row, lambda s, t: t.chance(0.65) and (End() if s else 1)]
)
@pytest.mark.parametrize("extra", [0, d(4), dice("d4!")])
def test_the_far_tail_of_a_length_keeps_its_digits(step, extra):
    rough, exact = (Game(step, 0, each).length() for each in (False, True))
    if extra is not None:
        rough, exact = rough + extra, exact + extra
    for ask in (
        lambda odds: odds.at_least(200),
        lambda odds: odds.chance(200),
        lambda odds: odds.capped(90).chance(80),
        lambda odds: odds.quantile(0.99),
    ):
        assert ask(rough) == close(ask(exact))
    assert list(rough.to_frame().chance) == close_all(exact.to_frame().chance)
    assert "not exact" in repr(rough.capped(9))


def close_all(values):
    return list(map(close, values))


def test_a_median_on_a_tie_survives_rounding():
    for sides in range(2, 40, 2):
        game = Game(lambda _, table, n=sides: End(table.roll(d(n))), 0, exact=False)
        assert game.endings().quantile(0.5) == sides // 2


def seesaw(size):
    def step(s, table):
        after = min(s + 1, size) if table.chance(0.3) else max(s - 1, 0)
        table.tally("x", after - s)
        return after

    return step


@pytest.mark.parametrize("size", [5, 40])
def test_ups_and_downs_that_balance(size):
    game = Game(seesaw(size), 0, exact=False)
    assert game.rate("x") == 0
    with pytest.raises(RuleError, match="both up and down"):
        game.expected("x")


def test_a_large_game_whose_digits_cancel_is_refused():
    with pytest.raises(RuleError, match=r"six digits\. Use exact=True"):
        Game(seesaw(2500), 0, exact=False).rate("x")


def test_a_small_gain_among_huge_swings():
    def step(n, table):
        table.tally("x", [10**18, 1, -(10**18)][n])
        return n + 1 if n < 2 else End()

    game = Game(step, 0, exact=False)
    answers = game.expected("x"), game.expected("x", 3), game.best("x").value
    assert (*answers, game.best("x", 3).value) == (1, 1, 1, 1)


def test_a_small_spread_around_a_huge_number():
    game = Game(lambda n, table: n + table.roll("d6"), 10**15, exact=False)
    assert game.after(3).variance() == close(8.75)


def test_a_length_that_hardly_varies():
    def step(n, table):
        return End() if n == 9 else n if table.chance(Fraction(1, 10**14)) else n + 1

    rough, exact = (Game(step, 0, each).length() for each in (False, True))
    assert rough.variance() == close(exact.variance())


@pytest.mark.parametrize("passes", [5, 25, 90])
def test_best_play_where_the_gain_in_one_step_is_too_small_to_see(passes):
    def step(n, table):
        if n == 0 and table.choose("do", ["quit", "try"]) == "quit":
            return End("win" if table.chance(0.1) else "loss")
        if table.chance(table.choose("how", [0.2, 0.25])):
            return End("win") if n == passes - 1 else n + 1
        return End("loss") if n == passes - 1 else 0

    assert Game(step, 0).best(ending="win").value == Rational(1, 4)
    plan = Game(step, 0, exact=False).best(ending="win")
    assert plan.value == close(0.25) == plan.game.endings().chance("win")


@pytest.mark.slow
def test_a_large_game_with_free_stalls_stays_in_floats():
    def step(now, table):
        coins, seat = now
        do = table.choose("do", ["change seats", "wait", "bet"])
        if do != "bet":
            return coins, seat ^ (do == "change seats")
        coins += 1 if table.chance(0.6 if seat else 0.5) else -1
        return {0: End("broke"), 1100: End("rich")}.get(coins, (coins, seat))

    assert Game(step, (2, 0), exact=False).best(ending="rich").value == close(1 - (2 / 3) ** 2)


def test_a_loop_with_no_final_total_that_would_do_better_is_named():
    def step(state, table):
        if table.choose("do", ["pay and leave", "wager"]) == "wager":
            table.tally("gold", table.roll({1: 1, -1: 1}))
            return state
        table.tally("gold", -5)
        return End()

    with pytest.warns(UserWarning, match="going up and down.*number of steps"):
        assert Game(step, 0).best("gold").value == -5
    assert Game(step, 0).best("gold", 10).value == 0
    assert Game(step, 0).following(lambda _: "wager").length().mean() is oo


@pytest.mark.parametrize("against", [(), "foe"])
@pytest.mark.parametrize("steps", [70, None])
@pytest.mark.parametrize("sees", [None, "state"])
def test_a_tiny_chance_to_stay_above_a_target_keeps_its_digits(sees, steps, against):
    def step(n, table):
        table.tally("n", -table.chance(table.choose("me", [0.55, 0.6])))
        table.choose("foe", ["a", "b"])
        return n + 1 if n < 69 else End()

    plan = Game(step, 0, exact=False, sees=sees).best("n", steps, at_least=-1, against=against)
    assert plan.value == close(0.45**70 + 70 * 0.55 * 0.45**69)
