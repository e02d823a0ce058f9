"""Answers that other people have published, and those of the benchmark's workloads."""

import pytest
import sympy
import workloads
from sympy import Rational

from rpgrules import End, Game

p = sympy.Symbol("p")


def death_save(state, table):
    passed, failed = state
    roll = table.roll("d20")
    if roll == 20:
        return End("revived")
    if roll >= 10:
        return End("stable") if passed == 2 else (passed + 1, failed)
    failed += 2 if roll == 1 else 1
    return End("dead") if failed >= 3 else (passed, failed)


def test_5e_death_saves():
    assert 1 - Game(death_save, (0, 0)).endings().chance("dead") == Rational(4761, 8000)


def test_4e_death_saves():
    def step(strikes, table):
        roll = table.roll("d20")
        if roll == 20:
            return End("recovered")
        return End("dead") if strikes + (roll < 10) == 3 else strikes + (roll < 10)

    assert Game(step, 0).endings().chance("dead") == Rational(729, 1000)


def test_4e_skill_challenge_is_a_formula_that_can_be_solved():
    def step(state, table):
        passes, misses = state
        if table.chance(p):
            return End("won") if passes == 3 else (passes + 1, misses)
        return End("lost") if misses == 1 else (passes, 1)

    won = Game(step, (0, 0)).endings().chance("won")
    assert won.expand() == 5 * p**4 - 4 * p**5
    assert Rational(1, 2) in sympy.solve(won - Rational(3, 16), p)


@pytest.mark.parametrize(("die", "uses"), [(20, 30), (12, 20), (10, 14), (8, 9), (6, 5), (4, 2)])
def test_usage_die(die, uses):
    smaller = {20: 12, 12: 10, 10: 8, 8: 6, 6: 4, 4: End("gone")}
    game = Game(lambda sides, table: sides if table.check(f"d{sides}", 3) else smaller[sides], die)
    assert game.length().mean() == uses


def test_keep_the_roll_you_stop_on():
    def step(left, table):
        roll = table.roll("d6")
        if left > 1 and table.choose("stop?", ["keep", "again"], roll=roll) == "again":
            return left - 1
        table.tally("kept", roll)
        return End()

    assert Game(step, 6).best("kept").value == Rational(1709, 324)


def test_pig():
    def step(total, table):
        roll = table.roll("d6")
        return End("bust") if roll == 1 else End("held") if total + roll >= 20 else total + roll

    assert round(float(Game(step, 0).endings().chance("bust")), 6) == 0.624541


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (lambda: workloads.spiral().total("successes", 100).mean(), 19.4352616523),
        (lambda: workloads.spiral().total("successes", 300).mean(), 49.7382920110),
        (lambda: workloads.spiral().expected("successes", 300), 49.7382920110),
        (lambda: workloads.marks(30).length().mean(), 29.4128612149),
        (lambda: workloads.marks(100).length().mean(), 46.3868968961),
        (lambda: workloads.marks(300, exact=False).length().mean(), 94.8717453813),
        (lambda: workloads.marks(30, uneven=True).length().mean(), 23.6792525909),
        (lambda: workloads.marks(100, uneven=True).length().mean(), 39.6875873944),
        (lambda: workloads.pacing().best("successes", 100).value, 56.2293762384),
        (lambda: workloads.pacing(must_rest=None).best("successes", 100).value, 56.2293762384),
    ],
)
def test_workload(question, answer):
    assert float(question()) == pytest.approx(answer, abs=6e-11)
