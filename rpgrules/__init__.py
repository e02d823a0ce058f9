"""Playtest tabletop RPG rules with exact mathematics."""

import importlib
from typing import TYPE_CHECKING, Any

from rpgrules.common import checks
from rpgrules.common.exact import Number
from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import percent
from rpgrules.game import Game, Plan
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, combine
from rpgrules.odds.faces import Icons
from rpgrules.odds.language.tabletops import TABLETOPS
from rpgrules.odds.notation import d, dice, pool
from rpgrules.odds.pasted import rolls
from rpgrules.odds.pools import Deck
from rpgrules.play.stories import Story
from rpgrules.rule.words import Decision, End, RuleError, Table
from rpgrules.schedules import schedule

if TYPE_CHECKING:
    from rpgrules.design.playtest.playtesting import playtest
    from rpgrules.design.sweeps import sweep, tune
    from rpgrules.views.explorer.explore import explore
    from rpgrules.views.plotting import plot

__all__ = [
    "NEVER",
    "TABLETOPS",
    "Decision",
    "Deck",
    "Distribution",
    "End",
    "Game",
    "Icons",
    "Number",
    "Odds",
    "Plan",
    "RuleError",
    "Story",
    "Table",
    "TooLarge",
    "checks",
    "combine",
    "d",
    "dice",
    "explore",
    "limits",
    "percent",
    "playtest",
    "plot",
    "pool",
    "rolls",
    "schedule",
    "sweep",
    "tune",
]

# These load on first use, and most bring matplotlib, pandas or ipywidgets with them.
_LAZY = {
    "explore": "views.explorer.explore",
    "playtest": "design.playtest.playtesting",
    "plot": "views.plotting",
    "sweep": "design.sweeps",
    "tune": "design.sweeps",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'rpgrules' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rpgrules.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
