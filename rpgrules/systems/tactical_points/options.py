"""Everything that a character may do in a round."""

import functools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules import checks
from rpgrules.common.exact import fraction
from rpgrules.systems.tactical_points import feats as ft
from rpgrules.systems.tactical_points.payments import Bill, Funds, Payment
from rpgrules.systems.tactical_points.powers import BASIC, CHANNEL, SKILLS, Power, cost
from rpgrules.systems.tactical_points.rules import Rules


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


class Clock(NamedTuple):
    """The rounds after this one in its fight, and whether that is the last of the day."""

    rounds_left: int
    last_fight: bool


class Option(NamedTuple):
    """A power that can be tried now."""

    place: int
    cost: int
    payments: tuple[Payment, ...]
    value: int | Fraction
    value_without_advantage: int | Fraction


Menu = tuple[tuple[str, ...], dict[str, Option]]
"""The actions on offer, and the options behind those that are powers."""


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
        self, powers: tuple[Power, ...], skill: Any, feats: list[ft.Feat], basic: Any, rules: Rules
    ) -> None:
        self.powers, self.rules = powers, rules
        self.skills = _bonuses(skill, powers)
        self.basic = amount(checks.number("basic", basic, 0))
        taken: dict[type, Any] = {type(feat): feat for feat in feats}
        self.tactics: ft.TacticalAdvantage | None = taken.get(ft.TacticalAdvantage)
        self.mana: ft.ChannelMana | None = taken.get(ft.ChannelMana)
        self.primal: ft.PrimalEnergy | None = taken.get(ft.PrimalEnergy)
        self.improvisations = feats.count(ft.CombatImprovisation())
        prayer: ft.CombatPrayer | None = taken.get(ft.CombatPrayer)
        self.matches = [prayer.prayers(power) if prayer else frozenset() for power in powers]
        self.helpers = [frozenset(k for k in taken if taken[k].helps(power)) for power in powers]
        self.prays = prayer is not None
        self.strongest_first = sorted(range(len(powers)), key=lambda place: -powers[place].value)
        self._option = functools.lru_cache(maxsize=100_000)(self._find_option)

    def prayers(self) -> tuple[str, ...]:
        return ft.PRAYERS if self.prays else ()

    def places(self, uses: tuple[int, ...], clock: Clock) -> list[int]:
        """The powers to offer. None is ever used up."""
        return self.strongest_first

    def payments(self, place: int, bill: Bill, pool: int, clock: Clock) -> list[Payment]:
        return [bill.payment(offer) for offer in bill.offers(bill.stock)]

    def menu(self, turn: Turn, advantage: str, clock: Clock) -> Menu:
        means = (turn.pool, *turn[4:], advantage, clock)
        options = {
            self.powers[place].name: option
            for place in self.places(turn.uses, clock)
            if (option := self._option(place, turn.uses[place], *means)).payments
        }
        channel = [CHANNEL] if self.mana and clock.rounds_left else []
        return (*options, BASIC, *channel), options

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
        clock: Clock,
    ) -> Option:
        power, helpers, rules = self.powers[place], self.helpers[place], self.rules
        price = cost(power, uses, rules)
        bonus = rules.prayer_tp * (prayer in self.matches[place])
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
        bill = Bill(max(price - bonus, 0), rates, stock, share, rules.one_burn_per_power)
        ways = self.payments(place, bill, pool, clock)
        value = amount(power.value)
        return Option(place, price, tuple(ways), value, amount(value - lost))
