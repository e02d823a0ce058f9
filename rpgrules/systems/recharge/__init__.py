"""Recharge dice: one shared cooldown for D&D 5E encounter abilities.

A fan-made rule, published as '"Mass Effect 3 esque" Ability System', enworld.org thread 679980.
"""

from rpgrules.systems.recharge.formulas import downtime, recharge_chance, uses
from rpgrules.systems.recharge.games import encounter, monster_recharge, superiority_dice
from rpgrules.systems.recharge.rules import Ability, Rules

__all__ = [
    "Ability",
    "Rules",
    "downtime",
    "encounter",
    "monster_recharge",
    "recharge_chance",
    "superiority_dice",
    "uses",
]
