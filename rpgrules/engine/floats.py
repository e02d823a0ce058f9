"""A chain in floats, stepped and solved by scipy. Imported only when floats are called for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from scipy import sparse
from scipy.sparse.linalg import spsolve

from rpgrules.engine.chain import Chain, Mass, Rows
from rpgrules.engine.elimination import Row
from rpgrules.engine.graph import Step
from rpgrules.engine.progress import progress
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.exact import Number
from rpgrules.odds.limits import check_memory


def _matrix(entries: Iterable[tuple[int, int, float]], size: int) -> Any:
    table = numpy.fromiter(entries, [("row", "i4"), ("column", "i4"), ("value", "f8")])
    return sparse.csr_array((table["value"], (table["row"], table["column"])), shape=(size, size))


def in_floats(step: Step) -> Step:
    """A step with its weights as plain chances."""
    total = step.total
    leaves = [(branch, target, tally, w / total) for branch, target, tally, w in step.leaves]
    return Step(1.0, leaves, step.choices, step.known)


class FloatSolution:
    """As `Solution`, with all the blocks in one sparse system."""

    def __init__(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> None:
        place: dict[int, int] = {}

        def entries() -> Iterator[tuple[int, int, float]]:
            for block in blocks:
                place.update({state: i for i, state in enumerate(block, len(place))})
                for i in block:
                    yield place[i], place[i], diagonal[i]
                    yield from ((place[i], place[j], -w) for j, w in rows[i].items() if j in place)

        matrix = _matrix(entries(), sum(map(len, blocks)))
        answers = spsolve(matrix, numpy.array([rhs.get(i, 0) for i in place], dtype=float))
        self._known = dict(zip(place, answers.tolist(), strict=True))

    def sums(self, rows: Sequence[Row]) -> tuple[list[float], float]:
        known = self._known
        return [sum((w * known.get(j, 0.0) for j, w in row.items()), 0.0) for row in rows], 1.0


class FloatChain(Chain):
    """What `exact=False` asks for."""

    def _weigh(self, steps: list[Step]) -> list[Step]:
        return list(map(in_floats, steps))

    def scales(self, totals: list[Any]) -> tuple[list[Any], Any]:
        return [1 / total for total in totals], 1.0

    def number(self, top: Any, bottom: Any) -> Number:
        return float(top / bottom)

    def odds(self, weights: Iterable[tuple[Any, Any]]) -> Distribution:
        return Distribution._of((outcome, float(w)) for outcome, w in weights if w > 0)

    def solve(self, blocks: Sequence[Sequence[int]], diagonal: Any, rows: Any, rhs: Row) -> Any:
        return FloatSolution(blocks, diagonal, rows, rhs)

    def anchor(self, part: list[int], diagonal: Any, rows: Any) -> int:
        # Returns to a rare state would overflow. A chain that leaks a little shows a common one.
        leaky = {state: diagonal[state] * (1 + 1e-9) for state in part}
        visits = FloatSolution([part], leaky, rows, dict.fromkeys(part, 1))._known
        return max(part, key=visits.__getitem__)

    def stepper(self, rows: Rows) -> tuple[Any, Any]:
        entries = ((j, i, w) for i, (_, row) in enumerate(rows) for j, w in row.items())
        size = max(len(rows), len(self.graph.states))
        matrix = _matrix(entries, size)
        return (lambda mass: (matrix @ mass[0], 1.0)), (numpy.eye(1, size)[0], 1.0)

    def run(self, rows: Rows, steps: int) -> Mass:
        advance, mass = self.stepper(rows)
        for _ in progress(range(steps), "Stepping"):
            mass = advance(mass)
        return dict(enumerate(mass[0].tolist())), 1.0

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Any]]:
        low, width, size = min(amounts), max(amounts) - min(amounts), len(self.graph.states)
        if width > 50 * len(amounts):
            return self.scattered_totals(amounts, steps)
        check_memory(size * (1 + width * steps), 3 * 64)
        entries: dict[int, list[tuple[int, int, float]]] = {}
        for state, step in enumerate(self.steps):
            for _, target, tally, w in step.leaves:
                entries.setdefault(amounts[tally] - low, []).append((target, state, w))
        moves = {shift: _matrix(some, size) for shift, some in entries.items()}
        mass = numpy.eye(size, 1)  # a row for each state, a column for each total
        for _ in progress(range(steps), "Stepping"):
            before, mass = mass, numpy.zeros((size, mass.shape[1] + width))
            for shift, matrix in moves.items():
                mass[:, shift : shift + before.shape[1]] += matrix @ before
        return enumerate(mass.sum(axis=0), low * steps)
