"""Tactical Points: a D&D 4E point pool that can go into debt on a skill check.

A fan-made rule, published as "Tactical Points: A Unified System to Fix 4e Powers",
enworld.org thread 256872. Start reading at `days.py`, which plays a round.
"""

from rpgrules.systems.tactical_points.days import day
from rpgrules.systems.tactical_points.feats import (
    ChannelMana,
    CombatImprovisation,
    CombatPrayer,
    PrimalEnergy,
    TacticalAdvantage,
)
from rpgrules.systems.tactical_points.heroes import Hero
from rpgrules.systems.tactical_points.plain import plain_day
from rpgrules.systems.tactical_points.powers import Power, Stunt, cost
from rpgrules.systems.tactical_points.rules import (
    Rules,
    overextension_chance,
    overextension_dc,
    pool_size,
)

__all__ = [
    "ChannelMana",
    "CombatImprovisation",
    "CombatPrayer",
    "Hero",
    "Power",
    "PrimalEnergy",
    "Rules",
    "Stunt",
    "TacticalAdvantage",
    "cost",
    "day",
    "overextension_chance",
    "overextension_dc",
    "plain_day",
    "pool_size",
]
