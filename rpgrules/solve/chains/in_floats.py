"""A chain in floats, stepped and solved by scipy. Imported only when floats are called for.

Weights are only ever added, multiplied and divided, which keeps the digits of even the smallest
chance. An answer that needs a subtraction goes through `net`.
"""

import math
from array import array
from collections.abc import Iterable
from functools import cached_property

import numpy
from scipy import sparse

from rpgrules.common.exact import SMALLEST, Number, Weight
from rpgrules.common.lazy_list import Lazy, Numbered
from rpgrules.common.limits import check_memory
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE, Meter
from rpgrules.model.model import Model
from rpgrules.odds.distribution import Distribution
from rpgrules.solve.algebra.components_on_arrays import levels, runs
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.algebra.exact_solve import Blocks, Solved
from rpgrules.solve.algebra.float_solve import FloatVisits, Matrix, commonest, matrix_of, rows_of
from rpgrules.solve.chains.chain import Chain
from rpgrules.solve.chains.stepping import Mass, Rows
from rpgrules.solve.precision import Imprecise, chances_of

_CALL = 40 * MOVE  # the cost of one call to scipy


class FloatChain(Chain):
    """What `exact=False` asks for. It keeps its transitions as arrays, and makes rows on demand."""

    rounded = True

    def __init__(self, model: Model, count: int) -> None:
        super().__init__(model, count)
        self._error = 1e-15  # the largest relative error in any weight worked out so far
        graph, size = model.graph, len(model.states)
        self._shape_of = graph.shape_of[:count]
        self._chances = {n: array("d", chances_of(graph.shapes[n])) for n in set(self._shape_of)}
        data = numpy.frombuffer(bytearray().join(map(self._chances.__getitem__, self._shape_of)))
        starts = numpy.pad(numpy.array(graph.starts[: count + 1], "i4"), (0, size - count), "edge")
        targets = numpy.array(graph.targets[: len(data)], "i4")
        self.onward = sparse.csr_array((data, targets, starts), shape=(size, size))
        """The chance of going from each state, a row, to each."""
        self.onward.sum_duplicates()
        rows = rows_of(self.onward)
        self.rows = Lazy(count, lambda state: (1.0, rows[state]))
        self.targets, self.out_of = Lazy(count, graph.targets_of), [1.0] * count

    def scales(self, totals: list[Weight]) -> list[Weight]:
        return [1 / total for total in totals]

    def net(self, up: Weight, down: Weight) -> Weight:
        if up and down and abs(up - down) * 1e-6 < 4 * self._error * (up + down):
            raise Imprecise
        return up - down

    def number(self, top: Weight, bottom: Weight) -> Number:
        if abs(bottom) < SMALLEST or not math.isfinite(value := float(top / bottom)):
            raise Imprecise
        return value

    def odds(self, weights: Iterable[tuple[object, Weight]]) -> Distribution:
        return Distribution._of((outcome, float(w)) for outcome, w in weights)

    def gains(self, amounts: list[int]) -> tuple[list[Weight], list[Weight]]:
        ups, downs = {}, {}
        for number in self._chances:
            # Ups and downs within one step cancel exactly, before anything is rounded.
            total, _, tallies, weights, *_ = self.model.graph.shapes[number]
            mean = sum(w * amounts[n] for n, w in zip(tallies, weights, strict=True)) / total
            ups[number], downs[number] = max(mean, 0.0), max(-mean, 0.0)
        return [ups[n] for n in self._shape_of], [downs[n] for n in self._shape_of]

    def run(self, rows: Rows, steps: int) -> Mass:
        entries = ((j, i, w) for i, (_, row) in enumerate(rows) for j, w in row.items())
        matrix = matrix_of(entries, max(len(rows), len(self.model.states)))
        mass, possible = self._spread({0: matrix}, steps)
        return {int(state): float(mass[state, 0]) for state in possible[:, 0].nonzero()[0]}, 1.0

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Weight]]:
        low, width, size = min(amounts), max(amounts) - min(amounts), len(self.model.states)
        check_memory(size * (1 + width * steps), 4 * 64)
        entries: dict[int, list[tuple[int, int, float]]] = {}
        for state, step in enumerate(self.steps):
            chances = self._chances[self._shape_of[state]]
            for target, tally, w in zip(step.targets, step.tallies, chances, strict=True):
                entries.setdefault(amounts[tally] - low, []).append((target, state, w))
        moves = {shift: matrix_of(some, size) for shift, some in entries.items()}
        mass, possible = self._spread(moves, steps)
        sums = mass.sum(axis=0)
        return [(low * steps + int(n), sums[n]) for n in possible.any(axis=0).nonzero()[0]]

    def _spread(self, moves: dict[int, Matrix], steps: int) -> tuple[Matrix, Matrix]:
        """The chance of each state (a row) and total (a column), and whether each is possible.

        `moves` has a matrix for each amount that a step can add. What is possible is followed on
        its own if a chance could get too small for a float.
        """
        self._error = max(self._error, 4e-16 * steps)
        size, width = next(iter(moves.values())).shape[0], max(moves)
        least = min(matrix.data.min(initial=1) for matrix in moves.values())
        walks = [(numpy.eye(size, 1), moves)]
        if least**steps < SMALLEST:
            walks.append((numpy.eye(size, 1, dtype=bool), {n: m > 0 for n, m in moves.items()}))
        meter = Meter("Stepping this game", steps)
        cells = len(walks) * sum(matrix.nnz + 2 * size for matrix in moves.values())
        for done in progress(range(steps), "Stepping"):
            meter.add(_CALL * len(moves) + cells, cells * width * done)
            for place, (before, matrices) in enumerate(walks):
                mass = numpy.zeros((size, before.shape[1] + width), before.dtype)
                for shift, matrix in matrices.items():
                    mass[:, shift : shift + before.shape[1]] += matrix @ before
                walks[place] = mass, matrices
        return walks[0][0], walks[-1][0] > 0

    def parts(self) -> tuple[list[list[int]], list[list[int]]]:
        part_of, level = levels(self.onward.indptr, self.onward.indices)
        order = numpy.lexsort((part_of, -level[part_of]))
        states, passing = order.tolist(), numpy.count_nonzero(level)
        parts = [states[run] for run in runs(part_of[order])]
        return parts[passing:], parts[:passing]

    @cached_property
    def _between(self) -> Matrix:
        """The chance of going from each state to each other."""
        # Solving takes about 100 bytes for each transition, and five times that for each state.
        numbers = self.onward.nnz + 5 * len(self.steps)
        check_memory(numbers, 8 * 100, "Keep less in the state, give steps")
        return self.onward - sparse.diags_array(self.onward.diagonal(), format="csr")

    @cached_property
    def inflow(self) -> Numbered[Row]:
        return rows_of(self._between.T.tocsr())

    def visits(self, blocks: Blocks, entering: Row) -> Solved:
        visits = FloatVisits(self._between, blocks, entering)
        self._error = max(self._error, visits.error)
        return visits

    def anchor(self, part: list[int]) -> int:
        return commonest(self._between, part)  # returns to a rare state are slow to solve
