"""The ways on from every state, kept in little memory.

Most states of a large game differ only in where they lead. So the rest of a step, its `Shape`, is
worked out and kept once, and a state costs four bytes for each next state.
"""

import dataclasses
import itertools
import math
import numbers
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rpgrules.common.exact import Weight
from rpgrules.rule.words import Option

_RECIPES = 20_000  # remembered at a time; in some games every state has one of its own


@dataclasses.dataclass(frozen=True, eq=False)
class Menu:
    """A decision's name and some options. A model has one of each, so they go by identity."""

    name: str
    options: tuple[Option, ...]
    keywords: tuple[str, ...]
    """The names of what it shows."""


class Offer(NamedTuple):
    """A choice as a walk meets it."""

    menu: Menu
    look: int
    """The same for two choices of a step that show the same name, options and keywords."""
    forced: tuple[tuple[str, int], ...]
    """The name and the look of each choice with one option that came before it in the step."""


class Choice(NamedTuple):
    """A choice of two or more options. Each opens a numbered branch; a step starts in branch 0."""

    parent: int
    """The branch that the choice is in."""
    branches: range
    menu: Menu
    look: int
    forced: tuple[tuple[str, int], ...]
    """These three are as in `Offer`."""


class Shape(NamedTuple):
    """A `Step` without its targets."""

    total: Weight
    branches: Sequence[int]
    tallies: Sequence[int]
    weights: Sequence[Weight]
    choices: Sequence[Choice]
    barred: frozenset[int] = frozenset()
    """The branches that play may not enter."""


STAY = Shape(1, (0,), (0,), (1,), ())
"""A step with one way and no tally, such as that by which an `End` leads to itself."""


class Step(NamedTuple):
    """All the ways on from one state. Each is a leaf, with a place in the next four fields."""

    total: Weight
    branches: Sequence[int]
    targets: Sequence[int]
    """The numbers of the next states."""
    tallies: Sequence[int]
    """Numbers that stand for what is added to each tally."""
    weights: Sequence[Weight]
    """Out of `total`, with every choice on the way counted as certain."""
    choices: Sequence[Choice]
    """Innermost first."""

    @property
    def leaves(self) -> Iterator[tuple[int, int, int, Weight]]:
        """Each leaf's branch, target, tally and weight."""
        return zip(self.branches, self.targets, self.tallies, self.weights, strict=True)


Opening = tuple[int, tuple[Weight, ...], int, Offer | None]
"""A fork that a walk came to: the run that first did, then the weights and their total; or for a
choice, no weights, the number of options and the offer."""


def ways(
    openings: Sequence[Opening], runs: int
) -> tuple[list[tuple[int, Weight, int]], list[Choice]]:
    """Each run's branch and chance, as top and bottom; and the choices, in the order met."""
    choices: list[Choice] = []
    found, waiting = [], [(0, 1, 1)]
    ahead = list(reversed(openings))
    for run in range(runs):
        while ahead and ahead[-1][0] == run:
            _, weights, total, offer = ahead.pop()
            branch, top, bottom = waiting.pop()
            if offer is None:
                waiting += [(branch, top * w, bottom * total) for w in reversed(weights)]
            else:
                first = choices[-1].branches.stop if choices else 1
                choices.append(Choice(branch, range(first, first + total), *offer))
                waiting += [(option, top, bottom) for option in reversed(choices[-1].branches)]
        found.append(waiting.pop())
    return found, choices


def firsts(items: Iterable[Hashable]) -> tuple[int, ...]:
    """For each item, the place of the first that equals it."""
    places: dict[Hashable, int] = {}
    return tuple(map(places.setdefault, items, itertools.count()))


Leaves = dict[tuple[int, int, int], Weight]
"""Weights, by branch, target and tally."""


