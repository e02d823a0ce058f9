"""A model laid out as sparse matrices, on which numpy backs up many states at once.

Each state and each choice is a node, with a value. Each branch is a row, which adds up the states
and the choices that it leads to. A choice's value is that of its best row, and a state has one row.

Nodes and branches are first listed state by state, a state's choices before itself. They are then
sorted by level and kind, so that those which are backed up together stand together.
"""

import itertools
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray
from scipy import sparse

from rpgrules.common.limits import check_memory
from rpgrules.model.graph import STAY, Shape
from rpgrules.model.model import Model
from rpgrules.solve.algebra.components_on_arrays import Places, levels, runs, spans
from rpgrules.solve.algebra.float_solve import Matrix
from rpgrules.solve.best.backup import Picks, branch_count
from rpgrules.solve.precision import chances_of


class _NodeKind(NamedTuple):
    height: int
    """How many choices can follow it in its move."""
    decision: str
    rows: int


_STATE = _NodeKind(2**31, "", 1)


class _Run(NamedTuple):
    """A `NodeGroup` that has no rows yet."""

    level: int
    kind: _NodeKind
    nodes: slice
    listed: NDArray[Any]


class NodeGroup(NamedTuple):
    """Nodes of one level and kind. Its rows are every first option, every second, and so on."""

    decision: str
    nodes: slice
    rows: slice
    within: Matrix
    """What each row takes from the nodes of its own level."""
    below: Matrix
    """What it takes from all the nodes before those."""


class Level(NamedTuple):
    """Components that do not lead to each other."""

    nodes: slice
    states: slice
    """The last of its nodes."""
    groups: list[NodeGroup]
    loops: bool


class SparseModel:
    """The first `count` states of a model: in `levels`, last played first, or else all in one.

    States that stay put, and those beyond `count`, are in no level.
    """

    def __init__(self, model: Model, count: int, by_levels: bool) -> None:
        graph = model.graph
        check_memory(graph.starts[count] + 4 * count, 8 * 60, "Keep less in the state")
        numbers, self._shape_of = numpy.unique(graph.shape_of[:count], return_inverse=True)
        self.shapes: list[int] = numbers.tolist()
        """The numbers of the shapes that are in use."""
        self._in_use = shapes = [graph.shapes[number] for number in self.shapes]
        starts = numpy.array(graph.starts[: count + 1], "i4")
        targets = numpy.array(graph.targets[: starts[-1]], "i4")
        level = numpy.zeros(count, "i8")
        if by_levels:
            part_of, part_levels = levels(starts, targets)
            level += part_levels[part_of]
        certain = numpy.array([shape == STAY for shape in shapes])[self._shape_of]
        level[certain & (targets[starts[:-1]] == numpy.arange(count))] = -1
        groups = self._sort_nodes(level, beyond=graph.known[count - 1] - count)
        matrix = self._sort_rows(groups, targets)
        self.copies = (numpy.diff(matrix.indptr) == 1) & (matrix.sum(axis=1) == 1)
        """The rows that are certain to lead to one node, and so round nothing."""
        self.longest = int(numpy.diff(matrix.indptr).max())
        self.levels = list(_cut(matrix, groups))

    def _sort_nodes(self, level: NDArray[Any], beyond: int) -> list[_Run]:
        """Give each node its place among the values, from the level of each state."""
        kinds = sorted({kind for shape in self._in_use for kind in _kinds(shape)})
        number_of = {kind: number for number, kind in enumerate(kinds)}
        kind_of, sizes = self.spread([[number_of[x] for x in _kinds(s)] for s in self._in_use])
        keys = numpy.repeat(level, sizes) * len(kinds) + kind_of
        keys = numpy.pad(keys, (0, beyond), constant_values=-1)
        listed = numpy.argsort(keys, kind="stable")
        self.length = len(keys)
        self._node = numpy.empty(self.length, "i4")  # where each listed node stands when sorted
        self._node[listed] = numpy.arange(self.length)
        self._firsts = _starts(numpy.pad(sizes, (0, beyond), constant_values=1))
        self.state_node = self._node[self._firsts[1:] - 1]
        groups = []
        for nodes in runs(keys[listed]):
            height, kind = divmod(int(keys[listed[nodes.start]]), len(kinds))
            if height >= 0:
                groups.append(_Run(height, kinds[kind], nodes, listed[nodes]))
        return groups

    def _sort_rows(self, groups: list[_Run], targets: Places) -> Matrix:
        """What each row takes from each node: its next states, and its choices."""
        shapes = self._in_use
        starts = _starts(numpy.array(list(map(branch_count, shapes)))[self._shape_of])

        def listed(by_shape: Sequence[Sequence[int]]) -> Places:
            """Some branches of each state's step, as places among those of all states."""
            branches, counts = self.spread(by_shape)
            branches += numpy.repeat(starts[:-1], counts)
            return branches

        def matrix(rows: Places, columns: Places, weights: NDArray[Any]) -> Matrix:
            return sparse.csr_array((weights, (rows, columns)), (starts[-1], self.length))

        firsts = [[*(choice.branches.start for choice in shape.choices), 0] for shape in shapes]
        self._first_branch, first = self.spread(firsts)[0], listed(firsts)
        options = (first[x.listed] + option for x in groups for option in range(x.kind.rows))
        self.branches = numpy.concatenate(list(options))
        """The listed branch that each row is."""
        chances = self.spread(list(map(chances_of, shapes)), "f8")[0]
        whole = matrix(listed([x.branches for x in shapes]), self.state_node[targets], chances)
        parents = listed([[choice.parent for choice in shape.choices] for shape in shapes])
        choices = numpy.delete(self._node, self._firsts[1:] - 1)
        whole += matrix(parents, choices, numpy.ones(len(choices)))
        return whole[self.branches]

    def spread(
        self, by_shape: Sequence[Sequence[Any]], kind: str = "i4"
    ) -> tuple[NDArray[Any], Places]:
        """A list for each shape, as one array with each state's in turn; and their lengths."""
        lengths = numpy.array(list(map(len, by_shape)), "i4")
        flat = numpy.fromiter(itertools.chain.from_iterable(by_shape), kind)
        each = lengths[self._shape_of]
        return flat[spans(_starts(lengths)[self._shape_of], each)], each

    def picks(self, options: Places, state: int) -> Picks:
        """Those of one state, given the place of the option that each node takes."""
        choices = slice(self._firsts[state], self._firsts[state + 1] - 1)
        return tuple((self._first_branch[choices] + options[self._node[choices]]).tolist())


