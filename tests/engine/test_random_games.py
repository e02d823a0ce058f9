"""Random small games, held as data so that brute force and icepool can read them too.

A step is a tree of ("roll", weights, children), ("choose", children) and ("go", prize, target).
"""

import itertools
from collections import Counter
from fractions import Fraction

import icepool
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from rpgrules import End, Game, RuleError

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)
pytestmark = pytest.mark.slow
SIZE = 4
ENDS = ("won", "lost")


def games(choices, prizes=(0, 0, 1, -1, 2)):
    targets = st.sampled_from([*range(SIZE), *range(SIZE), *ENDS])
    leaf = st.tuples(st.just("go"), st.sampled_from(prizes), targets)

    def forks(child):
        weights = st.tuples(st.integers(1, 4), st.integers(1, 4))
        roll = st.tuples(st.just("roll"), weights, st.tuples(child, child))
        return roll | st.tuples(st.just("choose"), st.tuples(child, child)) if choices else roll

    return st.lists(forks(leaf | forks(leaf)), min_size=SIZE, max_size=SIZE)


def game_of(trees, exact=True, scale=1):
    def step(state, table):
        node, way = trees[state], ""
        while node[0] != "go":
            if node[0] == "roll":
                side = int(not table.chance(scale * Fraction(node[1][0], sum(node[1]))))
            else:
                side = table.choose("side", (0, 1), way=way)
            node, way = node[-1][side], way + str(side)
        table.tally("n", node[1])
        return End(node[2]) if node[2] in ENDS else node[2]

    return Game(step, 0, exact)


def leaves(node, chance=Fraction(1)):
    if node[0] == "go":
        return [(chance, *node[1:])]
    parts = zip(node[1], node[2], strict=True)
    return [leaf for w, child in parts for leaf in leaves(child, chance * w / sum(node[1]))]


def brute_force(trees, steps):
    """The chance of each (state, total)."""
    now = {(0, 0): Fraction(1)}
    for _ in range(steps):
        before, now = now, Counter()
        for (state, total), chance in before.items():
            for p, prize, target in [(1, 0, state)] if state in ENDS else leaves(trees[state]):
                now[target, total + prize] += chance * p
    return now


def brute_best(trees, node, steps):
    if node[0] == "go":
        over = node[2] in ENDS or steps == 1
        return node[1] + (0 if over else brute_best(trees, trees[node[2]], steps - 1))
    values = [brute_best(trees, child, steps) for child in node[-1]]
    if node[0] == "choose":
        return max(values)
    return Fraction(sum(w * v for w, v in zip(node[1], values, strict=True)), sum(node[1]))


def every_policy(trees):
    """The trees that are left by each way of making all the choices."""

    def settled(node):
        if node[0] == "go":
            return [node]
        sides = list(map(settled, node[-1]))
        if node[0] == "choose":
            return sides[0] + sides[1]
        return [("roll", node[1], pair) for pair in itertools.product(*sides)]

    return itertools.product(*map(settled, trees))


@quick
@given(games(choices=False), st.integers(0, 5))
def test_steps_agree_with_brute_force(trees, steps):
    game, states, totals = game_of(trees), Counter(), Counter()
    for (state, total), chance in brute_force(trees, steps).items():
        states[End(state) if state in ENDS else state] += chance
        totals[total] += chance
    assert dict(game.after(steps)) == states
    assert dict(game.total("n", steps)) == totals
    assert game.expected("n", steps) == sum(total * chance for total, chance in totals.items())
    assert game.length().at_most(steps) == sum(states[End(end)] for end in ENDS)


@quick
@given(games(choices=False))
def test_the_long_run_is_stationary_and_agrees_with_floats(trees):
    game, rough = game_of(trees), game_of(trees, exact=False)
    shares, onward = game.long_run(), Counter()
    for state, share in shares.items():
        for p, _, target in [(1, 0, state)] if type(state) is End else leaves(trees[state]):
            onward[target] += share * p
    assert dict(shares) == onward
    for ask in (Game.long_run, Game.endings, lambda game: game.total("n", 3)):
        assert sum(ask(game).values()) == 1
        assert dict(ask(rough)) == pytest.approx({k: float(v) for k, v in ask(game).items()})
    assert rough.rate("n") == pytest.approx(float(game.rate("n")), abs=1e-12)


@quick
@given(games(choices=False))
def test_endings_and_length_agree_with_icepool(trees):
    def step(state):
        if state < 0:
            return state
        ways = [
            (int(p * 840**2), -1 - ENDS.index(t) if t in ENDS else t)
            for p, _, t in leaves(trees[state])
        ]
        return icepool.Die([target for _, target in ways], times=[w for w, _ in ways])

    game = game_of(trees)
    if game.length().mean() is not sympy.oo:
        start = icepool.Die([0])
        assert game.endings().chance("won") == start.map(step, repeat="inf").probability(-1)
        assert game.length().mean() == icepool.mean_time_to_absorb(step, start)


@settings(quick, max_examples=25)
@given(games(choices=False))
def test_a_formula_agrees_with_the_number(trees):
    x = sympy.Symbol("x")
    formula, number = game_of(trees, scale=x), game_of(trees, scale=Fraction(2, 3))
    for ask in (
        lambda game: game.endings().chance("won"),
        lambda game: game.length().mean(),
        lambda game: game.rate("n"),
        lambda game: game.total("n", 2).chance(1),
    ):
        assert ask(formula).subs(x, sympy.Rational(2, 3)) == ask(number)


@quick
@given(games(choices=True), st.integers(1, 4))
def test_best_for_some_steps_agrees_with_brute_force(trees, steps):
    plan = game_of(trees).best("n", steps)
    assert plan.value == brute_best(trees, trees[0], steps) == plan.game.expected("n", steps)
    assert game_of(trees, exact=False).best("n", steps).value == pytest.approx(float(plan.value))


@pytest.mark.filterwarnings("ignore:.*never ends in 'won'")
@quick
@given(games(choices=True), st.booleans())
def test_no_policy_beats_best_for_an_ending(trees, minimize):
    plan = game_of(trees).best(ending="won", minimize=minimize)
    chances = [game_of(policy).endings().chance("won") for policy in every_policy(trees)]
    assert plan.value == (min if minimize else max)(chances) == plan.game.endings().chance("won")


@pytest.mark.filterwarnings("ignore:.*going up and down")
@settings(quick, max_examples=250)
@given(games(choices=True, prizes=(0, 0, 0, 1, -1, -2)), st.booleans())
def test_no_policy_beats_best_for_a_tally(trees, exact):
    means, unsettled = [], False
    for policy in every_policy(trees):
        try:
            means.append(game_of(policy).expected("n"))
        except RuleError:
            unsettled = True
    try:
        plan = game_of(trees, exact).best("n")
    except RuleError:
        assert unsettled or abs(max(means)) is sympy.oo
    else:
        best = max(means) if exact else pytest.approx(float(max(means)), abs=1e-9)
        assert plan.value == best
        assert plan.game.expected("n") == best
