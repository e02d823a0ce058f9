"""The duel, played out and against a calculation that shares no code with it."""

import functools
import itertools
from collections import Counter
from fractions import Fraction
from math import comb

import flint
import pytest
import sympy

from rpgrules.systems.fatigue_4e import Rules, all_out, cautious, duel

pytestmark = pytest.mark.slow

HIT, MISS = 12, 11
MONSTER = ["monster's standard action", "monster's extra actions"]


def test_attacks_come_before_the_save_and_stop_when_the_foe_drops():
    turns = [
        ([HIT, MISS, HIT, MISS], ["take", 3]),  # the hero tires, and so has no save
        ([HIT], ["take", 0]),
        ([HIT, 10], ["take"]),  # an extra action would knock her out
        ([MISS], ["take", 0]),  # a hit after all, with combat advantage
        ([HIT], ["take", 1]),
    ]
    rolls, choices = (list(itertools.chain(*script)) for script in zip(*turns, strict=True))
    story = duel().replay(rolls, choices)
    assert story.states[4] == ("hero", False, 2, 4, False, 1, 0, False)
    assert story.result == "hero"
    assert (story.tallies["actions"], story.tallies["monster's actions"]) == (7, 2)


@pytest.mark.parametrize(("extras", "roll", "hits_left"), [(3, 10, 4), (4, 10, 3), (4, 9, 4)])
def test_acting_while_fatigued_gives_the_foe_two_on_its_attacks(extras, roll, hits_left):
    """Clause 8."""
    story = duel().replay([MISS] * (1 + extras) + [roll], ["take", extras, "take", 0])
    assert story.states[-1].hits_left == hits_left
    assert [state.advantage for state in story.states] == [False, extras == 4, False]


@pytest.mark.parametrize(("roll", "hits_left"), [(1, 4), (2, 3)])
def test_a_one_misses_whatever_the_advantage(roll, hits_left):
    game = duel(rules=Rules(combat_advantage=15))
    story = game.replay([MISS] * 5 + [roll], ["take", 4, "take", 0])
    assert story.states[-1].hits_left == hits_left


@pytest.mark.parametrize(("last", "winner"), [(HIT, "hero"), (MISS, "monster")])
def test_the_attack_that_knocks_the_hero_out_can_still_win(last, winner):
    """Clauses 5 and 21."""
    game = duel(rules=Rules(allow_collapse=True), monster_hits=1)
    assert game.replay([MISS] * 5 + [last], ["take", 5]).result == winner


def test_a_monster_that_knocks_itself_out_loses():
    """Clause 20."""
    game = duel(rules=Rules(allow_collapse=True))
    story = game.replay([MISS] * 4, ["skip", 0, "take", 3])
    assert (story.result, story.tallies["monster's actions"]) == ("hero", 4)


def test_each_side_has_decisions_of_its_own():
    advice = duel(hits=1, monster_hits=1).best(ending="hero").table(everywhere=True)
    assert "earlier" not in advice.columns
    assert set(zip(advice["turn"], advice["decision"], strict=True)) == {
        ("hero", "standard action"),
        ("hero", "extra actions"),
        ("monster", "monster's standard action"),
        ("monster", "monster's extra actions"),
    }


def test_two_who_never_tire_take_turns_at_one_hit():
    game = duel(role="minion", hits=1, monster_hits=1, hit_on=11, monster_hit_on=16)
    plain = game.following(lambda decision: "take" if "take" in decision.options else 0)
    assert plain.endings().chance("hero") == sympy.Rational(1, 2) / (1 - sympy.Rational(3, 8))


def a_turn(side, points, tired):
    """The attacks, whether one was made Fatigued, and the points and Fatigued before the save."""
    bold, threshold, limit, _, _ = side
    attacks, exposed, cost = 0, False, int(tired)
    if points + cost < limit and (bold or not tired):
        attacks, exposed, points = 1, tired, points + cost
    while points + 1 + tired < limit and (bold or (points + 1 < threshold and not tired)):
        attacks, exposed, points = attacks + 1, tired, points + 1 + tired
        tired = points >= threshold
    return attacks, exposed, points, tired


