"""Arithmetic on distributions that have no last outcome. Each result is worked out on demand."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

import sympy

from rpgrules.common import checks
from rpgrules.common.exact import Number, is_number, tidy
from rpgrules.common.limits import check_size, check_work
from rpgrules.common.outcomes import NEVER
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.faces import Outcome
from rpgrules.odds.tails import Tailed

# Basic operations in working out one exact chance and adding it on: a fixed part for sympy, and a
# part for each unit of the outcome, as fractions grow longer down the tail.
_ARITHMETIC, _PER_UNIT = 30_000, 50
_MULTIPLE = 1000
"""The terms charged for each pair of multiples in a product, whose denominators all multiply."""


class Endless(Tailed):
    """An endless distribution that can be added to, multiplied and divided."""

    def _operand(self, other: object) -> Outcome:
        return self._composer.as_roll(other) if isinstance(other, str) else adopted(other)

    def __add__(self, other: object) -> Odds:
        other = Distribution({other: 1}) if is_number(other) else self._operand(other)
        return Sum(self, other) if isinstance(other, Endless | Distribution) else NotImplemented

    def _series(self) -> Endless | None:
        """The same odds in closed form, as a `Series`, or None if they have none."""
        return None

    def _times(self, factor: int) -> Endless:
        return Scaled(self, factor)

    def _floored(self, by: int) -> Endless:
        return Floored(self, by)

    def __mul__(self, other: object) -> Odds:
        if isinstance(other := self._operand(other), Distribution):
            check_size("This product", _MULTIPLE * len(other) ** 2)
            return other.then(lambda factor: self * factor)
        if isinstance(other, Endless):
            self._refuse("Multiplying by another endless roll")
        factor = checks.whole("the multiplier of an endless distribution", other)
        return self._times(factor) if factor else Distribution({0: 1})

    def __floordiv__(self, other: object) -> Odds:
        if not (by := checks.whole("the divisor of an endless distribution", other)):
            raise ZeroDivisionError("An endless distribution cannot be divided by 0")
        return self._floored(by) if by > 0 else (self * -1) // -by

    def __truediv__(self, other: object) -> NoReturn:
        self._refuse("Dividing, other than with //,")

    __mod__ = __truediv__

    def __radd__(self, other: object) -> Odds:
        return self + other

    def __rmul__(self, other: object) -> Odds:
        return self * other

    def __neg__(self) -> Odds:
        return self * -1

    def __abs__(self) -> Odds:
        if self._low is not None and self._low >= 0:
            return self
        if (series := self._series()) is None:
            self._refuse("With formulas or floats, abs")
        return abs(series)

    def __sub__(self, other: object) -> Odds:
        negated: object = self._operand(other) * -1
        return self + negated

    def __rsub__(self, other: object) -> Odds:
        return -self + other


class Sum(Endless):
    """An endless distribution plus a separate roll. Both have a lowest outcome."""

    def __init__(self, first: Endless, second: Endless | Distribution) -> None:
        if isinstance(second, Distribution) and all(isinstance(x, int) for x in second):
            low = min(second)
        else:
            low = second._low if isinstance(second, Endless) else None
        if low is None or first._low is None:
            self._refuse("Adding anything but whole numbers with a lowest value")
        self._a, self._b = first, second
        self._b_low, self._a_low = low, first._low
        self._low = low + first._low

    def _key(self) -> object:
        return self._a, self._b

    def _over(self, n: int, ask: Callable[[int], Number]) -> Number:
        """The sum of chance(k) * ask(n - k), over the second roll's k that leave room for n."""
        b, outcomes = self._b, range(self._b_low, n - self._a_low + 1)
        ks = [k for k in b if k in outcomes] if isinstance(b, Distribution) else outcomes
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
        enough = b._later(room) if isinstance(b, Endless) else b.at_least(room + 1)
        ends = self._a._later(self._a_low - 1)
        return self._number(self._over(n, self._a._later) + enough * ends)

    def _first(self, low: int, stop: int) -> dict[int, Number]:
        both = self._a.capped(stop - self._b_low) + self._b.capped(stop - self._a_low)
        return {n: chance for n, chance in both.items() if n < stop}

    def _never(self) -> Number:
        a, b = self._a._never(), self._b._chance(NEVER) or 0
        return self._number(a + b - a * b)

    def _series(self) -> Endless | None:
        a = self._a._series()
        if isinstance(self._b, Endless):
            b: Odds | None = self._b._series()
        else:
            b = self._b if self._b._span() else None
        if a is None or b is None:
            return None
        total = a + b
        assert isinstance(total, Endless)
        return total

    def _rounded(self) -> bool:
        return self._a._rounded() or self._b._rounded()

    def _number(self, value: Number) -> Number:
        return float(value) if self._rounded() else tidy(value)

    def _ends(self) -> tuple[Number, Number]:
        lowest, highest = (self._a.quantile(q) + self._b.quantile(q) for q in (0, 1))
        return lowest, highest

    def _high(self) -> int | None:
        a = self._a._high()
        b = max(self._b) if isinstance(self._b, Distribution) else self._b._high()
        return None if a is None or b is None else a + b

    def mean(self) -> Number:
        return tidy(self._a.mean() + self._b.mean())

    def variance(self) -> Number:
        return tidy(self._a.variance() + self._b.variance())


