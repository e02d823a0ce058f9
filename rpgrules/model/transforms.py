"""Models made from models. None of them runs a rule."""

import contextlib
import copy
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from rpgrules.common.exact import Weight, fraction
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import key_of
from rpgrules.model.graph import STAY, Choice, Menu, Shape
from rpgrules.model.model import History, Model
from rpgrules.model.policy import Pick, Policy
from rpgrules.rule.counters import LEFT, Clock, Counter, Tracked, count_of
from rpgrules.rule.words import End, Option, Rule, State, Taken


def under(
    model: Model, policy: Policy, steps: int | None = None, stop: End | None = None
) -> "Product":
    """The model with choices made by a policy, on a clock if there are `steps`.

    Each pick is counted, in a `Taken` tally. Where the clock runs out, play stays as it is, or
    ends in `stop`.
    """
    for counter in policy.counters:
        if count_of(model.states[0], counter.name) is None:
            model = tracking(model, counter)
    return Product(model, policy, None if steps is None else Clock(steps), stop=stop)


def tracking(model: Model, counter: Counter, start: int = 0, past_ends: bool = False) -> "Product":
    """The model from a `start`, with a count beside each state. An `End` drops it, unless told."""
    return Product(model, None, counter, start, past_ends)


def without(model: Model, barred: Callable[[Menu, Option], bool]) -> Model:
    """The model with some options barred, where that leaves another. States keep their numbers."""
    return _Barred(model, barred)


def number_in(model: Model, number: int, source: Model) -> int | None:
    """A state's number in a model that this one was made from, or else None."""
    while model is not source:
        if not isinstance(model, _Derived):
            return None
        number, model = model.origin(number), model.base
    return number


class _Derived(Model):
    """A model whose every state stands for one of its `base`."""

    def __init__(self, base: Model) -> None:
        super().__init__(base.turns, base.guard, base.declared)
        self.base, self.sees = base, base.sees

    def origin(self, number: int) -> int:
        return number

    def seen(self, number: int) -> Sequence[Mapping[str, Any]]:
        return self.base.seen(self.origin(number))

    def trails(self, number: int) -> Mapping[History, tuple[int, str]]:
        return self.base.trails(self.origin(number))

    def search(self, found: Callable[[Model], bool]) -> bool:
        return found(self) or self.base.search(found)

    def try_to_reach(self, depth: int | None, seconds: float) -> bool:
        return self.base.try_to_reach(depth, seconds)

    def rolls_dice(self) -> bool:
        return self.base.rolls_dice()

    @property
    def rule(self) -> Rule:
        return self.base.rule


