"""The five feats. Their fields describe the fight around them, and are not part of the rule."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from rpgrules import Distribution, Number, checks

from .powers import Power, Stunt
from .rules import Rules

EVERY, SOME, NONE = "advantage on every foe", "advantage on one foe", "no advantage"
UNHURT, HIT, EXPOSED = "not hit", "hit", "hit because of the counters"
PRAYERS = ("healing", "aid", "smiting", "might", "wisdom", "radiance")
_PRAYER_OF = {"strength": "might", "wisdom": "wisdom", "charisma": "radiance"}


class Feat:
    """All five are heroic-tier feats, open at any level to a character with their `source`."""

    name: ClassVar[str]
    source: ClassVar[str | None] = None

    def helps(self, power: Power) -> bool:
        """Whether its bonus TP can go toward this power (Clause 5)."""
        return power.source == self.source and not isinstance(power, Stunt)

    def at_level(self, level: int) -> Self:
        """The feat with typical numbers for the level wherever none were given."""
        return self

    def _check(self, low: int, high: int | None, *names: str, check: Any = checks.number) -> None:
        checks.settle(self, **{name: check(name, getattr(self, name), low, high) for name in names})


@dataclass(frozen=True)
class TacticalAdvantage(Feat):
    """Trade combat advantage for TP on a martial attack (Clause 10).

    Each round the character has advantage on `every` foe in reach, or on `some` (taken as one),
    with these chances. An attack that keeps it hits with `hit_chance` and is worth its full value.
    """

    name, source = "Tactical Advantage", "martial"
    every: Number = 0.25
    some: Number = 0.25
    hit_chance: Number = 0.7

    def __post_init__(self) -> None:
        self._check(0, 1, "every", "some", "hit_chance")
        if self.every + self.some > 1:
            raise ValueError(f"every + some must be 1 or less, not {self.every + self.some}")
        if not self.hit_chance:
            raise ValueError("hit_chance must be a number above 0, up to 1, not 0")

    def helps(self, power: Power) -> bool:
        return super().helps(power) and power.targets > 0

    def odds(self) -> Distribution:
        return Distribution({EVERY: self.every, SOME: self.some, NONE: 1 - self.every - self.some})

    def trade(self, power: Power, advantage: str, rules: Rules) -> tuple[int, Fraction]:
        """The bonus TP for giving up this advantage, and the value that the attack loses."""
        covered = {EVERY: power.targets, SOME: 1, NONE: 0}[advantage]
        if not covered or not self.helps(power):
            return 0, Fraction(0)
        share = Fraction(rules.advantage_to_hit, 20) / Fraction(self.hit_chance)  # of all hits
        tp = rules.advantage_every_tp if covered == power.targets else rules.advantage_some_tp
        return tp, Fraction(power.value) * min(share, Fraction(1)) * covered / power.targets


@dataclass(frozen=True)
class ChannelMana(Feat):
    """Gather counters with minor actions, for TP on next turn's arcane power (Clause 11).

    Between turns the character is `attacked` once with that chance, and hit with `hit_chance` at
    full defenses. A hit that only the counters let through loses `damage` hit points (8 + level
    unless given), each worth `hp_cost`. A minor or move action given up is worth `action_cost`.
    """

    name, source = "Channel Mana", "arcane"
    attacked: Number = 0.5
    hit_chance: Number = 0.6
    damage: Number = None
    hp_cost: Number = 0.5
    action_cost: Number = 1

    def __post_init__(self) -> None:
        self._check(0, 1, "attacked", "hit_chance")
        self._check(0, None, "hp_cost", "action_cost")
        if self.damage is not None:
            self._check(0, None, "damage")

    def at_level(self, level: int) -> Self:
        return replace(self, damage=8 + level) if self.damage is None else self

    def odds(self, counters: int, rules: Rules) -> Distribution:
        """What the enemy's turn does to a character who holds some counters."""
        attacked, usual = Fraction(self.attacked), Fraction(self.hit_chance)
        room = max(Fraction(19, 20) - usual, Fraction(0))  # an attack roll of 1 always misses
        extra = min(Fraction(counters * rules.mana_penalty, 20), room)
        hit, exposed = attacked * usual, attacked * extra
        return Distribution({UNHURT: 1 - hit - exposed, HIT: hit, EXPOSED: exposed})


@dataclass(frozen=True)
class CombatPrayer(Feat):
    """Say a prayer before each fight, for TP on every divine power that matches it (Clause 12)."""

    name, source = "Combat Prayer", "divine"

    def prayers(self, power: Power) -> frozenset[str]:
        """The prayers that this power matches."""
        alone = power.targets == 1 and not (power.healing or power.aids or power.affects_others)
        matches = {"healing": power.healing, "aid": power.aids, "smiting": alone}
        if power.ability in _PRAYER_OF:
            matches[_PRAYER_OF[power.ability]] = power.targets > 0
        return frozenset(prayer for prayer in matches if matches[prayer] and self.helps(power))


@dataclass(frozen=True)
class PrimalEnergy(Feat):
    """Pay hit points for TP on a primal power (Clause 13).

    Each fight starts at the maximum `hit_points` (21 + 5 a level unless given). The player keeps
    a `reserve` (half unless given, and never 0), and each hit point paid is worth `hp_cost`.
    """

    name, source = "Primal Energy", "primal"
    hit_points: Number = None
    reserve: Number = None
    hp_cost: Number = 0.5

    def __post_init__(self) -> None:
        self._check(0, None, "hp_cost")
        if self.hit_points is not None:
            self._check(1, None, "hit_points", check=checks.whole)
        if self.reserve is not None:
            self._check(1, self.hit_points, "reserve", check=checks.whole)

    def at_level(self, level: int) -> Self:
        full = self.hit_points or 21 + 5 * level
        return replace(self, hit_points=full, reserve=self.reserve or max(full // 2, 1))

    def share(self, rules: Rules) -> int:
        """The hit points in one payment: a tenth of the maximum, rounded up."""
        return int(-(-self.hit_points // rules.primal_shares))


@dataclass(frozen=True)
class CombatImprovisation(Feat):
    """TP toward one stunt a fight (Clause 15). List the feat again for each further copy."""

    name = "Combat Improvisation"

    def helps(self, power: Power) -> bool:
        return isinstance(power, Stunt)
