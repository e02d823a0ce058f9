"""The answers of a distribution over whole numbers that has no last outcome."""

from __future__ import annotations

import bisect
import math
from abc import abstractmethod
from collections.abc import Callable
from typing import NoReturn

import sympy

from rpgrules.common import checks
from rpgrules.common.exact import Number, fraction, is_formula, is_number, tidy
from rpgrules.common.outcomes import NEVER
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.odds.base import Listing, Odds
from rpgrules.odds.faces import Outcome, Test
from rpgrules.odds.float_accuracy import reaches
from rpgrules.odds.series import refuse_endless

_TAIL = sympy.Rational(1, 1000)  # a table stops where this much is left, and says so
_MOST_LISTED = 300  # or here, since the bars of a wider chart would be too thin to see
_FORMULAS_LISTED = 6  # formulas have no size to stop at, and a few show their pattern
_CLEARLY = sympy.Rational(1, 10**9)  # a margin that no rounding of floats accounts for


class Tail(Odds):
    """A subclass gives `_at_most`, `mean`, `variance` and `_key`; the other answers follow.

    One that holds floats also gives `_exactly` and `_later`, since it must not subtract.
    """

    _low: int | None = 0
    """No outcome is below this; None where there is no lowest outcome."""

    @abstractmethod
    def _at_most(self, n: int) -> Number: ...

    @abstractmethod
    def _key(self) -> object:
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
        self._check_equality(other)
        return self is other or (type(other) is type(self) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash((type(self), self._low))

    def at_most(self, n: Number) -> Number:
        n = math.floor(checks.number("n", n))
        return sympy.S.Zero if self._low is not None and n < self._low else self._at_most(int(n))

    def at_least(self, n: Number) -> Number:
        return self._at_least(math.ceil(fraction(checks.number("n", n))))

    def _chance(self, outcome: Outcome) -> Number | None:
        if outcome is NEVER or outcome is sympy.oo:
            return self._never()
        return self._exactly(int(outcome)) if isinstance(outcome, int) else None

    def _missing(self, outcome: Outcome) -> Number:
        if not is_number(outcome):
            raise ValueError(
                f"The outcomes are whole numbers, and {brief(outcome)} is not. Ask for one "
                "number, or for at_least(n) or at_most(n)"
            )
        return sympy.S.Zero

    def _quantile(self, q: Number) -> Number:
        if self._symbolic():
            raise TypeError("quantile needs chances that are numbers: give the symbols values")
        if q == 0 and self._low is None:
            return -sympy.oo
        if self._rounded() and q in (0, 1):  # the chances there may be too small for a float
            lowest, highest = self._ends()
            return lowest if q == 0 else highest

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
        if beyond:
            last = self._high()
            if last is None or not reached(last):
                return sympy.oo
        low = high = self._low or 0
        while reached(low):
            low -= 1 + high - low
        while not reached(high):
            high += 1 + (high - low) // 2
        return low + bisect.bisect_left(range(low, high), True, key=reached)

    def _ends(self) -> tuple[Number, Number]:
        """The lowest and highest outcomes, where NEVER counts as infinite."""
        return self.quantile(0), self.quantile(1)

    def _symbolic(self) -> bool:
        return is_formula(self.mean()) or is_formula(self._never())

    def _numeric(self) -> bool:
        return True

    def _listing(self) -> Listing:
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
        return Listing(listed, {label: p for label, p in beyond.items() if p != 0})

    def _first(self, low: int, stop: int) -> dict[int, Number]:
        """The chance of each outcome from the lowest up to `stop`."""
        return {n: self._exactly(n) for n in progress(range(low, stop), "Listing")}

    def map(self, f: Callable[[Outcome], Outcome]) -> NoReturn:
        refuse_endless("map")

    def given(self, test: Test) -> NoReturn:
        refuse_endless("given")

    def to_scipy(self) -> NoReturn:
        """Refused: cap the distribution first."""
        refuse_endless("to_scipy")
