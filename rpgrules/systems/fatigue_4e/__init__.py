"""Extra actions bought with fatigue points, in place of D&D 4E's action points.

A fan-made rule, published as "4E Fatigue (Alpha Version)", on libramx.blogspot.com.
"""

from .baseline import action_points
from .duels import duel
from .games import adventure, collapse_chance, day, monster_fight, spiral
from .policies import all_out, cautious
from .rules import (
    Rules,
    action_cost,
    daily_surges,
    fatigued_effect,
    fatigued_skill,
    fatigued_speed,
    monster_threshold,
    threshold,
)

__all__ = [
    "Rules",
    "action_cost",
    "action_points",
    "adventure",
    "all_out",
    "cautious",
    "collapse_chance",
    "daily_surges",
    "day",
    "duel",
    "fatigued_effect",
    "fatigued_skill",
    "fatigued_speed",
    "monster_fight",
    "monster_threshold",
    "spiral",
    "threshold",
]
