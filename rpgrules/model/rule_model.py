"""The model of a rule, found by running each state's step once.

States are found one by one, and in batches once the game has turned out large. Both give the very
same model. This holds the search to the limits, and the rule to its guard.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rpgrules.batch.lanes import Doubt
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.model.graph import firsts, shape_of_walk, standing_for
from rpgrules.model.guard import Guard, first_to_differ
from rpgrules.model.model import History, Model
from rpgrules.model.one_by_one import OneByOne
from rpgrules.model.policy import Policy, Sight
from rpgrules.model.rule_under_policy import guided
from rpgrules.model.size_forecast import excess
from rpgrules.model.walker import CAN_SAMPLE, Walker
from rpgrules.model.when_to_batch import Effort
from rpgrules.rule.words import PURE, Rule, State, fault

if TYPE_CHECKING:
    from rpgrules.model.in_batches import Batches

_LOOKAHEAD = 50_000  # ways through a step, when searching for a tally or an ending
_AT_HAND = 4_096  # steps whose trails are remembered

_SMALLER = (
    f"{CAN_SAMPLE} Otherwise ask about a number of steps, keep less in the state, "
    "cap what keeps growing"
)


class RuleModel(Model):
    """`walker` runs the rule, a turn at a time. `parent` is the model with more choices open."""

    def __init__(
        self,
        walker: Walker,
        start: State,
        guard: Guard,
        turns: int = 1,
        declared: tuple[str, ...] = (),
        parent: Model | None = None,
    ) -> None:
        super().__init__(turns, guard, declared)
        self._walker, self._parent, self._effort = walker, parent, Effort(walker.exact)
        self._plain = OneByOne(self, walker, start)
        self._batches: Batches | None = None  # if there are, they know more states than that
        self.states = Lazy(self._count, self._state)
        self._trails = functools.lru_cache(_AT_HAND)(self._find_trails)
        self._trusted = 0  # the states below this number need not be run again
        self._depth: int | None = None  # of the question that is being asked

    def _count(self) -> int:
        return len(self._batches or self._plain.states)

    def _state(self, number: int) -> State:
        return self._batches.state(number) if self._batches else self._plain.states[number]

    def number_of(self, state: State) -> int | None:
        number = self._plain.number_of(state)
        return self._batches.number_of(state) if number is None and self._batches else number

    def rolls_dice(self) -> bool:
        return self._walker.rolled

    @property
    def rule(self) -> Rule:
        return self._walker.rule

    def sure_checks(self) -> Mapping[tuple[Any, Any], bool]:
        return self._walker.sure

    def include(self, state: State) -> int:
        """The number of a state that play may also start from, with all that follows explored."""
        [number] = self._plain.numbers(state, [state])
        while not self.complete():
            self._grow()
        return number

    def try_to_reach(self, depth: int | None, seconds: float) -> bool:
        with contextlib.suppress(TooLarge):
            with self._exploring(depth):
                # Each pass runs the rule from another state, in `_grow` below.
                for _ in progress(self._growing(depth), "Finding states"):
                    if self._effort.work > seconds * 1e9:
                        break
            return self._effort.work <= seconds * 1e9
        return False

    def search(self, found: Callable[[Model], bool]) -> bool:
        if not found(self) and not self.complete():
            enough, next_look = self._effort.ways + _LOOKAHEAD, 0
            with self._exploring(None), contextlib.suppress(Exception):  # it was not asked about
                while not self.complete() and self._effort.ways <= enough:
                    self._grow()
                    if len(self.graph) > next_look:
                        if found(self):
                            break
                        next_look = len(self.graph) * 5 // 4
        return found(self) or (self._parent is not None and self._parent.search(found))

    @contextlib.contextmanager
    def _exploring(self, depth: int | None) -> Iterator[None]:
        self._depth = depth
        self._effort.begin_question()
        with self.guard.running():
            yield
        if self.guard.suspect:
            self._run_again(range(self._trusted, len(self.graph)))
        self._trusted = len(self.graph)

    def _run_again(self, numbers: range) -> None:
        """Refuse a rule whose steps from these states come out otherwise a second time."""
        self._leave_batches()
        self._walker.forget()
        with self.guard.running():
            number = first_to_differ(numbers, self._plain.repeats)
        if number is not None:
            cause = "the step gives different results when it is run again with the same dice"
            raise self.guard.refuse(fault(self.states[number], cause, PURE))

    def _grow(self) -> None:
        """Go on in batches if that is worth a try, and one by one if it is not or they fail."""
        self._check_limits()
        try:
            if self._batches is None and self._worth_batches():
                from rpgrules.model.in_batches import Batches  # which loads numpy

                self._batches = Batches(self, self._plain, self._effort.stake())
            if self._batches:
                return self._effort.add(*self._batches.grow(self._depth))
        except Doubt:
            self._leave_batches()
        return self._effort.add(*self._plain.grow())

    def _worth_batches(self) -> bool:
        done = len(self.graph)
        waiting = len(self._plain.states) - done
        wanted = self._effort.wants_batches(done, waiting, len(self.graph.shapes))
        return wanted and not self.has_secrets  # a batch does not keep what its choices show

    def _leave_batches(self) -> None:
        """Make every state a Python object, as the plain walk needs."""
        self._plain.mend()
        for number in range(len(self._plain.states), self._count()):
            self._plain.numbers(self._plain.states[0], [self._state(number)])
        self._batches = None
        self._effort.leave_batches()

    def _check_limits(self) -> None:
        count, done, ways = self._count(), len(self.graph), self._effort.ways
        size = 8 * (self._batches or self._plain).items()
        if count > limits.states:
            cause = f"The game has reached {count:,} states, such as {brief(self._state(-1))}"
            raise limits.refusal("states", cause, _SMALLER)
        if ways > limits.transitions:
            cause = f"The game's first {done:,} states cost as much as {ways:,} ways on"
            raise limits.refusal("transitions", cause, _SMALLER)
        if size > limits.memory * 10**6:
            cause = f"The game's {count:,} states need about {size // 10**6:,} MB"
            raise limits.refusal("memory", cause, _SMALLER)
        if self._effort.wants_forecast(bool(self._batches)):
            self._forecast()

    def _forecast(self) -> None:
        """Refuse now a game that would take long to come to a limit, and is sure to."""
        if self._batches:
            most = limits.states if self._batches.outgrows(self._depth) else None
        else:
            most = excess(self._walker.for_rule(self.rule), self.states[0], self._depth)
        if most:
            cause = f"A sample of its play shows that the game has over {most:,} states"
            if most == limits.states:
                raise limits.refusal("states", cause, _SMALLER)
            raise limits.refusal("transitions", f"{cause}, with many ways on from each", _SMALLER)
        self._effort.pass_forecast(bool(self._batches))

    def seen(self, number: int) -> Sequence[Mapping[str, Any]]:
        kept = self._plain.seen(number) or (self._batches and self._batches.seen(number))
        if kept or not self.graph.choices_of(number):
            return kept or []
        walker = self._walker.for_rule(self.rule)
        walker.walk(self.states[number])
        return [walker.seen[met] for met in standing_for(self._places(number, walker))]

    def trails(self, number: int) -> Mapping[History, tuple[int, str]]:
        return self._trails(number)

    def _find_trails(self, number: int) -> dict[History, tuple[int, str]]:
        found: dict[History, tuple[int, str]] = {}

        class Listener(Policy):
            def pick(self, sight: Sight) -> None:
                if sight.history() not in found:
                    words = ", ".join(map(str, walker.trail))
                    found[sight.history()] = len(walker.seen), words

        walker = self._walker.for_rule(guided(self.rule, Listener()))
        with self.guard.running():
            walker.walk(self.states[number])
        places, told = self._places(number, walker), dict[int, str]()
        return {
            history: (places[met], told.setdefault(places[met], words))
            for history, (met, words) in found.items()
        }

    def _places(self, number: int, walker: Walker) -> list[int]:
        """The place in a state's step of each choice that a walker has just met there."""
        if len(walker.seen) == len(self.graph.choices_of(number)):
            return list(reversed(range(len(walker.seen))))
        return shape_of_walk(walker.openings, firsts(walker.results), firsts(walker.calls))[2]
