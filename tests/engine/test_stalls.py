"""Whoever follows the advice gets the plan's value, however they pick among its ties."""

import itertools
import random
from fractions import Fraction

import pytest

from rpgrules import End, Game, RuleError, d
from rpgrules.solve.rules_of_thumb import best_card

KINDS = [(None, True), (None, False), ("state", True), ("state", False)]


def door(state, table):
    action = table.choose("door", ["wait", "open", "kick", "leave"])
    return state if action == "wait" else End(action != "leave")


@pytest.mark.parametrize(("sees", "exact"), KINDS)
def test_to_wait_is_not_among_the_best(sees, exact):
    plan = Game(door, 0, exact, sees=sees).best(ending=True)
    (advice,) = plan.advice(0)
    assert (advice.best, advice.stalling, advice.margin) == (("open", "kick"), ("wait",), 0)
    assert repr(advice).endswith("[wait 1, open 1, kick 1, leave 0]; wait only puts it off")
    assert list(plan.table()["best choice"]) == ["tie: kick or open"]
    assert plan.grid("state")[0].best == ("kick", "open")
    assert plan.rule_of_thumb(0).value == 1


@pytest.mark.parametrize("sees", [None, "state"])
def test_to_wait_is_a_tie_where_it_costs_nothing(sees):
    game = Game(door, 0, sees=sees)
    assert set(game.best(ending=True, steps=2).advice(0)[0].best) == {"wait", "open", "kick"}
    assert set(game.best(ending=True, minimize=True).advice(0)[0].best) == {"wait", "leave"}


@pytest.mark.parametrize(("sees", "exact"), KINDS)
def test_every_way_that_gets_nearer_is_listed(sees, exact):
    def walk(place, table):
        moves = {"west": (-1, 0), "south": (0, -1), "east": (1, 0), "north": (0, 1)}
        move = moves[table.choose("go", moves)]
        x, y = (min(max(a + b, 0), 3) for a, b in zip(place, move, strict=True))
        return End("out") if x == y == 3 else (x, y)

    plan = Game(walk, (0, 0), exact, sees=sees).best(ending="out")
    assert set(plan.advice((1, 1))[0].best) == {"east", "north"}
    assert plan.advice((3, 0))[0].best == ("north",)


def test_a_detour_that_cannot_go_on_for_ever_is_a_tie():
    def step(room, table):
        if room == "hall" and table.choose("way", ["straight", "round"]) == "round":
            return "yard"
        return End("out") if table.chance(0.5) else "hall"

    assert Game(step, "hall").best(ending="out").advice("hall")[0].best == ("straight", "round")


@pytest.mark.parametrize("sees", [None, "state"])
def test_a_fair_bet_stalls_too(sees):
    def step(state, table):
        if table.choose("stay?", ["bet", "leave"]) == "leave":
            table.tally("gold", 10)
            return End()
        table.tally("gold", table.roll({-1: 1, 1: 1}))
        return state

    assert Game(step, 0, sees=sees).best("gold").advice(0)[0].best == ("leave",)


@pytest.mark.parametrize("sees", [None, "state"])
def test_dice_and_numbers_can_tie(sees):
    def step(state, table):
        attack = table.choose("attack", [3, d(6), 9])
        hits = table.check(attack, 5) if attack in {d(6)} else attack > 5
        return End("won") if hits else state

    plan = Game(step, 0, sees=sees).best(ending="won")
    assert (set(plan.advice(0)[0].best), plan.advice(0)[0].stalling) == ({d(6), 9}, (3,))
    assert plan.grid("state")[0].is_tie


@pytest.mark.parametrize("exact", [True, False])
def test_the_rule_of_thumb_for_a_large_game_does_not_wait(exact, monkeypatch):
    monkeypatch.setattr(best_card, "_IN_FULL", 0)
    assert Game(door, 0, exact).best(ending=True).rule_of_thumb().value == 1


def test_a_tie_that_needs_no_peek_is_found_beside_one_that_stalls():
    def step(state, table):
        roll = table.roll("d2")
        way = table.choose("door", ["left", "middle", "wait", "right"])
        return 1 - state if way == "wait" else End(way in ("right", ["left", "middle"][roll - 1]))

    plan = Game(step, 0).best(ending=True)
    assert plan.value == plan.game.endings()[True] == 1
    assert plan.advice(0)[0].best == ("right",)


def maze(seed, names, prizes, size=4):
    """Most options lead back into the maze for nothing, so many of them tie."""
    dice = random.Random(seed)
    targets = [*range(size)] * 3 + [End(-1), End(1), End(1)]
    keys = itertools.product(range(size), "abc", (False, True))
    ways = {key: (dice.choice(targets), dice.choice(prizes)) for key in keys}
    deciders = [dice.choice(names) for _ in range(size)]

    def step(state, table):
        heads = state % 2 == 1 and table.chance(Fraction(1, 2))
        target, prize = ways[state, table.choose(deciders[state], list("abc"), heads=heads), heads]
        table.tally("won", target.result if isinstance(target, End) else prize)
        return target

    return step


@pytest.mark.filterwarnings("ignore:.*random numbers", "ignore:.*could go on for ever")
@pytest.mark.parametrize("sees", ["all", "state"])
@pytest.mark.parametrize("names", [["me"], ["me", "foe"]], ids=["alone", "opposed"])
@pytest.mark.parametrize("prizes", [[0], [0, 0, 0, 1, -1]], ids=["level", "up and down"])
@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 60), marks=pytest.mark.slow)])
def test_any_pick_among_the_ties_gets_the_value(seeds, prizes, names, sees):
    for seed in seeds:
        step = maze(seed, names, prizes)
        game = Game(step, 0, sees=sees)
        game.model.reach(None, choices=True)
        sides = game.model.decisions()
        try:
            plan = game.best("won", against=[x for x in sides if x == "foe"])
        except RuleError:  # there is no best value
            continue
        advice = {(s, x.seen["heads"]): x for s in range(4) for x in reachable(plan, s)}
        dice = random.Random(seed)
        for side, _ in itertools.product(sides, range(6)):
            picks = {key: dice.choice(each.best) for key, each in advice.items()}
            habit = {side: lambda x, picks=picks: picks[x.state, x.seen["heads"]]}
            rest = Game(step, 0, sees="all").following(habit)
            assert rest.best("won", minimize=side == "me").value == plan.value, seed


def reachable(plan, state):
    return [] if plan.policy.model.number_of(state) is None else plan.advice(state)
