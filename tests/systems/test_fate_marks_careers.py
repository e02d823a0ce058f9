"""Careers, against hand calculation and against the round-by-round fights."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from sympy import Rational

from rpgrules import Distribution, End, Game
from rpgrules.systems.fate_marks import (
    Campaign,
    Character,
    Rules,
    career,
    fight,
    fight_on,
    lie_down,
    lifespan,
    plain_fight,
    risk_by_level,
)

pytestmark = pytest.mark.slow

ONE_FIGHT = Campaign(levels=1, fights=1, traps=0)
QUIET = Campaign(fights=0, traps=0)
FIGHTS = [
    ONE_FIGHT,
    replace(ONE_FIGHT, enemies=2, rounds=3, finish_off=True, hit=65),
    replace(ONE_FIGHT, enemies=2, attacks=2, rounds=2, rescue=25),
    replace(ONE_FIGHT, attacks=2, rounds=5, rescue=0, finish_off=True),
]


def dead(*args, **kwargs):
    return career(*args, **kwargs).endings().chance("dead")


def foes(campaign):
    return {
        "damage": "1d6+2",
        "critical_damage": "2d6+2",
        "critical": 0.05,
        "hit": Rational(campaign.hit, 100),
        "enemies": campaign.enemies,
        "attacks": campaign.attacks,
        "finish_off": campaign.finish_off,
        "rescue": Rational(campaign.rescue, 100),
    }


class Pits(Campaign):
    def trap_damage(self, level):
        return "500"


def test_characters_have_the_usual_hit_points_and_saves():
    barbarian, wizard = Character(12, 16, proficient=True), Character(6, 9)
    assert [barbarian.hp(level) for level in (1, 5, 20)] == [15, 55, 205]
    assert [barbarian.save(level) for level in (1, 4, 5, 16, 17)] == [5, 5, 6, 8, 9]
    assert (wizard.hp(3), wizard.save(20)) == (11, -1)
    assert Character(6, 1).hp(4) == 4


@pytest.mark.parametrize("campaign", FIGHTS)
@pytest.mark.parametrize(
    ("fights_on", "rules"),
    [
        (False, Rules()),
        (True, Rules()),
        (True, Rules(one_mark_per_round=True)),
        (True, Rules(on_dropping="incapacitated", acts_on_waking=True, marks_per_turn=2)),
    ],
)
def test_a_career_s_fight_is_the_fight(campaign, fights_on, rules):
    game = fight(7, 4, -3, rules=rules, **foes(campaign))
    marks = game.following(fight_on if fights_on else lie_down).total("marks", campaign.rounds)
    life = career(Character(10, 4, fights_on=fights_on), campaign, rules)
    assert life.total("marks") == marks
    assert life.endings().chance("dead") == marks.chance(3)


@pytest.mark.parametrize("campaign", FIGHTS)
def test_a_plain_career_s_fight_is_the_plain_fight(campaign):
    game = plain_fight(8, **foes(campaign)).following(fight_on)
    assert dead(Character(6), campaign, plain=True) == game.after(campaign.rounds).chance(
        End("dead")
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_shortcut_is_the_fight_under_any_rules(seed):
    pick = random.Random(seed).choice
    rules = Rules(
        marks_per_turn=pick([1, 2]),
        one_mark_per_round=pick([False, True]),
        acts_on_waking=pick([False, True]),
        on_dropping=pick(["player's choice", "conscious", "incapacitated"]),
        point_blank=pick([False, True]),
        potion_bonus=pick([0, 2, 9]),
        revival_hp=pick([1, 4]),
    )
    crowd = {"enemies": pick([1, 2]), "attacks": pick([1, 2]), "finish_off": pick([False, True])}
    campaign = replace(ONE_FIGHT, rounds=3, hit=pick([5, 70, 100]), rescue=pick([0, 40]), **crowd)
    who = Character(pick([4, 12]), 10, fights_on=pick([False, True]))
    hp, tactic = who.hp(1), fight_on if who.fights_on else lie_down
    marked = fight(hp, 10, 0, rules=rules, **foes(campaign)).following(tactic)
    assert career(who, campaign, rules).total("marks") == marked.total("marks", 3)
    plain = plain_fight(hp, rules=rules, **foes(campaign)).following(tactic)
    assert dead(who, campaign, rules, plain=True) == plain.length().at_most(3)


def healing(life, target):
    """The manual's marks that heal: after each level, one goes on a d6 of `target` or more."""

    def level(now, table):
        after = life.step(now, table)
        if not isinstance(after, End) and after.marks and table.check("d6", target):
            return after._replace(marks=after.marks - 1)
        return after

    return Game(level, life.start)


