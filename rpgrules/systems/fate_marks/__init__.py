"""Fate Marks: a lifetime budget of near-deaths, in place of D&D 5E's death saves.

A fan-made rule, published as Fate Marks on dndhomebrew.blueshack.net.

Read `rules` first, then `marked` (the rule in a fight) and `plain` (death saves, to compare).
`fights` puts either of them in front of the same enemies, and `careers` strings fights together.
"""

from rpgrules.systems.fate_marks.careers import Campaign, Character, career, risk_by_level
from rpgrules.systems.fate_marks.choices import advice
from rpgrules.systems.fate_marks.fights import fight, plain_fight
from rpgrules.systems.fate_marks.marked import fight_on, lie_down
from rpgrules.systems.fate_marks.plain import death_saves
from rpgrules.systems.fate_marks.rules import (
    Rules,
    at_zero,
    can_be_revived,
    deed_dc,
    instant_death,
    lifespan,
    mark_limit,
    restrictions,
)

__all__ = [
    "Campaign",
    "Character",
    "Rules",
    "advice",
    "at_zero",
    "can_be_revived",
    "career",
    "death_saves",
    "deed_dc",
    "fight",
    "fight_on",
    "instant_death",
    "lie_down",
    "lifespan",
    "mark_limit",
    "plain_fight",
    "restrictions",
    "risk_by_level",
]
