"""A model laid out as sparse matrices, on which numpy backs up many states at once.

Each state and each choice is a node, with a value. Each branch is a row, which adds up the states
and the choices that it leads to. A choice's value is that of its best row, and a state has one row.
"""

import itertools
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray
from scipy import sparse

from rpgrules.common.exact import SMALLEST
from rpgrules.common.limits import check_memory
from rpgrules.model.model import Model
from rpgrules.model.steps import STAY, Shape
from rpgrules.solve.algebra.components_on_arrays import Places, levels, spans
from rpgrules.solve.algebra.float_solve import Matrix
from rpgrules.solve.precision import Imprecise

_Kind = tuple[int, str, int]
"""Of a node: how many choices can follow it in its move, its decision, and its number of rows."""
_STATE: _Kind = 2**31, "", 1


class NodeGroup(NamedTuple):
    """Nodes of one level and kind. Its rows are every first option, every second, and so on."""

    decision: str | None
    """None for states."""
    nodes: slice
    rows: slice
    within: Matrix
    """What each row takes from the nodes of its own level."""
    below: Matrix


class Level(NamedTuple):
    """Components that do not lead to each other. Its states are the last of its groups."""

    groups: list[NodeGroup]
    loops: bool


class Board:
    """The first `count` states of a model: in `levels`, last played first, or else all in one."""

    def __init__(self, model: Model, count: int, by_levels: bool) -> None:
        steps = model.steps
        self.size = steps.known[count - 1]
        check_memory(steps.starts[count] + 4 * count, 8 * 60, "Keep less in the state")
        numbers, self._shape_of = numpy.unique(steps.shape_of[:count], return_inverse=True)
        self.shapes: list[int] = numbers.tolist()
        """The numbers of the shapes that are in use."""
        shapes = [steps.shapes[number] for number in self.shapes]
        starts = numpy.pad(
            numpy.array(steps.starts[: count + 1], "i4"), (0, self.size - count), "edge"
        )
        targets = numpy.array(steps.targets[: starts[-1]], "i4")
        level = numpy.zeros(self.size, "i4")
        if by_levels:
            parts, part_levels = levels(starts, targets)
            level = part_levels[parts]
        certain = numpy.array([shape == STAY for shape in shapes])[self._shape_of]
        level[:count][certain & (targets[starts[:count]] == numpy.arange(count))] = -1

        # First come the nodes in the order of their states, each with its choices and then itself.
        kinds = sorted({kind for shape in shapes for kind in _kinds(shape)})
        number_of = {kind: number for number, kind in enumerate(kinds)}
        kind_of, sizes = self.spread([[number_of[x] for x in _kinds(shape)] for shape in shapes])
        self.firsts = numpy.concatenate([[0], numpy.cumsum(sizes)]).astype("i4")
        keys = numpy.repeat(level[:count].astype("i8"), sizes) * len(kinds) + kind_of
        found, group_of, counts = numpy.unique(keys, return_inverse=True, return_counts=True)
        self.node = numpy.empty(len(keys), "i4")
        """Where each of those stands among the values."""
        self.node[numpy.argsort(group_of, kind="stable")] = numpy.arange(len(keys))
        self.length = len(keys) + self.size - count
        beyond = numpy.arange(len(keys), self.length, dtype="i4")
        self.state_node = numpy.concatenate([self.node[self.firsts[1:] - 1], beyond])

        widths = numpy.array([width for _, _, width in kinds])[found % len(kinds)]
        node_starts, row_starts = (
            numpy.concatenate([[0], numpy.cumsum(x)]) for x in (counts, counts * widths)
        )
        owner, branches = self.spread([_owners(shape) for shape in shapes])
        owner += numpy.repeat(self.firsts[:-1], branches)
        option, _ = self.spread([_options(shape) for shape in shapes])
        group = group_of[owner]
        self.row = (
            row_starts[group] + option * counts[group] + self.node[owner] - node_starts[group]
        ).astype("i4")
        """Where each branch, in the order of the states, stands among the rows."""
        first_branch = (numpy.cumsum(branches) - branches).astype("i4")
        del keys, group_of, owner, option, group

        within, below, looping = self._matrices(shapes, first_branch, targets, level)
        ways = numpy.diff(within.indptr) + numpy.diff(below.indptr)
        self.copies = (ways == 1) & (within.sum(axis=1) + below.sum(axis=1) == 1)
        """The rows that are certain to lead to one node, and so round nothing."""
        self.longest = int(ways.max())
        self.levels: list[Level] = []
        for height, members in itertools.groupby(
            range(len(found)), lambda n: found[n] // len(kinds)
        ):
            groups = []
            for n in members if height >= 0 else ():
                kind, rows = kinds[found[n] % len(kinds)], slice(*row_starts[n : n + 2].tolist())
                nodes, decision = slice(*node_starts[n : n + 2].tolist()), kind[1]
                groups.append(
                    NodeGroup(
                        None if kind == _STATE else decision, nodes, rows, within[rows], below[rows]
                    )
                )
            if groups:
                self.levels.append(Level(groups, height in looping))

    def spread(
        self, by_shape: Sequence[Sequence[Any]], kind: str = "i4"
    ) -> tuple[NDArray[Any], Places]:
        """A list for each shape, as one array with each state's in turn; and their lengths."""
        lengths = numpy.array(list(map(len, by_shape)), "i4")
        flat = numpy.fromiter(itertools.chain.from_iterable(by_shape), kind)
        starts, each = numpy.cumsum(lengths) - lengths, lengths[self._shape_of]
        return flat[spans(starts[self._shape_of], each)], each

    def _matrices(
        self, shapes: list[Shape], first_branch: Places, targets: Places, level: Places
    ) -> tuple[Matrix, Matrix, set[int]]:
        """What rows take from their own level and from lower ones, and the levels that loop."""

        def matrix(rows: Places, columns: Places, chances: NDArray[Any]) -> Matrix:
            return sparse.csr_array((chances, (rows, columns)), (len(self.row), self.length))

        chances, leaves = self.spread([[w / x.total for w in x.weights] for x in shapes], "f8")
        if chances.min() < SMALLEST:
            raise Imprecise
        rows, _ = self.spread([shape.branches for shape in shapes])
        rows = self.row[rows + numpy.repeat(first_branch, leaves)]
        heights = level[targets]
        near = heights == numpy.repeat(level[: len(leaves)], leaves)
        columns = self.state_node[targets]
        below = matrix(rows[~near], columns[~near], chances[~near])
        within = matrix(rows[near], columns[near], chances[near])
        parents, choices = self.spread([[c.parent for c in shape.choices] for shape in shapes])
        rows = self.row[parents + numpy.repeat(first_branch, choices)]
        within += matrix(rows, self.node[spans(self.firsts[:-1], choices)], numpy.ones(len(rows)))
        return within, below, set(numpy.flatnonzero(numpy.bincount(heights[near] + 1)[1:]).tolist())


