"""The character sheet and single rolls."""

import dataclasses
from fractions import Fraction

import icepool
import pytest
from sympy import Rational

from rpgrules.systems.bash_fatigue import Character, Rules, check_chance, pass_chance, roll

ARMORS = ["none", "light", "medium", "heavy"]
MARCHED = {"armor": " Heavy", "long_term": 2}


def test_condition_sets_base_fatigue():
    # Clause 3
    assert Character().threshold == 0
    assert Character(peak_condition=True).threshold == -2
    assert Character(out_of_shape=True).threshold == 2


def test_the_threshold_adds_up_every_kind_of_fatigue():
    # Clause 4
    hero = Character("light", long_term=4, ongoing=8, short_term=16, out_of_shape=True)
    assert hero.threshold == 31


def test_heavier_armor_tires_more():
    # Clause 5
    assert [Character(armor).threshold for armor in ARMORS] == [0, 1, 2, 3]


@pytest.mark.parametrize("familiarity", [1, 2, 3])
def test_any_familiarity_takes_one_off_armor_but_not_below_zero(familiarity):
    # Clause 5
    assert [Character(armor, familiarity).threshold for armor in ARMORS] == [0, 0, 1, 2]


def test_agility_suffers_for_each_missing_point_of_familiarity():
    # Clause 6
    penalties = [[Character(armor, n).agility_penalty for n in range(4)] for armor in ARMORS]
    assert penalties == [[0, 0, 0, 0], [1, 0, 0, 0], [2, 1, 0, 0], [3, 2, 1, 0]]


def test_the_published_hero():
    assert Character(**MARCHED).threshold == 5
    assert Character(**MARCHED, familiarity=1).threshold == 4
    assert Character(**MARCHED, out_of_shape=True).threshold == 7


def test_the_published_hero_recovers():
    tired = Character(**MARCHED, short_term=3)
    assert tired.threshold == 8
    assert tired.rested(panels=3).threshold == 5
    assert tired.rested(panels=3, hours=1) == Character("heavy", long_term=1)


def test_cost_is_the_rank_less_fatigue_reduction():
    # Clause 9
    assert [Rules().cost(rank) for rank in (1, 2, 3)] == [1, 2, 3]
    assert [Rules().cost(rank, reduction=2) for rank in (1, 2, 3)] == [0, 0, 1]


def test_the_two_kinds_of_fatigue_recover_apart_and_stop_at_zero():
    # Clause 12
    hero = Character(short_term=3, long_term=2)
    assert hero.rested(panels=9) == Character(long_term=2)
    assert hero.rested(hours=9) == Character()
    assert Character(short_term=99, long_term=2).rested(hours=1) == Character(long_term=1)
    assert hero.restored(9, 9) == Character()


def test_quick_recovery_doubles_rest_but_not_a_power():
    # Clause 13
    hero = Character(short_term=5, long_term=5, quick_recovery=True)
    restored = hero.restored(short_term=2, long_term=1)
    assert (hero.rested(panels=2).short_term, hero.rested(hours=1).long_term) == (1, 3)
    assert (restored.short_term, restored.long_term) == (3, 4)


SCENE_ONLY = {"hero_point_relief", "fatigue_on_pass", "free_powers_skip_check"}


@pytest.mark.parametrize("name", sorted({f.name for f in dataclasses.fields(Rules)} - SCENE_ONLY))
def test_every_number_changes_something(name):
    def sheets(rules):
        heroes = [Character(armor, n, rules=rules) for armor in ARMORS for n in (0, 1)]
        heroes += [Character(**{n: True}, rules=rules) for n in ("peak_condition", "out_of_shape")]
        heroes += [Character(long_term=9, short_term=9, quick_recovery=True, rules=rules)]
        rests = [(h.rested(panels=1).threshold, h.rested(hours=1).threshold) for h in heroes]
        return rules.cost(3, 1), rests, [h.agility_penalty for h in heroes]

    assert sheets(Rules(**{name: getattr(Rules(), name) + 1})) != sheets(Rules())


def test_the_exploding_roll_matches_icepool():
    # Clause 2
    def total(a, b):  # 30 more dice pass every total that is compared
        return a + b + (icepool.d6.explode([a], depth=30) if a == b else 0)

    theirs = icepool.map(total, icepool.d6, icepool.d6)
    for n in range(32):
        assert roll().at_least(n) == Rational(theirs.probability(">=", n))


def test_the_exploding_roll_is_never_cut_off():
    assert roll().mean() == 7 + Rational(1, 6) * Rational(7, 2) * Rational(6, 5)
    assert 0 < roll().at_least(1000) < roll().at_least(999)


def test_kept_doubles_put_a_floor_under_the_pass_chance():
    assert pass_chance(11) == Fraction(8, 36)
    assert {pass_chance(n) for n in (12, 13, 1000)} == {Rational(1, 6)}


@pytest.mark.parametrize(("doubles", "safe"), [("keep", 3), (" Explode", 3), ("IGNORE", 2)])
def test_low_thresholds_never_fail(doubles, safe):
    assert pass_chance(-2, doubles) == pass_chance(safe, doubles) == 1
    assert pass_chance(safe + 1, doubles) < 1


def test_a_dice_penalty_comes_before_the_multiplier():
    # Clause 1
    assert check_chance(3, 20) == roll().at_least(7)
    assert check_chance(3, 21) == roll().at_least(7)
    assert check_chance(3, 20, dice_bonus=-2) == roll().at_least(9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pass_chance(5, "reroll"), "doubles must be one of 'keep', 'explode', 'ignore'"),
        (lambda: pass_chance(5.5), "threshold must be a whole number"),
        (lambda: check_chance(0, 10), "multiplier must be a whole number, 1 or more"),
        (lambda: Character("plate"), "armor must be one of"),
        (lambda: Character(familiarity=4), "familiarity must be a whole number from 0 to 3"),
        (lambda: Character(peak_condition=True, out_of_shape=True), "cannot both"),
        (lambda: Character().rested(-1), "panels must be"),
        (lambda: Character().restored(long_term=-1), "long_term must be"),
        (lambda: Rules(hero_point_relief=0), "hero_point_relief must be"),
        (lambda: Rules(free_powers_skip_check="no"), "must be True or False"),
    ],
)
def test_nonsense_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
