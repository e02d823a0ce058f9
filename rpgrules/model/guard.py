"""Refuses a rule whose results depend on more than its state and the table's answers.

A model runs each step once and keeps the results, so such a rule would give exact-looking fractions
that mean nothing.
"""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence

from rpgrules.common.catch_randomness import without_draws
from rpgrules.common.reachable_variables import Surroundings, Variable
from rpgrules.common.snapshots import entries
from rpgrules.rule.words import PURE, RuleError

_WAYS = 2_000  # through a step, that are run again where there is reason to

_scratch: dict[object, object] = {}
"""The names of what rules write to as they run, such as logs and caches. That is no setting.

Each name holds an id, and so keeps its object alive.
"""


class Guard:
    """Notes what is around some functions when a game is made, and holds them to it.

    `others` are the guards of the games and plans that this one is made from.
    """

    def __init__(self, *functions: object, others: Sequence["Guard"] = ()) -> None:
        self._functions, self._others = functions, others
        self._look()
        self._fault: RuleError | None = None
        self.suspect = False
        """Whether the rule may have state of its own, so that it is worth running twice."""

    def __deepcopy__(self, _: object) -> "Guard":  # a copy of a game has the same functions
        return self

    def _look(self) -> None:
        self._around = Surroundings(*self._functions)
        self._entries = {each: entries(each.read(), each) for each in self._around.variables}
        self._around.clear_stale_caches()

    def _altered(self, variable: Variable) -> Iterator[dict[object, object]]:
        """The entries that it had before and that now differ, each by its two names in `_scratch`.

        One holds if its variable is given a new log, the other if it is reached some other way.
        """
        before = self._entries[variable]
        for path, (content, holder, within) in entries(variable.read(), variable).items():
            if path in before and before[path].content != content:
                yield {(variable.place, path): variable, (id(holder), within): holder}

    def check(self) -> None:
        """Refuse a rule that was caught before, or that has changed since its game was made."""
        for other in self._others:
            other.check()
        if self._fault:
            raise self._fault.with_traceback(None)
        changed = self._around.changed()
        for variable in changed:
            if any(_scratch.keys().isdisjoint(names) for names in self._altered(variable)):
                raise RuleError(
                    f"The rule uses {variable.name}, which has changed since this game was made. "
                    "For the new rule, make the Game again. To keep several versions, give each "
                    "its own settings: define the step inside a function that takes them."
                )
        if changed or self._around.filled_in():
            self._look()
        self._around.clear_stale_caches()  # another game may have filled one under other settings

    def refuse(self, error: RuleError) -> RuleError:
        """The error, which every later question now gets too."""
        self._fault = error
        return error

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Watch while the rule runs."""
        self.check()
        drew = RuleError(f"The step or its policy draws random numbers. {PURE}.")
        try:
            with without_draws(self._around.objects, lambda: self.refuse(drew)):
                yield
        finally:
            written = self._around.changed()
            for variable in written:
                for names in self._altered(variable):
                    _scratch.update(names)
            self.suspect |= bool(written) or self._around.has_iterators()
            if written:
                self._look()


def first_to_differ(numbers: range, repeats: Callable[[int], int]) -> int | None:
    """Run steps again, spread over `numbers`. `repeats` gives a step's ways, or 0 if it differs."""
    stride, ways = 1 + len(numbers) // 100, min(300 + 10 * len(numbers), _WAYS)
    spread = [number for first in range(stride) for number in numbers[first::stride][:100]]
    # Last first, so that something that goes round in a cycle does not fall into step again.
    for number in itertools.cycle(spread[ways::-1]):
        tried = repeats(number)
        if not tried:
            return number
        ways -= tried
        if ways <= 0:
            break
    return None
