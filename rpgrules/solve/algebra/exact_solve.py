"""Exact solution of a chain's equations, one component at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from flint import fmpz

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Numbered
from rpgrules.common.limits import check_memory
from rpgrules.common.progress import progress
from rpgrules.solve.algebra.elimination import Row, eliminate

T = TypeVar("T")
ByState = Numbered[T] | Mapping[int, T]
Blocks = Sequence[Sequence[int]]
"""Groups of unknowns, in the order that they are solved in."""


class Solved(Protocol):
    """A system of equations that has been solved."""

    def sums(self, rows: Sequence[Row]) -> tuple[list[Weight], Weight]:
        """Each row's weighted sum of the unknowns, as numerators over one denominator."""


def lcm(values: Iterable[Weight], one: Weight = fmpz(1)) -> Weight:
    """The least common multiple of flint numbers or polynomials."""
    common = one
    for value in values:
        common = value if common == 1 else common * (value // common.gcd(value))
    return common


class ExactSolution:
    """Solves `diagonal[i] * x[i] = rhs[i] + sum(w * x[j] for j, w in rows[i].items())`.

    `blocks` are solved in turn, and an unknown that is in none counts as 0. Each block keeps
    numerators over one denominator; `one` says whether they are numbers or polynomials.
    """

    def __init__(
        self, blocks: Blocks, diagonal: ByState[Weight], rows: ByState[Row], rhs: Row, one: Weight
    ) -> None:
        self._one = one
        self._known: dict[int, tuple[Weight, int]] = {}  # numerator and block
        self._bottoms: list[Weight] = []
        bits = 0
        latest = None  # a rule with a counter repeats one component, which is then eliminated once
        for block in progress(blocks, "Solving"):
            tops, bottom = self.sums([rows[i] for i in block])
            tops = [
                top + rhs[i] * bottom if i in rhs else top
                for i, top in zip(block, tops, strict=True)
            ]
            if len(block) == 1:
                divisor = diagonal[block[0]]
            else:
                place = {state: i for i, state in enumerate(block)}
                inner = [{place[j]: w for j, w in rows[i].items() if j in place} for i in block]
                system = [diagonal[i] for i in block], inner
                if system != latest:
                    latest, solver = system, eliminate(*system, one)
                tops, divisor = solver(tops)
            common = bottom = bottom * divisor
            for top in tops:
                if common != 1:
                    common = common.gcd(top)
            for i, top in zip(block, tops, strict=True):
                self._known[i] = top // common, len(self._bottoms)
            self._bottoms.append(bottom // common)
            if isinstance(bottom, fmpz):
                bits += (len(block) + 1) * bottom.bit_length()
                check_memory(1, bits)

    def sums(self, rows: Sequence[Row]) -> tuple[list[Weight], Weight]:
        known, bottoms = self._known, self._bottoms
        parts: list[Row] = []
        for row in rows:
            part: Row = {}
            for j, w in row.items():
                if j in known:
                    top, block = known[j]
                    part[block] = part[block] + top * w if block in part else top * w
            parts.append(part)
        blocks = set().union(*parts)
        bottom, zero = lcm([bottoms[block] for block in blocks], self._one), self._one * 0
        scale = {block: bottom // bottoms[block] for block in blocks}
        return [sum((top * scale[b] for b, top in part.items()), zero) for part in parts], bottom