class Product(_Derived):
    """A model times a policy and a counter, either of which may be left out.

    Its states are those that play comes to under the policy, each with its count.
    """

    def __init__(
        self,
        base: Model,
        policy: Policy | None,
        counter: Counter | None,
        start: int = 0,
        past_ends: bool = False,
        stop: End | None = None,
    ) -> None:
        super().__init__(base)
        self._policy, self._counter, self._past_ends, self._stop = policy, counter, past_ends, stop
        self._on_a_clock = base.horizon is not None
        self._keys: list[tuple[int, Any]] = []  # each state's number in the base, and its count
        self._numbers: dict[tuple[int | None, Any], int] = {}
        self._open: list[list[int]] = []  # the places in the base of each state's open choices
        self._recipes: dict[object, tuple[int, list[int], list[int]]] = {}
        self._tally_numbers: dict[object, int] = {(0, ()): 0}
        self._counts: dict[object, list[Hashable]] = {}
        self.states = Lazy(self._keys.__len__, self._state)
        self._admit((start, None if counter is None else counter.start))

    def origin(self, number: int) -> int:
        return self._keys[number][0]

    def count(self, number: int) -> Any:
        return self._keys[number][1]

    def _state(self, number: int) -> State:
        origin, count = self._keys[number]
        state = self.ends.get(number) or self.base.states[origin]
        if self._counter is None or type(state) is End:
            return state
        return Tracked(state, self._counter.name, count)

    def number_of(self, state: State) -> int | None:
        if self._counter is None or type(state) is not Tracked:
            return self._numbers.get((self.base.number_of(state), None))
        return self._numbers.get((self.base.number_of(state.state), state.count))

    def seen(self, number: int) -> Sequence[Mapping[str, Any]]:
        seen = super().seen(number) if self._open[number] else []
        return [seen[place] for place in self._open[number]]

    def trails(self, number: int) -> Mapping[History, tuple[int, str]]:
        places, trails = self._open[number], super().trails(number).items()
        return {way: (places.index(n), words) for way, (n, words) in trails if n in places}

    def _exploring(self, depth: int | None) -> contextlib.AbstractContextManager[object]:
        clock = self.depth(self._counter.start) if isinstance(self._counter, Clock) else None
        self.base.reach(min((n for n in (depth, clock) if n is not None), default=None), True)
        return contextlib.nullcontext()

    def _admit(self, key: tuple[int, Any]) -> int:
        number = len(self._keys)
        self._keys.append(key)
        if key[0] in self.base.ends:
            self.ends[number] = self.base.ends[key[0]]
        elif self._stop and key[1] == 0:
            self.ends[number] = self._stop
        self._numbers[key] = number
        return number

    def _grow(self) -> None:
        number, numbers = len(self.graph), self._numbers
        if len(numbers) > limits.states or len(self.graph.targets) > limits.transitions:
            cause = f"Keeping count of the steps or a total takes over {len(numbers):,} states"
            limit = "states" if len(numbers) > limits.states else "transitions"
            raise limits.refusal(limit, cause, "Ask about fewer steps, or a lower target")
        shape, keys, places = self._onward(*self._keys[number])
        self._open[number:] = [places]
        try:
            targets = [numbers[key] if key in numbers else self._admit(key) for key in keys]
            self.graph.append(shape, targets, len(numbers))
        except BaseException:  # an interrupt can fall between listing a state and numbering it
            self.ends.pop(len(numbers), None)
            del self._keys[len(numbers) :]
            self.graph.mend()
            raise

    def _onward(self, origin: int, count: Any) -> tuple[int, list[tuple[int, Any]], list[int]]:
        """A state's shape, the key of each leaf's target, and the places of the open choices."""
        base, counter = self.base, self._counter
        left = count if isinstance(counter, Clock) else None
        stopped = self._on_a_clock and count_of(base.states[origin], LEFT) == 0
        if origin in base.ends or left == 0 or stopped:
            return self.graph.number(STAY), [(origin, count)], []
        picks: tuple[Pick, ...] = (None,) * len(base.graph.choices_of(origin))
        if picks and self._policy:
            picks = self._policy.in_step(base, origin, left)
        case = base.graph.shape_of[origin], picks
        if case not in self._recipes:
            self._recipes[case] = self._recipe(base.graph.shape(origin), picks)
        shape, leaves, places = self._recipes[case]
        targets = map(base.graph.targets_of(origin).__getitem__, leaves)
        if counter is None:
            return shape, [(target, None) for target in targets], places
        ends_step = base.turn(origin) == self.turns - 1
        if (shape, count, ends_step) not in self._counts:
            added = (self.tallies[tally] for tally in self.graph.shapes[shape].tallies)
            self._counts[shape, count, ends_step] = [
                counter.after(count, x, ends_step) for x in added
            ]
        ways = zip(targets, self._counts[shape, count, ends_step], strict=True)
        dropping = () if self._past_ends else base.ends
        return shape, [(to, None if to in dropping else after) for to, after in ways], places

    def _recipe(self, shape: Shape, picks: tuple[Pick, ...]) -> tuple[int, list[int], list[int]]:
        """The number of a shape with these picks made, the leaves kept, and the choices left open.

        A branch that play can enter is now part of a `host` branch, at a chance, after some picks.
        """
        entered: dict[int, tuple[int, Fraction | int, tuple[Taken, ...]]] = {0: (0, 1, ())}
        choices: list[Choice] = []
        places = []
        for place in reversed(range(len(picks))):
            choice, pick = shape.choices[place], picks[place]
            if choice.parent not in entered:
                continue
            host, share, taken = entered[choice.parent]
            if pick is None:
                first = choices[-1].branches.stop if choices else 1
                branches = range(first, first + len(choice.branches))
                choices.append(choice._replace(parent=host, branches=branches))
                places.append(place)
                for old, new in zip(choice.branches, branches, strict=True):
                    entered[old] = new, share, taken
                continue
            for n, chance in _chances(choice, pick, shape.barred).items():
                option = Taken(choice.menu.name, key_of(choice.menu.options[n]))
                entered[choice.branches[n]] = host, share * chance, (*taken, option)
        leaves = [n for n, branch in enumerate(shape.branches) if branch in entered]
        ways = [entered[shape.branches[leaf]] for leaf in leaves]
        common = math.lcm(*(share.denominator for _, share, _ in ways))
        weights: list[Weight] = []
        tallies = []
        for leaf, (_, share, taken) in zip(leaves, ways, strict=True):
            weights.append(shape.weights[leaf] * int(share * common))
            tallies.append(self._tally(shape.tallies[leaf], taken))
        played = Shape(
            shape.total * common,
            tuple(host for host, _, _ in ways),
            tuple(tallies),
            tuple(weights),
            tuple(reversed(choices)),
            frozenset(entered[branch][0] for branch in shape.barred if branch in entered),
        )
        return self.graph.number(played), leaves, places[::-1]

    def _tally(self, tally: int, taken: tuple[Taken, ...]) -> int:
        if (tally, taken) not in self._tally_numbers:
            added = dict(self.base.tallies[tally])
            for option in taken:
                added[option] = added.get(option, 0) + 1
            self.tallies.append(added)
            self._tally_numbers[tally, taken] = len(self.tallies) - 1
        return self._tally_numbers[tally, taken]


