"""A game's states, numbered nearest first, with each one's step run once and kept."""

import contextlib
import difflib
import itertools
import math
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.engine.progress import progress
from rpgrules.engine.table import amount_of
from rpgrules.engine.terms import End, Rule, RuleError, check_result, fault
from rpgrules.engine.walker import Walker
from rpgrules.odds.limits import TooLarge, limits

_LOOKAHEAD = 50_000  # ways through a step, when searching for a tally's name


class Step(NamedTuple):
    """All the ways on from one state."""

    total: Any
    leaves: list[tuple[int, int, int, Any]]
    """(branch, next state, tally number, weight out of `total`)."""
    choices: list[tuple[int, int, int]]
    """As in `Walker`, innermost first."""
    known: int
    """How many states had been found once this one was explored."""


class Graph:
    """Grows only as far as it is asked to. An `End` is a state that leads to itself."""

    def __init__(self, rule: Rule, start: Any, parent: "Graph | None" = None) -> None:
        self.rule, self._walker, self._parent = rule, Walker(rule), parent
        self.states: list[Any] = [start]
        self.numbers: dict[Any, int] = {start: 0}
        self.steps: list[Step] = []
        self.symbolic = False
        self._tallies: dict[tuple[Any, ...], tuple[int, dict[str, Fraction]]] = {(): (0, {})}
        self._runs = 0

    def reach(self, steps: int | None, choices: bool = False) -> int:
        """Explore the states that `steps` steps start from, and return how many they are."""
        depth, edge = 0, 1  # the states below `edge` are within `depth` steps
        for number in progress(itertools.count(), "Finding states"):
            if number == edge:
                depth, edge = depth + 1, self.steps[number - 1].known
            if number == edge or depth == steps:
                break
            if number == len(self.steps):
                self._grow()
            if self.steps[number].choices and not choices:
                raise self._open_choice(self.states[number])
        return number

    def _open_choice(self, state: Any) -> RuleError:
        walker = Walker(self.rule)
        frames = (frame for _ in walker.runs(state) for frame in walker.trail)
        return open_choice(state, next(frame.request[0] for frame in frames if frame.branch))

    def _grow(self) -> None:
        remedy = "Ask about a number of steps, keep less in the state, or cap what keeps growing"
        if len(self.states) > limits.states:
            cause = f"The game has reached {len(self.states):,} states, such as {self.states[-1]!r}"
            raise limits.refusal("states", cause, remedy)
        if self._runs > limits.transitions:
            cause = f"The game's first {len(self.steps):,} states have {self._runs:,} ways on"
            raise limits.refusal("transitions", cause, remedy)
        try:
            self.steps.append(self._explore(len(self.steps)))
        except BaseException:  # an interrupt can fall between numbering a state and listing it
            self.states[:] = self.numbers
            raise

    def _explore(self, number: int) -> Step:
        states, numbers, tallies, walker = self.states, self.numbers, self._tallies, self._walker
        state = states[number]
        if type(state) is End:
            return Step(1, [(0, number, 0, 1)], [], len(states))
        ways = []
        for result, frame in walker.runs(state):
            try:
                target, tally = numbers[result], tallies[walker.tallies][0]
            except (KeyError, TypeError):
                target, tally = self._admit(state, result, walker.tallies)
            ways.append(((frame.branch, target, tally), frame.top, frame.bottom))
        self._runs += len(ways)
        total = math.lcm(*{bottom for _, _, bottom in ways})
        merged: dict[tuple[int, int, int], Any] = {}
        for key, top, bottom in ways:
            merged[key] = merged.get(key, 0) + top * (total // bottom)
        try:
            common = math.gcd(total, *merged.values())
            leaves = [(*key, int(w) // common) for key, w in merged.items()]
        except TypeError:
            common, self.symbolic = 1, True
            leaves = [(*key, w) for key, w in merged.items()]
        return Step(total // common, leaves, walker.choices[::-1], len(states))

    def _admit(self, state: Any, result: Any, calls: tuple[Any, ...]) -> tuple[int, int]:
        """Check and number a result and a run's tallies, at least one of which is new."""
        check_result(state, result)
        if result not in self.numbers:
            self.numbers[result] = len(self.states)
            self.states.append(result)
        with contextlib.suppress(KeyError, TypeError):
            return self.numbers[result], self._tallies[calls][0]
        sums = added_up(state, calls)
        self._tallies[calls] = len(self._tallies), sums
        return self.numbers[result], len(self._tallies) - 1

    def _names(self) -> set[str]:
        return {name for _, sums in self._tallies.values() for name in sums}

    def _uses(self, name: str) -> bool:
        """Whether the tally is used: so far, a little further on, or under other choices."""
        enough, searched = self._runs + _LOOKAHEAD, 0
        with contextlib.suppress(TooLarge):
            while True:
                if searched < len(self._tallies) and name in self._names():
                    return True
                searched = len(self._tallies)
                if len(self.steps) == len(self.states) or self._runs > enough:
                    break
                self._grow()
        return self._parent is not None and self._parent._uses(name)

    def amounts(self, name: str) -> tuple[list[int], Fraction]:
        """What each tally number adds to `name`, in whole units, and the size of a unit."""
        if not self._uses(name):
            names = sorted(map(str, self._names()))
            close = difflib.get_close_matches(str(name), names, 1)
            raise RuleError(
                f"From state {self.states[0]!r} on, the game never tallies {name!r}. "
                + (f"Did you mean {close[0]!r}? " if close else "")
                + f"Its tallies are {names}. A step declares a rare one with table.tally(name, 0)."
            )
        amounts = [sums.get(name, Fraction()) for _, sums in self._tallies.values()]
        unit = Fraction(
            math.gcd(*(amount.numerator for amount in amounts)) or 1,
            math.lcm(*(amount.denominator for amount in amounts)),
        )
        return [int(amount / unit) for amount in amounts], unit


def added_up(state: Any, calls: tuple[Any, ...]) -> dict[str, Fraction]:
    """One run's tallies, by name."""
    sums: dict[str, Fraction] = {}
    for name, amount in zip(calls[::2], calls[1::2], strict=True):
        sums[name] = sums.get(name, 0) + amount_of(state, name, amount)
    return sums


def open_choice(state: Any, name: str) -> RuleError:
    """The error for asking odds that depend on what a player will choose."""
    return fault(
        state,
        f"the player has the open choice {name!r}, so the odds depend on how they play",
        "Ask game.best(...).game, or game.following(policy)",
    )
