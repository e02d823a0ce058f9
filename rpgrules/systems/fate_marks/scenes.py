"""The enemies and allies in a fight, and the checks on them."""

import functools
from dataclasses import dataclass
from typing import Any

from rpgrules import Distribution, Odds, Table, checks, dice
from rpgrules.common.exact import Number, is_formula


def read_damage(name: str, damage: Any, enough: int) -> Distribution:
    """Dice as whole points of damage. All from `enough` up do the same, so dice may explode."""
    try:
        if isinstance(damage, str):
            damage = dice(damage)
        elif not isinstance(damage, Odds):
            damage = Distribution(damage if hasattr(damage, "items") else {damage: 1})
        finite: Distribution = damage if isinstance(damage, Distribution) else damage.capped(enough)
        return finite.map(lambda points: max(checks.whole("each outcome", points), 0))
    except (TypeError, ValueError) as error:
        raise ValueError(f'{name} must be dice such as "1d8+2", or a number: {error}') from None


@dataclass(frozen=True)
class Scene:
    """Everyone in a fight but the hero."""

    damage: Distribution
    hit: Number
    enemies: int
    attacks: int
    finish_off: bool
    critical: Number
    critical_damage: Distribution
    rescue: Number

    @functools.cached_property
    def critical_share(self) -> Number:
        return self.critical / self.hit if self.critical != 0 else 0

    def blow(self, table: Table) -> tuple[int, bool]:
        """One attack: its damage, which is 0 on a miss, and whether it is a critical hit."""
        if not table.chance(self.hit):
            return 0, False
        critical = table.chance(self.critical_share)
        return table.roll(self.critical_damage if critical else self.damage), critical

    def spares(self, hero: Any) -> bool:
        return not (hero.conscious or self.finish_off)

    def rescues(self, hero: Any, table: Table) -> bool:
        """Whether an ally reaches a hero at 0 with a potion."""
        return not hero.hp and table.chance(self.rescue)


def read_scene(
    enough: int,
    damage: Any,
    hit: Any,
    enemies: int,
    attacks: int,
    finish_off: bool,
    critical: Any,
    critical_damage: Any,
    rescue: Any,
) -> Scene:
    """The scene that the arguments of `fight` describe. `enough` is as in `read_damage`."""
    hit, critical = checks.probability("hit", hit), checks.probability("critical", critical)
    if not is_formula(hit - critical) and critical > hit:
        raise ValueError(
            f"critical must be a chance from 0 to that of a hit, {hit}, not {critical}"
        )
    damage = read_damage("damage", damage, enough)
    return Scene(
        damage,
        hit,
        checks.whole("enemies", enemies, 0, 20),
        checks.whole("attacks", attacks, 0, 10),
        checks.flag("finish_off", finish_off),
        critical,
        damage
        if critical_damage is None
        else read_damage("critical_damage", critical_damage, enough),
        checks.probability("rescue", rescue),
    )
