"""A shortcut: the options that best play has to weigh. Each method says why the rest do no better.

One fact is used throughout: a bigger pool, fewer earlier uses or more to burn never lowers the best
mean value. The richer player can make the same offers at no worse odds, and can take a basic attack
wherever the poorer one would be better off failing.
"""

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from rpgrules import Game, Plan, checks

from .character import Character, Clock, Option, Payment, State
from .powers import cost, counts_a_failure
from .rules import overextension_chance


class Shortlisted(Game):
    """Offers every option, but seeks the best "value" of all `rounds` in the `short` game."""

    def __init__(self, full: Game, short: Game, rounds: int) -> None:
        super().__init__(full.step, full.start)
        self._short, self._rounds = short, rounds

    def best(
        self, name: Any = None, steps: int | None = None, minimize: bool = False, **goal: Any
    ) -> Plan:
        in_full = functools.partial(super().best, name, steps, minimize, **goal)
        whole_day = steps is None or checks.whole("steps", steps, 0) >= self._rounds
        if name == "value" and whole_day and minimize is False and not goal:
            return ShortlistedPlan(self._short.best(name, steps), in_full)
        return in_full()


class ShortlistedPlan(Plan):
    """The value and the play of a `short` plan. All that compares options is the full plan's.

    That one is worked out only if it is asked for.
    """

    def __init__(self, short: Plan, in_full: Callable[[], Plan]) -> None:
        self._short, self._full = short, functools.cache(in_full)
        self.value = short.value

    @functools.cached_property
    def game(self) -> Game:
        return self._short.game

    def __repr__(self) -> str:
        return repr(self._short)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # as `copy` asks, of a plan that holds nothing yet
            raise AttributeError(name)
        getattr(self._short, name)  # a name that no plan has is refused without the work
        return getattr(self._full(), name)


class Shortlist(Character):
    """A character with fewer options, and exactly the same best mean "value" for a whole day."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._matches = [self.prayer.prayers(p) if self.prayer else () for p in self.powers]
        self.prayers = self._widest_prayers()
        self._strongest = functools.cache(self._strongest_at_each_price)
        self._trimmed = functools.lru_cache(maxsize=100_000)(self._without_poor_payments)
        self._can_wait = functools.cache(self._find_can_wait)
        self._chance = functools.cache(self._find_chance)
        self._terms = functools.cache(self._find_terms)

    def _widest_prayers(self) -> tuple[str, ...]:
        """A prayer is left out if another matches all of its powers."""
        covers = {p: {i for i, m in enumerate(self._matches) if p in m} for p in self.prayers}
        kept: list[str] = []
        for prayer in sorted(covers, key=lambda prayer: -len(covers[prayer])):
            if not any(covers[prayer] <= covers[other] for other in kept):
                kept.append(prayer)
        return tuple(kept)

    def actions(self, powers: dict[str, Option], clock: Clock) -> tuple[str, ...]:
        """The basic attack is left out while a better power is on offer at no cost to later fights.

        A basic attack before a power can as well come after it, and a last one loses to that power.
        That holds only if a fight's rounds are all alike, so not with advantage or mana to come.
        """
        last_fight = clock.fight == self.fights
        if not (self.tactics or self.mana or (self.rules.debt_carries and not last_fight)):
            for option in powers.values():
                way, power = option.payments[0], self.powers[option.place]
                lasts = way.surges or way.action_points or power.repeats_per == "day"
                if not way.hit_points and (last_fight or not lasts):
                    return tuple(powers)
        return super().actions(powers, clock)

    def _options(self, state: State, advantage: str, clock: Clock) -> dict[str, Option]:
        last_fight = clock.fight == self.fights
        ahead = (self.rounds - clock.round, self.rules.debt_carries and not last_fight)
        means, places = state._replace(uses=()), self._strongest(state.uses, last_fight)
        options = [self._trimmed(n, state.uses[n], means, advantage, ahead) for n in places]
        return {self.powers[option.place].name: option for option in options if option.payments}

    def _strongest_at_each_price(self, uses: tuple[int, ...], last_fight: bool) -> list[int]:
        """Of powers that are paid for alike from now on, only the strongest is kept.

        Whatever a player does after picking a weaker one, they could do with the two swapped until
        their prices are level again. The dice are the same, and the stronger is used no less.
        """
        kept: dict[object, int] = {}
        for place in self.places:
            kept.setdefault(self._terms(place, uses[place], last_fight), place)
        return list(kept.values())

    def _find_terms(self, place: int, uses: int, last_fight: bool) -> object:
        power = self.powers[place]
        prices = cost(power, uses, self.rules), cost(power, uses + 1, self.rules)
        trades = self.tactics is not None and self.tactics.helps(power)
        # Where a use can be worth less than in full, a weak power is the better one to spend on it.
        value = power.value if trades or counts_a_failure(power, self.rules) else None
        feats = tuple(feat.helps(power) for feat in self.feats)
        help_ = feats, self._matches[place], trades and power.targets
        return prices, last_fight or power.repeats_per, self.skills[place], help_, value

    def _find_chance(self, place: int, owing: int) -> Fraction:
        return Fraction(overextension_chance(owing, self.skills[place], self.rules))

    def _without_poor_payments(
        self, place: int, uses: int, means: State, advantage: str, ahead: tuple[int, bool]
    ) -> Option:
        """A payment is left out if its chance times the power's value is no more than a basic
        attack, which spends nothing; or if it does as well with one thing fewer in it.
        """
        pool, power, (rounds_left, debt_lasts) = means.pool, self.powers[place], ahead
        rates = {"surges": self.rules.surge_tp, "action_points": self.rules.action_point_tp}
        price = cost(power, uses, self.rules)
        surges, points = (rate and math.ceil(price / rate) for rate in rates.values())  # at most
        surges, points = min(surges, means.surges), min(points, means.action_points)
        enough = means._replace(pool=0, surges=surges, action_points=points)
        option = self.option(place, uses, enough, advantage)
        ways = {way[:-1]: way for way in option.payments}
        odds = {way: self._chance(place, way.debt(pool)) for way in ways.values()}

        def needs(way: Payment, thing: str) -> bool:
            one = self.primal.share(self.rules) if self.primal and thing == "hit_points" else 1
            less = ways[way._replace(**{thing: getattr(way, thing) - one})[:-1]]
            if not (rounds_left or debt_lasts):
                return odds[less] != odds[way]
            left = pool - less.from_pool
            if thing in rates and self._can_wait(rates[thing], left, rounds_left, debt_lasts):
                return False
            return less.from_pool != way.from_pool

        value, things = Fraction(power.value), Payment._fields[:-1]
        good = (way for way in odds if odds[way] * value > self.basic)
        kept = (way for way in good if all(needs(way, x) for x in things if getattr(way, x)))
        return option._replace(payments=tuple(kept))

    def _find_can_wait(self, rate: int, pool: int, rounds_left: int, debt_lasts: bool) -> bool:
        """Whether a burn worth `rate` TP can be put off, if that leaves this `pool`.

        The next payment that takes `rate` or more from the pool can use the burn in full. So it
        can wait if smaller payments, one each round, would never risk a check or a lasting debt.
        """
        owing, rules = max((rate - 1) * rounds_left - pool, 0), self.rules
        if rules.failure_burns_resources or rules.one_burn_per_power or (owing and debt_lasts):
            return False
        return all(self._chance(place, owing) == 1 for place in self.places)
