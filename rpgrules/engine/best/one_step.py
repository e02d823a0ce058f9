"""One step of best play: the worth of each branch, given the worth of each next state."""

from collections.abc import Callable, Container
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.engine.rule import End
from rpgrules.engine.states import lookup as names
from rpgrules.engine.states.graph import Graph, Step

Picks = tuple[int, ...]
"""The branch taken at each choice of a step, in the order of `Step.choices`."""


class Moves(NamedTuple):
    """A step as one goal sees it."""

    total: Any
    leaves: list[tuple[int, int, int, Any]]
    """(branch, next state, prize, weight)."""
    choices: list[tuple[int, int, int]]
    gains: list[Any]
    """The weighted sum of the prizes in each branch."""

    def in_floats(self) -> "Moves":
        total = self.total
        leaves = [(branch, target, prize, w / total) for branch, target, prize, w in self.leaves]
        return Moves(1.0, leaves, self.choices, [gain / total for gain in self.gains])


class Goal(NamedTuple):
    """What to get most of. Prizes are whole units; a negative `unit` asks for the least."""

    label: str
    unit: Fraction
    prize: Callable[[int, int, int], int]
    """From a state, the next state and a tally number."""

    def moves(self, state: int, step: Step) -> Moves:
        prize = self.prize
        leaves = [
            (b, target, prize(state, target, tally), w) for b, target, tally, w in step.leaves
        ]
        gains = [0] * (step.choices[0][2] if step.choices else 1)
        for branch, _, amount, w in leaves:
            if amount:
                gains[branch] += w * amount
        return Moves(step.total, leaves, step.choices, gains)


def tally_goal(graph: Graph, name: str, sign: int) -> Goal:
    amounts, unit = names.tally(graph, name)
    return Goal(repr(name), sign * unit, lambda _, __, tally: sign * amounts[tally])


def ending_goal(graph: Graph, ending: Any, sign: int) -> Goal:
    end = ending if type(ending) is End else End(ending)
    goal, label = names.ending(graph, end), f"chance of {end.result!r}"
    return Goal(label, Fraction(sign), lambda state, target, _: sign * (target == goal != state))


def back_up(moves: Moves, values: Any, unit: Any = 1) -> tuple[list[Any], Picks]:
    """Each branch's worth under best play, and the picks. A tie goes to the first listed.

    `values` count in `unit`s of a prize. Worths are weighted: the state's is `worths[0] / total`.
    """
    _, leaves, choices, gains = moves
    worths = [gain and gain * unit for gain in gains] if any(gains) else gains.copy()
    for branch, target, _, w in leaves:
        worths[branch] += values[target] * w
    picks = []
    for parent, first, stop in choices:
        if stop - first == 2:
            pick = first + (worths[first + 1] > worths[first])
        else:
            pick = worths.index(max(worths[first:stop]), first)
        picks.append(pick)
        worths[parent] += worths[pick]
    return worths, tuple(picks)


def taken(choices: list[tuple[int, int, int]], picks: Picks) -> Container[int]:
    """The branches that play can enter under `picks`."""
    branches = {0}
    for (parent, _, _), pick in zip(choices[::-1], picks[::-1], strict=True):
        if parent in branches:
            branches.add(pick)
    return branches
