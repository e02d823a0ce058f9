"""A side's safest plan in a large game: scipy finds it, and exact arithmetic makes it exact.

Imported only for such a game. The linear program is that of `simplex.py`, with a variable for the
least worth at each of the opponent's choices.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator

import numpy
from flint import fmpq
from scipy import optimize, sparse

from rpgrules.solve.algebra.float_solve import Matrix
from rpgrules.solve.secrets.sequence_form import ONE, ZERO, SequenceForm, from_float
from rpgrules.solve.secrets.simplex import Linear, add_to

_NOTHING = 1e-10  # a chance or a slack below this is taken for rounding


class LargeProgram:
    """`tilt` is the weight that it also gives to doing well against random play."""

    def __init__(self, form: SequenceForm, tilt: float) -> None:
        ours, theirs = form.sides
        self._size, width = ours.size, ours.size + len(theirs.choices)
        scale = max(map(abs, form.payoffs.values()), default=ONE) or ONE
        self._flows: list[Linear] = [
            dict.fromkeys(branches, ONE) | {parent: -ONE} for parent, branches, _ in ours.choices
        ]
        """Each is 0: a choice's options share the chance of getting there."""
        worths: list[Linear] = [{} for _ in range(theirs.size)]
        for (s, t), payoff in form.payoffs.items():
            if payoff:
                worths[t][s] = payoff / scale
        for least, (parent, branches, _) in enumerate(theirs.choices, ours.size):
            worths[parent][least] = ONE
            for t in branches:
                worths[t][least] = -ONE
        self._slacks = worths[1:]
        """Each is 0 or more."""
        aim = _matrix(worths[:1], width).toarray()[0]
        gains = form.gains(theirs.plan(theirs.evenly))
        aim[: ours.size] += [tilt * float(gain / scale) for gain in gains]
        self._found = optimize.linprog(
            -aim,
            A_ub=-_matrix(self._slacks, width),
            b_ub=numpy.zeros(len(self._slacks)),
            A_eq=_matrix(self._flows, width),
            b_eq=numpy.zeros(len(self._flows)),
            bounds=[(1, 1), *[(0, None)] * (ours.size - 1), *[(None, None)] * len(theirs.choices)],
            method="highs-ds",
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )

    def plans(self, exact: bool) -> Iterator[list[fmpq]]:
        """The plan in floats, if that may do, and then the corner that it is near."""
        if not self._found.success:
            return
        values, slacks = (numpy.asarray(x).tolist() for x in (self._found.x, self._found.slack))
        rough = [from_float(x) if abs(x) > _NOTHING else ZERO for x in values]
        if not exact:
            yield [max(x, ZERO) for x in rough[: self._size]]
        tight = [row for row, x in zip(self._slacks, slacks, strict=True) if x < _NOTHING]
        rows = [{v: x for v, x in row.items() if rough[v]} for row in self._flows + tight]
        yield [max(x, ZERO) for x in _solution(rows, rough)[: self._size]]


def _matrix(rows: list[Linear], width: int) -> Matrix:
    starts = numpy.cumsum([0, *map(len, rows)])
    columns = numpy.array([variable for row in rows for variable in row], dtype=int)
    values = numpy.array([float(x) for row in rows for x in row.values()], dtype=float)
    return sparse.csr_array((values, columns, starts), shape=(len(rows), width))


def _solution(rows: list[Linear], guess: list[fmpq]) -> list[fmpq]:
    """Values that make each row 0, by elimination, shortest row first. The rest stay as guessed."""
    users: dict[int, set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for variable in row:
            users[variable].add(number)
    waiting = sorted((len(row), number) for number, row in enumerate(rows))
    solved: list[tuple[int, Linear]] = []
    while waiting:
        length, number = heapq.heappop(waiting)
        row = rows[number]
        if length != len(row) or not any(row):
            continue
        pivot = min(filter(None, row), key=lambda variable: len(users[variable]))
        scale, rows[number] = -1 / row.pop(pivot), {}
        solved.append((pivot, {variable: x * scale for variable, x in row.items()}))
        changed = [other for other in users.pop(pivot) if pivot in rows[other]]
        for other in changed:
            add_to(rows[other], solved[-1][1], rows[other].pop(pivot))
            heapq.heappush(waiting, (len(rows[other]), other))
        for variable in row:
            users[variable].discard(number)
            users[variable].update(changed)
    values = guess.copy()
    for pivot, row in reversed(solved):
        values[pivot] = sum((x * values[variable] for variable, x in row.items()), ZERO)
    return values
