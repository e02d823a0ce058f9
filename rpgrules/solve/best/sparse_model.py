"""A model laid out as sparse matrices, on which numpy backs up many states at once.

Each state and each choice is a node, with a value. Each branch is a row, which adds up the states
and the choices that it leads to. A choice's value is that of its best row, and a state has one row.

Nodes are first listed state by state, each state's choices and then itself. They are then sorted by
level and kind, so that those which are backed up together stand together.
"""

import itertools
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray
from scipy import sparse

from rpgrules.common.limits import check_memory
from rpgrules.model.model import Model
from rpgrules.model.steps import STAY, Shape
from rpgrules.solve.algebra.components_on_arrays import Places, levels, spans
from rpgrules.solve.algebra.float_solve import Matrix
from rpgrules.solve.best.backup import Picks, branch_count
from rpgrules.solve.precision import chances_of


class _NodeKind(NamedTuple):
    height: int
    """How many choices can follow it in its move."""
    decision: str
    rows: int


_STATE = _NodeKind(2**31, "", 1)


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
    """Components that do not lead to each other. Its states are the last of its groups."""

    nodes: slice
    groups: list[NodeGroup]

    @property
    def states(self) -> slice:
        return self.groups[-1].nodes

    @property
    def loops(self) -> bool:
        first_state = self.states.start - self.nodes.start
        return any((group.within.indices >= first_state).any() for group in self.groups)


class SparseModel:
    """The first `count` states of a model: in `levels`, last played first, or else all in one.

    States that stay put, and those beyond `count`, are in no level.
    """

    def __init__(self, model: Model, count: int, by_levels: bool) -> None:
        steps = model.steps
        check_memory(steps.starts[count] + 4 * count, 8 * 60, "Keep less in the state")
        numbers, self._shape_of = numpy.unique(steps.shape_of[:count], return_inverse=True)
        self.shapes: list[int] = numbers.tolist()
        """The numbers of the shapes that are in use."""
        shapes, beyond = [steps.shapes[n] for n in self.shapes], steps.known[count - 1] - count
        starts = numpy.pad(numpy.array(steps.starts[: count + 1], "i4"), (0, beyond), "edge")
        targets = numpy.array(steps.targets[: starts[-1]], "i4")
        level = numpy.zeros(count, "i8")
        if by_levels:
            part_of, part_levels = levels(starts, targets)
            level += part_levels[part_of]
        certain = numpy.array([shape == STAY for shape in shapes])[self._shape_of]
        level[certain & (targets[starts[:count]] == numpy.arange(count))] = -1

        kinds = sorted({kind for shape in shapes for kind in _kinds(shape)})
        number_of = {kind: number for number, kind in enumerate(kinds)}
        kind_of, sizes = self.spread([[number_of[x] for x in _kinds(shape)] for shape in shapes])
        keys = numpy.repeat(level, sizes) * len(kinds) + kind_of
        keys = numpy.pad(keys, (0, beyond), constant_values=-1)
        listed = numpy.argsort(keys, kind="stable")
        self.length = len(keys)
        self._node = numpy.empty(self.length, "i4")  # where each listed node stands when sorted
        self._node[listed] = numpy.arange(self.length)
        self._firsts = _starts(numpy.pad(sizes, (0, beyond), constant_values=1))
        self.state_node = self._node[self._firsts[1:] - 1]

        # Branches are listed state by state too. Within a step, each node has a first one.
        firsts = [[*(choice.branches.start for choice in x.choices), 0] for x in shapes]
        self._first_branch = self.spread(firsts)[0]
        branch_starts = _starts(numpy.array(list(map(branch_count, shapes)))[self._shape_of])
        first_row = self._first_branch + numpy.repeat(branch_starts[:-1], sizes)
        groups = [(*divmod(key, len(kinds)), at) for key, at in _runs(keys[listed]) if key >= 0]
        self.branches = numpy.concatenate(
            [
                first_row[listed[nodes]] + option
                for _, kind, nodes in groups
                for option in range(kinds[kind].rows)
            ]
        )
        """The listed branch that each row is."""
        del keys, listed, first_row
        matrix = self._matrix(shapes, branch_starts, targets)[self.branches]
        self.copies = (numpy.diff(matrix.indptr) == 1) & (matrix.sum(axis=1) == 1)
        """The rows that are certain to lead to one node, and so round nothing."""
        self.longest = int(numpy.diff(matrix.indptr).max())

        self.levels: list[Level] = []
        rows = slice(0, 0)
        for _, alike in itertools.groupby(groups, lambda group: group[0]):
            members = [(kinds[kind], nodes) for _, kind, nodes in alike]
            own = slice(members[0][1].start, members[-1][1].stop)
            self.levels.append(Level(own, []))
            for kind, nodes in members:
                rows = slice(rows.stop, rows.stop + kind.rows * (nodes.stop - nodes.start))
                within, below = matrix[rows, own], matrix[rows, : own.start]
                self.levels[-1].groups.append(NodeGroup(kind.decision, nodes, rows, within, below))

    def spread(
        self, by_shape: Sequence[Sequence[Any]], kind: str = "i4"
    ) -> tuple[NDArray[Any], Places]:
        """A list for each shape, as one array with each state's in turn; and their lengths."""
        lengths = numpy.array(list(map(len, by_shape)), "i4")
        flat = numpy.fromiter(itertools.chain.from_iterable(by_shape), kind)
        each = lengths[self._shape_of]
        return flat[spans(_starts(lengths)[self._shape_of], each)], each

    def _matrix(self, shapes: list[Shape], branch_starts: Places, targets: Places) -> Matrix:
        """What each listed branch takes from each node: its next states, and its choices."""

        def part(branches: list[Sequence[int]], columns: Places, weights: Any) -> Matrix:
            rows, counts = self.spread(branches)
            rows += numpy.repeat(branch_starts[:-1], counts)
            return sparse.csr_array((weights, (rows, columns)), (branch_starts[-1], self.length))

        chances = self.spread(list(map(chances_of, shapes)), "f8")[0]
        leaves = part([shape.branches for shape in shapes], self.state_node[targets], chances)
        choices = numpy.delete(self._node, self._firsts[1:] - 1)
        parents: list[Sequence[int]] = [[c.parent for c in shape.choices] for shape in shapes]
        return leaves + part(parents, choices, numpy.ones(len(choices)))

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


def _runs(keys: NDArray[Any]) -> Iterator[tuple[int, slice]]:
    """Each of some sorted keys, and where it stands."""
    edges = [0, *(numpy.flatnonzero(numpy.diff(keys)) + 1).tolist(), len(keys)]
    return ((int(keys[start]), slice(start, stop)) for start, stop in itertools.pairwise(edges))


_laid_out = weakref.WeakKeyDictionary[Model, dict[tuple[int, bool], SparseModel]]()


def laid_out(model: Model, count: int, by_levels: bool) -> SparseModel:
    """The latest layout of a model serves every goal, and every model that only bars options."""
    key, model = (count, by_levels), model.unbarred
    if key not in _laid_out.get(model, {}):
        _laid_out[model] = {key: SparseModel(model, count, by_levels)}
    return _laid_out[model][key]
