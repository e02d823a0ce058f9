"""A rule under a policy: for stories, and where the game with its choices open is far larger."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from rpgrules.common.exact import Number
from rpgrules.common.outcomes import key_of, same
from rpgrules.model.model import History
from rpgrules.model.policy import Policy, Sight
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.counters import LEFT, TURN, Counter, Tracked, count_of
from rpgrules.rule.observations import Event, Shown, events_in
from rpgrules.rule.requests import added_up, listed
from rpgrules.rule.words import Added, End, Option, Resolved, Rule, State, Table, Taken, fault


def guided(rule: Rule, policy: Policy, counters: Sequence[Counter] = ()) -> Rule:
    """The rule with its choices made, and with these counts beside its state, innermost first."""

    @functools.wraps(rule)
    def turn(now: State, table: Table) -> State:
        return rule(now, Guided(table, now, policy))

    @functools.wraps(rule)
    def counting_turn(now: State, table: Table) -> State:
        inner = now
        for counter in reversed(counters):
            if type(inner) is not Tracked or inner.name != counter.name:
                cause = "this game keeps a clock or a total, so its step cannot stand alone"
                raise fault(now, cause, "Use the game that the plan was made from")
            inner = inner.state
        if count_of(now, LEFT) == 0:
            return now
        guide = Guided(table, now, policy)
        after = rule(inner, guide)
        if type(after) is End:
            return after
        added, ends_step = guide.added() if policy.counters else {}, not count_of(after, TURN)
        for counter in counters:
            count = counter.after(count_of(now, counter.name), added, ends_step)
            after = Tracked(after, counter.name, count)
        return after

    return counting_turn if counters else turn


@functools.lru_cache(maxsize=256)  # a step asks again on every run
def _dice(options: tuple[Option, ...], chances: tuple[Number, ...]) -> Distribution:
    weights = dict.fromkeys(options, 0)
    for option, chance in zip(options, chances, strict=True):
        weights[option] += chance
    return Distribution(weights)


class Guided(Table):
    """Has a policy make the choices of one turn, and passes all else on."""

    __slots__ = ("_choices", "_history", "_policy", "_state", "_table", "_tallies")

    def __init__(self, table: Table, state: State, policy: Policy) -> None:
        self._table, self._state, self._policy = table, state, policy
        self._history: History = ()
        self._tallies: tuple[Any, ...] = ()
        self._choices = 0

    def added(self, since: int = 0) -> Added:
        """What the turn has added to each tally so far."""
        return added_up(self._state, self._tallies[since:], exact=False)

    def _heard(self, answer: Any) -> Any:
        self._history += (answer,)
        return answer

    def roll(self, dice: Any) -> Any:
        return self._heard(self._table.roll(dice))

    def check(self, dice: Any, target: Any) -> Any:
        return self._heard(self._table.check(dice, target))

    def chance(self, p: Any) -> Any:
        return self._heard(self._table.chance(p))

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        options = listed(self._state, name, options)
        if len(options) == 1:
            return self._table.choose(name, options, **seen)
        self._choices += 1
        sight = Sight(self._state, name, options, seen, lambda: self._history, self._events)
        pick = self._policy.pick(sight)
        if pick is None:
            option = self._table.choose(name, options, **seen)
            self._heard(next(n for n, x in enumerate(options) if x is option or same(x, option)))
            return option
        if isinstance(pick, tuple):
            return options[self._mixed(name, options, _dice(tuple(map(key_of, options)), pick))]
        self._table._decided(name, options[pick])
        return options[self._heard(pick)]

    def _mixed(self, name: str, options: tuple[Option, ...], dice: Any) -> int:
        place: int = self._heard(self._table._mixed(name, options, dice))
        return place

    def _events(self) -> list[Event]:
        return events_in(self._tallies[::2])

    def _shown(self, event: Event) -> None:
        self._tallies += (Shown.of(event, len(self._tallies)), 1)
        self._table._shown(event)

    def _decided(self, name: str, option: Option) -> None:
        self._table._decided(name, option)

    def tally(self, name: str, amount: Any = 1) -> None:
        if not isinstance(name, Taken):
            self._tallies += (name, amount)
        self._table.tally(name, amount)

    def note(self, text: object) -> None:
        self._table.note(text)

    def resolve(self, rule: Rule, start: State) -> Any:
        """A sub-rule with no choice counts as one answer, whether or not it is played through."""
        history, calls, choices = self._history, len(self._tallies), self._choices
        result = super().resolve(rule, start)
        if self._choices == choices:
            sums = frozenset((name, n) for name, n in self.added(calls).items() if n)
            self._history = (*history, (result, sums))
        return result

    def _at_once(self, rule: Rule, start: State) -> Resolved | None:
        return self._table._at_once(rule, start)
