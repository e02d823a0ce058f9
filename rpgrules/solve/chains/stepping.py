"""Stepping play forward exactly. To get a tally's distribution, the weights are polynomials."""

import math
from collections.abc import Callable, Iterable

from flint import fmpz_poly

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Numbered
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE, Meter
from rpgrules.model.graph import Step
from rpgrules.solve.algebra.elimination import Row

# flint multiplies by up to six terms directly, and by more through a transform, which costs about
# this much for each word of the product and needs several times its memory.
_FEW_TERMS, _DIRECT, _TRANSFORM, _SCRATCH = 6, 15, 250, 8

Rows = Numbered[tuple[Weight, Row]]
"""For each state, a total and the weight out of it of each next state."""
Mass = tuple[Row, Weight]
"""Where play may be: a weight for each state, and their total."""
START: Mass = {0: 1}, 1


def advance(rows: Rows, mass: Mass, lcm: Callable[..., Weight] = math.lcm) -> Mass:
    """One step on. `lcm` gives a common multiple of the rows' totals."""
    weights, bottom = mass
    onward = [rows[state] for state in weights]
    common = lcm(*[total for total, _ in onward])
    new: Row = {}
    for weight, (total, row) in zip(weights.values(), onward, strict=True):
        scale = common // total
        for target, w in row.items():
            part = weight * (w * scale)
            new[target] = new[target] + part if target in new else part
    return new, bottom * common


def tally_totals(
    known: Numbered[Step], size: int, amounts: list[int], steps: int
) -> Iterable[tuple[int, Weight]]:
    """The weight of each total, if tally number n adds `amounts[n]`.

    Of `size` states, those whose step is not `known` are where play gets last, if at all.
    """
    used = {amounts[tally] for step in known for tally in step.tallies}
    low, width = min(used), max(used) - min(used)
    rows: list[tuple[Weight, Row]] = []
    for step in known:
        row = {target: fmpz_poly() for target in step.targets}
        for _, target, tally, w in step.leaves:
            row[target][amounts[tally] - low] += w
        rows.append((step.total, row))
    fan = sum(len(step.targets) for step in known) / len(known)
    rows += [(1, {})] * (size - len(rows))
    per_word = _DIRECT if width < _FEW_TERMS else _TRANSFORM
    mass = _by_squaring(rows, steps, width, per_word)
    if mass is None:
        mass, meter = START, Meter("This total", steps, power=2)
        for done in progress(range(1, steps + 1), "Stepping"):
            weights, bottom = mass = advance(rows, mass)
            moves, bits = len(weights) * fan, bottom.bit_length()
            terms = max(map(len, weights.values()))
            meter.add(4 * MOVE * moves, per_word * moves * terms * (1 + bits / 64))
            if done % 64 == 0:
                check_memory(len(weights) * (1 + width * steps), bits * steps // done)
            check_memory(len(weights) * terms, 64 + bits)
    return enumerate(sum(mass[0].values(), fmpz_poly()).coeffs(), low * steps)


def _by_squaring(rows: Rows, steps: int, width: int, per_word: int) -> Mass | None:
    """The mass after all the steps, or None if it is quicker to take them one by one.

    Squaring the rows makes one step of two. It fills them up, so it pays only with few states.
    """
    size, bits = len(rows), math.lcm(*[total for total, _ in rows]).bit_length()

    def cost(span: int, each: int = _TRANSFORM) -> float:
        """Of one product that covers so many steps."""
        return float(4 * MOVE + each * (1 + width * span) * (1 + bits * span / 64))

    def with_squarings(n: int) -> float:
        return size * size * (size * cost(1 << n) * 4 / 3 + (steps >> n) * cost(steps) / 2)

    squarings = min(range(1, max(steps.bit_length(), 2)), key=with_squarings)
    plainly = sum(len(row) for _, row in rows) * steps * cost(steps, per_word) / 3
    if 5 * with_squarings(squarings) > plainly:  # the estimates are rough
        return None
    check_memory((_SCRATCH + size**2) * (1 + width * steps), bits * steps)
    check_work("This total", with_squarings(squarings))
    mass = START
    for place in progress(range(squarings), "Stepping"):
        if steps >> place & 1:
            mass = advance(rows, mass)
        twice = (advance(rows, (row, total)) for total, row in rows)
        rows = [(total, row) for row, total in twice]
    for _ in progress(range(steps >> squarings), "Stepping"):
        mass = advance(rows, mass)
    return mass
