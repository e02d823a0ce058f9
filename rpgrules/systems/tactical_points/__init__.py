"""Tactical Points: a D&D 4E point pool that can go into debt on a skill check.

A fan-made rule, published as "Tactical Points: A Unified System to Fix 4e Powers",
enworld.org thread 256872. Start reading at `play.py`, which plays a round.
"""

from .feats import ChannelMana, CombatImprovisation, CombatPrayer, PrimalEnergy, TacticalAdvantage
from .games import day, plain_day
from .heroes import Hero
from .policies import all_in
from .powers import Power, Stunt, cost
from .rules import Rules, overextension_chance, overextension_dc, pool_size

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
    "all_in",
    "cost",
    "day",
    "overextension_chance",
    "overextension_dc",
    "plain_day",
    "pool_size",
]
