"""Finds a game's states by walking each one's step in Python. This defines every model."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

from rpgrules.common.outcomes import PLAIN, Classes, clash, named_parts
from rpgrules.common.text import brief
from rpgrules.model.graph import Recipe
from rpgrules.model.model import Model
from rpgrules.model.walker import Calls, Walked, Walker
from rpgrules.rule.requests import added_up
from rpgrules.rule.states import Inspector
from rpgrules.rule.words import End, RuleError, State

_SEEN = 200_000  # choices whose keywords are kept, in about 60 MB; later ones are found again
_BULK = 100  # items in a state that take as long to handle as one way through a step

# What a walk costs in basic operations, each about a nanosecond. The last two are for each way.
_STATE, _CALL, _ITEM = 15_000, 600, 50


class OneByOne:
    """Numbers the `states` that it meets, and adds to a model's steps, ends and tallies."""

    def __init__(self, model: Model, walker: Walker, start: State) -> None:
        self._graph, self._ends, self._added = model.graph, model.ends, model.tallies
        self.walker, self.inspector = walker, Inspector(start)
        self.states: list[State] = []
        self._numbers: dict[State, int] = {}
        self._tallies: dict[Calls, int] = {(): 0}
        self._seen: dict[int, list[Mapping[str, Any]]] = {}
        # A result of the class `_kinds[n]` that equals state n is that state. Any other result has
        # its named parts compared with those met so far, in `_named`.
        self._kinds: list[type | None] = []
        self._named: dict[int, Classes] = {}
        self._bulky: dict[int, int] = {}
        self._runs = self._items = self._offered = 0
        self._calls, self._recount = 4, 200  # the Python calls in a run, and when to count again
        self._add(start)

    def number_of(self, state: State) -> int | None:
        return self._numbers.get(state)

    def seen(self, number: int) -> Sequence[Mapping[str, Any]] | None:
        """What the choices of a state's step show, if that was kept."""
        return self._seen.get(number)

    def items(self) -> int:
        """The numbers and other parts that its states hold."""
        return self._items

    def grow(self) -> tuple[int, int]:
        """Add the step of the next state. Gives what its ways count for, and the work it took."""
        number = len(self._graph)
        try:
            walked = self.walk(self.states[number])
            recipe, targets = self._step(number, walked)
            if recipe.choices and self._offered < _SEEN:
                self._seen[number] = [walked.seen[met] for met in recipe.choices]
                self._offered += len(recipe.choices)
            self._graph.append(recipe.shape, targets, len(self.states))
        except BaseException:  # an interrupt can fall between listing a state and numbering it
            self._ends.pop(len(self._numbers), None)
            self.mend()
            raise
        return len(walked.results) * (1 + self._bulky.pop(number, 0)), walked.work

    def mend(self) -> None:
        """Drop what an interrupt left half done."""
        del self.states[len(self._numbers) :], self._kinds[len(self._numbers) :]
        self._graph.mend()

    def repeats(self, number: int) -> int:
        """Run a state's step again: the ways through it, or 0 if anything about it differs."""
        try:
            walked = self.walk(self.states[number])
            if None in self._known(walked.results):
                return 0
            recipe, targets = self._step(number, walked)
        except Exception:  # it raised none the first time
            return 0
        graph = self._graph
        same = recipe.shape == graph.shape_of[number] and targets == list(graph.targets_of(number))
        return len(walked.results) if same else 0

    def walk(self, state: State) -> Walked:
        """Run a state's step in every way, and number what each run tallied."""
        if type(state) is End:
            return Walked([state], [], (0,), [], _STATE)
        walker = self.walker
        if self._runs < self._recount:
            walker.walk(state)
        else:  # some rules take a hundred times as long as others
            self._calls, self._recount = walker.walk_counting_calls(state), 2 * self._runs
        try:
            tallies = tuple(map(self._tallies.__getitem__, walker.calls))
        except (KeyError, TypeError):
            tallies = tuple([self._tally(state, calls) for calls in walker.calls])
        self._runs += len(tallies)
        each = _CALL * self._calls + _ITEM * self._items // len(self.states)
        work = _STATE + each * len(tallies)
        return Walked(walker.results, walker.openings, tallies, walker.seen, work)

    def _tally(self, state: State, calls: Calls) -> int:
        """The number of one run's tallies, which are checked if they are new."""
        with contextlib.suppress(KeyError, TypeError):
            return self._tallies[calls]
        self._added.append(added_up(state, calls, self.walker.exact))
        number = self._tallies[calls] = len(self._added) - 1
        return number

    def _step(self, number: int, walked: Walked) -> tuple[Recipe, list[int]]:
        """A walk's recipe, and the target of each leaf."""
        targets = self.numbers(self.states[number], walked.results)
        recipe = self._graph.recipe(walked.openings, targets, walked.tallies)
        return recipe, [targets[run] for run in recipe.runs]

    def numbers(self, state: State, results: list[State]) -> list[int]:
        """The number of each result of the step from `state`. New ones are checked and added."""
        targets = self._known(results)
        if None in targets:
            for run, target in enumerate(targets):
                if target is None:
                    targets[run] = self._admit(state, results[run])
        kinds = self._kinds
        for result, target in zip(results, targets, strict=True):
            if type(result) is not kinds[target]:
                self._compare(state, result, target)
        return targets

    def _known(self, results: list[State]) -> list[Any]:
        """The number of each result, or None for one that is yet to be checked."""
        try:
            return list(map(self._numbers.get, results))
        except TypeError:  # one is unhashable, and the check says why
            return [None] * len(results)

    def _admit(self, state: State, result: State) -> int:
        size = self.inspector.check(state, result)
        number = self._numbers.get(result)
        if number is None:
            number = self._add(result)
            self._items += size
            if size > _BULK:
                self._bulky[number] = size // _BULK
        return number

    def _add(self, state: State) -> int:
        flat = type(state) in PLAIN or (
            isinstance(state, tuple) and PLAIN.issuperset(map(type, state))
        )
        self._kinds.append(type(state) if flat or not any(named_parts(state)) else None)
        self.states.append(state)
        number = len(self.states) - 1
        if type(state) is End:
            self._ends[number] = state
        self._numbers[state] = number
        return number

    def _compare(self, state: State, result: State, number: int) -> None:
        """Refuse a result that equals the numbered state, but is made of other classes."""
        if number not in self._named:
            self._named[number] = named_parts(self.states[number])
        known, named = self._named[number], named_parts(result)
        if named != known:
            cause = clash(known, named)
            if cause:
                raise RuleError(
                    f"In state {brief(state)}, the step returned {brief(result)}. {cause}."
                )
            known |= named
