"""The options that best play has to weigh. Each method says why the rest can do no better.

One fact is used throughout: a bigger pool, fewer earlier uses or more to burn never lowers the best
mean value. The richer player can make the same offers at no worse odds, and can take a basic attack
wherever the poorer one would be better off failing.
"""

import functools
from fractions import Fraction
from typing import Any

from rpgrules.common.exact import fraction
from rpgrules.systems.tactical_points.feats import TacticalAdvantage
from rpgrules.systems.tactical_points.options import Character, Clock, Menu, Option, Turn
from rpgrules.systems.tactical_points.payments import Bill, Funds, Payment, debt
from rpgrules.systems.tactical_points.powers import cost
from rpgrules.systems.tactical_points.rules import overextension_chance

_BURNS = Funds._fields.index("surges"), Funds._fields.index("action_points")


class Shortlist(Character):
    """A character with fewer options, and exactly the same best mean "value" for a whole day."""

    def __init__(self, *character: Any) -> None:
        super().__init__(*character)
        self._places = functools.cache(self._strongest_at_each_price)
        self._can_wait = functools.cache(self._find_can_wait)
        self._chance = functools.cache(self._find_chance)

    def prayers(self) -> tuple[str, ...]:
        """A prayer is left out if another matches all of its powers."""
        covers = {p: {i for i, m in enumerate(self.matches) if p in m} for p in super().prayers()}
        kept: list[str] = []
        for prayer in sorted(covers, key=lambda prayer: -len(covers[prayer])):
            if not any(covers[prayer] <= covers[other] for other in kept):
                kept.append(prayer)
        return tuple(kept)

    def places(self, uses: tuple[int, ...], clock: Clock) -> list[int]:
        """Of powers that are paid for alike from now on, only the strongest is kept.

        Whatever a player does after picking a weaker one, they could do with the two swapped until
        their prices are level again. The dice are the same, and the stronger is used no less.
        """
        return self._places(uses, clock.last_fight)

    def _strongest_at_each_price(self, uses: tuple[int, ...], last_fight: bool) -> list[int]:
        kept: dict[Any, int] = {}
        for place in self.strongest_first:
            kept.setdefault(self._terms(place, uses[place], last_fight), place)
        return list(kept.values())

    def _terms(self, place: int, uses: int, last_fight: bool) -> tuple[Any, ...]:
        power, helpers, rules = self.powers[place], self.helpers[place], self.rules
        prices = cost(power, uses, rules), cost(power, uses + 1, rules)
        trades = TacticalAdvantage in helpers
        # Where a use can be worth less than in full, a weak power is the better one to spend on it.
        value = power.value if trades or power.counts_a_failure(rules) else None
        help_ = helpers, self.matches[place], trades and power.targets
        return prices, last_fight or power.repeats_per, self.skills[place], help_, value

    def _find_chance(self, place: int, owing: int) -> Fraction:
        return fraction(overextension_chance(owing, self.skills[place], self.rules))

    def _debt_lasts(self, clock: Clock) -> bool:
        return self.rules.debt_carries and not clock.last_fight

    def payments(self, place: int, bill: Bill, pool: int, clock: Clock) -> list[Payment]:
        """A payment is left out if its chance times the power's value is no more than a basic
        attack, which spends nothing; or if it does as well with one thing fewer in it.
        """
        pool_is_done = not (clock.rounds_left or self._debt_lasts(clock))
        enough = (rate and -(-bill.owed // rate) for rate in bill.rates)
        ways = {offer: bill.payment(offer) for offer in bill.offers(map(min, bill.stock, enough))}
        odds = {k: self._chance(place, debt(pool, way.from_pool)) for k, way in ways.items()}

        def needs(offer: Funds, thing: int) -> bool:
            less = Funds._make(n - (i == thing) for i, n in enumerate(offer))
            rest = ways[less].from_pool
            if pool_is_done:
                return odds[less] != odds[offer]
            if thing in _BURNS and self._can_wait(bill.rates[thing], pool - rest, clock):
                return False
            return rest != ways[offer].from_pool

        value = fraction(self.powers[place].value)
        return [
            way
            for offer, way in ways.items()
            if odds[offer] * value > self.basic
            and all(needs(offer, thing) for thing, n in enumerate(offer) if n)
        ]

    def _find_can_wait(self, rate: int, pool: int, clock: Clock) -> bool:
        """Whether a burn worth `rate` TP can be put off, if that leaves this `pool`.

        The next payment that takes `rate` or more from the pool can use the burn in full. So it
        can wait if smaller payments, one each round, would never risk a check or a lasting debt.
        """
        owing = max((rate - 1) * clock.rounds_left - pool, 0)
        rules = self.rules
        if rules.failure_burns_resources or rules.one_burn_per_power:
            return False
        if owing and self._debt_lasts(clock):
            return False
        return all(self._chance(place, owing) == 1 for place in self.strongest_first)

    def menu(self, turn: Turn, advantage: str, clock: Clock) -> Menu:
        """The basic attack is left out while a better power is on offer at no cost to later fights.

        A basic attack before a power can as well come after it, and a last one loses to that power.
        That holds only if a fight's rounds are all alike, so not with advantage or mana to come.
        """
        actions, options = super().menu(turn, advantage, clock)
        alike = not (self.tactics or self.mana or self._debt_lasts(clock))
        if alike and any(self._leaves_no_trace(option, clock) for option in options.values()):
            actions = tuple(options)
        return actions, options

    def _leaves_no_trace(self, option: Option, clock: Clock) -> bool:
        way = option.payments[0]
        lasts = way.surges or way.action_points or self.powers[option.place].repeats_per == "day"
        return not way.hit_points and (clock.last_fight or not lasts)
