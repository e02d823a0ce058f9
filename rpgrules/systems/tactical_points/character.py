"""What stays the same through a character's day, and what changes."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rpgrules import Number

from . import feats as ft
from .powers import Power
from .rules import Rules

F = TypeVar("F", bound=ft.Feat)


class Clock(NamedTuple):
    fight: int
    round: int


class State(NamedTuple):
    """`uses` follows the order of the powers. `hit_points` are kept only for Primal Energy."""

    pool: int
    uses: tuple[int, ...]
    surges: int
    action_points: int
    hit_points: int
    counters: int
    prayer: str
    improvisations: int


@dataclass
class Character:
    """`skills` has the bonus that each power rolls."""

    powers: tuple[Power, ...]
    skills: tuple[int, ...]
    feats: list[ft.Feat]
    basic: Number
    full_pool: int
    rounds: int
    fights: int
    rules: Rules

    def __post_init__(self) -> None:
        self.tactics, self.mana = self._feat(ft.TacticalAdvantage), self._feat(ft.ChannelMana)
        self.prayer, self.primal = self._feat(ft.CombatPrayer), self._feat(ft.PrimalEnergy)
        self.improvisations = self.feats.count(ft.CombatImprovisation())

    def _feat(self, kind: type[F]) -> F | None:
        return next((feat for feat in self.feats if isinstance(feat, kind)), None)

    def fresh(self, pool: int, uses: tuple[int, ...], surges: int, action_points: int) -> State:
        """As a fight starts: unhurt, with no counters or prayer, and every discount (Clause 15)."""
        hit_points = self.primal.hit_points if self.primal else 0
        return State(pool, uses, surges, action_points, hit_points, 0, "", self.improvisations)
