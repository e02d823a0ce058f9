"""Seeded random games on both sides of each size at which a solver changes its method.

A game is data: each state has options, and each option its ways on, as (weight, prize, target).
The reference is dense exact linear algebra, and shares no code with the engine.
"""

import random
from collections import Counter
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_mat

from rpgrules import Distribution, End, Game, RuleError
from rpgrules.solve import precision
from rpgrules.solve.algebra import float_solve
from rpgrules.solve.best.policy_iteration import FLOATS_FROM
from rpgrules.solve.chains import length, stepping

WON, LOST, STALL = "won", "lost", None
# Dense elimination starts past 20 states in a loop, and a head start in floats at 60.
SIZES = [8, 20, 21, FLOATS_FROM - 1, FLOATS_FROM, FLOATS_FROM + 9]
SHAPES = ["stiff", "crowded"]


def ladder(seed, size, shape, options=1, stalls=0.0, prizes=(0, 0, 1, 3, -2)):
    """One loop that every option may climb. It is left from the top, which is rare if "stiff"."""
    rng = random.Random(f"{seed} {size} {shape}")

    def option(state):
        up = [state + 1] if state + 1 < size else [WON, LOST]
        ways = [(rng.randint(1, 4), target) for target in up]
        if shape == "stiff":
            ways.append((rng.randint(3, 9), max(state - rng.randint(1, 3), 0)))
        else:
            ways += [(rng.randint(1, 3), target) for target in rng.sample(range(size), size // 2)]
        return [(w, rng.choice(prizes), target) for w, target in ways]

    states = [[option(state) for _ in range(options)] for state in range(size)]
    for each in states:
        if rng.random() < stalls:
            each.insert(rng.randint(0, options), STALL)
    return states


def game_of(states, exact=True):
    rolls = [
        [ways and Distribution({i: way[0] for i, way in enumerate(ways)}) for ways in options]
        for options in states
    ]

    def step(state, table):
        table.tally("n", 0)
        option = table.choose("option", range(len(states[state])))
        if (ways := states[state][option]) is STALL:
            return state
        _, prize, target = ways[table.roll(rolls[state][option])]
        table.tally("n", prize)
        return End(target) if target in (WON, LOST) else target

    return Game(step, 0, exact)


def values_of(policy, gain):
    size = len(policy)
    matrix, constants = fmpq_mat(size, size), fmpq_mat(size, 1)
    for state, ways in enumerate(policy):
        matrix[state, state] += sum(w for w, _, _ in ways) if ways else 1
        for w, prize, target in ways or ():
            constants[state, 0] += w * gain(prize, target)
            if target not in (WON, LOST):
                matrix[state, target] -= w
    return dict(enumerate(matrix.solve(constants).entries())) | {WON: 0, LOST: 0}


def best_of(states, gain):
    """Policy iteration, in which a stall stops play for nothing."""

    def worth(ways):
        top = sum(w * (gain(p, t) + values[t]) for w, p, t in ways or ())
        return fmpq(top) / sum(w for w, _, _ in ways) if ways else fmpq()

    policy = [options[0] for options in states]
    while True:
        values = values_of(policy, gain)
        better = [max([now, *each], key=worth) for now, each in zip(policy, states, strict=True)]
        if better == policy:
            return Fraction(int(values[0].p), int(values[0].q))
        policy = better


def close(value):
    return pytest.approx(float(value), rel=1e-6, abs=0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", SIZES)
def test_chains(size, shape):
    states = ladder(0, size, shape)
    exact, rough = game_of(states), game_of(states, exact=False)
    for ask, gain in [
        (lambda game: game.expected("n"), lambda prize, _: prize),
        (lambda game: game.length().mean(), lambda *_: 1),
        (lambda game: game.endings().chance(WON), lambda _, target: int(target == WON)),
    ]:
        assert ask(exact) == best_of(states, gain)
        assert ask(rough) == close(ask(exact))
    assert rough.length().variance() == close(exact.length().variance())
    endless = [[[(w, p, t if type(t) is int else 0) for w, p, t in ways]] for [ways] in states]
    exact, rough = game_of(endless), game_of(endless, exact=False)
    assert rough.rate("n") == close(exact.rate("n"))
    assert dict(rough.long_run()) == {state: close(p) for state, p in exact.long_run().items()}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", SIZES)
def test_best_play(size, shape, seed):
    states = ladder(seed, size, shape, 2, (0.1, 0.02, 0.5, 0)[seed], (0, 1, 2, -1)[: 3 + seed % 2])
    exact, rough = game_of(states), game_of(states, exact=False)
    for goal, sign, gain in [
        ({"name": "n"}, 1, lambda prize, _: prize),
        ({"name": "n", "minimize": True}, -1, lambda prize, _: -prize),
        ({"ending": WON}, 1, lambda _, target: int(target == WON)),
    ]:
        value = sign * best_of(states, gain)
        for game, expected in ((exact, value), (rough, close(value))):
            plan = game.best(**goal)
            played = plan.game.expected("n") if "name" in goal else plan.game.endings().chance(WON)
            assert plan.value == expected and played == expected


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [8, 30, 70])
def test_with_no_exact_answer_to_fall_back_on_floats_are_right_or_refuse(size, shape, monkeypatch):
    monkeypatch.setattr(precision, "_EXACT_UP_TO", 0)
    states = ladder(1, size, shape, 2, 0.1, (0, 1, 2))
    try:
        value = game_of(states, exact=False).best("n").value
    except RuleError as error:
        assert "exact=True" in str(error) and shape == "stiff" and size > 8
    else:
        assert value == close(best_of(states, lambda prize, _: prize))


def test_a_stiff_loop_too_crowded_to_eliminate_is_refused(monkeypatch):
    monkeypatch.setattr(precision, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(float_solve, "_MOST_WORK", 10)
    with pytest.raises(RuleError, match="exact=True"):
        game_of(ladder(0, 70, "stiff"), exact=False).length().mean()


@pytest.mark.parametrize("quick", [0, length._QUICK])
def test_lengths_listed_at_once_or_as_asked(quick, monkeypatch):
    monkeypatch.setattr(length, "_QUICK", quick)
    states = [[[(1, 0, s + 1 if s < 9 else WON), (2, 0, LOST)]] for s in range(10)]
    for exact in (True, False):
        odds = game_of(states, exact).length()
        assert (odds.at_least(10), odds.quantile(1)) == (close(Fraction(1, 3**9)), 10)


@pytest.mark.parametrize("prizes", [(0, 1), (-2, 0, 3), (0, 7, 9), (0, 1, 1000)])
@pytest.mark.parametrize(("size", "steps"), [(1, 1), (1, 45), (2, 45), (3, 3), (9, 14)])
def test_totals_by_stepping_by_squaring_and_in_the_state(size, steps, prizes, monkeypatch):
    states = ladder(2, size, "stiff", prizes=prizes)
    now, totals = {(0, 0): Fraction(1)}, Counter()
    for _ in range(steps):
        before, now = now, Counter()
        for (state, total), chance in before.items():
            ways = [(1, 0, state)] if state in (WON, LOST) else states[state][0]
            for w, prize, target in ways:
                now[target, total + prize] += chance * w / sum(way[0] for way in ways)
    for (_, total), chance in now.items():
        totals[total] += chance
    for transform in (stepping._TRANSFORM, 0, 10**4):  # the costs decide which method is used
        monkeypatch.setattr(stepping, "_DIRECT", transform)
        assert dict(game_of(states).total("n", steps)) == totals
    rough = game_of(states, exact=False).total("n", steps)
    assert dict(rough) == {total: close(chance) for total, chance in totals.items()}