def _kinds(shape: Shape) -> Iterator[_NodeKind]:
    heights: dict[int, int] = {}
    for parent, branches, menu, *_ in shape.choices:
        height = max(heights.get(branch, 0) for branch in branches)
        heights[parent] = max(heights.get(parent, 0), height + 1)
        yield _NodeKind(height, menu.name, len(branches))
    yield _STATE


def _starts(lengths: Places) -> Places:
    """Where runs of these lengths start, and where the last stops."""
    return numpy.pad(numpy.cumsum(lengths, dtype="i4"), (1, 0))


def _cut(matrix: Matrix, groups: list[_Run]) -> Iterator[Level]:
    """The sorted matrix, in one piece for each group and each of its two kinds of column."""
    rows = slice(0, 0)
    for _, alike in itertools.groupby(groups, lambda group: group.level):
        members = list(alike)
        own, pieces = slice(members[0].nodes.start, members[-1].nodes.stop), []
        for _, kind, nodes, listed in members:
            rows = slice(rows.stop, rows.stop + kind.rows * len(listed))
            within, below = matrix[rows, own], matrix[rows, : own.start]
            pieces.append(NodeGroup(kind.decision, nodes, rows, within, below))
        states = members[-1].nodes
        loops = any((piece.within.indices >= states.start - own.start).any() for piece in pieces)
        yield Level(own, states, pieces, loops)


_laid_out = weakref.WeakKeyDictionary[Model, dict[tuple[int, bool], SparseModel]]()


def laid_out(model: Model, count: int, by_levels: bool) -> SparseModel:
    """The latest layout of a model serves every goal, and every model that only bars options."""
    key, model = (count, by_levels), model.unbarred
    if key not in _laid_out.get(model, {}):
        _laid_out[model] = {key: SparseModel(model, count, by_levels)}
    return _laid_out[model][key]
