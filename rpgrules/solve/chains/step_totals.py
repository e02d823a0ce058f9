"""A tally's distribution over some steps. Each state carries it as one polynomial."""

from collections.abc import Iterable

from flint import fmpz_poly

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.meter import MOVE, Meter
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.elimination import Row
from rpgrules.solve.chains.chain import Chain, Mass, Rows

# flint multiplies by up to six terms directly, and by more through a transform, which costs about
# this much for each word of the product and needs several times its memory.
_FEW_TERMS, _DIRECT, _TRANSFORM, _SCRATCH = 6, 15, 250, 8


class WholeChain(Chain):
    """A chain whose weights are whole numbers."""

    def totals(self, amounts: list[int], steps: int) -> Iterable[tuple[int, Weight]]:
        return _totals(self, amounts, steps)


def _totals(chain: Chain, amounts: list[int], steps: int) -> Iterable[tuple[int, Weight]]:
    used = {amounts[tally] for step in chain.steps for tally in step.tallies}
    low, width = min(used), max(used) - min(used)
    rows: list[tuple[Weight, Row]] = []
    for step in chain.steps:
        row = {target: fmpz_poly() for target in step.targets}
        for _, target, tally, w in step.leaves:
            row[target][amounts[tally] - low] += w
        rows.append((step.total, row))
    rows += [(1, {})] * (len(chain.model.states) - len(rows))  # play gets there last, if at all
    per_word = _DIRECT if width < _FEW_TERMS else _TRANSFORM
    mass, left = _leap(chain, rows, steps, width, per_word)
    meter = Meter("This total", left, power=2)
    for done in progress(range(1, left + 1), "Stepping"):
        weights, bottom = mass = chain.advance(rows, mass)
        moves, bits = len(weights) * chain.fan, bottom.bit_length()
        terms = max(map(len, weights.values()))
        meter.add(4 * MOVE * moves, per_word * moves * terms * (1 + bits / 64))
        if done % 64 == 0:
            check_memory(len(weights) * (1 + width * steps), bits * steps // done)
        check_memory(len(weights) * terms, 64 + bits)
    return enumerate(sum(mass[0].values(), fmpz_poly()).coeffs(), low * steps)


def _leap(chain: Chain, rows: Rows, steps: int, width: int, per_word: int) -> tuple[Mass, int]:
    """The mass after all the steps and none left, if squaring is quicker; or else the start.

    Squaring the rows makes one step of two. It fills them up, so it pays only with few states.
    """
    size, mass = len(rows), ({0: 1}, 1)
    bits = chain.scales([total for total, _ in rows])[1].bit_length()

    def cost(span: int, each: int = _TRANSFORM) -> float:
        """Of one product that covers so many steps."""
        return float(4 * MOVE + each * (1 + width * span) * (1 + bits * span / 64))

    def with_squarings(n: int) -> float:
        return size * size * (size * cost(1 << n) * 4 / 3 + (steps >> n) * cost(steps) / 2)

    squarings = min(range(1, max(steps.bit_length(), 2)), key=with_squarings)
    plainly = sum(len(row) for _, row in rows) * steps * cost(steps, per_word) / 3
    if 5 * with_squarings(squarings) > plainly:  # the estimates are rough
        return mass, steps
    check_memory((_SCRATCH + size**2) * (1 + width * steps), bits * steps)
    check_work("This total", with_squarings(squarings))
    for place in progress(range(squarings), "Stepping"):
        if steps >> place & 1:
            mass = chain.advance(rows, mass)
        twice = (chain.advance(rows, (row, total)) for total, row in rows)
        rows = [(total, row) for row, total in twice]
    for _ in progress(range(steps >> squarings), "Stepping"):
        mass = chain.advance(rows, mass)
    return mass, 0
