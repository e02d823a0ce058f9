"""Best play against an opponent, held to published games and to brute-force minimax."""

import itertools
import random
from fractions import Fraction

import pytest
import sympy
from flint import fmpq, fmpq_mat
from workloads import pig

from rpgrules import Distribution, End, Game, RuleError
from rpgrules.solve.best import methods


@pytest.mark.slow
@pytest.mark.parametrize(
    ("goal", "sides", "chance"),
    [(2, 2, "4/7"), (3, 2, "6/11"), (6, 2, "275848876/521145625"), (20, 6, "15116544/24557443")],
)
def test_published_games(goal, sides, chance):
    plan = pig(goal, sides).best(ending="first", against="second")
    assert plan.value == Fraction(chance)
    rounded = pig(goal, sides, exact=False).best(ending="first", against=["second"])
    assert rounded.value == pytest.approx(float(Fraction(chance)), rel=1e-7)
    if goal < 20:
        assert plan.game.endings().chance("first") == plan.value
        assert rounded.game.endings().chance("first") == pytest.approx(rounded.value)


def random_game(seed, prizes):
    """Each state is a tree: ("me" or "foe", options), ("roll", branches) or (prize, target)."""
    draw = random.Random(seed)
    size, budget = draw.randint(1, 4), [7]

    def tree(state, depth):
        kind = draw.choice(
            ["me", "foe", "me", "foe", "roll", "leaf", "leaf"][: 5 + 2 * bool(depth)]
        )
        if kind in ("me", "foe") and depth < 2 and budget[0]:
            budget[0] -= 1
            return kind, [tree(state, depth + 1) for _ in range(2)]
        if kind == "roll" and depth < 2:
            return kind, [tree(state, depth + 1) for _ in range(draw.randint(2, 3))]
        if draw.random() < 0.45:  # a free move, of which stalls are made
            return 0, draw.randrange(size)
        # A prize comes with a chance to end, so that every total is finite.
        ends = draw.choice(prizes), draw.choice(["won", "lost"])
        return "roll", [(draw.choice(prizes), draw.randrange(size)), ends]

    return [tree(state, 0) for state in range(size)]


def game_of(trees, exact=True):
    def step(state, table):
        kind, rest = trees[state]
        while isinstance(kind, str):
            places = range(len(rest))
            kind, rest = rest[
                table.roll(f"d{len(rest)}") - 1 if kind == "roll" else table.choose(kind, places)
            ]
        table.tally("n", kind)
        for side in ("me", "foe"):
            table.choose(side, ["only"])
        return End(rest) if isinstance(rest, str) else rest

    return Game(step, 0, exact, sees="all")


def nodes(tree, side):
    kind, rest = tree
    if isinstance(kind, str):
        yield from [id(rest)] if kind == side else []
        for each in rest:
            yield from nodes(each, side)


def leaves(tree, picks, chance=fmpq(1)):
    kind, rest = tree
    if not isinstance(kind, str):
        return [(chance, kind, rest)]
    if kind == "roll":
        return [leaf for each in rest for leaf in leaves(each, picks, chance / len(rest))]
    return leaves(rest[picks[id(rest)]], picks, chance)


def value_of(trees, picks, gain):
    ways = [leaves(tree, picks) for tree in trees]
    ending = set()
    for _ in trees:
        ending |= {
            s for s, each in enumerate(ways) for _, _, t in each if t in {*ending, "won", "lost"}
        }
    matrix, gains = fmpq_mat(len(trees), len(trees)), fmpq_mat(len(trees), 1)
    for state, each in enumerate(ways):
        matrix[state, state] += 1
        for chance, prize, target in each if state in ending else ():  # the rest stall, for 0
            gains[state, 0] += chance * gain(prize, target)
            if not isinstance(target, str):
                matrix[state, target] -= chance
    value = matrix.solve(gains)[0, 0]
    return Fraction(int(value.p), int(value.q))