def test_marks_that_heal_match_a_count_from_whole_fights():
    wizard, campaign = Character(hit_die=6), Campaign(levels=5)
    alive = {0: Rational(1)}
    for level in range(1, 6):
        blows = {"damage": campaign.damage(level), "critical_damage": campaign.damage(level, True)}
        hp = wizard.hp(level)
        one = fight(hp, 14, 2, **foes(campaign) | blows).following(lie_down).total("marks", 4)
        trap = fight(hp, 14, 2, f"{level}d8", 1).following(lie_down).total("marks", 1)
        before, alive = alive, Counter()
        for gained, p in sum([one] * 6, trap).items():
            for marks, q in before.items():
                if marks + gained < 8:
                    alive[marks + gained] += p * q * 2 / 3
                    alive[max(marks + gained - 1, 0)] += p * q / 3
    dies = healing(career(wizard, campaign), 5).endings().chance("dead")
    assert dies == 1 - sum(alive.values())
    assert f"{float(dies):.1%}" == "1.5%"


def test_marks_that_always_heal_are_marks_that_fade():
    wizard, campaign = Character(hit_die=6), Campaign(levels=3)
    fading = career(wizard, campaign, Rules(fade_every=1))
    assert healing(career(wizard, campaign), 1).length() == fading.length()


def test_marks_carry_from_fight_to_fight_and_level_to_level():
    character, marks = Character(10, 4), Distribution({0: 1})
    for hp, damage, critical_damage in [(7, "1d6+2", "2d6+2"), (10, "1d6+4", "2d6+4")] * 2:
        setup = foes(ONE_FIGHT) | {"damage": damage, "critical_damage": critical_damage}
        marks += fight(hp, 4, -3, **setup).following(lie_down).total("marks", 4)
    assert dead(character, replace(ONE_FIGHT, levels=2, fights=2)) == marks.at_least(3)


def test_a_career_of_drops_is_the_lifespan():
    risks = risk_by_level(Character(), Pits(fights=0, traps=2), cumulative=True)
    assert risks == {level: lifespan(14, 2).at_most(2 * level) for level in range(1, 21)}


def test_risk_by_level_is_for_those_who_start_the_level():
    assert set(risk_by_level(campaign=replace(QUIET, outright=10)).values()) == {Rational(1, 10)}


def test_levels_that_nobody_reaches_have_no_risk():
    assert risk_by_level(campaign=Pits(fights=0), plain=True) == {1: 1}


def test_a_quiet_career_ends_in_retirement():
    story = career(campaign=replace(QUIET, levels=3)).play(seed=1)
    assert story.result == "retired" and [now.level for now in story.states[:-1]] == [1, 2, 3, 4]


def test_raising_always_works_under_death_saves_but_not_at_the_limit():
    doom = replace(QUIET, outright=100, revival=100, revival_level=1)
    assert dead(campaign=doom, plain=True) == 0
    assert career(campaign=doom).length() == Distribution({7: 1})


def test_raising_starts_at_its_level_and_may_fail():
    campaign = replace(QUIET, levels=2, outright=10, revival=75, revival_level=2)
    for plain in (False, True):
        assert risk_by_level(campaign=campaign, plain=plain) == {
            1: Rational(1, 10),
            2: Rational(1, 40),
        }


def test_a_mark_can_replace_an_outright_death():
    rules = Rules(mark_replaces_instant_death=True)
    assert career(Character(), replace(QUIET, outright=100), rules).length() == Distribution({8: 1})


def test_marks_can_fade():
    # Clause 20
    rules = Rules(mark_replaces_instant_death=True, fade_every=3)
    story = career(Character(), replace(QUIET, outright=100), rules).play(seed=1)
    assert [now.marks for now in story.states[:-1]] == [0, 1, 2, 2, 3, 4, 4, 5, 6, 6, 7]
    assert story.result == "dead"


@pytest.mark.parametrize("name", ["character", "campaign", "rules", "plain"])
def test_nonsense_is_refused_by_name(name):
    with pytest.raises((TypeError, ValueError), match=f"^{name} must"):
        career(**{name: "wizard"})
