"""Exploding dice and their sums, held whole as a ratio of polynomials."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_poly

from rpgrules.odds import checks
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.endless import Endless
from rpgrules.odds.exact import Number, is_number, ratio
from rpgrules.odds.limits import check_size

_ONE, _X = fmpq_poly([1]), fmpq_poly([0, 1])


class Series(Endless):
    """The chance of `n` is the coefficient of x**n in x**shift * top / (up * down).

    `up` has its roots outside the unit circle and makes the endless upper tail. `down` has its
    roots inside and makes the lower one, which only a subtracted exploding die has.
    """

    def __init__(self, top: Any, up: Any = _ONE, down: Any = _ONE, shift: int = 0) -> None:
        self._top, self._up, self._down, self._shift = top, up, down, shift
        self._low = shift if down.degree() == 0 else None

    @classmethod
    def of(cls, odds: Any) -> Series | None:
        """The same odds as a Series, where they can be one."""
        odds = Distribution({odds: 1}) if is_number(odds) else adopted(odds)
        if isinstance(odds, Distribution) and odds._span():
            weights, low = odds._polynomial()
            return cls(fmpq_poly(weights) / odds._total, shift=low)
        return odds if isinstance(odds, Series) else None

    @classmethod
    def exploding(cls, sides: int, on: int) -> Series:
        """A die that is rolled again and added for as long as it shows `on`."""
        stops = fmpq_poly([int(face != on) for face in range(1, sides + 1)])
        return cls(stops, sides - _X**on, shift=1)

    @classmethod
    def mixture(cls, parts: Iterable[tuple[Any, Any]]) -> Series:
        """One of several parts, given as (weight, odds) pairs.

        No part has an outcome below 0.
        """
        top, up = fmpq_poly(), _ONE
        for weight, odds in parts:
            part = cls.of(odds)
            assert part is not None and part._low is not None
            top = top * part._up + weight * part._top.left_shift(part._shift) * up
            up *= part._up
        return cls(top * up(1) / top(1), up)

    @cached_property
    def _tails(self) -> tuple[Any, Any]:
        """(a, b) with top / (up * down) = a / up + b / down: outcomes from 0 up, and below 0."""
        _, inverse, _ = self._up.xgcd(self._down)
        b = self._top * inverse % self._down
        return (self._top - b * self._up) // self._down, b

    def _at_most(self, n: int) -> Number:
        n -= self._shift
        upper, lower = self._tails
        below = lower(1) / self._down(1)
        if n >= 0:
            below += _coefficient(upper, self._up * (1 - _X), n)
        elif n < -1:  # take off the outcomes from n + 1 to -1, a power series in 1/x
            degree = self._down.degree()
            below -= _coefficient(_flip(lower, degree), _flip(self._down) * (1 - _X), -n - 1)
        return ratio(below.p, below.q)

    def _key(self) -> Any:
        bottom = self._up * self._down
        common = self._top.gcd(bottom)
        top, bottom = (self._top // common).coeffs(), bottom // common
        zeros = next(power for power, c in enumerate(top) if c)
        return fmpq_poly(top[zeros:]) / bottom[0], bottom / bottom[0], self._shift + zeros

    def __hash__(self) -> int:
        return hash(self.mean())

    def _first(self, low: int, stop: int) -> dict[int, Number]:
        # Dividing the reversed polynomials gives the first terms of the power series, reversed.
        last, bottom = stop - low - 1, self._up * self._down
        terms = _flip(self._top.truncate(last + 1), last + bottom.degree()) // _flip(bottom)
        weights, total = terms.numer(), terms.denom()
        return {low + n: ratio(weights[last - n], total) for n in range(last + 1)}

    def _high(self) -> int | None:
        if self._up.degree() > 0:
            return None
        return int(self._shift + self._top.degree() - self._down.degree())

    def _cumulants(self) -> tuple[Any, Any]:
        """Mean and variance. Both add over a product and subtract over a quotient."""
        mean, variance = fmpq(self._shift), fmpq(0)
        for sign, factor in ((1, self._top), (-1, self._up), (-1, self._down)):
            slope = factor.derivative()
            first = slope(1) / factor(1)
            mean += sign * first
            variance += sign * (slope.derivative()(1) / factor(1) + first - first**2)
        return mean, variance

    def mean(self) -> Number:
        mean, _ = self._cumulants()
        return ratio(mean.p, mean.q)

    def variance(self) -> Number:
        _, variance = self._cumulants()
        return ratio(variance.p, variance.q)

    def times(self, count: int) -> Series:
        """The sum of `count` separate rolls."""
        return Series(self._top**count, self._up**count, self._down**count, self._shift * count)

    def __add__(self, other: Any) -> Odds:
        b = Series.of(other)
        if b is None:
            return super().__add__(other)
        return Series(
            self._top * b._top, self._up * b._up, self._down * b._down, self._shift + b._shift
        )

    def __mul__(self, other: Any) -> Odds:
        factor = checks.whole("the multiplier of an endless distribution", other)
        top, up, down, shift = self._top, self._up, self._down, self._shift
        if factor == 0:
            return Distribution({0: 1})
        if factor < 0:
            shift = up.degree() + down.degree() - top.degree() - shift
            top, up, down = _flip(top), _flip(down), _flip(up)
        factor = abs(factor)
        check_size("This multiple", factor * max(map(len, (top, up, down))))
        power = _X**factor
        return Series(top(power), up(power), down(power), shift * factor)


def _flip(polynomial: Any, degree: int | None = None) -> Any:
    """x**degree * polynomial(1/x)."""
    degree = polynomial.degree() if degree is None else degree
    return fmpq_poly([polynomial[power] for power in range(degree, -1, -1)])


def _coefficient(top: Any, bottom: Any, n: int) -> Any:
    """The coefficient of x**n in top / bottom, by halving n (Bostan and Mori's method)."""
    check_size("The chance of so high a roll", min(n, len(bottom)) + 1, 4 * n)
    while n:
        top, bottom = top.truncate(n + 1), bottom.truncate(n + 1)
        mirror = fmpq_poly([-c if i % 2 else c for i, c in enumerate(bottom.numer().coeffs())])
        top, bottom = _every_other(top * mirror, n % 2), _every_other(bottom * mirror, 0)
        top, bottom = top / bottom[0], bottom / bottom[0]
        n //= 2
    return top[0] / bottom[0]


def _every_other(polynomial: Any, start: int) -> Any:
    return fmpq_poly(polynomial.numer().coeffs()[start::2], polynomial.denom())