def first_side_wins(sides, hits):
    """Each side is (all out?, threshold, limit, attack needs, save needs)."""
    states = [(0, False, (hits[0], 0, False), (hits[1], 0, False))]
    rows = []
    for mover, advantage, (mine, points, was_tired), (theirs, *their_fatigue) in states:
        attacks, exposed, points, tired = a_turn(sides[mover], points, was_tired)
        hit = Fraction(21 - sides[mover][3] + 2 * advantage, 20)
        saves = Fraction(21 - sides[mover][4], 20) * was_tired
        rows.append(row := Counter())
        for landed in range(attacks + 1):
            chance = comb(attacks, landed) * hit**landed * (1 - hit) ** (attacks - landed)
            if landed >= theirs:
                row["won"] += chance * (mover == 0)
                continue
            for still, weight in [(False, saves), (tired, 1 - saves)]:
                if weight:
                    foe = (theirs - landed, *their_fatigue)
                    if (state := (1 - mover, exposed, foe, (mine, points, still))) not in states:
                        states.append(state)
                    row[states.index(state)] += chance * weight

    def matrix(lines):
        return flint.fmpq_mat([[flint.fmpq(x.numerator, x.denominator) for x in y] for y in lines])

    left = matrix([(i == j) - row[j] for j in range(len(rows))] for i, row in enumerate(rows))
    return sympy.Rational(str(left.solve(matrix([row["won"]] for row in rows))[0, 0]))


@pytest.mark.parametrize("habits", list(itertools.product([cautious, all_out], repeat=2)))
@pytest.mark.parametrize(
    ("game", "hero", "monster", "hits"),
    [
        (duel(), (3, 6, 12, 10), (2, 4, 12, 10), (4, 4)),
        (
            duel(9, 2, "elite", hits=2, monster_hits=5, hit_on=9, monster_hit_on=14),
            (4, 9, 9, 10),
            (3, 6, 14, 8),
            (2, 5),
        ),
    ],
)
def test_fixed_habits_equal_a_separate_calculation(game, hero, monster, hits, habits):
    played = game.following(lambda decision: habits[decision.state.turn == "monster"](decision))
    sides = [(habits[0] is all_out, *hero), (habits[1] is all_out, *monster)]
    wins = first_side_wins(sides, hits)
    assert dict(played.endings()) == {"hero": wins, "monster": 1 - wins}


def every_turn(threshold, limit, points, tired):
    """All that a side can do, each as `a_turn` gives it."""
    starts = [(0, False, points, tired)]
    if points + tired < limit:
        starts.append((1, tired, points + tired, tired))
    for attacks, exposed, points, tired in starts:
        yield attacks, exposed, points, tired
        while points + 1 + tired < limit:
            attacks, exposed, points = attacks + 1, tired, points + 1 + tired
            tired = points >= threshold
            yield attacks, exposed, points, tired


def minimax(sides, hits, second):
    """The first side's best chance, by looking ahead until the end is all but certain.

    Each side is (threshold, limit, attack needs, save needs). `second` gives the turns that the
    second side considers.
    """

    @functools.cache
    def value(turns, mover, advantage, own, foe):
        (mine, points, was_tired), (theirs, *their_fatigue) = own, foe
        threshold, limit, needs, save = sides[mover]
        hit, saves = (21 - needs + 2 * advantage) / 20, (21 - save) / 20 * was_tired

        def worth(attacks, exposed, points, tired):
            total = 0
            for landed in range(attacks + 1):
                chance = comb(attacks, landed) * hit**landed * (1 - hit) ** (attacks - landed)
                if landed >= theirs:
                    total += chance * (mover == 0)
                elif turns:
                    hurt = (theirs - landed, *their_fatigue)
                    for still, weight in [(False, saves), (tired, 1 - saves)]:
                        later = value(turns - 1, 1 - mover, exposed, hurt, (mine, points, still))
                        total += chance * weight * later
            return total

        options = list(every_turn(threshold, limit, points, was_tired))
        if mover == 0:
            return max(worth(*option) for option in options)
        return min(worth(*option) for option in second(options))

    return value(70, 0, False, (hits[0], 0, False), (hits[1], 0, False))


@pytest.mark.parametrize(
    ("habit", "second"),
    [
        (None, lambda options: options),
        ([all_out, all_out], lambda options: options[-1:]),
        (["take", 0], lambda options: [(1, False, 0, False)]),
    ],
)
@pytest.mark.parametrize(
    ("game", "sides", "hits"),
    [
        (duel(hits=2, monster_hits=2), [(3, 6, 12, 10), (2, 4, 12, 10)], (2, 2)),
        (
            duel(4, 1, "elite", hits=3, monster_hits=2, hit_on=13, monster_hit_on=9),
            [(2, 4, 13, 10), (2, 4, 9, 8)],
            (3, 2),
        ),
    ],
)
def test_best_play_against_a_monster_equals_a_separate_search(game, sides, hits, habit, second):
    if habit:
        plan = game.following(dict(zip(MONSTER, habit, strict=True))).best(ending="hero")
    else:
        plan = game.best(ending="hero", against=MONSTER)
    assert float(plan.value) == pytest.approx(minimax(sides, hits, second), abs=1e-11)
    assert plan.game.endings().chance("hero") == plan.value
