"""Exact solution of one sparse system, over whole numbers or polynomials, with no fractions.

The system is `diagonal[i] * x[i] = rhs[i] + sum(w * x[j] for j, w in rows[i].items())`. It comes
from a chain that play is sure to leave, so no pivot is ever zero, in any order.
"""

import heapq
from collections.abc import Callable

from flint import fmpz, fmpz_mat

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_memory
from rpgrules.common.progress import progress

_MOST_UPDATES = 20_000_000  # only counting this many takes some seconds

Row = dict[int, Weight]
Solver = Callable[[list[Weight]], tuple[list[Weight], Weight]]
"""From `rhs`, which it uses up, to the solution as numerators over one denominator."""


def eliminate(diagonal: list[Weight], rows: list[Row], one: Weight) -> Solver:
    """Does the part of the work that is the same for every `rhs`, in numbers of `one`'s kind."""
    size, whole = len(rows), isinstance(one, fmpz)
    # Sparse work in Python loses to flint's dense solver past a few updates for each cell.
    # Up to 20 unknowns it is quick either way.
    order = pivots(rows, 4 * size**2 if whole and size > 20 else None)
    if order is None:
        return _dense(diagonal, rows)
    diagonal = [w * one for w in diagonal]
    rows = [{j: w * one for j, w in row.items()} for row in rows]
    # Bareiss's method. A row is scaled up to the latest pivot only when it is next needed, so
    # `divisors` holds the pivot that each was last divided by.
    last: Weight = 1
    divisors = [last] * size
    script = []  # for each pivot: its row, that row's divisor, and what was done to other rows
    for done, (k, users) in enumerate(progress(order, "Solving"), 1):
        if whole and done % 256 == 0:
            check_memory(size + sum(map(len, rows)), last.bit_length() * size // done)
        row, behind = rows[k], divisors[k]
        if behind is not last:
            row = rows[k] = {j: w * last // behind for j, w in row.items()}
            diagonal[k] = diagonal[k] * last // behind
        changes = [(i, rows[i].pop(k), divisors[i]) for i in users]
        script.append((k, behind, changes))
        last = diagonal[k]
        for i, factor, behind in changes:
            new = {j: factor * w for j, w in row.items()}
            diagonal[i] = (last * diagonal[i] - new.pop(i, 0)) // behind
            for j, w in rows[i].items():
                new[j] = new[j] + last * w if j in new else last * w
            rows[i], divisors[i] = {j: w // behind for j, w in new.items()}, last

    def solve(rhs: list[Weight]) -> tuple[list[Weight], Weight]:
        last: Weight = 1
        for k, behind, changes in progress(script, "Solving"):
            if behind is not last:
                rhs[k] = rhs[k] * last // behind
            last, constant = diagonal[k], rhs[k]
            for i, factor, behind in changes:
                rhs[i] = (last * rhs[i] + factor * constant) // behind
        for k, _, _ in progress(script[::-1], "Solving"):
            rhs[k] = sum((w * rhs[j] for j, w in rows[k].items()), last * rhs[k]) // diagonal[k]
        return rhs, last

    return solve


def pivots(rows: list[Row], budget: int | None) -> list[tuple[int, set[int]]] | None:
    """The pivots, least fill first, each with the rows that it changes. None if over budget."""
    needs = [set(row) for row in rows]
    users: list[set[int]] = [set() for _ in rows]
    for i, row in enumerate(rows):
        for j in row:
            users[j].add(i)
    costs = [len(needs[k]) * len(users[k]) for k in range(len(rows))]
    heap = sorted((cost, k) for k, cost in enumerate(costs))
    order, work = [], 0
    while heap:
        cost, k = heapq.heappop(heap)
        if cost != costs[k]:
            continue
        costs[k], work = -1, work + cost
        if budget and work > min(budget, _MOST_UPDATES):
            return None
        order.append((k, users[k]))
        for near, far in ((users, needs), (needs, users)):
            for i in near[k]:
                far[i] |= far[k]
                far[i] -= {i, k}
        for i in users[k] | needs[k]:
            costs[i] = len(needs[i]) * len(users[i])
            heapq.heappush(heap, (costs[i], i))
    return order


def _dense(diagonal: list[Weight], rows: list[Row]) -> Solver:
    """A system that fills up is quicker in flint's own solver."""
    size = len(rows)
    check_memory(size * size, 400)
    matrix = fmpz_mat(size, size)
    for i, row in enumerate(rows):
        matrix[i, i] = diagonal[i]
        for j, w in row.items():
            matrix[i, j] = -w

    def solve(rhs: list[Weight]) -> tuple[list[Weight], Weight]:
        tops, bottom = matrix.solve(fmpz_mat(size, 1, rhs)).numer_denom()
        return tops.entries(), bottom

    return solve
