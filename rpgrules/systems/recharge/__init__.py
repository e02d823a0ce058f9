"""Recharge dice: one shared cooldown for D&D 5E encounter abilities.

A fan-made rule, published as '"Mass Effect 3 esque" Ability System', enworld.org thread 679980.
"""

from .formulas import downtime, recharge_chance, uses
from .games import encounter, monster_recharge, superiority_dice
from .policies import eager
from .rules import Ability, Rules

__all__ = [
    "Ability",
    "Rules",
    "downtime",
    "eager",
    "encounter",
    "monster_recharge",
    "recharge_chance",
    "superiority_dice",
    "uses",
]
