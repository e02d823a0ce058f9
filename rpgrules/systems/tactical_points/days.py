"""An adventuring day under Tactical Points, a round at a time."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from rpgrules import End, Game, Number, Plan, Table, checks
from rpgrules.systems.tactical_points.feats import EXPOSED, NONE, UNHURT, Feat, check_feats
from rpgrules.systems.tactical_points.options import Character, Clock, Menu, Option, Turn, amount
from rpgrules.systems.tactical_points.payments import debt
from rpgrules.systems.tactical_points.powers import (
    BASIC,
    CHANNEL,
    Power,
    after_rest,
    check_length,
    check_powers,
    one_more,
)
from rpgrules.systems.tactical_points.rules import Rules, overextension_dc, pool_size
from rpgrules.systems.tactical_points.shortlist import Shortlist

_TALLIES = ("value", "powers", "failures", "debt", "surges", "action points", "hit points")
_SPARE_ACTIONS = 2  # a turn's minor action, and its move action used as another


def day(
    level: int,
    skill: int | Mapping[str, int],
    powers: Iterable[Power],
    rounds: int,
    encounters: int = 1,
    surges: int = 0,
    action_points: int = 0,
    basic: Number = 0,
    feats: Iterable[Feat | str] = (),
    rules: Rules = Rules(),
    *,
    pool: int | None = None,
) -> Game:
    """Some fights with short rests between them. A step is a round with one standard action.

    The player picks an "action" (a power's name or "basic attack", worth `basic`) and a "payment".
    `skill` is one bonus, or a dict of skill name to bonus. `surges` and `action_points` are what
    the player will burn in the day, and `pool` the TP that it starts with, if not a full pool.
    The tally "value" is net of the feats' prices.

    >>> powers = [Power("Sweep", "encounter", "heroic", 14)]
    >>> day(level=1, skill=9, powers=powers, rounds=4, basic=8).best("value").value
    38
    """
    level, powers = checks.whole("level", level, 1, 30), check_powers(powers)
    full, sheet = pool_size(level, rules), (powers, skill, check_feats(feats, level, powers))
    character = Character(*sheet, basic, rules)
    start = Turn(
        fight=1,
        round=1,
        pool=full if pool is None else checks.whole("pool", pool, high=full),
        uses=(0,) * len(powers),
        surges=checks.whole("surges", surges, 0, 50),
        action_points=checks.whole("action_points", action_points, 0, 20),
        hit_points=character.primal.hit_points if character.primal else 0,
        counters=0,
        prayer="",
        improvisations=character.improvisations,
    )
    setting = start, full, *check_length(rounds, encounters)
    return _Shortlisted(_Day(character, *setting), _Day(Shortlist(*sheet, basic, rules), *setting))


class _Shortlisted(Game):
    """Offers every legal option, but seeks a whole day's best "value" among the shortlist."""

    def __init__(self, full: "_Day", short: "_Day") -> None:
        super().__init__(full.combat_round, full.start)
        self._short = Game(short.combat_round, short.start)
        self._rounds = full.rounds * full.encounters

    def best(
        self, name: str | None = None, steps: int | None = None, minimize: bool = False, **goal: Any
    ) -> Plan:
        whole_day = steps is None or checks.whole("steps", steps, 0) >= self._rounds
        if name == "value" and whole_day and not minimize:
            return self._short.best(name, steps, minimize, **goal)
        return super().best(name, steps, minimize, **goal)


class _Day:
    def __init__(
        self, character: Character, start: Turn, full_pool: int, rounds: int, encounters: int
    ) -> None:
        self.character, self.rules, self.start = character, character.rules, start
        self.full_pool, self.rounds, self.encounters = full_pool, rounds, encounters
        self.prayers = character.prayers()
        self.dice = [f"d20{bonus:+}" for bonus in character.skills]
        self.advantage = character.tactics.odds() if character.tactics else None
        self.hp_cost = amount(character.primal.hp_cost) if character.primal else 0
        # The engine runs a round once for every way through it, so what repeats is remembered.
        self.menu = functools.lru_cache(maxsize=32)(self._menu)
        self.dc = functools.cache(functools.partial(overextension_dc, rules=self.rules))
        self.after_rest = functools.cache(functools.partial(after_rest, character.powers))
        if mana := character.mana:
            self.enemy = functools.cache(functools.partial(mana.odds, rules=self.rules))
            self.action_cost, self.damage = amount(mana.action_cost), amount(mana.damage)
            self.hit_cost = amount(mana.damage * mana.hp_cost)

    def _menu(self, turn: Turn, advantage: str) -> Menu:
        clock = Clock(self.rounds - turn.round, turn.fight == self.encounters)
        return self.character.menu(turn, advantage, clock)

    def combat_round(self, turn: Turn, table: Table) -> Turn | End:
        if turn.round == turn.fight == 1:
            for name in _TALLIES:
                table.tally(name, 0)
        if turn.round == 1 and self.prayers:
            turn = turn._replace(prayer=table.choose("prayer", self.prayers))
        seen: dict[str, Any] = {}
        if self.advantage is not None:
            seen["advantage"] = table.roll(self.advantage)
        actions, options = self.menu(turn, seen.get("advantage", NONE))
        action = table.choose("action", actions, **seen)
        if action == BASIC:
            table.tally("value", self.character.basic)
        elif action != CHANNEL:
            turn = self.attempt(turn, options[action], table, seen)
        if turn.round == self.rounds:
            table.tally("debt", max(-turn.pool, 0))
            return End("extended rest") if turn.fight == self.encounters else self.short_rest(turn)
        if self.character.mana:
            turn = turn._replace(counters=self.channel(turn, action == CHANNEL, table))
        return Turn(turn.fight, turn.round + 1, *turn[2:])

    def attempt(self, turn: Turn, option: Option, table: Table, seen: dict[str, Any]) -> Turn:
        """Pay for a power, with a check if that overextends."""
        rules, place = self.rules, option.place
        fight, round_, pool, uses, surges, points, hit_points, counters, prayer, copies = turn
        power = self.character.powers[place]
        pay = table.choose("payment", option.payments, power=power.name, cost=option.cost, **seen)
        owing = debt(pool, pay.from_pool)
        works = not owing or table.check(self.dice[place], self.dc(owing))
        if works:
            table.tally("value", option.value_without_advantage if pay.advantage else option.value)
            table.tally("powers")
            pool, copies = pool - pay.from_pool, copies - pay.improvisation
        else:
            table.tally("failures")
        if power.repeats_per and (works or power.counts_a_failure(rules)):
            uses = one_more(uses, place)
        if works or rules.failure_burns_resources:
            if pay.surges:
                surges -= pay.surges
                table.tally("surges", pay.surges)
            if pay.action_points:
                points -= pay.action_points
                table.tally("action points", pay.action_points)
            if pay.hit_points:
                hit_points -= pay.hit_points
                table.tally("hit points", pay.hit_points)
                table.tally("value", -pay.hit_points * self.hp_cost)
        return Turn(fight, round_, pool, uses, surges, points, hit_points, counters, prayer, copies)

    def channel(self, turn: Turn, whole_turn: bool, table: Table) -> int:
        """The mana counters that last until the next turn. Any other action clears the old ones."""
        gained = table.choose("counters", range(whole_turn, whole_turn + _SPARE_ACTIONS + 1))
        counters: int = gained + (turn.counters if whole_turn else 0)
        if not counters:
            return 0
        table.tally("value", -self.action_cost * (_SPARE_ACTIONS if whole_turn else gained))
        attack = table.roll(self.enemy(counters))
        if attack == EXPOSED:
            table.tally("hit points", self.damage)
            table.tally("value", -self.hit_cost)
        return counters if attack == UNHURT else 0

    def short_rest(self, turn: Turn) -> Turn:
        """All is as at the start of the day, but for dailies used and what was burnt."""
        carried = min(turn.pool, 0) if self.rules.debt_carries else 0
        return self.start._replace(
            fight=turn.fight + 1,
            pool=self.full_pool + carried,
            uses=self.after_rest(turn.uses),
            surges=turn.surges,
            action_points=turn.action_points,
        )
