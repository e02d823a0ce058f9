"""The solver for large games, made to take small ones and held to their exact answers."""

import random

import pytest

from rpgrules import End, Game
from rpgrules.model.transforms import without
from rpgrules.solve.best import methods
from rpgrules.solve.best.best_play import best_value
from rpgrules.solve.best.value_iteration import plan_on_arrays


@pytest.fixture(autouse=True)
def always_on_arrays(monkeypatch):
    monkeypatch.setattr(methods, "_ARRAYS_FROM", 0)


def skirmish(seed, exact, stalls=False):
    """Nested choices of both sides, in loops that play is sure to leave unless it `stalls`."""
    rng = random.Random(seed)
    damage = {(a, b): [rng.randint(0, 3) for _ in range(3)] for a in range(3) for b in range(2)}

    def step(state, table):
        hp, mood = state
        mine = table.choose("me", range(3 + stalls))
        if mine == 3:
            return state
        die = table.roll("d4")
        if die == 4:
            return End("won" if table.check("d6", 1 + (hp + mood + mine) % 6) else "lost")
        theirs = table.choose("foe", range(2)) if die > mood else 0
        dealt = damage[mine, theirs][die - 1]
        table.tally("dealt", dealt)
        return End("won") if dealt >= hp else (hp - dealt, (mood + mine + theirs) % 3)

    return Game(step, (7, 0), exact, sees="all")


GOALS = [
    {"ending": "won"},
    {"ending": "won", "minimize": True},
    {"name": "dealt"},
    {"name": "dealt", "steps": 3, "minimize": True},
    {"name": "dealt", "at_least": 5},
    {"name": {"dealt": 1, End("lost"): -30}},
    {"name": {"dealt": 1, End("lost"): -30}, "steps": 4},
]


@pytest.mark.parametrize("goal", GOALS, ids=str)
@pytest.mark.parametrize("against", [(), "foe"])
@pytest.mark.parametrize("seed", range(3))
def test_values_picks_and_barred_options(seed, against, goal):
    stalls = seed == 2 and not isinstance(goal.get("name"), dict)
    exact, rounded = (
        skirmish(seed, x, stalls).best(**goal, against=against) for x in (True, False)
    )
    mdp = rounded.policy.mdp
    value = mdp.number(plan_on_arrays(mdp).top, 1, 0, exact=False)  # no fallback
    assert value == rounded.value == pytest.approx(float(exact.value), rel=1e-6)
    ours = skirmish(seed, True, stalls).following({"me": rounded})
    assert float(ours.best(**goal, against=against).value) == pytest.approx(value, rel=1e-6)
    for one, other in zip(exact.advice((7, 0)), rounded.advice((7, 0)), strict=False):
        assert one.decision != "me" or other.values == pytest.approx(
            {option: float(x) for option, x in one.values.items()}, rel=1e-6, abs=1e-7
        )
    for option in (0, 1):
        wanted, got = (
            best_value(m.over(without(m.model, lambda _, x, option=option: x == option)), exactly)
            for m, exactly in ((exact.policy.mdp, True), (mdp, False))
        )
        assert got == pytest.approx(float(wanted), rel=1e-6)


def tangle(seed, exact):
    """Any shape of step: certain moves, choices with no roll, dead ends, and turns."""
    rng = random.Random(seed)
    size = rng.randint(2, 9)

    def way():
        over = rng.random() < 0.25
        return End(rng.choice("ab")) if over else rng.randrange(size), rng.choice([0, 0, 0, 2])

    def turn_of(name):
        options = [
            [[way() for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 3))]
            for _ in range(size)
        ]

        def turn(state, table):
            ways = options[state]
            ways = ways[table.choose(name, range(len(ways))) if ways[1:] else 0]
            after, gain = ways[table.roll(f"d{len(ways)}") - 1]
            if gain:
                table.tally("n", gain)
            return after

        return turn

    return Game([turn_of("me"), turn_of("foe")], 0, exact, tallies="n", sees="all")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_games_of_any_shape(seed):
    goals = [{"ending": "a"}, {"ending": "b", "minimize": True}, {"name": "n", "steps": 3}]
    for goal in [
        *goals,
        {"name": "n", "at_least": 3},
        {"name": {"n": 1, End("a"): -3}, "steps": 4},
    ]:
        for against in ([], ["foe"], ["me", "foe"]):
            exact, rounded = tangle(seed, True), tangle(seed, False)
            exact.model.reach(None, choices=True)
            against = [name for name in against if name in exact.model.decisions()]
            value = float(exact.best(**goal, against=against).value)
            plan = rounded.best(**goal, against=against)
            assert plan.value == pytest.approx(value, rel=1e-6, abs=1e-12)
            assert float(exact.following(plan).best(**goal).value) == pytest.approx(
                value, rel=1e-6, abs=1e-12
            )


def test_advice_far_from_the_start_is_not_cut_short_by_the_edge_of_what_is_known():
    def climb(height, table):
        table.tally("view", height)
        return height + table.choose("pace", [1, 2])

    plan = Game(climb, 0, exact=False).best("view", steps=4)
    assert plan.advice(5, steps_left=4)[0].values == {1: 29, 2: 32}
