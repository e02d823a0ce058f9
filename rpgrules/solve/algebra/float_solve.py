"""A chain's equations in floats, solved to a proven number of digits or not at all.

Imported only when floats are called for.
"""

import decimal
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Lazy, Numbered
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.elimination import Row, pivots
from rpgrules.solve.algebra.exact_solve import Blocks
from rpgrules.solve.precision import Imprecise

Vector: TypeAlias = NDArray[numpy.float64]
Matrix: TypeAlias = Any
"""One of scipy's sparse arrays."""

TOLERANCE = 1e-7
"""The relative error allowed in an unknown. An answer combines a few, and keeps six digits."""
_EPSILON = 2.0**-52
_TINY = 1e-300  # floats lose digits a little below this
_MOST_WORK = 10_000_000  # updates of one weight by another: some seconds
_WIDE = decimal.Context(prec=28, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def rows_of(matrix: Matrix) -> Numbered[Row]:
    """A sparse matrix, to be read a row at a time."""

    def row(number: int) -> Row:
        span = slice(matrix.indptr[number], matrix.indptr[number + 1])
        return dict(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True))

    return Lazy(matrix.shape[0], row)


def matrix_of(entries: Iterable[tuple[int, int, float]], size: int) -> Matrix:
    """A square sparse matrix from (row, column, value); values in one place add up."""
    table = numpy.fromiter(entries, [("row", "i4"), ("column", "i4"), ("value", "f8")])
    return sparse.csr_array((table["value"], (table["row"], table["column"])), shape=(size, size))


def _solver(matrix: Matrix) -> Callable[[Vector], Vector]:
    """What gives the x for which `x @ matrix` is some vector."""
    # Pivots stay on the diagonal, so that only the diagonal ever subtracts. Narrow panels suit rows
    # that are nearly empty.
    try:
        factors = splu(matrix.T, diag_pivot_thresh=0, panel_size=4, options={"SymmetricMode": True})
    except RuntimeError:  # singular, as far as floats can tell
        raise Imprecise from None
    return factors.solve


def estimate(diagonal: Row, rows: Mapping[int, Row], rhs: Row) -> list[float]:
    """The unknowns of `ExactSolution`, in the order of `rows`, with no promise about the digits."""
    place = {state: i for i, state in enumerate(rows)}
    if len(place) == 1 and all(diagonal.values()):
        answers = [rhs[state] / diagonal[state] for state in place]
    else:
        entries = [(i, i, diagonal[state]) for state, i in place.items()]
        for state, i in place.items():
            entries += [(place[j], i, -w) for j, w in rows[state].items() if j in place]
        given = numpy.array([rhs[state] for state in place], dtype=float)
        answers = _solver(matrix_of(entries, len(place)))(given).tolist()
    if not all(map(math.isfinite, answers)):
        raise Imprecise
    return answers


def _balance(between: Matrix, states: list[int], leak: float = 0) -> Matrix:
    """The matrix M for which `visits @ M` is what enters these states from all others."""
    leaving = between.sum(axis=1)[states] * (1 + leak)
    return sparse.diags_array(leaving, format="csr") - between[states][:, states]


def commonest(between: Matrix, states: list[int]) -> int:
    """A state of a closed component that play is often in, as a chain that leaks a little shows."""
    visits = _solver(_balance(between, states, leak=1e-9))(numpy.ones(len(states)))
    return states[int(visits.argmax())]


