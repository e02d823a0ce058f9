"""A game as data: numbered states, and the ways on from each. Every solver reads only this."""

import contextlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from rpgrules.common.lazy_list import Numbered
from rpgrules.common.progress import progress
from rpgrules.model.graph import Graph, Menu
from rpgrules.model.guard import Guard
from rpgrules.rule.counters import LEFT, TURN, count_of
from rpgrules.rule.observations import SECRETS
from rpgrules.rule.words import Added, End, Rule, State, Taken, open_choice

History = tuple[Any, ...]
"""The table's answers so far in a turn. A choice's answer is its place among the options."""


class Model(ABC):
    """States are numbered nearest first, from the start at 0, and found only as far as is asked.

    An `End` is a state that leads to itself. A step of the rule takes `turns` moves of the model,
    and a `depth` counts moves.
    """

    states: Numbered[State]
    sees: str | None = None
    """What a side knows at a choice, as `Game` takes it."""

    def __init__(self, turns: int, guard: Guard, declared: tuple[str, ...]) -> None:
        self.turns, self.guard, self.declared = turns, guard, declared
        self.graph = Graph()
        self.tallies: list[Added] = [{}]
        """What each tally number of a `Step` stands for."""
        self.ends: dict[int, End] = {}
        """The Ends met so far, by number."""

    @abstractmethod
    def number_of(self, state: State) -> int | None:
        """None for a state that has not been met."""

    @abstractmethod
    def seen(self, number: int) -> Sequence[Mapping[str, Any]]:
        """What each choice of a state's step shows, in the order of `Step.choices`."""

    @abstractmethod
    def trails(self, number: int) -> Mapping[History, tuple[int, str]]:
        """By the answers that lead to each choice in a step: its place, and those in words."""

    @abstractmethod
    def search(self, found: Callable[["Model"], bool]) -> bool:
        """Whether something is `found`: so far, a little further on, or under other choices."""

    @abstractmethod
    def try_to_reach(self, depth: int | None, seconds: float) -> bool:
        """Find states as `reach` does, but give up at a limit, or after about so much work.

        Says whether all were found. Either way they are kept. The work is counted, never timed.
        """

    @abstractmethod
    def rolls_dice(self) -> bool:
        """Whether any step so far has rolled, though that may have made no difference."""

    @property
    @abstractmethod
    def rule(self) -> Rule:
        """The turn that its steps were found from, for the words that it uses."""

    def sure_checks(self) -> Mapping[tuple[Any, Any], bool]:
        """Whether it passes, for the dice and target of checks met that can go only one way."""
        return {}

    def _exploring(self, depth: int | None) -> contextlib.AbstractContextManager[object]:
        """What must hold while states up to this depth are found."""
        return contextlib.nullcontext()

    def _grow(self) -> None:
        """Add the step of the first state that has none, and perhaps more that are wanted."""
        raise NotImplementedError

    def reach(self, depth: int | None, choices: bool = False) -> int:
        """Find the steps of the states that `depth` moves start from, and say how many they are.

        Unless `choices` may be open, the first one is refused.
        """
        self.guard.check()
        graph = self.graph
        count = self._within(depth)
        if count > len(graph):
            with self._exploring(depth):
                for _ in progress(self._growing(depth), "Finding states"):
                    if not choices and graph.first_choice is not None:
                        break
            count = self._within(depth)
        if not choices and graph.first_choice is not None and graph.first_choice < count:
            first = graph.first_choice
            raise open_choice(self.states[first], graph.choices_of(first)[-1].menu.name)
        return count

    def edges(self, depth: int | None) -> Iterator[int]:
        """How many states lie within 0 moves, 1 move and so on. Each needs the last explored."""
        count, edge = 0, 1
        for _ in itertools.count() if depth is None else range(depth):
            if edge == count:
                return
            yield edge
            if edge > len(self.graph):
                return
            count, edge = edge, self.graph.known[edge - 1]

    def _within(self, depth: int | None) -> int:
        """What `reach` gives, or a number past the explored states if they are too few to tell."""
        return len(self.states) if depth is None else max(self.edges(depth), default=0)

    def _growing(self, depth: int | None) -> Iterator[int]:
        """Grows for as long as `reach` needs, and gives each state's number once it has a step."""
        done = len(self.graph)
        for edge in self.edges(depth):
            while done < edge:
                self._grow()
                yield from range(done, len(self.graph))
                done = len(self.graph)

    @property
    def unbarred(self) -> "Model":
        """The model with the same states and targets, and no option barred."""
        return self

    @property
    def has_secrets(self) -> bool:
        """Then each leaf's tallies also say what its choices were `Shown`."""
        return self.sees in SECRETS

    def complete(self) -> bool:
        return len(self.graph) == len(self.states)

    @property
    def horizon(self) -> int | None:
        """The steps after which play stops, if it is on a clock."""
        left: int | None = count_of(self.states[0], LEFT)
        return left

    def turn(self, number: int) -> int:
        """Which turn of its step a state is at, from 0."""
        return count_of(self.states[number], TURN, 0) if self.turns > 1 else 0

    def depth(self, steps: int | None) -> int | None:
        """The moves that so many steps take from the start."""
        return steps and steps * self.turns - self.turn(0)

    def menus(self, count: int) -> list[Menu]:
        """The open choices of the first `count` states, as play first meets them."""
        shapes = (self.graph.shapes[n] for n in dict.fromkeys(self.graph.shape_of[:count]))
        return list(dict.fromkeys(c.menu for shape in shapes for c in reversed(shape.choices)))

    def decisions(self) -> list[str]:
        """The names of the choices met so far, those with one option too."""
        forced = (key.decision for added in self.tallies for key in added if type(key) is Taken)
        return list(dict.fromkeys([*(menu.name for menu in self.menus(len(self.graph))), *forced]))

    def tally_names(self) -> list[str]:
        """The tallies that are declared, or have been met so far."""
        met = (name for added in self.tallies for name in added if not isinstance(name, Taken))
        return list(dict.fromkeys([*self.declared, *met]))

    def amounts(self, name: str | Taken) -> tuple[list[int], Fraction]:
        """What each tally number adds to `name`, in whole units, and the size of a unit."""
        return in_units([added.get(name, 0) for added in self.tallies])


def in_units(amounts: Sequence[Fraction | int]) -> tuple[list[int], Fraction]:
    """Some amounts as whole numbers of the largest unit that will do, and that unit."""
    top = math.gcd(*(amount.numerator for amount in amounts)) or 1
    bottom = math.lcm(*(amount.denominator for amount in amounts))
    return [int(amount * bottom) // top for amount in amounts], Fraction(top, bottom)