def _kinds(shape: Shape) -> Iterable[_Kind]:
    heights: dict[int, int] = {}
    for parent, branches, menu, *_ in shape.choices:
        height = max(heights.get(branch, 0) for branch in branches)
        heights[parent] = max(heights.get(parent, 0), height + 1)
        yield height, menu.name, len(branches)
    yield _STATE


def _owners(shape: Shape) -> list[int]:
    """For each branch, the place of its choice. The state itself comes after those."""
    places = reversed(list(enumerate(shape.choices)))
    return [len(shape.choices), *(place for place, choice in places for _ in choice.branches)]


def _options(shape: Shape) -> list[int]:
    """For each branch, which of its choice's options it is."""
    return [0, *(n for choice in reversed(shape.choices) for n in range(len(choice.branches)))]


_boards: weakref.WeakKeyDictionary[Model, dict[tuple[int, bool], Board]] = (
    weakref.WeakKeyDictionary()
)


def board_of(model: Model, count: int, by_levels: bool) -> Board:
    """One board serves every goal, and every model that only has options barred."""
    kept = _boards.get(model.unbarred, {})
    if (count, by_levels) not in kept:
        kept = _boards[model.unbarred] = {
            (count, by_levels): Board(model.unbarred, count, by_levels)
        }
    return kept[count, by_levels]
