"""Work that could run away is answered or refused. The benchmark times it at the default limits."""

from fractions import Fraction

import pytest

from rpgrules import End, Game, TooLarge, d, dice, limits
from rpgrules.systems import recharge

GROWING = [
    ("", lambda s: s + "miss, "),
    ((), lambda s: (*s, "miss")),
    (1, lambda s: s * 2),
    (2, lambda s: s * s),
    ("x", lambda s: s * 2),
    (Fraction(1), lambda s: s / 3),
    (frozenset(), lambda s: s | {len(s)}),
    (0, lambda s: (s, s)),
    (d(6), lambda s: s + d(6)),
]


@pytest.mark.parametrize(("start", "grow"), GROWING)
def test_a_state_that_keeps_growing(start, grow, monkeypatch):
    monkeypatch.setattr(limits, "growth", 300)
    game = Game(lambda state, _: grow(state), start)
    for ask in (game.endings, lambda: game.play(1)):
        with pytest.raises(TooLarge, match=r"keeps growing.*not a history") as caught:
            ask()
        assert len(str(caught.value)) < 500


def test_a_tally_that_keeps_doubling(monkeypatch):
    monkeypatch.setattr(limits, "growth", 300)
    with pytest.raises(TooLarge, match="enormous amount"):
        Game(lambda n, table: table.tally("gold", 2**n) or n + 1, 0).expected("gold")


def test_a_state_that_keeps_nesting():
    with pytest.raises(TooLarge, match="nested more than"):
        Game(lambda state, _: (state, "miss"), 0).endings()


def test_a_large_start_is_no_growth(monkeypatch):
    monkeypatch.setattr(limits, "growth", 10)
    assert Game(lambda s, _: s[1:] or End(), "x" * 99).length().mean() == 99


def test_a_state_too_long_to_print_is_still_reported(monkeypatch):
    game = Game(lambda state, _: state * 10**5000, 1)
    assert "too long to print" in repr(game.after(1)) and "too long" in repr(game.play(1, 1))
    monkeypatch.setattr(limits, "states", 1)
    with pytest.raises(TooLarge, match="too long to print"):
        game.endings()


def rolling(state, table):
    table.tally("sum", table.roll("d6"))
    return state


def ring(size, exact=True):
    def step(state, table):
        table.tally("sum", roll := table.roll("d6"))
        return (state + roll + table.choose("nudge", [0])) % size

    return Game(step, 0, exact)


def test_a_long_total_is_the_sum_of_its_dice():
    assert Game(rolling, 0).total("sum", 1000) == dice("1000d6")


@pytest.mark.parametrize(
    "question",
    [
        lambda: Game(rolling, 0).total("sum", 10_000),
        lambda: ring(50).total("sum", 3000),
        lambda: ring(50, exact=False).total("sum", 5000),
        lambda: ring(50).after(100_000),
        lambda: ring(50).best("sum", 100_000),
        lambda: Game(rolling, 0).simulate(1_000_000, 1, 1000),
        lambda: dice("d6!").capped(100_000),
        lambda: recharge.downtime(4).capped(10**9),
        lambda: (recharge.downtime(4) + dice("d6!")).at_most(100_000),
        lambda: Game(lambda _, table: table.choose("n", range(10**9)), 0).best("x"),
    ],
)
def test_hopeless_work_is_refused(question, monkeypatch):
    monkeypatch.setattr(limits, "work", 1)
    with pytest.raises(TooLarge):
        question()


def test_many_steps_are_no_trouble_once_play_has_ended(monkeypatch):
    monkeypatch.setattr(limits, "work", 2)
    game = Game(lambda n, table: End() if n > 99 else n + table.roll("d6"), 0)
    assert game.after(100_000) == {End(): 1}


@pytest.mark.parametrize("odds", [dice("2d6!-3"), dice("d4!") * 3, recharge.downtime(4) + d(4)])
def test_capping_gives_each_chance(odds):
    for high in (-5, 3, 40):
        chances = {n: odds.chance(n) for n in range(-9, high)} | {high: odds.at_least(high)}
        assert dict(odds.capped(high)) == {n: p for n, p in chances.items() if p}
