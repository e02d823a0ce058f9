"""One way through a step, run on ordinary numbers with each request noted. It needs no numpy."""

import math
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from rpgrules.batch import forms
from rpgrules.batch.lanes import Doubt, pin_within
from rpgrules.common.limits import limits
from rpgrules.rule.requests import AskingTable, Fork, Reader, listed
from rpgrules.rule.words import Option, Resolved, Rule, State

Merge = Callable[[Rule, State], Fork | None]
"""Gives the ways that a sub-rule can come out, or None if it is to be played through."""


class Ask(NamedTuple):
    """A request to the table. A choice has a fork with no weights."""

    fork: Fork
    name: str = ""
    known: dict[str, Any] | None = None
    """At a choice, what the player knows: numbers in a plain run, and terms in a trace."""


class ListeningTable(AskingTable):
    """Hears choices and sub-rules as requests too."""

    def __init__(self, state: State, merge: Merge | None) -> None:
        self.state, self.merge = state, merge
        self.tallies: list[tuple[str, Any]] = []

    def roll(self, dice: Any) -> Any:
        return self._ask("roll", dice.copy() if isinstance(dice, dict) else dice)

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        options = listed(self.state, name, options)
        if self.merge:  # a walk compares what choices show, and not only as numbers
            pin_within([*forms.constants(forms.split(tuple(seen.values()), []))])
        return self._ask("choose", (name, options, forms.labelled(self.state, seen)))

    def tally(self, name: str, amount: Any = 1) -> None:
        self.tallies.append((name, amount))

    def _at_once(self, rule: Rule, start: State) -> Resolved | None:
        outcome: Resolved | None = self._ask("resolve", (rule, start)) if self.merge else None
        return outcome


class PlainRun(ListeningTable):
    """Gives the answers at some `places`, and then answers at random."""

    def __init__(
        self, state: State, merge: Merge | None, reader: Reader, places: Sequence[int], dice: Random
    ) -> None:
        super().__init__(state, merge)
        self._reader, self._places, self._dice = reader, iter(places), dice
        self.asked: list[tuple[str, Any, Ask | None, int]] = []
        """Each request's kind, the request, what it was read as, and the place of its answer."""

    def _ask(self, kind: str, request: Any) -> Any:
        if len(self.asked) >= limits.depth:
            raise Doubt
        if kind == "choose":
            name, options, known = request
            ask = Ask(Fork(options, (), len(options)), name, known)
        elif kind == "resolve" and self.merge:
            fork = self.merge(*request)
            if fork is None:
                self.asked.append((kind, request, None, 0))
                return None
            ask = Ask(fork)
        else:
            ask = Ask(self._reader.fork(kind, request))
        if not all(type(weight) is int for weight in ask.fork.weights):
            raise Doubt
        place = next(self._places, None)
        if place is None:
            place = self._likely(ask.fork)
        self.asked.append((kind, request, ask, place))
        return ask.fork.answers[place]

    def chance_of_way(self) -> float:
        """The chance of all its answers, with options picked evenly."""
        asked = ((ask.fork, place) for _, _, ask, place in self.asked if ask)
        return math.prod((fork.weights[n] if fork.weights else 1) / fork.total for fork, n in asked)

    def _likely(self, fork: Fork) -> int:
        chances = [weight / fork.total for weight in fork.weights] or None
        return self._dice.choices(range(len(fork.answers)), chances)[0]
