"""What a fight is played with: the hero's sheet, and everyone else in the scene."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from rpgrules import Distribution, Number, Table

from .rules import Rules


class Hero(NamedTuple):
    """A character in a fight under Fate Marks."""

    hp: int
    marks: int = 0
    conscious: bool = True
    potions: int = 0
    temporary: int = 0
    new_marks: int = 0  # gained in the turn that is being played


class PlainHero(NamedTuple):
    """A character in a fight under death saves."""

    hp: int
    successes: int = 0
    failures: int = 0
    potions: int = 0
    temporary: int = 0

    @property
    def conscious(self) -> bool:
        return self.hp > 0

    @property
    def marks(self) -> int:
        return 0


H = TypeVar("H", Hero, PlainHero)


class Moment(NamedTuple, Generic[H]):
    """A point in the enemies' part of a round."""

    hero: H
    made: int  # attacks so far


class AtZero(Protocol[H]):
    """A rule for 0 hit points: `play.Marked` or `baseline.Plain`."""

    @property
    def rules(self) -> Rules: ...
    def __hash__(self) -> int: ...
    def dead(self, hero: H) -> bool: ...
    def doomed(self, hero: H) -> bool: ...
    def new_turn(self, hero: H, new_round: bool = False) -> H: ...
    def struck(self, hero: H, table: Table, left_over: int, critical: bool) -> H: ...
    def dropped(self, hero: H, table: Table, attacks_left: int) -> H: ...
    def healed(self, hero: H, amount: int) -> H: ...
    def turn(self, hero: H, table: Table) -> tuple[H, bool]: ...


@dataclass(frozen=True)
class Scene:
    """Everyone but the hero, as the arguments of `fight` describe them."""

    damage: Distribution
    critical_damage: Distribution
    hit: Number = 1
    critical_share: Number = 0  # of the hits
    enemies: int = 1
    attacks: int = 1
    finish_off: bool | str = False
    rescue: Number = 0
    blow_by_blow: bool = False

    @property
    def all_attacks(self) -> int:
        return self.enemies * self.attacks
