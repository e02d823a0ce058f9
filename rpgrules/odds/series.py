"""Exploding dice and their sums, held whole as a ratio of polynomials."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_poly

from rpgrules.common.exact import Number, is_number, ratio
from rpgrules.common.limits import check_size
from rpgrules.odds.distribution import Distribution, adopted
from rpgrules.odds.endless import Endless

_ONE, _X = fmpq_poly([1]), fmpq_poly([0, 1])


class Series(Endless):
    """The chance of `n` is the coefficient of x**n in x**shift * top / (up * down).

    `up` has its roots outside the unit circle and makes the endless upper tail. `down` has its
    roots inside and makes the lower one, which only a subtracted exploding die has.
    """

    def __init__(self, top: Any, up: Any = _ONE, down: Any = _ONE, shift: int = 0) -> None:
        self._top, self._up, self._down, self._shift = top, up, down, shift
        self._low = shift if down.degree() == 0 else None
        self._known: dict[int, Number] = {}

    @classmethod
    def of(cls, odds: Any) -> Series | None:
        """The same odds as a Series, where they can be one."""
        odds = Distribution({odds: 1}) if is_number(odds) else adopted(odds)
        if isinstance(odds, Distribution) and odds._span():
            weights, low = odds._polynomial()
            return cls(fmpq_poly(weights) / odds._total, shift=low)
        return odds._series() if isinstance(odds, Endless) else None

    @classmethod
    def needed(cls, odds: Any) -> Series:
        """The same, where nothing else will do."""
        if (series := cls.of(odds)) is None:
            raise TypeError(
                "With an endless roll, this needs whole numbers with exact chances. Use capped(n)"
            )
        return series

    @classmethod
    def fitted(cls, chances: Callable[[int], Iterable[Any]], order: int, lead: int) -> Series:
        """From its first `chances`, if after `lead` they follow a recurrence of this order."""
        check_size("This endless roll", 2 * order + lead, 300 * order**2)
        count = 2 * order + lead
        # Euclid's algorithm, stopped halfway, gives the one ratio that starts with these terms.
        a, b, before, up = _X**count, fmpq_poly(list(chances(count))), fmpq_poly(), _ONE
        while b.degree() >= order + lead:
            quotient, rest = divmod(a, b)
            scale = rest[rest.degree()] if rest else 1
            a, b, before, up = b, rest / scale, up, (before - quotient * up) / scale
        return cls(b, up)

    @classmethod
    def blend(cls, parts: Iterable[tuple[Any, Series]]) -> Series:
        """The sum of the parts' chances, each times its weight, whatever they then add up to."""
        top, up, down, shift = fmpq_poly(), _ONE, _ONE, None
        for weight, part in parts:
            more = weight * part._top
            if part._up != up or part._down != down:
                ups, downs = up.gcd(part._up), down.gcd(part._down)
                more *= (up // ups) * (down // downs)
                ups, downs = part._up // ups, part._down // downs
                top, up, down = top * ups * downs, up * ups, down * downs
            shift, before = part._shift if shift is None else min(shift, part._shift), shift
            lift = 0 if before is None else before - shift
            check_size("This roll", len(top) + lift + part._shift - shift, 64 * up.degree() // 8)
            top = top.left_shift(lift) + more.left_shift(part._shift - shift)
        return cls(top, up, down, shift or 0)

    @classmethod
    def exploding(cls, sides: int, on: int) -> Series:
        """A die that is rolled again and added for as long as it shows `on`."""
        stops = fmpq_poly([int(face != on) for face in range(1, sides + 1)])
        return cls(stops, sides - _X**on, shift=1)

    @classmethod
    def mixture(cls, parts: Iterable[tuple[Any, Any]]) -> Series:
        """One of several parts, given as (weight, odds) pairs."""
        parts = list(parts)
        total = sum(weight for weight, _ in parts)
        return cls.blend((fmpq(weight, total), cls.needed(odds)) for weight, odds in parts)

    def _series(self) -> Series:
        return self

    def settled(self) -> Any:
        """A `Distribution`, if there turns out to be a last outcome at each end."""
        weights, rest = divmod(self._top, self._up * self._down)
        return self if rest else Distribution._of_polynomial(weights.numer(), self._shift)

    def shifted(self, by: int) -> Series:
        return Series(self._top, self._up, self._down, self._shift + by)

    def run_of(self, p: Any) -> Series:
        """The sum of a run of these rolls, where each further one is made with chance `p`."""
        if self._low is not None and self.quantile(0) >= 0:
            top = self._top.left_shift(max(self._shift, 0)).right_shift(max(-self._shift, 0))
            return Series((1 - p) * self._up * self._down, self._up * self._down - p * top)
        if (high := self._high()) is not None and high <= 0:
            return Series.needed(self * -1).run_of(p)._times(-1)
        raise ValueError("faces that explode with no limit must all add, or all take away")

    def of_rolls(self, roll: Series) -> Series:
        """The sum of this many of another roll."""
        if self._low is None or min(self.quantile(0), roll.quantile(0)) < 0:
            raise ValueError("An endless number of rolls, and the rolls, must be 0 or more")
        check_size("This sum", *roll.size(len(self._top) + len(self._up) + abs(self._shift), 20))

        def at(polynomial: Any, shift: int) -> Series:
            return Series.blend(
                (c, roll.times(n)) for n, c in enumerate(polynomial.coeffs(), shift) if c
            )

        top, up = at(self._top, self._shift), at(self._up * self._down, 0)
        return Series(top._top * up._up * up._down, top._up * top._down * up._top, shift=top._shift)

    def cycle(self) -> tuple[int, int] | None:
        """An outcome from which the chances repeat in proportion, and how often; or None."""
        top, up, shift = self._key()
        if sum(map(bool, up.coeffs())) > 2:
            return None
        return shift + top.degree() - up.degree() + 1, max(up.degree(), 1)

    def size(self, count: int, copies: int = 0) -> tuple[int, int]:
        """The terms and bits in the sum of so many, for `check_size`."""
        terms = max(len(self._top), len(self._up) + len(self._down) - 1) - 1
        bits = max(x.numer().height_bits() + x.denom().bit_length() for x in (self._top, self._up))
        return (count * terms + 1) * (1 + copies), count * bits

    @cached_property
    def _tails(self) -> tuple[Any, Any]:
        """(a, b) with top / (up * down) = a / up + b / down: outcomes from 0 up, and below 0."""
        _, inverse, _ = self._up.xgcd(self._down)
        b = self._top * inverse % self._down
        return (self._top - b * self._up) // self._down, b

    def _at_most(self, n: int) -> Number:
        if n not in self._known:
            self._known[n] = self._up_to(n - self._shift)
        return self._known[n]

    def _up_to(self, n: int) -> Number:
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
        check_size("This sum", *self.size(count))
        return Series(self._top**count, self._up**count, self._down**count, self._shift * count)

    def __add__(self, other: Any) -> Any:
        b = (
            Series.of(other)
            if isinstance(other, Series) or not isinstance(other, Endless)
            else None
        )
        if b is None:
            return super().__add__(other)
        return Series(
            self._top * b._top, self._up * b._up, self._down * b._down, self._shift + b._shift
        )

    def __abs__(self) -> Any:
        if self._low is not None and self._low >= 0:
            return self
        centred = Series(
            self._top.left_shift(max(self._shift, 0)),
            self._up,
            self._down * _X ** max(-self._shift, 0),
        )
        upper, lower = centred._tails
        degree = centred._down.degree()
        mirrored = Series(_flip(lower, degree), _flip(centred._down))
        return Series.blend([(1, Series(upper, self._up)), (1, mirrored)]).settled()

    def _floored(self, by: int) -> Any:
        """Both denominators are made polynomials in x**by, so only the top's terms need sorting."""
        check_size("This division", by * (len(self._up) + len(self._down)), 4 * by * len(self._up))
        top, bottoms = self._top, []
        for bottom in (self._up, self._down):
            bottoms.append(_of_powers(bottom, by))
            top *= bottoms[-1](_X**by) // bottom
        low, lift = divmod(self._shift, by)
        terms = top.left_shift(lift).coeffs()
        sums = [sum(terms[start : start + by]) for start in range(0, len(terms), by)]
        return Series(fmpq_poly(sums), bottoms[0], bottoms[1], low).settled()

    def _times(self, factor: int) -> Series:
        top, up, down, shift = self._top, self._up, self._down, self._shift
        if factor < 0:
            shift = up.degree() + down.degree() - top.degree() - shift
            top, up, down = _flip(top), _flip(down), _flip(up)
        factor = abs(factor)
        check_size("This multiple", factor * max(map(len, (top, up, down))))
        power = _X**factor
        return Series(top(power), up(power), down(power), shift * factor)


ONE = Series(_ONE)
"""The roll that always gives 0."""


def _of_powers(polynomial: Any, power: int) -> Any:
    """The polynomial whose roots are this power of the given one's, by Newton's identities."""
    degree = polynomial.degree()
    last = degree * power
    top = _flip((-_X * polynomial.derivative()).truncate(last + 1), last + degree)
    sums = top // _flip(polynomial)  # the sums of the powers of one over the roots, reversed
    terms = [fmpq(1)]
    for n in range(1, degree + 1):
        terms.append(-sum(sums[last - k * power] * terms[n - k] for k in range(1, n + 1)) / n)
    return fmpq_poly(terms)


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
