"""The five feats. Their fields describe the fight around them, and are not part of the rule."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from rpgrules import Distribution, checks
from rpgrules.common.exact import Number, fraction
from rpgrules.systems.tactical_points.powers import Power, Stunt
from rpgrules.systems.tactical_points.rules import Rules

EVERY, SOME, NONE = "advantage on every foe", "advantage on one foe", "no advantage"
UNHURT, HIT, EXPOSED = "not hit", "hit", "hit because of the counters"
PRAYERS = ("healing", "aid", "smiting", "might", "wisdom", "radiance")
_PRAYER_OF = {"strength": "might", "wisdom": "wisdom", "charisma": "radiance"}
_MOST_FEATS = 20


class Feat:
    """All five are heroic-tier feats, open at any level to a character with their `source`."""

    name: ClassVar[str]
    source: ClassVar[str | None] = None

    def helps(self, power: Power) -> bool:
        """Whether its bonus TP can go toward this power."""
        return power.source == self.source and not isinstance(power, Stunt)

    def at_level(self, level: int) -> Self:
        """The feat with typical numbers for the level wherever none were given."""
        return self

    def _check(self, low: int, high: int | None, *names: str, check: Any = checks.number) -> None:
        checks.settle(self, **{name: check(name, getattr(self, name), low, high) for name in names})


@dataclass(frozen=True)
class TacticalAdvantage(Feat):
    """Trade combat advantage for TP on a martial attack.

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
        hits_lost = min(
            Fraction(rules.advantage_to_hit, 20) / fraction(self.hit_chance), Fraction(1)
        )
        tp = rules.advantage_every_tp if covered == power.targets else rules.advantage_some_tp
        return tp, fraction(power.value) * hits_lost * covered / power.targets


@dataclass(frozen=True)
class ChannelMana(Feat):
    """Gather counters with minor actions, for TP on next turn's arcane power.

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
        self._check(0, None, "hp_cost", "action_cost", *["damage"] * (self.damage is not None))

    def at_level(self, level: int) -> Self:
        return replace(self, damage=8 + level) if self.damage is None else self

    def odds(self, counters: int, rules: Rules) -> Distribution:
        """What the enemy's turn does to a character who holds some counters."""
        attacked, usual = fraction(self.attacked), fraction(self.hit_chance)
        room = max(Fraction(19, 20) - usual, Fraction(0))  # an attack roll of 1 always misses
        extra = min(Fraction(counters * rules.mana_penalty, 20), room)
        hit, exposed = attacked * usual, attacked * extra
        return Distribution({UNHURT: 1 - hit - exposed, HIT: hit, EXPOSED: exposed})


@dataclass(frozen=True)
class CombatPrayer(Feat):
    """Say one prayer before each fight, for TP on every divine power that matches it."""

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
    """Pay hit points for TP on a primal power.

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
    """TP toward one stunt a fight. List the feat again for each further copy."""

    name = "Combat Improvisation"

    def helps(self, power: Power) -> bool:
        return isinstance(power, Stunt)


FEATS: dict[str, type[Feat]] = {
    feat.name: feat
    for feat in (TacticalAdvantage, ChannelMana, CombatPrayer, PrimalEnergy, CombatImprovisation)
}


def check_feats(feats: Any, level: int, powers: tuple[Power, ...]) -> list[Feat]:
    """Feats, given as objects or by name, that a character with these powers may take."""
    sources = {power.source for power in powers if not isinstance(power, Stunt)}
    clean: list[Feat] = []
    for feat in feats if isinstance(feats, Iterable) and not isinstance(feats, str) else [feats]:
        if not isinstance(feat, Feat):
            feat = FEATS[checks.word("each of feats", feat, FEATS)]()
        if feat.source and feat.source not in sources:
            raise ValueError(
                f"feats has {feat.name}, which needs a power with source={feat.source!r}"
            )
        if feat.source and any(other.name == feat.name for other in clean):
            raise ValueError(f"feats has {feat.name} twice, and it can be taken only once")
        if len(clean) == _MOST_FEATS:
            raise ValueError(f"feats must list {_MOST_FEATS} at most")
        clean.append(feat.at_level(level))
    return clean
