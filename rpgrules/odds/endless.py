"""Distributions over whole numbers that have no last outcome."""

from __future__ import annotations

import bisect
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NoReturn

import sympy

from rpgrules.common import checks, slips
from rpgrules.common.exact import Number, fraction, is_formula, is_number, tidy
from rpgrules.common.limits import check_size, check_work
from rpgrules.common.outcomes import NEVER
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.rounding import reaches

_TAIL = sympy.Rational(1, 1000)  # a table stops where this much is left, and says so
_MOST_LISTED = 300
_FORMULAS_LISTED = 6
_CLEARLY = sympy.Rational(1, 10**9)  # a margin that no rounding of floats accounts for
_ARITHMETIC = 30_000  # basic operations in working out one exact chance and adding it on


class Endless(Odds):
    """A subclass gives `_at_most`, `mean`, `variance` and `_key`; the other answers follow.

    One that holds floats also gives `_exactly` and `_later`, since it must not subtract.
    """

    _low: int | None = 0
    """No outcome is below this; None where there is no lowest outcome."""

    @abstractmethod
    def _at_most(self, n: int) -> Number: ...

    @abstractmethod
    def _key(self) -> Any:
        """Something that is equal only for equal odds."""

    def _exactly(self, n: int) -> Number:
        return tidy(self.at_most(n) - self.at_most(n - 1))

    def _later(self, n: int) -> Number:
        """The chance of an outcome above `n`, NEVER aside."""
        return tidy(1 - self._never() - self.at_most(n))

    def _at_least(self, n: int) -> Number:
        return tidy(1 - self.at_most(n - 1))

    def _never(self) -> Number:
        """The chance of waiting for ever."""
        return sympy.S.Zero

    def _high(self) -> int | None:
        """No outcome but NEVER is above this; None where there is no highest outcome."""
        return None

    def _rounded(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        self._doubt_comparison(other)
        return self is other or (type(other) is type(self) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash((type(self), self._low))

    def at_most(self, n: Any) -> Number:
        n = math.floor(self._bound(n))
        return sympy.S.Zero if self._low is not None and n < self._low else self._at_most(int(n))

    def at_least(self, n: Any) -> Number:
        return self._at_least(math.ceil(fraction(self._bound(n))))

    def _chance(self, outcome: Any) -> Number | None:
        if outcome is NEVER or outcome is sympy.oo:
            return self._never()
        return self._exactly(int(outcome)) if isinstance(outcome, int) else None

    def _missing(self, outcome: Any) -> Number:
        if not is_number(outcome):
            slips.warn(
                f"The outcomes are whole numbers, so the chance of {brief(outcome)} is 0. Ask for "
                "one number, or for at_least(n) or at_most(n)."
            )
        return sympy.S.Zero

    def _quantile(self, q: Number) -> Any:
        if self._symbolic():
            raise TypeError("quantile needs chances that are numbers: give the symbols values")
        if q == 0 and self._low is None:
            return -sympy.oo
        if self._rounded() and q in (0, 1):  # the chances there may be too small for a float
            return self._ends()[q]

        def reached(n: int) -> bool:
            below = self.at_most(n)
            if self._rounded():
                return reaches(q, below, self.at_least(n + 1))
            return bool(below > 0 and below >= q)

        never = self._never()
        if self._rounded() and never:
            beyond = not reaches(q * (1 + _CLEARLY), self._later((self._low or 0) - 1), never)
        else:
            beyond = q >= 1 - never
        if beyond and ((last := self._high()) is None or not reached(last)):
            return sympy.oo
        low = high = self._low or 0
        while reached(low):
            low -= 1 + high - low
        while not reached(high):
            high += 1 + (high - low) // 2
        return low + bisect.bisect_left(range(low, high), True, key=reached)

    def _ends(self) -> tuple[Any, Any]:
        """The lowest and highest outcomes, where NEVER counts as infinite."""
        return self.quantile(0), self.quantile(1)

    def _symbolic(self) -> bool:
        return is_formula(self.mean()) or is_formula(self._never())

    def _numeric(self) -> bool:
        return True

    def _listing(self) -> tuple[dict[Any, Number], dict[str, Number]]:
        never = self._never()
        if self._symbolic() or (never and self.quantile(0) is sympy.oo):
            low = self._low or 0
            high = low + _FORMULAS_LISTED - 1
        else:
            low = self.quantile(_TAIL if self._low is None else 0)
            enough = (self._later(low - 1) if never else 1) * (1 - _TAIL)
            edge = range(low, low + _MOST_LISTED)
            high = next((n for n in edge if self.at_most(n) >= enough), edge[-1])
        beyond = {
            f"under {low}": self.at_most(low - 1),
            f"over {high}": self._later(high),
            str(NEVER): never,
        }
        listed = {n: self.chance(n) for n in range(low, high + 1)}
        return listed, {label: chance for label, chance in beyond.items() if chance != 0}

    def capped(self, high: int) -> Distribution:
        high = checks.whole("high", high)
        if self._low is None:
            raise ValueError("capped needs a lowest outcome, and this distribution has none")
        if high <= self._low:
            return Distribution({high: 1})
        last = self._high()
        stop = high if last is None else min(high, last + 1)
        check_size("This distribution", stop - self._low)
        top = self.at_least(high)  # the farthest chance is the longest fraction
        bits = top.q.bit_length() if isinstance(top, sympy.Rational) else 0
        check_size("This distribution", stop - self._low, bits)
        chances = self._first(self._low, stop) | {high: top}
        if self._rounded():
            return Distribution._of((n, float(p)) for n, p in chances.items() if p)
        return Distribution(chances)

    def _first(self, low: int, stop: int) -> dict[int, Number]:
        """The chance of each outcome from the lowest up to `stop`."""
        return {n: self._exactly(n) for n in progress(range(low, stop), "Listing")}

    def _refuse(self, what: str) -> NoReturn:
        raise TypeError(
            f"{what} needs a last outcome, and this distribution has none. "
            "capped(n) gives one in which everything above n counts as n"
        )

    def map(self, f: Callable[[Any], Any]) -> Distribution:
        self._refuse("map")

    def given(self, test: Callable[[Any], Any]) -> Distribution:
        self._refuse("given")

    def to_scipy(self) -> Any:
        """Refused: cap the distribution first."""
        self._refuse("to_scipy")

    def __add__(self, other: Any) -> Odds:
        other = Distribution({other: 1}) if is_number(other) else adopted(other)
        return Sum(self, other) if isinstance(other, Endless | Distribution) else NotImplemented

    def _series(self) -> Any:
        """The same odds as a `Series`, or None if they cannot be one."""
        return None

    def _times(self, factor: int) -> Endless:
        return Scaled(self, factor)

    def _floored(self, by: int) -> Any:
        return Floored(self, by)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other := adopted(other), Distribution):
            check_size("This product", 1000 * len(other) ** 2)
            return other.then(lambda factor: self * factor)
        if isinstance(other, Endless):
            self._refuse("Multiplying by another endless roll")
        factor = checks.whole("the multiplier of an endless distribution", other)
        return self._times(factor) if factor else Distribution({0: 1})

    def __floordiv__(self, other: Any) -> Any:
        if not (by := checks.whole("the divisor of an endless distribution", other)):
            raise ZeroDivisionError("An endless distribution cannot be divided by 0")
        return self._floored(by) if by > 0 else (self * -1) // -by

    def __truediv__(self, other: Any) -> NoReturn:
        self._refuse("Dividing, other than with //,")

    __mod__ = __truediv__

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + adopted(other) * -1

    def __rsub__(self, other: Any) -> Any:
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

    def _key(self) -> Any:
        return self._a, self._b

    def _over(self, n: int, ask: Callable[[int], Number]) -> Number:
        """The sum of chance(k) * ask(n - k), over the second roll's k that leave room for n."""
        b, outcomes = self._b, range(self._b_low, n - self._a_low + 1)
        ks = [k for k in b if k in outcomes] if isinstance(b, Distribution) else outcomes
        check_work("The chance of so high a sum", len(ks) * (_ARITHMETIC + 50 * n), "Ask for less")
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

    def _series(self) -> Any:
        a, b = (
            self._a._series(),
            self._b if isinstance(self._b, Distribution) else self._b._series(),
        )
        return None if a is None or b is None else (a + b)._series() if a.of(b) else None

    def _rounded(self) -> bool:
        return self._a._rounded() or self._b._rounded()

    def _number(self, value: Number) -> Number:
        return float(value) if self._rounded() else tidy(value)

    def _ends(self) -> tuple[Any, Any]:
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

    def _key(self) -> Any:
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

    def _ends(self) -> tuple[Any, Any]:
        low, high = sorted(end * self._number for end in self._base._ends())
        return low, high

    def _series(self) -> Any:
        return (series := self._base._series()) and series._times(self._number)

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

    def _ends(self) -> tuple[Any, Any]:
        low, high = (x if abs(x) is sympy.oo else x // self._number for x in self._base._ends())
        return low, high

    def _series(self) -> Any:
        return (series := self._base._series()) and series.of(series._floored(self._number))

    def _moment(self, name: str) -> Number:
        if self._never() != 0:
            return sympy.oo
        if (series := self._series()) is None:
            self._refuse(f"With formulas or floats, the {name} after //")
        return getattr(series, name)()

    def mean(self) -> Number:
        return self._moment("mean")

    def variance(self) -> Number:
        return self._moment("variance")
