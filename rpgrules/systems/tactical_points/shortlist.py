"""A shortcut: the options that best play has to weigh. Each method says why the rest do no better.

One fact is used throughout: a bigger pool, fewer earlier uses or more to burn never lowers the best
mean value. The richer player can make the same offers at no worse odds, and can take a basic attack
wherever the poorer one would be better off failing.
"""

import functools
import math
from fractions import Fraction
from typing import Any

from rpgrules import Game, Plan, checks

from .character import Character, Clock, State
from .options import Menu, Option, Options
from .payments import Payment, debt
from .powers import cost
from .rules import overextension_chance


class Shortlisted(Game):
    """Offers every option, but seeks the best "value" of all `rounds` in the `short` game."""

    def __init__(self, full: Game, short: Game, rounds: int) -> None:
        super().__init__(full.step, full.start)
        self._short, self._rounds = short, rounds

    def best(
        self, name: str | None = None, steps: int | None = None, minimize: bool = False, **goal: Any
    ) -> Plan:
        whole_day = steps is None or checks.whole("steps", steps, 0) >= self._rounds
        if name == "value" and whole_day and not minimize and not goal:
            return self._short.best(name, steps, minimize)
        return super().best(name, steps, minimize, **goal)


class Shortlist(Options):
    """Fewer options, and exactly the same best mean "value" for a whole day."""

    def __init__(self, hero: Character) -> None:
        super().__init__(hero)
        self._matches = [hero.prayer.prayers(p) if hero.prayer else () for p in hero.powers]
        self.prayers = self._widest_prayers()
        self._strongest = functools.cache(self._strongest_at_each_price)
        self._terms = functools.cache(self._find_terms)
        self._trimmed = functools.lru_cache(maxsize=100_000)(self._without_poor_payments)
        self._can_wait = functools.cache(self._find_can_wait)
        self._chance = functools.cache(self._find_chance)

    def _widest_prayers(self) -> tuple[str, ...]:
        """A prayer is left out if another matches all of its powers."""
        covers = {p: {i for i, m in enumerate(self._matches) if p in m} for p in self.prayers}
        kept: list[str] = []
        for prayer in sorted(covers, key=lambda prayer: -len(covers[prayer])):
            if not any(covers[prayer] <= covers[other] for other in kept):
                kept.append(prayer)
        return tuple(kept)

    def _menu(self, state: State, advantage: str, clock: Clock) -> Menu:
        """The basic attack is left out while a better power is on offer at no cost to later fights.

        A basic attack before a power can as well come after it, and a last one loses to that power.
        That holds only if a fight's rounds are all alike, so not with advantage or mana to come.
        """
        actions, options = super()._menu(state, advantage, clock)
        hero, last_fight = self.character, clock.fight == self.character.fights
        if hero.tactics or hero.mana or (hero.rules.debt_carries and not last_fight):
            return actions, options
        for option in options.values():
            way, power = option.payments[0], hero.powers[option.place]
            lasts = way.surges or way.action_points or power.repeats_per == "day"
            if not way.hit_points and (last_fight or not lasts):
                return tuple(options), options
        return actions, options

    def _options(self, state: State, advantage: str, clock: Clock) -> list[Option]:
        hero, last_fight = self.character, clock.fight == self.character.fights
        ahead = (hero.rounds - clock.round, hero.rules.debt_carries and not last_fight)
        means, places = state._replace(uses=()), self._strongest(state.uses, last_fight)
        options = [self._trimmed(n, state.uses[n], means, advantage, *ahead) for n in places]
        return [option for option in options if option.payments]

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
        hero, power = self.character, self.character.powers[place]
        prices = cost(power, uses, hero.rules), cost(power, uses + 1, hero.rules)
        trades = hero.tactics is not None and hero.tactics.helps(power)
        # Where a use can be worth less than in full, a weak power is the better one to spend on it.
        value = power.value if trades or power.counts_a_failure(hero.rules) else None
        feats = tuple(feat.helps(power) for feat in hero.feats)
        help_ = feats, self._matches[place], trades and power.targets
        return prices, last_fight or power.repeats_per, hero.skills[place], help_, value

    def _find_chance(self, place: int, owing: int) -> Fraction:
        hero = self.character
        return Fraction(overextension_chance(owing, hero.skills[place], hero.rules))

    def _without_poor_payments(
        self,
        place: int,
        uses: int,
        means: State,
        advantage: str,
        rounds_left: int,
        debt_lasts: bool,
    ) -> Option:
        """A payment is left out if its chance times the power's value is no more than a basic
        attack, which spends nothing; or if it does as well with one thing fewer in it.
        """
        hero, pool, power = self.character, means.pool, self.character.powers[place]
        rates = {"surges": hero.rules.surge_tp, "action_points": hero.rules.action_point_tp}
        price = cost(power, uses, hero.rules)
        surges, points = (rate and math.ceil(price / rate) for rate in rates.values())  # at most
        surges, points = min(surges, means.surges), min(points, means.action_points)
        enough = means._replace(pool=0, surges=surges, action_points=points)
        option = self.option(place, uses, enough, advantage)
        ways = {way[:-1]: way for way in option.payments}
        odds = {way: self._chance(place, debt(pool, way.from_pool)) for way in ways.values()}

        def needs(way: Payment, thing: str) -> bool:
            one = hero.primal.share(hero.rules) if hero.primal and thing == "hit_points" else 1
            less = ways[way._replace(**{thing: getattr(way, thing) - one})[:-1]]
            if not (rounds_left or debt_lasts):
                return odds[less] != odds[way]
            left = pool - less.from_pool
            if thing in rates and self._can_wait(rates[thing], left, rounds_left, debt_lasts):
                return False
            return less.from_pool != way.from_pool

        value, things = Fraction(power.value), Payment._fields[:-1]
        good = (way for way in odds if odds[way] * value > hero.basic)
        kept = (way for way in good if all(needs(way, x) for x in things if getattr(way, x)))
        return option._replace(payments=tuple(kept))

    def _find_can_wait(self, rate: int, pool: int, rounds_left: int, debt_lasts: bool) -> bool:
        """Whether a burn worth `rate` TP can be put off, if that leaves this `pool`.

        The next payment that takes `rate` or more from the pool can use the burn in full. So it
        can wait if smaller payments, one each round, would never risk a check or a lasting debt.
        """
        owing, rules = max((rate - 1) * rounds_left - pool, 0), self.character.rules
        if rules.failure_burns_resources or rules.one_burn_per_power:
            return False
        if owing and debt_lasts:
            return False
        return all(self._chance(place, owing) == 1 for place in self.places)
