"""A chain in floats, stepped and solved by scipy. Imported only when floats are called for.

Weights are only ever added, multiplied and divided, which keeps the digits of even the smallest
chance. An answer that needs a subtraction goes through `net`.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy

from rpgrules.common.exact import Number
from rpgrules.common.limits import check_memory
from rpgrules.common.meter import MOVE, Meter
from rpgrules.common.progress import progress
from rpgrules.engine.algebra.elimination import Row
from rpgrules.engine.algebra.float_solve import FloatSolution, factored, matrix_of
from rpgrules.engine.chains.stepping import Chain, Mass, Rows
from rpgrules.engine.rule import Imprecise
from rpgrules.engine.states.graph import Graph, Step
from rpgrules.odds.distribution import Distribution

_SMALLEST = 1e-290  # below this a float has lost digits, or soon will
_CALL = 40 * MOVE  # the cost of one call to scipy


def in_floats(step: Step) -> Step:
    """A step with its weights as plain chances."""
    total = step.total
    leaves = [(branch, target, tally, w / total) for branch, target, tally, w in step.leaves]
    if any(leaf[3] < _SMALLEST for leaf in leaves):
        raise Imprecise
    return Step(1.0, leaves, step.choices, step.known)


class FloatChain(Chain):
    """What `exact=False` asks for."""

    rounded = True

    def __init__(self, graph: Graph, count: int) -> None:
        super().__init__(graph, count)
        self._error = 1e-15  # the largest relative error in any weight worked out so far

    def _weigh(self, steps: list[Step]) -> list[Step]:
        return list(map(in_floats, steps))

    def scales(self, totals: list[Any]) -> tuple[list[Any], Any]:
        return [1 / total for total in totals], 1.0

    def number(self, top: Any, bottom: Any) -> Number:
        if abs(bottom) < _SMALLEST or not math.isfinite(value := float(top / bottom)):
            raise Imprecise
        return value

    def net(self, up: Any, down: Any) -> Any:
        if up and down and abs(up - down) * 1e-6 < 4 * self._error * (up + down):
            raise Imprecise
        return up - down

    def odds(self, weights: Iterable[tuple[Any, Any]]) -> Distribution:
        return Distribution._of((outcome, float(w)) for outcome, w in weights)

    def gains(self, amounts: list[int]) -> tuple[list[Any], list[Any]]:
        # Ups and downs within one step cancel exactly, before anything is rounded.
        steps = self.graph.steps[: len(self.steps)]
        gains = [sum(w * amounts[n] for _, _, n, w in step.leaves) / step.total for step in steps]
        return [max(gain, 0.0) for gain in gains], [max(-gain, 0.0) for gain in gains]

    def solve(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> Any:
        solution = FloatSolution(blocks, diagonal, rows, rhs, self.rows)
        self._error = max(self._error, solution.error)
        return solution

    def anchor(self, part: list[int], diagonal: Any, rows: Any) -> int:
        # Returns to a rare state are slow to solve. A chain that leaks a little shows a common one.
        _, _, solve = factored(
            [part], {state: diagonal[state] * (1 + 1e-9) for state in part}, rows
        )
        return part[int(solve(numpy.ones(len(part))).argmax())]

    def matrix(self, rows: Rows) -> Any:
        """What takes a vector of chances one step along `rows`."""
        entries = ((j, i, w) for i, (_, row) in enumerate(rows) for j, w in row.items())
        return matrix_of(entries, max(len(rows), len(self.graph.states)))

    def run(self, rows: Rows, steps: int) -> Mass:
        mass, possible = self._spread({0: self.matrix(rows)}, steps)
        return {int(state): float(mass[state, 0]) for state in possible[:, 0].nonzero()[0]}, 1.0

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Any]]:
        low, width, size = min(amounts), max(amounts) - min(amounts), len(self.graph.states)
        if not steps or width > 50 * len(amounts):
            return self.scattered_totals(amounts, steps)
        check_memory(size * (1 + width * steps), 4 * 64)
        entries: dict[int, list[tuple[int, int, float]]] = {}
        for state, step in enumerate(self.steps):
            for _, target, tally, w in step.leaves:
                entries.setdefault(amounts[tally] - low, []).append((target, state, w))
        moves = {shift: matrix_of(some, size) for shift, some in entries.items()}
        mass, possible = self._spread(moves, steps)
        chances = mass.sum(axis=0)
        return [(low * steps + int(n), chances[n]) for n in possible.any(axis=0).nonzero()[0]]

    def _spread(self, moves: dict[int, Any], steps: int) -> tuple[Any, Any]:
        """The chance of each state (a row) and total (a column), and whether each is possible.

        `moves` has a matrix for each amount that a step can add. What is possible is followed on
        its own if a chance could get too small for a float.
        """
        self._error = max(self._error, 4e-16 * steps)
        size, width = next(iter(moves.values())).shape[0], max(moves)
        least = min(matrix.data.min(initial=1) for matrix in moves.values())
        walks = [(numpy.eye(size, 1), moves)]
        if least**steps < _SMALLEST:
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
