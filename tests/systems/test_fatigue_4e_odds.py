"""The games' answers, against formulas and a search that shares no code with them."""

import functools
import itertools
from fractions import Fraction

import pytest
import sympy

from rpgrules.systems import fatigue_4e as rule
from rpgrules.systems.fatigue_4e import Rules, adventure, day

pytestmark = pytest.mark.slow

FAILS = sympy.Rational(9, 20)


@pytest.mark.parametrize("surges", [2, 6, 9, 14])
def test_a_collapse_needs_a_failed_save_between_each_two_actions(surges):
    harsh = Rules(every_point_blocks_save=True)
    for points, turns in itertools.product(range(surges // 2, surges), [0, 1, 3, 10**12]):
        in_time = int(turns >= surges - points)
        chance = in_time * FAILS ** (surges - points - 1)
        assert rule.collapse_chance(surges, points, turns) == chance
        assert rule.collapse_chance(surges, points, turns, harsh) == in_time


def test_collapse_at_the_edges():
    assert rule.collapse_chance(8, 8, 0) == 1
    assert rule.collapse_chance(8, 7, 50, Rules(fatigued_action_points=0)) == 0
    assert rule.collapse_chance(8, 0, 50, Rules(save_target=21)) == 1


def test_the_spiral_as_a_formula():
    f = sympy.Symbol("f")
    assert rule.spiral(11, 5, save_chance=1 - f).endings().chance("collapsed") == f**5


@pytest.mark.parametrize("surges", range(2, 16))
def test_the_opening_burst(surges):
    half = surges // 2
    assert day(surges, 1).best("actions").value == 1 + half + (surges - 1 - half) // 2
    assert day(surges, 1).following(rule.cautious).expected("actions") == half


def searched(surges, rounds, fights, spare, days, only_crossing, every_point, both):
    """The most actions, found one action at a time."""
    half = surges // 2

    @functools.cache
    def begin(turn, points, tired, rested, left):
        def go_on(now, weary):
            best = finish(
                turn, now, weary, rested, left, tired and not (every_point and now > points)
            )
            then = now + 1 + (weary and both)
            if then < surges:
                tires = then >= half and not (only_crossing and now >= half)
                best = max(best, 1 + go_on(then, weary or tires))
            return best

        skip = go_on(points, tired)
        return max(skip, 1 + go_on(points + tired, tired)) if points + tired < surges else skip

    def finish(turn, points, tired, rested, left, may_save):
        if turn == rounds * fights * days:
            return 0
        if turn % rounds:
            saves = Fraction(11, 20) * may_save
            stays = (1 - saves) * begin(turn + 1, points, tired, rested, left)
            return stays + saves * begin(turn + 1, points, False, rested, left)
        if turn % (rounds * fights) == 0:
            return begin(turn + 1, max(points - (half - rested) - left, 0), False, 0, spare)
        relief = points > 0 and rested < half
        return max(
            begin(turn + 1, max(points - relief - spent, 0), False, rested + relief, left - spent)
            for spent in range(left + 1)
        )

    return begin(1, 0, False, 0, spare)


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=3)))
@pytest.mark.parametrize("size", [(6, 3, 5, 1, 1), (9, 4, 2, 2, 1), (7, 3, 2, 1, 3)])
def test_best_play_equals_a_separate_search(size, switches):
    surges, rounds, fights, spare, days = size
    names = ["only_crossing_fatigues", "every_point_blocks_save", "extra_standard_costs_both"]
    rules = Rules(**dict(zip(names, switches, strict=True)))
    games = [adventure(surges, rounds, fights, 0, spare, rules, days=days)]
    games += [day(surges, rounds, fights, 0, spare, rules)] * (days == 1)
    for game in games:
        assert game.best("actions").value == searched(*size, *switches)


@pytest.mark.parametrize(("surges", "fights"), list(itertools.product(range(6, 15), [1, 2, 4])))
def test_caution_until_a_fights_last_turn_and_then_everything_is_best(surges, fights):
    def thumb(decision):
        return (rule.all_out if decision.state.round == 3 else rule.cautious)(decision)

    game = day(surges, 3, fights)
    assert game.following(thumb).expected("actions") == game.best("actions").value


def test_caution_is_never_fatigued_and_spends_what_it_recovers():
    game = adventure(11, 4, 4, spare_surges=1, days=3).following(rule.cautious)
    assert game.expected("turns begun Fatigued") == 0
    assert game.expected("actions") - game.expected("actions", steps=32) == 16 + 5 + 1


def test_all_out_by_hand():
    # Seven actions reach 8 points of 9. Turn two is lost, and the later ones until a save.
    game = day(9, 4).following(rule.all_out)
    assert game.expected("actions") == 7 + (1 - FAILS) + (1 - FAILS**2)


@pytest.mark.parametrize(("encounters", "extras"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 3)])
def test_action_points_come_each_morning_and_every_second_fight(encounters, extras):
    assert rule.action_points(3, encounters).best("actions").value == 3 * encounters + extras
    two_days = rule.action_points(3, encounters, days=2)
    assert two_days.best("actions").value == 2 * (3 * encounters + extras)


def test_action_points_are_limited_by_the_fight_and_by_the_turn():
    assert rule.action_points(4, points=3).best("actions").value == 5
    solo = [rule.action_points(n, points=2, per_fight=2).best("actions").value for n in (1, 3)]
    assert solo == [2, 5]


@pytest.mark.parametrize("surges", range(5, 16))
def test_the_reports_advice_holds_whichever_way_ties_are_broken(surges):
    for points in range(surges - 1):
        games = [day(surges, *left, points) for left in [(3, 2), (1, 2), (1, 1)]]
        middle, last, final = (game.best("actions").advice(game.start)[1] for game in games)
        assert set(middle.best) == set(range(middle.seen["safe"] + 1))
        assert max(last.values) in last.best
        assert final.best == (max(final.values),)
