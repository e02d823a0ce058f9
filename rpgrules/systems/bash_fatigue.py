"""2d6 fatigue checks for BASH! Sci-Fi.

A fan-made rule, published as "State of the Commonwealth - Knights-Marshal of the Commonwealth
Update!", on d-infinity.net.
"""

import functools
import itertools
from dataclasses import dataclass

import sympy

from rpgrules.odds import checks
from rpgrules.odds.base import Odds
from rpgrules.odds.exact import Number
from rpgrules.odds.series import Series

__all__ = ["Character", "Rules", "pass_chance", "roll"]

_ARMORS = ("none", "light", "medium", "heavy")
_PAIRS = tuple(itertools.product(range(1, 7), repeat=2))


@dataclass(frozen=True)
class Rules:
    """The rule's numbers, with the published values as defaults."""

    base_fatigue: int = 0
    peak_condition: int = -2
    out_of_shape: int = 2
    light_armor: int = 1
    medium_armor: int = 2
    heavy_armor: int = 3
    familiarity_relief: int = 1

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checks.settle(self, **{name: checks.whole(name, value)})


@dataclass(frozen=True)
class Character:
    """What sets a hero's threshold before any short-term fatigue."""

    armor: str = "none"
    familiarity: int = 0
    long_term: int = 0
    ongoing: int = 0
    peak_condition: bool = False
    out_of_shape: bool = False
    rules: Rules = Rules()

    def __post_init__(self) -> None:
        checks.settle(
            self,
            armor=checks.word("armor", self.armor, _ARMORS),
            familiarity=checks.whole("familiarity", self.familiarity, 0, 3),
            long_term=checks.whole("long_term", self.long_term, 0),
            ongoing=checks.whole("ongoing", self.ongoing, 0),
            peak_condition=checks.flag("peak_condition", self.peak_condition),
            out_of_shape=checks.flag("out_of_shape", self.out_of_shape),
        )
        if self.peak_condition and self.out_of_shape:
            raise ValueError("peak_condition and out_of_shape cannot both be True")

    @property
    def threshold(self) -> int:
        """What the dice must reach."""
        rules = self.rules
        base = rules.base_fatigue
        base += rules.peak_condition * self.peak_condition + rules.out_of_shape * self.out_of_shape
        armor = 0 if self.armor == "none" else int(getattr(rules, f"{self.armor}_armor"))
        if self.familiarity:
            armor = max(armor - rules.familiarity_relief, 0)
        return base + armor + self.long_term + self.ongoing


@functools.cache
def _exploded(face: int) -> Odds:
    """The final total when doubles of `face` explode."""
    return Series.exploding(6, on=face) + 2 * face


@functools.cache
def roll() -> Odds:
    """The total of 2d6 that explode on doubles, with no cut-off."""
    return Series.mixture((1, _exploded(a) if a == b else a + b) for a, b in _PAIRS)


def pass_chance(threshold: int, doubles: str = "keep") -> Number:
    """The chance to pass a fatigue check.

    On doubles the player may "keep" (a sure pass), always "explode", or "ignore" them (plain 2d6).
    """
    threshold = checks.whole("threshold", threshold)
    doubles = checks.word("doubles", doubles, ("keep", "explode", "ignore"))
    if doubles == "explode":
        return roll().at_least(threshold)
    passes = sum(a + b >= threshold or (a == b and doubles == "keep") for a, b in _PAIRS)
    return sympy.Rational(passes, len(_PAIRS))
