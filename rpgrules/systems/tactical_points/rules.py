"""The rule's numbers, the pool, and the check for going into debt."""

from dataclasses import dataclass

import sympy

from rpgrules import Number, checks
from rpgrules.systems.settings import Rulebook, ruling, switch, whole


@dataclass(frozen=True)
class Rules(Rulebook):
    """The published numbers, then four rulings on what the rule leaves open."""

    pool_base: int = whole(2, "Pool before levels", slider=range(7))
    levels_per_point: int = whole(2, "Levels per pool point", 1)
    dc_base: int = whole(10, "DC before debt", slider=range(26))
    dc_step: int = whole(4, "DC per point of debt")
    at_will_cost: int = whole(0, "At-will power")
    encounter_heroic: int = whole(2, "Heroic encounter power")
    encounter_paragon: int = whole(3, "Paragon encounter power")
    encounter_epic: int = whole(4, "Epic encounter power")
    daily_heroic: int = whole(5, "Heroic daily power")
    daily_paragon: int = whole(7, "Paragon daily power")
    daily_epic: int = whole(9, "Epic daily power")
    repeat_cost: int = whole(2, "Extra per repeat of a power")
    stunt_cost: int = whole(2, "Extra for a stunt")
    stunt_repeat_cost: int = whole(2, "Extra per repeat of a stunt")
    surge_tp: int = whole(2, "TP per healing surge")
    action_point_tp: int = whole(4, "TP per action point")
    advantage_to_hit: int = whole(2, "Combat advantage's bonus to hit")
    advantage_every_tp: int = whole(2, "TP for advantage on every target")
    advantage_some_tp: int = whole(1, "TP for advantage on some targets")
    mana_tp: int = whole(1, "TP per mana counter")
    mana_penalty: int = whole(2, "Defenses lost per mana counter")
    prayer_tp: int = whole(1, "TP from a prayer")
    primal_shares: int = whole(10, "Shares in full hit points", 1, 100, range(1, 21))
    primal_tp: int = whole(1, "TP per share of hit points")
    improvisation_tp: int = whole(2, "TP from Combat Improvisation")
    trained_bonus: int = whole(5, "Bonus for a trained skill")
    failure_burns_resources: bool = ruling(switch(False, "A failure loses what was offered"))
    failure_counts_as_use: bool = ruling(switch(False, "A failure counts as a use"))
    debt_carries: bool = ruling(switch(False, "Debt outlasts a short rest"))
    one_burn_per_power: bool = ruling(switch(False, "One surge or action point per power"))


def pool_size(level: Number, rules: Rules = Rules()) -> Number:
    """Tactical points (TP) in a full pool (Clause 3)."""
    checks.instance("rules", rules, Rules)
    if isinstance(level, sympy.Expr) and level.free_symbols:
        level = checks.whole_or_symbol("level", level, 1)
    else:
        level = checks.whole("level", level, 1, 30)
    return rules.pool_base + level // rules.levels_per_point


def overextension_dc(debt: Number, rules: Rules = Rules()) -> Number:
    """The DC of a payment that leaves the pool `debt` points below zero (Clause 6)."""
    checks.instance("rules", rules, Rules)
    return rules.dc_base + rules.dc_step * checks.whole_or_symbol("debt", debt, 0)


def overextension_chance(debt: Number, skill: Number, rules: Rules = Rules()) -> Number:
    """The chance that such a payment goes through. Symbols give a Piecewise."""
    debt, skill = checks.whole_or_symbol("debt", debt, 0), checks.whole_or_symbol("skill", skill)
    needed = sympy.sympify(overextension_dc(debt, rules) - skill)
    return sympy.Piecewise(
        (1, sympy.Or(debt <= 0, needed <= 1)), (0, needed > 20), ((21 - needed) / 20, True)
    )