def strategies(trees, side):
    places = [node for tree in trees for node in nodes(tree, side)]
    return [
        dict(zip(places, each, strict=True))
        for each in itertools.product([0, 1], repeat=len(places))
    ]


def minimax(trees, gain):
    mine, theirs = strategies(trees, "me"), strategies(trees, "foe")
    return max(min(value_of(trees, a | b, gain) for b in theirs) for a in mine)


def for_steps(trees, steps, score):
    """By backward induction, with `score(total, ending)` at the end."""

    def worth(tree, left, total):
        kind, rest = tree
        if not isinstance(kind, str):
            if isinstance(rest, str) or left == 1:
                return score(total + kind, rest)
            return worth(trees[rest], left - 1, total + kind)
        worths = [worth(each, left, total) for each in rest]
        return {"me": max, "foe": min}.get(kind, lambda x: Fraction(sum(x), len(x)))(worths)

    return worth(trees[0], steps, 0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*never ends in")
@pytest.mark.parametrize("seed", range(150))
def test_random_games_up_to_the_end(seed):
    trees = random_game(seed, [[0, 1, 2], [0, -1, -3], [0, 1, 2, -1, -3]][seed % 3])
    game, rounded = game_of(trees), game_of(trees, exact=False)
    for goal, gain in [
        ({"name": "n"}, lambda prize, _: prize),
        ({"ending": "won"}, lambda _, target: int(target == "won")),
    ]:
        for sign in (1, -1):
            best = sign * minimax(trees, lambda *leaf, gain=gain, sign=sign: sign * gain(*leaf))
            plan = game.best(**goal, minimize=sign < 0, against="foe")
            assert plan.value == best
            roughly = rounded.best(**goal, minimize=sign < 0, against="foe")
            assert roughly.value == pytest.approx(float(best), abs=1e-7)
            # Neither side gains by leaving the plan while the other keeps to it.
            assert game.following({"foe": plan}).best(**goal, minimize=sign < 0).value == best
            assert game.following({"me": plan}).best(**goal, minimize=sign > 0).value == best
            reply = game.following({"me": roughly}).best(**goal, minimize=sign > 0)
            assert float(reply.value) == pytest.approx(float(best), abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_random_games_for_some_steps(seed):
    trees = random_game(seed, [[0, 1, 2], [0, -1, -3], [0, 1, 2, -1, -3]][seed % 3])
    game = game_of(trees)
    plan = game.best("n", 3, against="foe")
    assert plan.value == for_steps(trees, 3, lambda total, _: total) == plan.game.expected("n", 3)
    for target in (-2, 0, 2):
        chance = for_steps(trees, 3, lambda total, _, target=target: int(total >= target))
        plan = game.best("n", 3, at_least=target, against="foe")
        assert plan.value == chance == plan.game.total("n", 3).at_least(target)
        least = game.best("n", 3, minimize=True, at_least=target, against="me")
        assert least.value == chance
        roughly = game_of(trees, exact=False).best("n", 3, at_least=target, against="foe")
        assert roughly.value == pytest.approx(float(chance))


@pytest.mark.parametrize("seed", [*range(20), 68, 77, 131, 227])
@pytest.mark.parametrize("minimize", [False, True])
def test_loops_that_pay_or_cost_agree_with_long_play(seed, minimize):
    draw = random.Random(seed)
    size, prizes = (
        draw.randint(1, 4),
        [[0, 0, 0, 1, 2], [0, 0, 0, -1], [0, 0, 0, 1, -1, -2, 3]][seed % 3],
    )

    def tree(depth):
        kind = draw.choice(["me", "foe", "roll", "leaf", "leaf"][: 4 + bool(depth)])
        if kind != "leaf" and depth < 2:
            return kind, [tree(depth + 1) for _ in range(2)]
        return draw.choice(prizes), draw.choice([*range(size), *range(size), "won", "lost"])

    game = game_of([tree(0) for _ in range(size)])
    long, longer = (game.best("n", steps, minimize, against="foe").value for steps in (150, 300))
    if abs(longer - long) > 1:
        with pytest.raises(RuleError, match="unbounded"):
            game.best("n", None, minimize, against="foe")
    else:
        assert abs(game.best("n", None, minimize, against="foe").value - longer) < 0.01


def test_a_large_loop_gets_its_picks_from_floats():
    def tug(rope, table):
        pull = table.choose("left" if rope % 2 else "right", ["d3", "d6"])
        rope += (table.roll(pull) - (2 if pull == "d3" else 3)) * (1 if rope % 2 else -1)
        return End(rope > 0) if abs(rope) > 40 else rope

    plan = Game(tug, 1).best(ending=True, against="right")
    assert Game(tug, 1).following({"right": plan}).best(ending=True).value == plan.value
    assert (
        Game(tug, 1).following({"left": plan}).best(ending=True, minimize=True).value == plan.value
    )


def test_one_player_gets_the_same_from_the_solver_for_very_large_games(monkeypatch):
    exact = pig(4, 2).following({"second": "roll"}).best(ending="first").value
    monkeypatch.setattr(methods, "_ARRAYS_FROM", 1)
    plan = pig(4, 2, exact=False).following({"second": "roll"}).best(ending="first")
    assert plan.value == pytest.approx(float(exact)) == plan.game.endings().chance("first")


def test_an_opponent_who_can_stall_will():
    def step(state, table):
        return state if table.choose("boss", ["fight", "hide"]) == "hide" else End("won")

    plan = Game(step, 0).best(ending="won", against="boss")
    assert (plan.value, plan.advice(0)[0].best[0]) == (0, "hide")


def farm(state, table):
    if state == "gate":
        return "farm" if table.choose("guard", ["open", "shut"]) == "open" else End()
    table.tally("gold")
    return "farm" if table.choose("hero", ["stay", "leave"]) == "stay" else End()


def test_an_opponent_can_keep_play_from_a_loop_that_pays():
    plan = Game(farm, "gate").best("gold", against="guard")
    assert plan.advice("gate")[0].values == {"open": sympy.oo, "shut": 0}
    with pytest.raises(RuleError, match="unbounded"):
        Game(farm, "gate").best("gold", minimize=True, against=["guard", "hero"])


def test_a_loop_with_no_final_total_is_refused():
    def seesaw(side, table):
        table.choose("foe", ["a", "b"])
        table.tally("n", side)
        return -side

    with pytest.raises(RuleError, match="up and down"):
        Game(seesaw, 1).best("n", against="foe")


def test_the_summary_says_whose_each_decision_is():
    assert "The player decides 'first'. The opponent decides 'second'." in repr(
        pig(2, 2).best(ending="first", against="second")
    )
    assert "One player decides 'first', 'second', and sees" in repr(pig(2, 2).best(ending="first"))


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: game.best(ending="first", against="Second"),
        lambda game: game.following({"secnod": "roll"}).best(ending="first"),
        lambda game: game.following({"first": "roll", "secnod": "roll"}).endings(),
    ],
)
def test_a_misspelt_decision_is_refused(ask):
    with pytest.raises(RuleError, match="Did you mean 'second'"):
        ask(pig(2, 2))


def test_a_random_opponent_is_no_harder_than_the_best():
    coin = Distribution({"roll": 1, "hold": 1})
    assert pig(2, 2).following({"second": coin}).best(ending="first").value > Fraction(4, 7)


def test_a_move_with_no_dice_is_not_an_end_in_floats():
    def step(place, table):
        if place == "gate":
            return table.choose("door", ["hall", "stair"])
        if place == "hall":
            return "stair"
        return End("won" if table.check("d4", 2) else "lost")

    plan = Game(step, "gate", exact=False).best(ending="won", against="door")
    assert plan.value == pytest.approx(3 / 4)
