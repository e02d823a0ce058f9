"""A character through a day: what stays the same, what changes, and what they may try."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rpgrules import Number

from . import feats as ft
from .powers import BASIC, CHANNEL, Power, cost, strongest_first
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


class Payment(NamedTuple):
    """What the player offers, and the TP left for the pool to cover. It prints in words."""

    surges: int
    action_points: int
    hit_points: int
    advantage: bool
    improvisation: bool
    from_pool: int

    def __repr__(self) -> str:
        counted = zip(self, ("surge", "action point", "hit point"), strict=False)
        parts = [f"{n} {thing}s" if n > 1 else f"{n} {thing}" for n, thing in counted if n]
        others = zip(self[3:], ("advantage", "improvisation", "pool"), strict=True)
        return " + ".join(parts + [thing for used, thing in others if used]) or "free"

    def debt(self, pool: int) -> int:
        """The debt to roll for (Clause 6): none if this leaves the pool alone (Clause 8)."""
        return max(self.from_pool - pool, 0) if self.from_pool else 0


class Option(NamedTuple):
    """A power that can be tried now, with its `place` among the character's."""

    place: int
    cost: int
    payments: tuple[Payment, ...]
    value_without_advantage: Number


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
        self.prayers: tuple[str, ...] = ft.PRAYERS if self.prayer else ()
        self.places = strongest_first(self.powers)
        # The engine runs a round once for every way through it, and asks the same each time.
        self.advantage = self.tactics.odds() if self.tactics else None
        if self.mana:
            self.enemy = functools.cache(functools.partial(self.mana.odds, rules=self.rules))
        self.options = functools.lru_cache(maxsize=32)(self._options)
        self.option = functools.lru_cache(maxsize=100_000)(self._option)

    def _feat(self, kind: type[F]) -> F | None:
        return next((feat for feat in self.feats if isinstance(feat, kind)), None)

    def fresh(self, pool: int, uses: tuple[int, ...], surges: int, action_points: int) -> State:
        """As a fight starts: unhurt, with no counters or prayer, and every discount (Clause 15)."""
        hit_points = self.primal.hit_points if self.primal else 0
        return State(pool, uses, surges, action_points, hit_points, 0, "", self.improvisations)

    def actions(self, powers: dict[str, Option], clock: Clock) -> tuple[str, ...]:
        """The names of all that a round may be spent on, with these powers on offer."""
        channel = [CHANNEL] if self.mana and clock.round < self.rounds else []
        return (*powers, BASIC, *channel)

    def _options(self, state: State, advantage: str, clock: Clock) -> dict[str, Option]:
        """Every power, by name: none is ever used up."""
        means = state._replace(pool=0, uses=())  # so that more states share an answer
        options = (self.option(place, state.uses[place], means, advantage) for place in self.places)
        return {self.powers[option.place].name: option for option in options}

    def _option(self, place: int, uses: int, means: State, advantage: str) -> Option:
        """Every payment, smallest offer first. Feats pay only for what they name (Clause 5)."""
        rules, power, share, spare_shares = self.rules, self.powers[place], 0, 0
        price = owed = cost(power, uses, rules)
        if self.prayer and means.prayer in self.prayer.prayers(power):  # Clause 12
            owed -= rules.prayer_tp
        if self.mana and self.mana.helps(power):  # Clause 11
            owed -= rules.mana_tp * means.counters
        if self.primal and self.primal.helps(power):  # Clauses 13 and 24
            share = self.primal.share(rules)
            spare_shares = (means.hit_points - self.primal.reserve) // share
        traded, lost = self.tactics.trade(power, advantage, rules) if self.tactics else (0, 0)
        may_improvise = means.improvisations and ft.CombatImprovisation().helps(power)

        offers = []
        for surges, points, shares, trade, improvise in itertools.product(
            range(means.surges + 1),
            range(means.action_points + 1),
            range(spare_shares + 1),
            [False, True] if traded else [False],  # Clause 10
            [False, True] if may_improvise else [False],  # Clause 15
        ):
            if rules.one_burn_per_power and surges + points > 1:  # Clause 19
                continue
            tp = surges * rules.surge_tp + points * rules.action_point_tp  # Clause 4
            tp += shares * rules.primal_tp + trade * traded + improvise * rules.improvisation_tp
            rest = max(owed - tp, 0)  # Clause 22
            offers.append((tp, Payment(surges, points, shares * share, trade, improvise, rest)))
        return Option(place, price, tuple(way for _, way in sorted(offers)), power.value - lost)
