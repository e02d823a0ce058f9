"""Distributions with a last outcome."""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import sympy
from flint import fmpz_poly

from rpgrules.odds import checks
from rpgrules.odds.base import Odds
from rpgrules.odds.exact import Number, canonical, exact, fraction, is_formula, is_number, ratio
from rpgrules.odds.limits import check_size


def _operator(op: Callable[[Any, Any], Any]) -> Callable[[Distribution, Any], Distribution]:
    def method(self: Distribution, other: Any) -> Any:
        return self._combine(op, other)

    return method


def _divide(a: Any, b: Any) -> Number:
    return fraction(a) / fraction(b)


def _power(a: Any, b: Any) -> Number:
    check_size("This power", 1000, int(abs(b)) * fraction(a).numerator.bit_length())
    return sympy.Pow(a, b) if b < 0 else a**b


class Distribution(Odds, Mapping[Any, Number]):
    """An immutable mapping from outcome to exact probability, made from any weights.

    Arithmetic treats its two sides as separate rolls. `2 * d` doubles one roll.

    >>> attack = Distribution({"hit": 3, "miss": 1})
    >>> attack.chance("hit")
    3/4
    """

    # Weights over a shared total: coprime ints, unless they are formulas or requested floats.
    _weights: dict[Any, Any]
    _total: Any

    def __init__(self, weights: Mapping[Any, Any]) -> None:
        if not hasattr(weights, "items"):
            raise TypeError(f"weights must be a mapping of outcome to weight, not {weights!r}")
        outcomes, values = [], []
        for outcome, weight in weights.items():
            name = f"the weight of {outcome!r}"
            if is_formula(weight) and not weight.is_negative:
                weight = exact(weight)
            elif type(weight) is not int or weight < 0:
                weight = checks.number(name, weight, 0)
            outcomes.append(outcome)
            values.append(weight)
        if not any(map(is_formula, values)):
            scale = math.lcm(*(value.denominator for value in values))
            values = [value.numerator * (scale // value.denominator) for value in values]
        self._fill(zip(outcomes, values, strict=True))

    @classmethod
    def _of(cls, pairs: Iterable[tuple[Any, Any]]) -> Distribution:
        """From trusted weights; an outcome may come more than once."""
        made = cls.__new__(cls)
        made._fill(pairs)
        return made

    def _fill(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        weights: dict[Any, Any] = {}
        for outcome, weight in pairs:
            if weight != 0:
                outcome = canonical(outcome)
                weights[outcome] = weights.get(outcome, 0) + weight
        if not weights:
            raise ValueError("weights must give at least one outcome a weight above 0")
        with contextlib.suppress(TypeError):  # outcomes that have no order keep the one given
            weights = {outcome: weights[outcome] for outcome in sorted(weights)}
        if all(type(weight) is int for weight in weights.values()):
            common = math.gcd(*weights.values())
            if common > 1:
                weights = {outcome: weight // common for outcome, weight in weights.items()}
        self._weights, self._total = weights, sum(weights.values())

    def __getitem__(self, outcome: Any) -> Number:
        return ratio(self._weights[canonical(outcome)], self._total)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __hash__(self) -> int:
        return hash(frozenset(self._weights))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Distribution) and type(self._total) is type(other._total) is int:
            return self._weights == other._weights
        return super().__eq__(other)

    def _numeric(self) -> bool:
        return all(type(outcome) is int or is_number(outcome) for outcome in self._weights)

    def _numbers(self, question: str) -> Iterable[tuple[Any, Any]]:
        if not self._numeric():
            example = next(outcome for outcome in self if not is_number(outcome))
            raise TypeError(
                f"{question} needs outcomes that are numbers, and {example!r} is not. "
                "Use chance(outcome), or turn the outcomes into numbers with map(f)"
            )
        return self._weights.items()

    def chance(self, outcome: Any) -> Number:
        if callable(outcome) and not is_formula(outcome) and outcome not in self._weights:
            raise TypeError("chance takes one outcome. For a test, ask map(test).chance(True)")
        return ratio(self._weights.get(canonical(outcome), 0), self._total)

    def at_least(self, n: Any) -> Number:
        n = checks.number("n", n)
        return ratio(sum(w for x, w in self._numbers("at_least") if x >= n), self._total)

    def at_most(self, n: Any) -> Number:
        n = checks.number("n", n)
        return ratio(sum(w for x, w in self._numbers("at_most") if x <= n), self._total)

    def _average(self, question: str, f: Callable[[Any], Any]) -> Number:
        mean = ratio(sum(f(x) * w for x, w in self._numbers(question)), self._total)
        return float(mean) if isinstance(self._total, float) else mean

    def mean(self) -> Number:
        return self._average("mean", lambda x: x)

    def variance(self) -> Number:
        mean = self._average("variance", lambda x: x)
        if isinstance(mean, float):
            return self._average("variance", lambda x: (x - mean) ** 2)
        return ratio(self._average("variance", lambda x: x * x) - mean**2)

    def quantile(self, q: Any) -> Any:
        q = fraction(checks.number("q", q, 0, 1))
        if any(map(is_formula, self._weights.values())):
            raise TypeError("quantile needs chances that are numbers: give the symbols values")
        below = 0
        for outcome, weight in self._numbers("quantile"):
            below += weight
            if below * q.denominator >= self._total * q.numerator:
                return outcome
        return max(self)  # float weights can add up to a hair under their total

    def map(self, f: Callable[[Any], Any]) -> Distribution:
        return self._of((f(outcome), weight) for outcome, weight in self._weights.items())

    def given(self, test: Callable[[Any], Any]) -> Distribution:
        kept = [(outcome, weight) for outcome, weight in self._weights.items() if test(outcome)]
        if not kept:
            raise ValueError("test must hold for at least one outcome, and it holds for none")
        return self._of(kept)

    def capped(self, high: int) -> Distribution:
        return self.map(lambda outcome: min(outcome, high))

    def to_scipy(self) -> Any:
        """A `scipy.stats.rv_discrete` with these odds, rounded to floats."""
        from scipy import stats

        outcomes = [x if isinstance(x, int) else float(x) for x, _ in self._numbers("to_scipy")]
        values: Any = (outcomes, [float(chance) for chance in self.values()])
        return stats.rv_discrete(values=values)

    def _listing(self) -> tuple[dict[Any, Number], dict[str, Number]]:
        return dict(self.items()), {}

    def _span(self) -> int | None:
        """How many whole numbers the outcomes span, if these odds fit a polynomial."""
        if type(self._total) is not int or not all(isinstance(x, int) for x in self._weights):
            return None
        return int(max(self) - min(self) + 1)

    def _polynomial(self) -> tuple[Any, int]:
        """The weights as coefficients, and the outcome that the constant term stands for."""
        low, high = min(self), max(self)
        check_size("This distribution", high - low + 1, self._total.bit_length())
        return fmpz_poly([self._weights.get(x, 0) for x in range(low, high + 1)]), low

    @classmethod
    def _of_polynomial(cls, weights: Any, low: int) -> Distribution:
        return cls._of(enumerate(map(int, weights.coeffs()), low))

    def _combine(self, op: Callable[[Any, Any], Any], other: Any) -> Any:
        if is_number(other):
            other = Distribution({other: 1})
        if not isinstance(other, Distribution):
            return NotImplemented
        mine, theirs, pairs = self._span(), other._span(), len(self) * len(other)
        if op is operator.add and mine and theirs and mine + theirs < pairs:
            check_size("This sum", mine + theirs, (self._total * other._total).bit_length())
            (a, a_low), (b, b_low) = self._polynomial(), other._polynomial()
            return self._of_polynomial(a * b, a_low + b_low)
        check_size("This combination of dice", pairs)
        return self._of(
            (op(x, y), v * w) for x, v in self._weights.items() for y, w in other._weights.items()
        )

    def __add__(self, other: Any) -> Any:
        return self._combine(operator.add, other)

    def __mul__(self, other: Any) -> Any:
        return self._combine(operator.mul, other)

    def __neg__(self) -> Distribution:
        return self.map(operator.neg)

    def __abs__(self) -> Distribution:
        return self.map(abs)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    __radd__ = __add__
    __rmul__ = __mul__
    __truediv__ = _operator(_divide)
    __rtruediv__ = _operator(lambda a, b: _divide(b, a))
    __floordiv__ = _operator(operator.floordiv)
    __rfloordiv__ = _operator(lambda a, b: b // a)
    __mod__ = _operator(operator.mod)
    __pow__ = _operator(_power)
    __array_ufunc__ = None  # numpy numbers then leave the arithmetic to this class
