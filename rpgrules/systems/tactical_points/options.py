"""Everything that a character may do in a round, worked out once and remembered."""

import functools
from typing import NamedTuple

from rpgrules import Number

from .character import Character, Clock, State
from .feats import PRAYERS
from .payments import Payment, ways_to_pay
from .powers import BASIC, CHANNEL, cost, strongest_first


class Option(NamedTuple):
    """A power that can be tried now, with its `place` among the character's."""

    place: int
    cost: int
    payments: tuple[Payment, ...]
    value_without_advantage: Number


Menu = tuple[tuple[str, ...], dict[str, Option]]
"""The actions on offer, and the options behind those that are powers."""


class Options:
    def __init__(self, character: Character) -> None:
        self.character, self.places = character, strongest_first(character.powers)
        self.prayers: tuple[str, ...] = PRAYERS if character.prayer else ()
        # The engine runs a round once for every way through it, and asks the same each time.
        self.advantage = character.tactics.odds() if character.tactics else None
        if mana := character.mana:
            self.enemy = functools.cache(functools.partial(mana.odds, rules=character.rules))
        self.menu = functools.lru_cache(maxsize=32)(self._menu)
        self.option = functools.lru_cache(maxsize=100_000)(self._option)

    def _menu(self, state: State, advantage: str, clock: Clock) -> Menu:
        hero = self.character
        options = {hero.powers[x.place].name: x for x in self._options(state, advantage, clock)}
        channel = [CHANNEL] if hero.mana and clock.round < hero.rounds else []
        return (*options, BASIC, *channel), options

    def _options(self, state: State, advantage: str, clock: Clock) -> list[Option]:
        """Every power: none is ever used up."""
        means = state._replace(pool=0, uses=())  # so that more states share an answer
        return [self.option(place, state.uses[place], means, advantage) for place in self.places]

    def _option(self, place: int, uses: int, means: State, advantage: str) -> Option:
        hero, power = self.character, self.character.powers[place]
        price = cost(power, uses, hero.rules)
        traded, lost = hero.tactics.trade(power, advantage, hero.rules) if hero.tactics else (0, 0)
        payments = ways_to_pay(hero, power, price, means, traded)
        return Option(place, price, payments, power.value - lost)
