"""The odds of a roll of whole numbers as a generating function, so that no tail is cut off.

The chance of `n` is the coefficient of x**n. So `a * b` is the sum of two rolls, `a ** 3` that of
three alike, and `a + b` one case or another, where each holds only its own share of the chances.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NoReturn

from flint import fmpq, fmpq_poly, fmpz_poly

from rpgrules.common.limits import check_size
from rpgrules.common.reachable_variables import applied
from rpgrules.odds.faces import Test, far_end

_ONE, _X = fmpq_poly([1]), fmpq_poly([0, 1])

# Estimates for `check_size`. Each stands for a size that is only known once the work is done.
_FITTING_BITS = 300  # times the order squared: Euclid's remainders grow far longer than his answer
_BLENDING_BITS = 8  # for each degree of the denominator
_STEP_BITS = 4  # that a chance gains with each step down the tail, with room to spare
_POWERS_HELD = 20  # sums of a roll that are charged for an endless number of it


def refuse_endless(what: str) -> NoReturn:
    raise TypeError(
        f"{what} needs a last outcome, and this distribution has none. "
        "capped(n) gives one in which everything above n counts as n"
    )


class Series:
    """x**shift * top / (up * down). It is false if it holds no chance at all.

    `up` has its roots outside the unit circle and makes the endless upper tail. `down` has its
    roots inside and makes the lower one, which only a subtracted exploding die has. `low` and
    `high` are the extreme outcomes, or None where there is a tail.
    """

    def __init__(
        self, top: fmpq_poly, up: fmpq_poly = _ONE, down: fmpq_poly = _ONE, shift: int = 0
    ) -> None:
        if top and not top[0]:
            zeros = next(power for power in range(len(top)) if top[power])
            top, shift = top.right_shift(zeros), shift + zeros
        self._top, self._up, self._down, self._shift = top, up, down, shift
        self.low: int | None = None if down.degree() else shift
        self.high: int | None = None if up.degree() else shift + top.degree() - down.degree()
        self.is_endless = self.low is None or self.high is None

    @classmethod
    def of(cls, weights: Mapping[int, int]) -> Series:
        """From the weight of each outcome."""
        low, terms = terms_of(weights)
        return cls(fmpq_poly(terms, terms(1)), shift=low)

    @classmethod
    def fitted(cls, chances: Callable[[int], Iterable[fmpq]], order: int, lead: int) -> Series:
        """From its first `chances`, if after `lead` they follow a recurrence of this order."""
        check_size("This endless roll", 2 * order + lead, _FITTING_BITS * order**2)
        count = 2 * order + lead
        # Euclid's algorithm, stopped halfway, gives the one ratio that starts with these terms.
        a, b, before, up = _X**count, fmpq_poly(list(chances(count))), fmpq_poly(), _ONE
        while b.degree() >= order + lead:
            quotient, rest = divmod(a, b)
            scale = rest[rest.degree()] if rest else 1
            a, b, before, up = b, rest / scale, up, (before - quotient * up) / scale
        return cls(b, up)

    def weights(self, needed_for: str = "This") -> dict[int, int]:
        """The weight of each outcome. Raises TypeError if there is a tail."""
        if self.is_endless:
            refuse_endless(needed_for)
        return weights_of(self._shift, self._top.numer())

    @property
    def mass(self) -> fmpq:
        """All its chances together."""
        return self._top(1) / (self._up(1) * self._down(1))

    def weighted(self, factor: fmpq | int) -> Series:
        """With each chance multiplied."""
        return Series(self._top * factor, self._up, self._down, self._shift)

    def normalised(self) -> Series:
        """Its odds, given that it is the case."""
        return self.weighted(1 / self.mass)

    def cancelled(self) -> Series:
        """Without any tail whose chances have all come to 0."""
        top, bottoms = self._top, []
        for bottom in (self._up, self._down):
            quotient, rest = divmod(top, bottom)
            top = top if rest else quotient
            bottoms.append(bottom if rest else _ONE)
        return Series(top, bottoms[0], bottoms[1], self._shift)

    def __bool__(self) -> bool:
        return bool(self._top)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Series) and self.low == other.low and not self - other

    def __hash__(self) -> int:
        return hash(self.low)

    def __add__(self, other: Series) -> Series:
        if not (self and other):
            return self or other
        mine, theirs, up, down = self._top, other._top, self._up, self._down
        if other._up != up or other._down != down:
            ups, downs = up.gcd(other._up), down.gcd(other._down)
            theirs *= (up // ups) * (down // downs)
            ups, downs = other._up // ups, other._down // downs
            mine, up, down = mine * ups * downs, up * ups, down * downs
        shift, gap = min(self._shift, other._shift), abs(self._shift - other._shift)
        check_size("This roll", len(mine) + gap, _BLENDING_BITS * up.degree())
        top = mine.left_shift(self._shift - shift) + theirs.left_shift(other._shift - shift)
        return Series(top, up, down, shift)

    def __sub__(self, other: Series) -> Series:
        return self + other.weighted(-1)

    def __mul__(self, other: Series) -> Series:
        up, down = self._up * other._up, self._down * other._down
        return Series(self._top * other._top, up, down, self._shift + other._shift)

    def __pow__(self, count: int) -> Series:
        self.check_sums(count)
        return Series(self._top**count, self._up**count, self._down**count, self._shift * count)

    def check_sums(self, count: int, copies: int = 0) -> None:
        """Refuse the sum of `count` rolls, and so many `copies` of it, if that is too big."""
        terms = max(len(self._top), len(self._up) + len(self._down) - 1) - 1
        bits = max(map(_bits, (self._top, self._up)))
        check_size("This sum", (count * terms + 1) * (1 + copies), count * bits)

    def runs(self) -> Series:
        """Any number of this case in a row: 1 + self + self**2 and so on."""
        if self.low is not None and self.low >= 0:
            bottom = self._up * self._down
            return Series(bottom, bottom - self._top.left_shift(self.low))
        if self.high is not None and self.high <= 0:
            return self.scaled(-1).runs().scaled(-1)
        raise ValueError("faces that explode with no limit must all add, or all take away")

    def of_rolls(self, roll: Series) -> Series:
        """The sum of this many of another roll."""
        if self.low is None or roll.low is None or min(self.low, roll.low) < 0:
            raise ValueError("An endless number of rolls, and the rolls, must be 0 or more")
        roll.check_sums(len(self._top) + len(self._up) + self.low, _POWERS_HELD)

        def at_roll(polynomial: fmpq_poly) -> Series:
            return either((roll**n).weighted(c) for n, c in enumerate(polynomial.coeffs()) if c)

        a, b = at_roll(self._top.left_shift(self.low)), at_roll(self._up * self._down)
        return Series(a._top * b._up * b._down, a._up * a._down * b._top, shift=a._shift)

    def shifted(self, by: int) -> Series:
        """With a number added to each outcome."""
        return Series(self._top, self._up, self._down, self._shift + by)

    def scaled(self, factor: int) -> Series:
        """With each outcome multiplied."""
        if factor == 0:
            return only(0, self.mass)
        top, up, down, shift = self._top, self._up, self._down, self._shift
        if factor < 0:
            shift = up.degree() + down.degree() - top.degree() - shift
            top, up, down = _flip(top), _flip(down), _flip(up)
        factor = abs(factor)
        check_size("This multiple", factor * max(map(len, (top, up, down))))
        power = _X**factor
        return Series(top(power), up(power), down(power), shift * factor)

    def floored(self, by: int) -> Series:
        """With each outcome divided by a number above 0, and rounded down.

        Both denominators are made polynomials in x**by, so only the top's terms need sorting.
        """
        check_size(
            "This division", by * (len(self._up) + len(self._down)), _STEP_BITS * by * len(self._up)
        )
        top, bottoms = self._top, []
        for bottom in (self._up, self._down):
            bottoms.append(_of_powers(bottom, by))
            top *= bottoms[-1](_X**by) // bottom
        low, lift = divmod(self._shift, by)
        terms = top.left_shift(lift).coeffs()
        sums = [sum(terms[start : start + by]) for start in range(0, len(terms), by)]
        return Series(fmpq_poly(sums), bottoms[0], bottoms[1], low)

    def below(self, n: int) -> Series:
        """The case that the outcome is under `n`."""
        if self.high is not None and self.high < n:
            return self.cancelled()
        if self.low is None:
            top, lift = self._top.left_shift(max(self._shift - n, 0)), max(n - self._shift, 0)
            _, lower = _partial_fractions(top, self._up, self._down.left_shift(lift))
            return Series(lower, down=self._down, shift=n - lift)
        count, bottom = max(n - self.low, 0), self._up * self._down
        check_size("This distribution", count, count * _bits(bottom) // len(bottom))
        return Series(_first_terms(self._top, bottom, count), shift=self.low)

    def capped(self, high: int) -> Series:
        """With every outcome above `high` counted as `high`."""
        below = self.below(high)
        return below + only(high, self.mass - below.mass)

    def raised_to(self, low: int) -> Series:
        """With every outcome below `low` counted as `low`."""
        below = self.below(low)
        return (self - below).cancelled() + only(low, below.mass)

    def __abs__(self) -> Series:
        below = self.below(0)
        return (self - below).cancelled() + below.scaled(-1)

    def split(self, test: Test) -> tuple[Series, Series]:
        """The case that the outcome passes a test, and the case that it fails."""
        if self.low is None:
            raise ValueError("A test of a roll needs a lowest outcome, and this one has none")
        # All high outcomes get the same answer, so the few that get the other one can be listed.
        bound, high_ones_pass = far_end(test) if self.high is None else (self.high, False)
        near = self.below(bound + 1)._top
        terms = near.numer().coeffs()
        outcomes = [n for n, term in enumerate(terms, self.low) if term]
        for n, passes in zip(outcomes, applied(test, outcomes), strict=True):
            if bool(passes) == high_ones_pass:
                terms[n - self.low] = 0
        few = Series(fmpq_poly(terms, near.denom()), shift=self.low)
        return (self - few, few) if high_ones_pass else (few, self - few)

    def cycle(self) -> tuple[int, int] | None:
        """An outcome from which the chances repeat in proportion, and how often; or None."""
        common = self._top.gcd(self._up)
        top, up = self._top // common, self._up // common
        if sum(map(bool, up.coeffs())) > 2:
            return None
        return self._shift + top.degree() - up.degree() + 1, max(up.degree(), 1)

    def recurrence(self) -> tuple[int, int]:
        """The order of the recurrence that the chances follow, and after which outcome."""
        return self._up.degree(), self._shift + self._top.degree()

    @cached_property
    def _tails(self) -> tuple[fmpq_poly, fmpq_poly]:
        return _partial_fractions(self._top, self._up, self._down)

    def at_most(self, n: int) -> fmpq:
        n -= self._shift
        upper, lower = self._tails
        chance = lower(1) / self._down(1)
        if n >= 0:
            chance += _coefficient(upper, self._up * (1 - _X), n)
        elif n < -1:  # take off the outcomes from n + 1 to -1, a power series in 1/x
            degree = self._down.degree()
            chance -= _coefficient(_flip(lower, degree), _flip(self._down) * (1 - _X), -n - 1)
        return chance

    def mean_and_variance(self) -> tuple[fmpq, fmpq]:
        """Both add over a product, and subtract over a quotient."""
        mean, variance = fmpq(self._shift), fmpq(0)
        for sign, factor in ((1, self._top), (-1, self._up), (-1, self._down)):
            slope = factor.derivative()
            first = slope(1) / factor(1)
            mean += sign * first
            variance += sign * (slope.derivative()(1) / factor(1) + first - first**2)
        return mean, variance


def only(outcome: int, chance: fmpq | int = 1) -> Series:
    """The case of one outcome."""
    return Series(fmpq_poly([chance]), shift=outcome)


def either(cases: Iterable[Series]) -> Series:
    """Any one of some cases."""
    return sum(cases, only(0, chance=0))


def terms_of(weights: Mapping[int, int]) -> tuple[int, fmpz_poly]:
    """The lowest outcome, and the weights from there up as a polynomial."""
    low, high = int(min(weights)), max(weights)
    check_size("This distribution", high - low + 1, sum(weights.values()).bit_length())
    return low, fmpz_poly([weights.get(n, 0) for n in range(low, high + 1)])


def weights_of(low: int, terms: fmpz_poly) -> dict[int, int]:
    """The other way round. The terms may all be negative, over a negative denominator."""
    return {n: abs(weight) for n, weight in enumerate(map(int, terms.coeffs()), low) if weight}


def _bits(polynomial: fmpq_poly) -> int:
    """The length of the numbers in it."""
    return int(max(polynomial.numer().height_bits(), (polynomial.denom() - 1).bit_length()))


def _partial_fractions(
    top: fmpq_poly, up: fmpq_poly, down: fmpq_poly
) -> tuple[fmpq_poly, fmpq_poly]:
    """(a, b) with top / (up * down) = a / up + b / down: the outcomes from 0 up, and below 0."""
    _, inverse, _ = up.xgcd(down)
    b = top * inverse % down
    return (top - b * up) // down, b


def _first_terms(top: fmpq_poly, bottom: fmpq_poly, count: int) -> fmpq_poly:
    """So many terms of the power series top / bottom, which long division gives in reverse."""
    return _flip(
        _flip(top.truncate(count), count - 1 + bottom.degree()) // _flip(bottom), count - 1
    )


def _of_powers(polynomial: fmpq_poly, power: int) -> fmpq_poly:
    """The polynomial whose roots are this power of the given one's, by Newton's identities."""
    degree = polynomial.degree()
    # The sums of each power of one over the roots:
    sums = _first_terms(-_X * polynomial.derivative(), polynomial, degree * power + 1)
    terms = [fmpq(1)]
    for n in range(1, degree + 1):
        terms.append(-sum(sums[k * power] * terms[n - k] for k in range(1, n + 1)) / n)
    return fmpq_poly(terms)


def _flip(polynomial: fmpq_poly, degree: int | None = None) -> fmpq_poly:
    """x**degree * polynomial(1/x)."""
    flipped = fmpq_poly(polynomial.numer().coeffs()[::-1], polynomial.denom())
    return flipped if degree is None else flipped.left_shift(degree - polynomial.degree())


def _coefficient(top: fmpq, bottom: fmpq_poly, n: int) -> fmpq:
    """The coefficient of x**n in top / bottom, by halving n (Bostan and Mori's method)."""
    check_size("The chance of so high a roll", min(n, len(bottom)) + 1, _STEP_BITS * n)
    while n:
        top, bottom = top.truncate(n + 1), bottom.truncate(n + 1)
        mirror = fmpq_poly([-c if i % 2 else c for i, c in enumerate(bottom.numer().coeffs())])
        top, bottom = _every_other(top * mirror, n % 2), _every_other(bottom * mirror, 0)
        top, bottom = top / bottom[0], bottom / bottom[0]
        n //= 2
    return top[0] / bottom[0]


def _every_other(polynomial: fmpq_poly, start: int) -> fmpq_poly:
    return fmpq_poly(polynomial.numer().coeffs()[start::2], polynomial.denom())
