"""Waiting times."""

from dataclasses import dataclass

import sympy
from flint import fmpq

from rpgrules.common.exact import Number, is_formula, tidy
from rpgrules.common.limits import check_size
from rpgrules.odds.endless import Endless
from rpgrules.odds.series import ONE, Series


@dataclass(frozen=True, repr=False, eq=False)
class Waiting(Endless):
    """Misses before the last of `hits` hits, where each try hits with chance `p`.

    `p` is a sympy number or formula. Add `hits` to count tries in place of misses.

    >>> Waiting(sympy.Rational(1, 4)).at_least(3)
    27/64
    """

    p: Number
    hits: int = 1

    def _at_most(self, n: int) -> Number:
        # More than n misses come first exactly when n + hits tries hold too few hits.
        p, tries = self.p, n + self.hits
        bits = 0 if is_formula(p) else p.q.bit_length() - 1
        check_size("The chance of so long a wait", 20 * self.hits, tries * bits)
        too_few = (
            sympy.binomial(tries, k) * p**k * (1 - p) ** (tries - k) for k in range(self.hits)
        )
        return tidy(1 - sum(too_few))

    def _key(self) -> tuple[Number, int]:
        return self.p, self.hits

    def _series(self) -> Series | None:
        if is_formula(self.p) or self.p == 0:
            return None
        return ONE.shifted(1).run_of(1 - fmpq(self.p.p, self.p.q)).times(self.hits)

    def _never(self) -> Number:
        return sympy.S.One if self.p == 0 else sympy.S.Zero

    def _high(self) -> int | None:
        return 0 if self.p == 1 else None

    def mean(self) -> Number:
        return sympy.oo if self.p == 0 else tidy(self.hits * (1 - self.p) / self.p)

    def variance(self) -> Number:
        return sympy.oo if self.p == 0 else tidy(self.mean() / self.p)