class _Derived(Endless):
    """An endless distribution with a whole number applied to it."""

    def __init__(self, base: Endless, number: int) -> None:
        self._base, self._number = base, number

    def _key(self) -> object:
        return self._base, self._number

    def _never(self) -> Number:
        return self._base._never()

    def _symbolic(self) -> bool:
        return self._base._symbolic()

    def _rounded(self) -> bool:
        return self._base._rounded()


class Scaled(_Derived):
    """Times a number. Only one that is sure to end can be turned round."""

    def __init__(self, base: Endless, number: int) -> None:
        super().__init__(base, number)
        if number < 0 and base._never() != 0:
            self._refuse("Subtracting a wait that may never end")
        edge = base._low if number > 0 else base._high()
        self._low = None if edge is None else edge * number

    def _at_most(self, n: int) -> Number:
        ask = self._base.at_most if self._number > 0 else self._base.at_least
        return ask(sympy.Rational(n, self._number))

    def _at_least(self, n: int) -> Number:
        ask = self._base.at_least if self._number > 0 else self._base.at_most
        return ask(sympy.Rational(n, self._number))

    def _exactly(self, n: int) -> Number:
        return self._base.chance(sympy.Rational(n, self._number))

    def _later(self, n: int) -> Number:
        return self._base._later(n // self._number) if self._number > 0 else self._at_least(n + 1)

    def _high(self) -> int | None:
        edge = self._base._high() if self._number > 0 else self._base._low
        return None if edge is None else edge * self._number

    def _ends(self) -> tuple[Number, Number]:
        low, high = sorted(end * self._number for end in self._base._ends())
        return low, high

    def _series(self) -> Endless | None:
        series = self._base._series()
        return None if series is None else series._times(self._number)

    def mean(self) -> Number:
        return tidy(self._base.mean() * self._number)

    def variance(self) -> Number:
        return tidy(self._base.variance() * self._number**2)


class Floored(_Derived):
    """Divided by a number above 0, and rounded down."""

    def __init__(self, base: Endless, number: int) -> None:
        super().__init__(base, number)
        self._low = None if base._low is None else base._low // number

    def _at_most(self, n: int) -> Number:
        return self._base.at_most((n + 1) * self._number - 1)

    def _at_least(self, n: int) -> Number:
        return self._base.at_least(n * self._number)

    def _exactly(self, n: int) -> Number:
        if not self._rounded():
            return super()._exactly(n)
        return sum(map(self._base.chance, range(n * self._number, (n + 1) * self._number)))

    def _later(self, n: int) -> Number:
        return self._base._later((n + 1) * self._number - 1)

    def _high(self) -> int | None:
        return None if (high := self._base._high()) is None else high // self._number

    def _ends(self) -> tuple[Number, Number]:
        low, high = (x if abs(x) is sympy.oo else x // self._number for x in self._base._ends())
        return low, high

    def _series(self) -> Endless | None:
        series = self._base._series()
        return None if series is None else series._floored(self._number)

    def _closed_form(self, question: str) -> Endless:
        if (series := self._series()) is None:
            self._refuse(f"With formulas or floats, the {question} after //")
        return series

    def mean(self) -> Number:
        return sympy.oo if self._never() != 0 else self._closed_form("mean").mean()

    def variance(self) -> Number:
        return sympy.oo if self._never() != 0 else self._closed_form("variance").variance()
