"""Extra actions bought with fatigue points, in place of D&D 4E's action points.

A fan-made rule, published as "4E Fatigue (Alpha Version)", on libramx.blogspot.com.

`rules` holds the numbers, `creature` plays one turn, `games` strings turns into fights and days,
and `baseline` is the plain game.
"""

from rpgrules.systems.fatigue_4e.baseline import action_points
from rpgrules.systems.fatigue_4e.games import (
    adventure,
    all_out,
    cautious,
    collapse_chance,
    day,
    monster_fight,
    spiral,
)
from rpgrules.systems.fatigue_4e.rules import (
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
    "fatigued_effect",
    "fatigued_skill",
    "fatigued_speed",
    "monster_fight",
    "monster_threshold",
    "spiral",
    "threshold",
]
