"""One fight under any rule, in measures that let unlike rules be compared."""

from rpgrules.design.fight_measures import measure

__all__ = ["measure"]
