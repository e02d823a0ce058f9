"""Distributions over whole numbers that have no last outcome."""

from __future__ import annotations

import bisect
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NoReturn

import sympy

from rpgrules.odds import checks
from rpgrules.odds.base import NEVER, Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.exact import Number, canonical, is_formula, is_number, tidy

_TAIL = sympy.Rational(1, 1000)  # a table stops where this much is left, and says so
_MOST_LISTED = 300
_FORMULAS_LISTED = 6


class Endless(Odds):
    """A subclass gives `_at_most`, `mean` and `variance`; the other answers follow, exactly."""

    _low: int | None = 0
    """No outcome is below this; None where there is no lowest outcome."""

    @abstractmethod
    def _at_most(self, n: int) -> Number: ...

    def _never(self) -> Number:
        """The chance of waiting for ever."""
        return sympy.S.Zero

    def _high(self) -> int | None:
        """No outcome but NEVER is above this; None where there is no highest outcome."""
        return None

    def at_most(self, n: Any) -> Number:
        n = math.floor(checks.number("n", n))
        return sympy.S.Zero if self._low is not None and n < self._low else self._at_most(int(n))

    def at_least(self, n: Any) -> Number:
        return tidy(1 - self.at_most(math.ceil(checks.number("n", n)) - 1))

    def chance(self, outcome: Any) -> Number:
        outcome = canonical(outcome)
        if outcome is NEVER or outcome is sympy.oo:
            return self._never()
        if not isinstance(outcome, int):
            return sympy.S.Zero
        return tidy(self.at_most(outcome) - self.at_most(outcome - 1))

    def quantile(self, q: Any) -> Any:
        q = checks.number("q", q, 0, 1)
        if self._symbolic():
            raise TypeError("quantile needs chances that are numbers: give the symbols values")
        if q == 0 and self._low is None:
            return -sympy.oo

        def reached(n: int) -> bool:
            below = self.at_most(n)
            return bool(below > 0 and below >= q)

        if q >= 1 - self._never() and ((last := self._high()) is None or not reached(last)):
            return sympy.oo
        low = high = self._low or 0
        while reached(low):
            low -= 1 + high - low
        while not reached(high):
            high += 1 + (high - low) // 2
        return low + bisect.bisect_left(range(low, high), True, key=reached)

    def _symbolic(self) -> bool:
        return is_formula(self.mean()) or is_formula(self._never())

    def _numeric(self) -> bool:
        return True

    def _listing(self) -> tuple[dict[Any, Number], dict[str, Number]]:
        never = self._never()
        if self._symbolic() or never == 1:
            low = self._low or 0
            high = low + _FORMULAS_LISTED - 1
        else:
            low = self.quantile(_TAIL if self._low is None else 0)
            enough = (1 - never) * (1 - _TAIL)
            edge = range(low, low + _MOST_LISTED)
            high = next((n for n in edge if self.at_most(n) >= enough), edge[-1])
        beyond = {
            f"under {low}": self.at_most(low - 1),
            f"over {high}": tidy(1 - never - self.at_most(high)),
            str(NEVER): never,
        }
        listed = {n: self.chance(n) for n in range(low, high + 1)}
        return listed, {label: chance for label, chance in beyond.items() if chance != 0}

    def capped(self, high: int) -> Distribution:
        high = checks.whole("high", high)
        if self._low is None:
            raise ValueError("capped needs a lowest outcome, and this distribution has none")
        top = self.at_least(high)
        return Distribution({n: self.chance(n) for n in range(self._low, high)} | {high: top})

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
        other = Distribution({other: 1}) if is_number(other) else other
        return Sum(self, other) if isinstance(other, Odds) else NotImplemented

    def __mul__(self, other: Any) -> Odds:
        self._refuse("Multiplying or subtracting")

    def __truediv__(self, other: Any) -> NoReturn:
        self._refuse("Dividing")

    __floordiv__ = __mod__ = __truediv__

    def __radd__(self, other: Any) -> Any:
        return self + other

    def __rmul__(self, other: Any) -> Any:
        return self * other

    def __neg__(self) -> Odds:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return -self + other


class Sum(Endless):
    """An endless distribution plus a separate roll. Both have a lowest outcome."""

    def __init__(self, first: Endless, second: Odds) -> None:
        if isinstance(second, Distribution) and all(isinstance(x, int) for x in second):
            low = min(second)
        else:
            low = second._low if isinstance(second, Endless) else None
        if low is None or first._low is None:
            self._refuse("Adding anything but whole numbers with a lowest value")
        self._first, self._second = first, second
        self._second_low, self._first_low = low, first._low
        self._low = low + first._low

    def _at_most(self, n: int) -> Number:
        second = self._second
        outcomes = range(self._second_low, n - self._first_low + 1)
        parts = second if isinstance(second, Distribution) else outcomes
        return tidy(sum(second.chance(k) * self._first.at_most(n - k) for k in parts))

    def _never(self) -> Number:
        return tidy(1 - (1 - self._first._never()) * (1 - self._second.chance(NEVER)))

    def _high(self) -> int | None:
        second = self._second
        a = self._first._high()
        b = second._high() if isinstance(second, Endless) else second.quantile(1)
        return None if a is None or b is None else a + b

    def mean(self) -> Number:
        return tidy(self._first.mean() + self._second.mean())

    def variance(self) -> Number:
        return tidy(self._first.variance() + self._second.variance())
