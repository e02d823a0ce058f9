"""The ways to play a rule in a playtest: best, at random, without an option, or always with it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rpgrules.rule.words import Option, Taken

MenusByDecision = Mapping[str, Sequence[tuple[Option, ...]]]


class WayToPlay(NamedTuple):
    """A way to play: both sides do their best, but for these restrictions on one of them."""

    barred: frozenset[Taken] = frozenset()
    """Never taken, unless nothing else is on offer."""
    always: frozenset[Taken] = frozenset()
    """Taken whenever on offer. Among several of them, the side still picks."""
    random: bool = False
    """Whether the player picks at random. An opponent does not."""

    def allowed(self, decision: str, options: Sequence[Option]) -> list[Option]:
        """Those of a choice's options, given as `key_of` has them, that may be taken."""
        left = [x for x in options if Taken(decision, x) not in self.barred] or list(options)
        return [x for x in left if Taken(decision, x) in self.always] or left

    def ruled_out(self, menus: MenusByDecision) -> frozenset[tuple[Taken, object]]:
        """Each option that may not be taken, with the menu where that is so."""
        return frozenset(
            (Taken(name, option), menu)
            for name in {key.decision for key in self.barred | self.always}
            for menu in menus[name]
            for option in set(menu).difference(self.allowed(name, menu))
        )


BEST, RANDOM = WayToPlay(), WayToPlay(random=True)


def barring(*options: Taken) -> WayToPlay:
    return WayToPlay(barred=frozenset(options))


def always(*options: Taken) -> WayToPlay:
    return WayToPlay(always=frozenset(options))


def restrictions(options: Sequence[Taken]) -> list[WayToPlay]:
    """Play without each option, and play that always takes it."""
    return [*map(barring, options), *map(always, options)]


class DistinctWays:
    """Ways that leave the same options are one: to bar one of two is to take the other."""

    def __init__(self, menus: MenusByDecision, against: Collection[str]) -> None:
        self._menus, self._player_chooses = menus, any(name not in against for name in menus)
        self._firsts: dict[object, WayToPlay] = {(False, frozenset()): BEST}

    def first_like(self, play: WayToPlay) -> WayToPlay:
        likeness = play.random and self._player_chooses, play.ruled_out(self._menus)
        return self._firsts.setdefault(likeness, play)