def shape_of_walk(
    openings: Sequence[Opening], alike: Sequence[int], tallies: Sequence[int]
) -> tuple[Shape, tuple[int, ...], list[int]]:
    """A shape, a run with each leaf's target, and the shape's place for each choice that was met.

    `alike` gives for each run the first that has its result.
    """
    found, met = ways(openings, len(alike))
    total = math.lcm(*{bottom for _, _, bottom in found})
    leaves: Leaves = {}
    for (branch, top, bottom), run, tally in zip(found, alike, tallies, strict=True):
        leaf = branch, run, tally
        leaves[leaf] = leaves.get(leaf, 0) + top * (total // bottom)
    choices, places = met, list(range(len(met)))
    common = 1
    if all(isinstance(weight, numbers.Integral) for weight in leaves.values()):  # not formulas
        if len({(choice.parent, choice.look) for choice in met}) < len(met):
            leaves, choices, places = _without_twins(leaves, met)
        common = math.gcd(total, *leaves.values())
        leaves = {leaf: int(weight) // common for leaf, weight in leaves.items()}
    branches, runs, added = zip(*leaves, strict=True)
    shape = Shape(total // common, branches, added, tuple(leaves.values()), tuple(choices[::-1]))
    return shape, runs, [len(choices) - 1 - place for place in places]


def _without_twins(leaves: Leaves, met: list[Choice]) -> tuple[Leaves, list[Choice], list[int]]:
    """Make one of the choices in a branch that show the same and have the same consequences.

    A choice that follows a hit is met once for every face of the die that hits.
    """
    inside: dict[int, dict[object, int]] = defaultdict(dict)  # by branch: its leaves and choices
    for (branch, run, tally), weight in leaves.items():
        inside[branch][run, tally] = weight
    kinds: dict[object, int] = {}
    kind_of = {}
    for choice in reversed(met):
        options = [inside[branch] for branch in choice.branches]
        unit = math.gcd(*(weight for option in options for weight in option.values()))
        ahead = (frozenset((x, weight // unit) for x, weight in each.items()) for each in options)
        likeness = choice.menu, choice.look, choice.forced, *ahead
        kind = kind_of[choice] = kinds.setdefault(likeness, len(kinds))
        beside = inside[choice.parent]
        beside[kind] = beside.get(kind, 0) + sum(options[0].values())

    choices: list[Choice] = []
    place_of: dict[tuple[int, int], int] = {}
    renamed, places = {0: 0}, []
    for choice in met:
        parent = renamed[choice.parent]
        places.append(place_of.setdefault((parent, kind_of[choice]), len(choices)))
        if places[-1] == len(choices):
            first = choices[-1].branches.stop if choices else 1
            branches = range(first, first + len(choice.branches))
            choices.append(choice._replace(parent=parent, branches=branches))
        renamed.update(zip(choice.branches, choices[places[-1]].branches, strict=True))
    merged: Leaves = defaultdict(int)
    for (branch, run, tally), weight in leaves.items():
        merged[renamed[branch], run, tally] += weight
    return merged, choices, places


def standing_for(places: list[int]) -> list[int]:
    """For each choice of a shape, the first of those met that has its place."""
    first = {place: met for met, place in reversed(list(enumerate(places)))}
    return [first[place] for place in range(len(first))]


class Recipe(NamedTuple):
    """How to make a step from a walk."""

    shape: int
    runs: tuple[int, ...]
    """For each leaf, a run that has its target."""
    choices: list[int]
    """For each choice of the shape, one that the walk met."""


class Graph:
    """The steps of the states numbered from 0."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self.shape_of = array("i")
        self.targets = array("i")
        self.starts = array("q", [0])
        """Where each state's targets begin."""
        self.known = array("i")
        """How many states had been found once each was explored."""
        self.first_choice: int | None = None
        """The first state that has a choice."""
        self.symbolic = False
        """Whether any chance is a formula."""
        self._numbers: dict[Shape, int] = {}
        self._recipes: dict[object, Recipe] = {}

    def __len__(self) -> int:
        return len(self.shape_of)

    def __getitem__(self, state: int) -> Step:
        total, branches, tallies, weights, choices, _ = self.shapes[self.shape_of[state]]
        return Step(total, branches, self.targets_of(state), tallies, weights, choices)

    def targets_of(self, state: int) -> Sequence[int]:
        return self.targets[self.starts[state] : self.starts[state + 1]]

    def shape(self, state: int) -> Shape:
        return self.shapes[self.shape_of[state]]

    def choices_of(self, state: int) -> Sequence[Choice]:
        return self.shapes[self.shape_of[state]].choices

    def recipe(
        self, openings: list[Opening], targets: Sequence[int], tallies: tuple[int, ...]
    ) -> Recipe:
        """How to make a step from a walk. Runs that do the same are one leaf."""
        alike = firsts(targets)
        key = tuple(openings), alike, tallies
        recipe = self._recipes.get(key)
        if recipe is None:
            if len(self._recipes) >= _RECIPES:
                self._recipes.clear()
            shape, runs, places = shape_of_walk(openings, alike, tallies)
            recipe = self._recipes[key] = Recipe(self.number(shape), runs, standing_for(places))
        return recipe

    def number(self, shape: Shape) -> int:
        """A shape's place in `shapes`, where it is added if it is new."""
        if shape not in self._numbers:
            self.symbolic = self.symbolic or not all(type(w) is int for w in shape.weights)
            self.shapes.append(shape)
            self._numbers[shape] = len(self.shapes) - 1
        return self._numbers[shape]

    def append(self, shape: int, targets: list[int], known: int) -> None:
        if self.first_choice is None and self.shapes[shape].choices:
            self.first_choice = len(self)
        self.targets.extend(targets)
        self.starts.append(len(self.targets))
        self.known.append(known)
        self.shape_of.append(shape)

    def extend(
        self, shapes: Sequence[int], targets: Sequence[int], sizes: list[int], known: list[int]
    ) -> None:
        """As `append`, for many states. `sizes` says how many of the targets each has."""
        choosing = [shape for shape in set(shapes) if self.shapes[shape].choices]
        if self.first_choice is None and choosing:
            self.first_choice = len(self) + min(map(shapes.index, choosing))
        self.starts.extend(array("q", itertools.accumulate(sizes, initial=len(self.targets)))[1:])
        self.targets.extend(targets)
        self.known.extend(array("i", known))
        self.shape_of.extend(array("i", shapes))

    def mend(self) -> None:
        """Drop what an interrupted `append` left behind."""
        count = len(self)
        del self.targets[self.starts[count] :], self.starts[count + 1 :], self.known[count:]
        if self.first_choice is not None and self.first_choice >= count:
            self.first_choice = None