class FloatVisits:
    """The mean visits to the states of `blocks`, by play that enters them with these chances.

    `between` has the chance of going from each state, a row, to each other. scipy's solver is tried
    first. It subtracts, which ruins a loop that is left only rarely. If its relative `error` cannot
    be shown to be small, the states are eliminated again with no subtraction.
    """

    def __init__(self, between: Matrix, blocks: Blocks, entering: Row) -> None:
        self._known: Row
        try:
            self._known, self.error = _quickly(between, blocks, entering)
            self._kind: Callable[[float], Weight] = float
        except Imprecise:
            with decimal.localcontext(_WIDE):
                self._known = _carefully(rows_of(between), blocks, entering)
            self._kind, self.error = Decimal, 10 * _EPSILON * len(self._known)

    def sums(self, rows: Sequence[Row]) -> tuple[list[float], float]:
        """As in `Solved`. The denominator keeps the largest numerator within a float's range."""
        known, kind = self._known, self._kind
        with decimal.localcontext(_WIDE):
            tops = [sum(kind(w) * known[j] for j, w in row.items() if j in known) for row in rows]
            largest = max([kind(1), *tops])
            return [float(top / largest) for top in tops], float(1 / largest)


def _quickly(between: Matrix, blocks: Blocks, entering: Row) -> tuple[Row, float]:
    """The visits, and a bound on the relative error of each.

    The matrix has an inverse with no negative entry. So if `bound @ matrix` is at least the
    residual, with all the rounding in both allowed for, no unknown is off by more than `bound`.
    """
    states = list(itertools.chain.from_iterable(blocks))
    matrix = _balance(between, states)
    solve = _solver(matrix)
    given = numpy.array([entering.get(state, 0) for state in states], dtype=float)
    size, rounding = abs(matrix), _EPSILON * (4 + numpy.bincount(matrix.indices))
    with numpy.errstate(all="ignore"):
        x = solve(given)
        residual = abs(given - x @ matrix) + rounding * (abs(x) @ size) + _TINY
        bound = 2 * solve(residual)
        proven = (bound @ matrix - rounding * (abs(bound) @ size) >= residual) & (bound >= 0)
        error = numpy.max(bound / (abs(x) + _TINY * 1e30), initial=0)
    if not (proven.all() and error <= TOLERANCE):
        raise Imprecise
    return dict(zip(states, x.clip(0).tolist(), strict=True)), float(error)


def _carefully(between: Numbered[Row], blocks: Blocks, entering: Row) -> Row:
    """The visits as decimals, which have no limit on their exponents."""
    flow = defaultdict(Decimal, {state: Decimal(w) for state, w in entering.items()})
    known: Row = {}
    for block in progress(blocks, "Solving"):
        onward = {state: between[state] for state in block}
        if len(block) == 1:
            known[block[0]] = flow[block[0]] / Decimal(math.fsum(onward[block[0]].values()))
        else:
            known.update(zip(block, _eliminate(onward, [flow[s] for s in block]), strict=True))
        for state, row in onward.items():
            for target, w in row.items():
                if target not in onward:
                    flow[target] += known[state] * Decimal(w)
    return known


def _eliminate(onward: dict[int, Row], flow: list[Decimal]) -> list[Decimal]:
    """The visits to each state of a block, by the method of Grassmann, Taksar and Heyman.

    A state is taken out by passing what enters it on to where it leads. Its pivot is the sum of
    its ways out, never one less its way back, so that nothing cancels.
    """
    place = {state: i for i, state in enumerate(onward)}
    rows = [{place[j]: Decimal(w) for j, w in x.items() if j in place} for x in onward.values()]
    exits = [Decimal(math.fsum(w for j, w in x.items() if j not in place)) for x in onward.values()]
    order = pivots(rows, _MOST_WORK)
    if order is None:
        raise Imprecise
    script = []
    for k, users in progress(order, "Solving"):
        leaving = sum(rows[k].values(), exits[k])
        shares = {j: w / leaving for j, w in rows[k].items()}
        entries = [(i, rows[i].pop(k)) for i in users]
        script.append((k, leaving, entries))
        for j, share in shares.items():
            flow[j] += flow[k] * share
        for i, w in entries:
            row = rows[i]
            exits[i] += w * exits[k] / leaving
            for j, share in shares.items():
                if j != i:
                    row[j] = row.get(j, 0) + w * share
    for k, leaving, entries in reversed(script):
        flow[k] = sum((flow[i] * w for i, w in entries), flow[k]) / leaving
    return flow
