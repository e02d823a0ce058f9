"""Arithmetic on endless odds that have no closed form to hand, such as a game's length.

Each answer is worked out on demand, from the answers of the parts.
"""

from collections.abc import Callable
from typing import Any

import sympy

from rpgrules.common.exact import Number, ratio, tidy
from rpgrules.common.limits import check_work
from rpgrules.common.outcomes import NEVER
from rpgrules.odds.series import Series, refuse_endless
from rpgrules.odds.tails import Tail

# Basic operations in working out one exact chance and adding it on: a fixed part for sympy, and a
# part for each unit of the outcome, as fractions grow longer down the tail.
_ARITHMETIC, _PER_UNIT = 30_000, 50


class Sum(Tail):
    """An endless distribution plus a separate roll, endless or not. Both have a lowest outcome."""

    def __init__(self, first: Tail, second: Any) -> None:
        if isinstance(second, Tail):
            low = second._low
        else:
            low = min(second) if all(isinstance(x, int) for x in second) else None
        if low is None or first._low is None:
            refuse_endless("Adding anything but whole numbers with a lowest value")
        self._a, self._b = first, second
        self._b_low, self._a_low = low, first._low
        self._low = low + first._low

    def _key(self) -> object:
        return self._a, self._b

    def _over(self, n: int, ask: Callable[[int], Number]) -> Number:
        """The sum of chance(k) * ask(n - k), over the second roll's k that leave room for n."""
        b, outcomes = self._b, range(self._b_low, n - self._a_low + 1)
        ks = outcomes if isinstance(b, Tail) else [k for k in b if k in outcomes]
        check_work(
            "The chance of so high a sum", len(ks) * (_ARITHMETIC + _PER_UNIT * n), "Ask for less"
        )
        return tidy(sum((b.chance(k) * ask(n - k) for k in ks), sympy.S.Zero))

    def _at_most(self, n: int) -> Number:
        return self._number(self._over(n, self._a.at_most))

    def _exactly(self, n: int) -> Number:
        return self._number(self._over(n, self._a._exactly))

    def _at_least(self, n: int) -> Number:
        enough = self._b.at_least(n - self._a_low + 1)
        return self._number(self._over(n, self._a._at_least) + enough)

    def _later(self, n: int) -> Number:
        b, room = self._b, n - self._a_low
        enough = b._later(room) if isinstance(b, Tail) else b.at_least(room + 1)
        ends = self._a._later(self._a_low - 1)
        return self._number(self._over(n, self._a._later) + enough * ends)

    def _first(self, low: int, stop: int) -> dict[int, Number]:
        both: Any = self._a.capped(stop - self._b_low) + self._b.capped(stop - self._a_low)
        return {n: chance for n, chance in both.items() if n < stop}

    def _never(self) -> Number:
        a, b = self._a._never(), self._b._chance(NEVER) or 0
        return self._number(a + b - a * b)

    def _series(self) -> Series | None:
        a, b = self._a._series(), self._b._series()
        return None if a is None or b is None else a * b

    def _rounded(self) -> bool:
        return self._a._rounded() or self._b._rounded()

    def _number(self, value: Number) -> Number:
        return float(value) if self._rounded() else tidy(value)

    def _ends(self) -> tuple[Number, Number]:
        lowest, highest = (self._a.quantile(q) + self._b.quantile(q) for q in (0, 1))
        return lowest, highest

    def _high(self) -> int | None:
        a = self._a._high()
        b = self._b._high() if isinstance(self._b, Tail) else max(self._b)
        return None if a is None or b is None else a + b

    def mean(self) -> Number:
        return tidy(self._a.mean() + self._b.mean())

    def variance(self) -> Number:
        return tidy(self._a.variance() + self._b.variance())


class Rescaled(Tail):
    """Times a number, then divided by one above 0 and rounded down.

    Only a wait that is sure to end can be turned round.
    """

    def __init__(self, base: Tail, times: int, over: int) -> None:
        if times < 0 and base._never() != 0:
            refuse_endless("Subtracting a wait that may never end")
        self._base, self._times, self._over = base, times, over
        self._low = self._outcome(base._low if times > 0 else base._high())

    def _outcome(self, n: int | None) -> int | None:
        """What an outcome of the base becomes."""
        return None if n is None else n * self._times // self._over

    def _products(self, n: int) -> range:
        """The products that round down to `n`."""
        return range(n * self._over, (n + 1) * self._over)

    def _factor(self, product: int) -> Number:
        """What the base must show to give a product. An int is quicker to ask about."""
        return ratio(product, self._times) if product % self._times else product // self._times

    def _key(self) -> object:
        return self._base, self._times, self._over

    def _never(self) -> Number:
        return self._base._never()

    def _symbolic(self) -> bool:
        return self._base._symbolic()

    def _rounded(self) -> bool:
        return self._base._rounded()

    def _at_most(self, n: int) -> Number:
        ask = self._base.at_most if self._times > 0 else self._base.at_least
        return ask(self._factor(self._products(n)[-1]))

    def _at_least(self, n: int) -> Number:
        ask = self._base.at_least if self._times > 0 else self._base.at_most
        return ask(self._factor(self._products(n)[0]))

    def _exactly(self, n: int) -> Number:
        if self._over > 1 and not self._rounded():
            return super()._exactly(n)
        return sum(self._base.chance(self._factor(k)) for k in self._products(n))

    def _later(self, n: int) -> Number:
        if self._times < 0:
            return self._at_least(n + 1)
        return self._base._later(self._products(n)[-1] // self._times)

    def _high(self) -> int | None:
        return self._outcome(self._base._high() if self._times > 0 else self._base._low)

    def _ends(self) -> tuple[Number, Number]:
        ends = sorted(end * self._times for end in self._base._ends())
        low, high = (end if abs(end) is sympy.oo else end // self._over for end in ends)
        return low, high

    def _series(self) -> Series | None:
        series = self._base._series()
        if series is None:
            return None
        series = series.scaled(self._times)
        return series.floored(self._over) if self._over > 1 else series

    def _after_rounding(self, question: str) -> tuple[Number, Number]:
        """The mean and the variance, which only a closed form gives once there is rounding."""
        if self._never() != 0:
            return sympy.oo, sympy.oo
        series = self._series()
        if series is None:
            refuse_endless(f"With formulas or floats, the {question} after //")
        mean, variance = series.mean_and_variance()
        return ratio(mean.p, mean.q), ratio(variance.p, variance.q)

    def mean(self) -> Number:
        if self._over > 1:
            return self._after_rounding("mean")[0]
        return tidy(self._base.mean() * self._times)

    def variance(self) -> Number:
        if self._over > 1:
            return self._after_rounding("variance")[1]
        return tidy(self._base.variance() * self._times**2)
