"""A character's options in a round, less those that can never be the best.

Three kinds are left out, and none of them changes the best mean value:

- A check that cannot pass. A basic attack is no worse.
- A payment that does as well with one thing fewer in it.
- The weaker of two powers that are paid for alike and have been used equally often. Whatever a
  player does after picking the weaker, they could do with the two swapped: the costs and the dice
  are the same, and the stronger is the one used more.
"""

import functools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.odds import checks
from rpgrules.odds.exact import fraction
from rpgrules.systems.tactical_points import feats as ft
from rpgrules.systems.tactical_points.payments import Funds, Payment, payments
from rpgrules.systems.tactical_points.powers import SKILLS, Power, cost
from rpgrules.systems.tactical_points.rules import Rules, overextension_chance


class Turn(NamedTuple):
    """The state at the start of a round. `uses` follows the order of the powers."""

    fight: int
    round: int
    pool: int
    uses: tuple[int, ...]
    surges: int
    action_points: int
    hit_points: int
    counters: int
    prayer: str
    improvisations: int


class Option(NamedTuple):
    """A power that can be tried now."""

    place: int
    cost: int
    payments: tuple[Payment, ...]
    value: int | Fraction
    value_without_advantage: int | Fraction


def amount(number: Any) -> int | Fraction:
    """A number in the form that is quickest to tally."""
    exact = fraction(number)
    return int(exact) if exact.denominator == 1 else exact


def _bonuses(skill: Any, powers: tuple[Power, ...]) -> list[int]:
    """The skill bonus that each power rolls."""
    if not isinstance(skill, Mapping):
        return [checks.whole("skill", skill, -100, 100)] * len(powers)
    known = {
        checks.word("each name in skill", name, SKILLS.values()): checks.whole(
            "skill", n, -100, 100
        )
        for name, n in skill.items()
    }
    for power in powers:
        if power.skill not in known:
            raise ValueError(f"skill must give a bonus for {power.skill}: {power.name!r} rolls it")
    return [known[power.skill] for power in powers]


class Character:
    """Powers, skills and feats, and the options that they give."""

    def __init__(
        self, powers: tuple[Power, ...], skill: Any, feats: list[ft.Feat], rules: Rules, prune: bool
    ) -> None:
        self.powers, self.rules, self._prune = powers, rules, prune
        self.skills = _bonuses(skill, powers)
        taken: dict[type, Any] = {type(feat): feat for feat in feats}
        self.tactics: ft.TacticalAdvantage | None = taken.get(ft.TacticalAdvantage)
        self.mana: ft.ChannelMana | None = taken.get(ft.ChannelMana)
        self.primal: ft.PrimalEnergy | None = taken.get(ft.PrimalEnergy)
        self.improvisations = feats.count(ft.CombatImprovisation())
        prayer: ft.CombatPrayer | None = taken.get(ft.CombatPrayer)
        self._matches = [prayer.prayers(power) if prayer else frozenset() for power in powers]
        self._helpers = [frozenset(k for k in taken if taken[k].helps(power)) for power in powers]
        self.prayers = self._prayers() if prayer else ()
        order = sorted(range(len(powers)), key=lambda place: -powers[place].value)
        self._betters = {
            place: [j for j in order[:rank] if prune and self._terms(j) == self._terms(place)]
            for rank, place in enumerate(order)
        }
        self._chance = functools.cache(functools.partial(overextension_chance, rules=rules))
        self._option = functools.lru_cache(maxsize=100_000)(self._find_option)

    def _terms(self, place: int) -> tuple[Any, ...]:
        """Equal for powers that are paid for alike, so that the stronger can stand in."""
        power, helpers = self.powers[place], self._helpers[place]
        trades = ft.TacticalAdvantage in helpers
        # Where a use can be worth less than in full, a weak power is the better one to spend on it.
        value = power.value if trades or self.rules.failure_counts_as_use else None
        price = type(power), power.kind, power.tier, power.repeats_per, self.skills[place]
        return *price, helpers, self._matches[place], trades and power.targets, value

    def _prayers(self) -> tuple[str, ...]:
        """The prayers, less any whose powers another prayer covers too."""
        covers = {p: {i for i, m in enumerate(self._matches) if p in m} for p in ft.PRAYERS}
        kept: list[str] = []
        for prayer in sorted(covers, key=lambda prayer: -len(covers[prayer])):
            if not (self._prune and any(covers[prayer] <= covers[other] for other in kept)):
                kept.append(prayer)
        return tuple(kept)

    def options(self, turn: Turn, advantage: str, last: bool) -> dict[str, Option]:
        """The powers to try by name, strongest first. `last` says that the pool is done with."""
        found, uses, means = {}, turn.uses, (turn.pool, *turn[4:], advantage, last)
        for place, betters in self._betters.items():
            if all(uses[better] != uses[place] for better in betters):
                option = self._option(place, uses[place], *means)
                if option.payments:
                    found[self.powers[place].name] = option
        return found

    def _find_option(
        self,
        place: int,
        uses: int,
        pool: int,
        surges: int,
        action_points: int,
        hit_points: int,
        counters: int,
        prayer: str,
        improvisations: int,
        advantage: str,
        last: bool,
    ) -> Option:
        power, helpers, rules = self.powers[place], self._helpers[place], self.rules
        price = cost(power, uses, rules)
        bonus = rules.prayer_tp * (prayer in self._matches[place])
        bonus += rules.mana_tp * counters * (ft.ChannelMana in helpers)
        traded, lost = self.tactics.trade(power, advantage, rules) if self.tactics else (0, 0)
        share = shares = 0
        if self.primal and ft.PrimalEnergy in helpers:
            share = self.primal.share(rules)
            shares = (hit_points - self.primal.reserve) // share
        improvise = improvisations > 0 and ft.CombatImprovisation in helpers
        stock = Funds(surges, action_points, shares, traded > 0, improvise)
        rates = Funds(
            rules.surge_tp, rules.action_point_tp, rules.primal_tp, traded, rules.improvisation_tp
        )

        def chance(from_pool: int) -> Any:
            return self._chance(debt(pool, from_pool), self.skills[place])

        upshot = None if not self._prune else chance if last else int
        ways = payments(max(price - bonus, 0), rates, stock, share, upshot)
        ways = [way for way in ways if not self._prune or chance(way.from_pool)]
        value = amount(power.value)
        return Option(place, price, tuple(ways), value, amount(value - lost))


def debt(pool: int, from_pool: int) -> int:
    """The debt to roll for. There is none if the payment leaves the pool alone."""
    return from_pool - pool if from_pool > pool and from_pool else 0
