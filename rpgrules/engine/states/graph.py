"""A game's states, numbered nearest first, with each one's step run once and kept."""

import contextlib
import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.common.limits import limits
from rpgrules.common.outcomes import PLAIN, Classes, clash, named_parts
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.engine.rule import End, Rule, RuleError, fault
from rpgrules.engine.states.audit import Audit
from rpgrules.engine.states.inspector import Inspector
from rpgrules.engine.states.requests import Amounts
from rpgrules.engine.states.walker import Merger, Walker

_LOOKAHEAD = 50_000  # ways through a step, when searching for a tally or an ending
_BULK = 100  # items in a state that take as long to handle as one way through a step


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

    def __init__(
        self,
        rule: Rule,
        start: Any,
        merger: Merger,
        exact: bool = False,
        parent: "Graph | None" = None,
        declared: tuple[str, ...] = (),
    ) -> None:
        self.rule, self.merger, self._parent, self._declared = rule, merger, parent, declared
        self._walker = Walker(rule, merger, exact)
        self._inspector, self._amounts = Inspector(start), Amounts()
        self.states: list[Any] = []
        self.numbers: dict[Any, int] = {}
        self.steps: list[Step] = []
        self.symbolic = False
        self.audit = Audit(rule, self.states, self.steps, self._repeats, merger.forget)
        self._tallies: dict[tuple[Any, ...], tuple[int, dict[str, Fraction]]] = {(): (0, {})}
        # A result of the class `_kinds[n]` that equals state n is that state. Any other result has
        # its named parts compared with those met so far, in `_named`.
        self._kinds: list[type | None] = []
        self._named: dict[int, Classes] = {}
        self._bulky: dict[int, int] = {}
        self._runs = self._items = 0
        self.planned = False
        """Whether its choices come from a plan, which is only for the parent's rule as it was."""
        self._add(start)

    def reach(self, steps: int | None, choices: bool = False) -> int:
        """Explore the states that `steps` steps start from, and return how many they are."""
        self.audit.before_answering()
        depth, edge = 0, 1  # the states below `edge` are within `depth` steps
        with contextlib.ExitStack() as watch:
            known = len(self.steps)
            for number in progress(itertools.count(), "Finding states"):
                if number == edge:
                    depth, edge = depth + 1, self.steps[number - 1].known
                if number == edge or depth == steps:
                    break
                if number == known:
                    watch.enter_context(self._exploring())
                if number >= known:
                    self._grow()
                if self.steps[number].choices and not choices:
                    raise self._open_choice(self.states[number])
        return number

    def include(self, state: Any) -> int:
        """The number of a state that play may also start from, with all that follows explored."""
        number, _ = self._admit(state, state, ())
        if type(state) is not self._kinds[number]:
            self._compare(state, state, number)
        if not self.complete():
            with self._exploring():
                while not self.complete():
                    self._grow()
        return number

    def tallies(self) -> list[dict[str, Fraction]]:
        """What each tally number adds."""
        return [sums for _, sums in self._tallies.values()]

    def _exploring(self) -> contextlib.AbstractContextManager[None]:
        if self.planned and self._parent:
            self._parent.audit.before_running()
        return self.audit.exploring()

    def _open_choice(self, state: Any) -> RuleError:
        walker = Walker(self.rule, self.merger)
        frames = (frame for _ in walker.runs(state) for frame in walker.trail)
        return open_choice(state, next(frame.request[0] for frame in frames if frame.branch))

    def _grow(self) -> None:
        remedy = "Ask about a number of steps, keep less in the state, or cap what keeps growing"
        count, number = len(self.states), len(self.steps)
        if count > limits.states:
            cause = f"The game has reached {count:,} states, such as {brief(self.states[-1])}"
            raise limits.refusal("states", cause, remedy)
        if self._runs > limits.transitions:
            cause = f"The game's first {number:,} states cost as much as {self._runs:,} ways on"
            raise limits.refusal("transitions", cause, remedy)
        if 8 * self._items > limits.memory * 10**6:
            cause = f"The game's {count:,} states need about {8 * self._items // 10**6:,} MB"
            raise limits.refusal("memory", cause, remedy)
        try:
            step, ways = self._explore(number, self._admit)
        except BaseException:  # an interrupt can fall between listing a state and numbering it
            del self.states[len(self.numbers) :], self._kinds[len(self.numbers) :]
            raise
        self.steps.append(step)
        self._runs += ways * (1 + self._bulky.pop(number, 0))

    def _explore(self, number: int, admit: Callable[..., tuple[int, int]]) -> tuple[Step, int]:
        """A state's step, and how many ways there are through it."""
        states, numbers, tallies, walker = self.states, self.numbers, self._tallies, self._walker
        state, kinds = states[number], self._kinds
        if type(state) is End:
            return Step(1, [(0, number, 0, 1)], [], len(states)), 1
        ways = []
        for result, frame in walker.runs(state):
            try:
                target, tally = numbers[result], tallies[walker.tallies][0]
            except (KeyError, TypeError):
                target, tally = admit(state, result, walker.tallies)
            if type(result) is not kinds[target]:
                self._compare(state, result, target)
            ways.append(((frame.branch, target, tally), frame.top, frame.bottom))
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
        return Step(total // common, leaves, walker.choices[::-1], len(states)), len(ways)

    def _repeats(self, number: int) -> int:
        """Run a state's step again: the ways through it, or 0 if anything about it differs."""

        def nothing_new(*_: Any) -> tuple[int, int]:
            raise LookupError

        try:
            step, ways = self._explore(number, nothing_new)
        except Exception:  # it raised none the first time
            return 0
        return ways if step[:3] == self.steps[number][:3] else 0

    def _admit(self, state: Any, result: Any, calls: tuple[Any, ...]) -> tuple[int, int]:
        """Check and number a result and a run's tallies, at least one of which is new."""
        size = self._inspector.check(state, result)
        if (number := self.numbers.get(result)) is None:
            number = self._add(result)
            self._items += size
            if size > _BULK:
                self._bulky[number] = size // _BULK
        with contextlib.suppress(KeyError, TypeError):
            return number, self._tallies[calls][0]
        sums = self._amounts.added_up(state, calls)
        self._tallies[calls] = len(self._tallies), sums
        return number, len(self._tallies) - 1

    def _add(self, state: Any) -> int:
        named_inside = type(state) not in PLAIN and any(named_parts(state))
        self._kinds.append(None if named_inside else type(state))
        self.states.append(state)
        number = self.numbers[state] = len(self.states) - 1
        return number

    def _compare(self, state: Any, result: Any, number: int) -> None:
        """Refuse a result that equals the numbered state, but is made of other classes."""
        if number not in self._named:
            self._named[number] = named_parts(self.states[number])
        known, named = self._named[number], named_parts(result)
        if named != known:
            if cause := clash(known, named):
                raise RuleError(
                    f"In state {brief(state)}, the step returned {brief(result)}. {cause}."
                )
            known |= named

    def tally_names(self) -> set[str]:
        """The tallies met so far."""
        return {*self._declared, *(name for _, sums in self._tallies.values() for name in sums)}

    def results(self) -> list[Any]:
        """The results of the Ends met so far."""
        return [state.result for state in self.states if type(state) is End]

    def complete(self) -> bool:
        return len(self.steps) == len(self.states)

    def search(self, found: Callable[["Graph"], bool]) -> bool:
        """Whether something is `found`: so far, a little further on, or under other choices."""
        if not found(self) and not self.complete():
            enough, next_look = self._runs + _LOOKAHEAD, 0
            with self._exploring(), contextlib.suppress(Exception):  # it was not asked about
                while not self.complete() and self._runs <= enough:
                    self._grow()
                    if len(self.steps) > next_look:
                        if found(self):
                            break
                        next_look = len(self.steps) * 5 // 4
        return found(self) or (self._parent is not None and self._parent.search(found))

    def amounts(self, name: str) -> tuple[list[int], Fraction]:
        """What each tally number adds to `name`, in whole units, and the size of a unit."""
        amounts = [sums.get(name, Fraction()) for _, sums in self._tallies.values()]
        unit = Fraction(
            math.gcd(*(amount.numerator for amount in amounts)) or 1,
            math.lcm(*(amount.denominator for amount in amounts)),
        )
        return [int(amount / unit) for amount in amounts], unit


def open_choice(state: Any, name: str) -> RuleError:
    """The error for asking odds that depend on what a player will choose."""
    return fault(
        state,
        f"the player has the open choice {name!r}, so the odds depend on how they play",
        "Ask game.best(...).game, or game.following(policy)",
    )
