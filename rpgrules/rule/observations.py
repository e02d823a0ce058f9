"""What `choose` shows a side, and what that side remembers of it."""

import functools
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from rpgrules.common.outcomes import key_of
from rpgrules.rule.requests import listed
from rpgrules.rule.words import Added, Option, Rule, State, Table, Taken

SECRETS = "state", "shown"
"""The values of `sees` under which a side may not know all that has happened."""


class Showing(NamedTuple):
    """All that one choice shows. The order of its options and keywords tells nothing."""

    name: str
    options: frozenset[Option]
    seen: tuple[tuple[str, Any], ...]


class Event(NamedTuple):
    """A choice, with one option or more, and the option taken."""

    look: Showing
    option: Option


class Shown(Taken):
    """The name of a hidden tally that stands for one `Event`, so that a model keeps it."""

    __slots__ = ()

    @classmethod
    def of(cls, event: Event, place: int) -> "Shown":
        """`place` tells it from a like event in the same turn."""
        return cls("", (event, place))


def events_in(names: Iterable[object]) -> list[Event]:
    """The events among the names of one turn's tallies, in the order that they happened."""
    return [name.option[0] for name in names if type(name) is Shown]


def look_of(name: str, options: Iterable[Option], seen: Iterable[tuple[str, Any]]) -> Showing:
    keywords = sorted((word, _frozen(value)) for word, value in seen)
    return Showing(name, frozenset(map(key_of, options)), tuple(keywords))


def _frozen(value: object) -> Hashable:
    """A keyword's value as it is now, equal for values that are equal."""
    if isinstance(value, set):
        return frozenset(value)
    if type(value) in (list, tuple):
        assert isinstance(value, list | tuple)
        return tuple(map(_frozen, value))
    if isinstance(value, dict):
        return tuple(sorted(((key, _frozen(x)) for key, x in value.items()), key=repr))
    key: Hashable = key_of(value)
    return key


def _event(
    name: str, options: Iterable[Option], seen: Iterable[tuple[str, Any]], option: Option
) -> Event:
    return Event(look_of(name, options, seen), key_of(option))


_usual_event = functools.lru_cache(256)(_event)  # a step asks again on every run


def watched(rule: Rule) -> Rule:
    """The rule, telling its table of each `Event`, in its sub-rules too."""

    @functools.wraps(rule)
    def turn(state: State, table: Table) -> State:
        return rule(state, _Watching(table, state))

    vars(turn)["func"] = getattr(rule, "func", rule)  # sub-rules are named and told apart by it
    return turn


class _Watching(Table):
    __slots__ = ("_state", "_table")

    def __init__(self, table: Table, state: State) -> None:
        self._table, self._state = table, state

    def roll(self, dice: Any) -> Any:
        return self._table.roll(dice)

    def check(self, dice: Any, target: Any) -> bool:
        return self._table.check(dice, target)

    def chance(self, p: Any) -> bool:
        return self._table.chance(p)

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        options = listed(self._state, name, options)
        option = self._table.choose(name, options, **seen)
        try:
            event = _usual_event(name, options, tuple(seen.items()), option)
        except TypeError:  # something is a list or the like
            event = _event(name, options, seen.items(), option)
        self._table._shown(event)
        return option

    def tally(self, name: str, amount: Any = 1) -> None:
        self._table.tally(name, amount)

    def note(self, text: object) -> None:
        self._table.note(text)

    def resolve(self, rule: Rule, start: State) -> Any:
        return self._table.resolve(watched(rule) if callable(rule) else rule, start)


class Memories:
    """Numbers the lists of events that one side can remember. The empty list is 0."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, Event], int] = {}
        self._latest: list[tuple[int, Event]] = []

    def after(self, memory: int, events: Iterable[Event]) -> int:
        for event in events:
            if (memory, event) not in self._numbers:
                self._latest.append((memory, event))
                self._numbers[memory, event] = len(self._latest)
            memory = self._numbers[memory, event]
        return memory

    def events(self, memory: int) -> list[Event]:
        found = []
        while memory:
            memory, event = self._latest[memory - 1]
            found.append(event)
        return found[::-1]


class Memory:
    """A `Counter` of what the player and the opponent remember since play began."""

    start = 0, 0

    def __init__(self, against: tuple[str, ...], sides: tuple[Memories, Memories]) -> None:
        self._against, self._sides = against, sides
        self.name = f"memory {id(self)}"  # another plan numbers its memories in another way

    def after(self, count: tuple[int, int], added: Added, ends_step: bool) -> tuple[int, int]:
        memories = list(count)
        for event in events_in(added):
            side = event.look.name in self._against
            memories[side] = self._sides[side].after(memories[side], [event])
        return memories[0], memories[1]