def _chances(choice: Choice, pick: Pick, barred: frozenset[int]) -> dict[int, Fraction]:
    """The chance of each place that a pick may take. Those of barred options go to the others."""
    if not isinstance(pick, tuple):
        return {pick or 0: Fraction(1)}
    shares = {n: fraction(x) for n, x in enumerate(pick) if x and choice.branches[n] not in barred}
    return {n: share / sum(shares.values()) for n, share in shares.items()}


class _Barred(_Derived):
    """What `without` gives. It shares all but the shapes with its base."""

    def __init__(self, base: Model, barred: Callable[[Menu, Option], bool]) -> None:
        super().__init__(base)
        self._barred = barred
        self.states, self.tallies, self.ends = base.states, base.tallies, base.ends
        self.graph.shapes = []

    def number_of(self, state: State) -> int | None:
        return self.base.number_of(state)

    @property
    def unbarred(self) -> Model:
        return self.base.unbarred

    def reach(self, depth: int | None, choices: bool = False) -> int:
        count, shapes = self.base.reach(depth, choices), self.graph.shapes
        self.graph = copy.copy(self.base.graph)
        self.graph.shapes = [*shapes, *map(self._shape, self.base.graph.shapes[len(shapes) :])]
        return count

    def _shape(self, shape: Shape) -> Shape:
        barred = set(shape.barred)
        for choice in reversed(shape.choices):
            offers = zip(choice.branches, choice.menu.options, strict=True)
            these = {branch for branch, option in offers if self._barred(choice.menu, option)}
            if choice.parent in barred:
                barred.update(choice.branches)
            elif not barred.union(these).issuperset(choice.branches):
                barred |= these
        return shape._replace(barred=frozenset(barred))
