"""Tactical Points: a D&D 4E point pool that can go into debt on a skill check.

A fan-made rule, published as "Tactical Points: A Unified System to Fix 4e Powers",
enworld.org thread 256872.
"""

from dataclasses import dataclass

import sympy

from rpgrules.odds import checks
from rpgrules.odds.exact import Number, is_formula

__all__ = ["Rules", "overextension_chance", "overextension_dc", "pool_size"]


@dataclass(frozen=True)
class Rules:
    """The rule's numbers, with the published values as defaults."""

    pool_base: int = 2
    levels_per_point: int = 2
    dc_base: int = 10
    dc_step: int = 4

    def __post_init__(self) -> None:
        for name, low in (
            ("pool_base", 0),
            ("levels_per_point", 1),
            ("dc_base", 0),
            ("dc_step", 0),
        ):
            checks.settle(self, **{name: checks.whole(name, getattr(self, name), low)})


def pool_size(level: Number, rules: Rules = Rules()) -> Number:
    """Points in a full pool."""
    level = level if is_formula(level) else checks.whole("level", level, 1, 30)
    return rules.pool_base + level // rules.levels_per_point


def overextension_dc(debt: Number, rules: Rules = Rules()) -> Number:
    """The DC of a payment that leaves the pool `debt` points below zero."""
    return rules.dc_base + rules.dc_step * checks.whole_or_symbol("debt", debt, 0)


def overextension_chance(debt: Number, skill: Number, rules: Rules = Rules()) -> Number:
    """The chance that such a payment goes through. Symbols give a Piecewise."""
    debt, skill = checks.whole_or_symbol("debt", debt, 0), checks.whole_or_symbol("skill", skill)
    needed = sympy.sympify(overextension_dc(debt, rules) - skill)
    return sympy.Piecewise(
        (1, sympy.Or(debt <= 0, needed <= 1)), (0, needed > 20), ((21 - needed) / 20, True)
    )
