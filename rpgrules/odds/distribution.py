"""The odds that users hold: a `Distribution` has a last outcome, and an `Endless` has none.

Each gives the other, as `explode` and `capped` do, so they and what makes them share this file.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, NoReturn

import sympy
from flint import fmpq

from rpgrules.common import checks
from rpgrules.common.exact import (
    Number,
    canonical,
    check_exact,
    exact,
    fraction,
    is_formula,
    is_number,
    ratio,
)
from rpgrules.common.limits import check_size
from rpgrules.common.outcomes import PLAIN, End, parts, same
from rpgrules.common.reachable_variables import applied
from rpgrules.common.spelling import likely_meant
from rpgrules.common.text import brief
from rpgrules.odds import arithmetic
from rpgrules.odds.arithmetic import BareOdds, FaceWeights, Operation
from rpgrules.odds.base import Handful, Listing, Odds
from rpgrules.odds.derived_tails import Rescaled, Sum
from rpgrules.odds.faces import Icons, Outcome, Test, as_test, ordered
from rpgrules.odds.float_accuracy import check_mean, check_share, reaches
from rpgrules.odds.language.evaluation import odds_of
from rpgrules.odds.language.which_tabletop import parsed
from rpgrules.odds.outcome_errors import check_alike, check_faces, check_outcome
from rpgrules.odds.series import Series, either, refuse_endless, terms_of, weights_of
from rpgrules.odds.tails import Tail

_MOST_COMPARED = 500
"""Outcomes searched for one that was misspelt. Matching is slow, and names come in dozens."""
_POWERS = 1000
"""A power is charged as one of so many, since it cannot see how many outcomes need one."""
_SPARSEST = 20
"""Whole numbers spanned for each outcome, past which a polynomial would be nearly all zeros."""
_COUNTS_PER_COPY = 20
"""A rolled number of dice holds a sum for each count. flint makes them so quickly that this many
are charged as one."""
# Both are far past any table's use, and stop a slip from running for minutes. Rerolls only lengthen
# the fractions, where each explosion also adds outcomes.
_MOST_REROLLS, _MOST_EXPLOSIONS = 1000, 200
_ROLL_THEM = (
    "The outcomes are themselves dice, which nothing has rolled. Inside a step, roll them with "
    "table.roll(dice). Outside one, use then(f) in place of map(f), or then(lambda dice: dice)"
)


def _operator(op: Operation) -> Callable[[Any, object], Any]:
    def method(self: Distribution, other: object) -> Any:
        return self._combine(op, other)

    return method


def _divide(a: Number, b: Number) -> Number:
    return fraction(a) / fraction(b)


def _power(a: Number, b: Number) -> Number:
    check_size("This power", _POWERS, int(abs(b)) * fraction(a).numerator.bit_length())
    return sympy.Pow(a, b) if b < 0 else a**b


def _holds_dice(outcome: Outcome) -> bool:
    return isinstance(adopted(outcome), Odds) or any(
        _holds_dice(part) for _, part in parts(outcome)
    )


def _dice_in_place(outcome: Outcome, asked: Outcome) -> Iterator[tuple[Odds, Outcome]]:
    outcome = adopted(outcome)
    if isinstance(outcome, Odds):
        if not isinstance(adopted(asked), Odds):
            yield outcome, asked
    elif type(outcome) is End and type(asked) is not End:
        yield from _dice_in_place(outcome.result, asked)
    else:
        theirs = dict(parts(asked))
        for place, part in parts(outcome):
            if place in theirs:
                yield from _dice_in_place(part, theirs[place])


class _Roll(Odds):
    """The ways to make a roll from a roll that are the same for both kinds."""

    def then(self, f: Callable[[Outcome], Outcome]) -> Odds:
        return combine(f, self)

    def reroll(self, faces: object, times: int | None = 1) -> Odds:
        p, bad, good = split(self, as_test(faces))
        check_faces(faces, self if isinstance(self, Distribution) else [0])
        if times is not None:
            stays = p ** (checks.whole("times", times, 0, _MOST_REROLLS) + 1)
            return _mixture([(stays, bad), (1 - stays, good)])
        if good is None:
            raise ValueError("Every face is rerolled, so the die would be rolled for ever")
        return good

    def explode(self, faces: object = None, times: int | None = None) -> Odds:
        die = finite(self, "Exploding")
        if times is not None:
            times = checks.whole("times", times, 0, _MOST_EXPLOSIONS)
        test = as_test(max(die) if faces is None else faces)
        p, again, stops = split(die, test)
        check_faces(faces, die)
        if again is None:
            return die
        if times is not None:
            total: Odds = die
            for _ in range(times):
                total = _mixture([(p, again + total), (1 - p, stops)])
            return total
        if stops is None:
            raise ValueError("Every face explodes, so the die would explode for ever")
        series = die._series()
        if series is None:
            raise TypeError("Only whole numbers can explode with no limit: give times")
        exploding, last = series.split(test)
        return from_bare(exploding.runs() * last)

    def __matmul__(self, roll: object) -> Odds:
        each = as_roll(roll)
        if not isinstance(self, Distribution):
            return from_bare(series_of(self).of_rolls(series_of(each)))
        counts = [checks.whole("the number of rolls", n, 0) for n in self]
        series = each._series()
        if series is not None:
            series.check_sums(max(counts), len(counts) // _COUNTS_PER_COPY)
        sums = (repeated(count, each) for count in counts)
        return _mixture(zip(self._weights.values(), sums, strict=True))

    def __rmatmul__(self, count: object) -> Odds:
        if is_number(count):
            return repeated(checks.whole("the number of rolls", count, 0), self)
        return as_roll(count) @ self

    def __sub__(self, other: object) -> Any:
        return self + -_operand(other)

    def __rsub__(self, other: object) -> Any:
        return -self + other


class Distribution(_Roll, Mapping[Outcome, Number]):
    """An immutable mapping from outcome to exact probability, made from any weights.

    Arithmetic treats its two sides as separate rolls. `2 * d` doubles one roll.

    >>> attack = Distribution({"hit": 3, "miss": 1})
    >>> attack.chance("hit")
    3/4
    """

    # Weights over a shared total: coprime ints, unless they are formulas or requested floats.
    _weights: dict[Outcome, Number]
    _total: Number
    _stuck: tuple[Outcome, ...] = ()
    """For a game's endings: the states that play never leaves, though they are no `End`."""
    _sorted = False
    """For a pool's faces or sets: the order within a tuple means nothing, and so is always one."""

    def __init__(self, weights: Mapping[Outcome, Number]) -> None:
        if not hasattr(weights, "items"):
            raise TypeError(f"weights must be a mapping of outcome to weight, not {weights!r}")
        outcomes, values = [], []
        for outcome, weight in weights.items():
            if is_formula(weight) and not weight.is_negative:
                weight = exact(weight)
            elif type(weight) is not int or weight < 0:
                check_exact(f"The weight of {brief(outcome)}", weight)
                weight = checks.number(f"the weight of {brief(outcome)}", weight, 0)
            outcomes.append(outcome)
            values.append(weight)
        if not any(map(is_formula, values)):
            scale = math.lcm(*(value.denominator for value in values))
            values = [value.numerator * (scale // value.denominator) for value in values]
        self._fill(zip(outcomes, values, strict=True))

    @classmethod
    def _of(cls, pairs: Iterable[tuple[Outcome, Number]]) -> Distribution:
        """From trusted weights; an outcome may come more than once.

        A float weight of 0 stands for a chance too small for a float, and keeps its outcome.
        """
        made = cls.__new__(cls)
        made._fill(pairs)
        return made

    def _fill(self, pairs: Iterable[tuple[Outcome, Number]]) -> None:
        weights: dict[Outcome, Number] = {}
        firsts: dict[Outcome, Outcome] = {}
        for outcome, weight in pairs:
            if weight == 0 and type(weight) is not float:
                continue
            if type(outcome) is not int and type(outcome) is not str:
                check_exact("An outcome", outcome)
                outcome = canonical(outcome)
                check_alike(outcome, firsts)
            weights[outcome] = weights.get(outcome, 0) + weight
        if not weights:
            raise ValueError("weights must give at least one outcome a weight above 0")
        self._hold(weights)

    def _hold(self, weights: FaceWeights) -> Distribution:
        with contextlib.suppress(TypeError):  # outcomes that have no order keep the one given
            weights = {outcome: weights[outcome] for outcome in sorted(weights)}
        if {int}.issuperset(map(type, weights.values())):
            common = math.gcd(*weights.values())
            if common > 1:
                weights = {outcome: weight // common for outcome, weight in weights.items()}
        self._weights, self._total = weights, sum(weights.values())
        return self

    def __getitem__(self, outcome: Outcome) -> Number:
        return ratio(self._weights[canonical(outcome)], self._total)

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __hash__(self) -> int:
        return hash(frozenset(self._weights))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Distribution) and type(self._total) is type(other._total) is int:
            return self._weights == other._weights
        self._check_equality(other)
        return super().__eq__(other)

    def _numeric(self) -> bool:
        return all(type(outcome) is int or is_number(outcome) for outcome in self._weights)

    def _numbers(self, question: str) -> Iterable[tuple[Outcome, Number]]:
        if not self._numeric():
            example = next(outcome for outcome in self if not is_number(outcome))
            if isinstance(example, Odds):
                raise TypeError(_ROLL_THEM)
            raise TypeError(
                f"{question} needs outcomes that are numbers, and {brief(example)} is not. "
                "Use chance(outcome), or turn the outcomes into numbers with map(f)"
            )
        return self._weights.items()

    def _chance(self, outcome: Outcome) -> Number | None:
        if outcome not in self._weights:
            return None
        if type(outcome) not in PLAIN and not same(outcome, self._spellings.get(outcome, outcome)):
            return None
        if any(each._can_show(roll) for each, roll in self._unrolled(outcome)):
            raise TypeError(_ROLL_THEM)
        return ratio(self._weights[outcome], self._total)

    def _missing(self, outcome: Outcome) -> Number:
        if any(is_number(roll) or each._can_show(roll) for each, roll in self._unrolled(outcome)):
            raise TypeError(_ROLL_THEM)
        stuck = [state for state in self._stuck if outcome in {state}]
        for state in stuck + likely_meant(outcome, self._stuck):
            raise ValueError(
                f"Play stays in the state {brief(state)} for ever, which is no ending. To end "
                f"play there, return End({brief(state)})"
            )
        if self._sorted and isinstance(outcome, tuple):
            lowest_first = tuple(ordered(outcome))
            for meant in self._weights.keys() & {lowest_first, lowest_first[::-1]}:
                raise ValueError(
                    f"{brief(outcome)} is not among the outcomes, which are sorted. Did you mean "
                    f"{brief(meant)}?"
                )
        if not (is_number(outcome) and is_number(next(iter(self)))):
            check_outcome(outcome, self._examples)
        return ratio(0, self._total)

    def _unrolled(self, asked: Outcome) -> Iterator[tuple[Odds, Outcome]]:
        """The dice that stand where an outcome has a plain value, each with that value."""
        for outcome in self._holding_dice:
            yield from _dice_in_place(outcome, asked)

    @functools.cached_property
    def _examples(self) -> list[Outcome]:
        """The outcomes to search for a misspelt one: every word, and the first of the others."""
        words = (x for x in self if isinstance(x.result if type(x) is End else x, str))
        return list(dict.fromkeys([*itertools.islice(self, _MOST_COMPARED), *words]))

    @functools.cached_property
    def _spellings(self) -> dict[Outcome, Outcome]:
        return {outcome: outcome for outcome in self._weights if type(outcome) not in PLAIN}

    @functools.cached_property
    def _holding_dice(self) -> list[Outcome]:
        return list(filter(_holds_dice, self._spellings))

    def at_least(self, n: Number) -> Number:
        n = checks.number("n", n)
        return ratio(sum(w for x, w in self._numbers("at_least") if x >= n), self._total)

    def at_most(self, n: Number) -> Number:
        n = checks.number("n", n)
        return ratio(sum(w for x, w in self._numbers("at_most") if x <= n), self._total)

    def _average(self, question: str, f: Callable[[Number], Number]) -> Number:
        mean = ratio(sum(f(x) * w for x, w in self._numbers(question)), self._total)
        return float(mean) if self._rounded() else mean

    def _rounded(self) -> bool:
        return isinstance(self._total, float)

    def mean(self) -> Number:
        mean = self._average("mean", lambda x: x)
        return check_mean(mean, self._average("mean", abs)) if self._rounded() else mean

    def variance(self) -> Number:
        mean = self._average("variance", lambda x: x)
        if isinstance(mean, float):  # measured from the likeliest outcome, so no digits cancel
            usual = max(self._weights, key=self._weights.__getitem__)
            mean = self._average("variance", lambda x: x - usual)
            return self._average("variance", lambda x: (x - usual - mean) ** 2)
        return ratio(self._average("variance", lambda x: x * x) - mean**2)

    def _quantile(self, q: Number) -> Number:
        q = fraction(q)
        if any(map(is_formula, self._weights.values())):
            raise TypeError("quantile needs chances that are numbers: give the symbols values")
        outcomes, weights = zip(*self._numbers("quantile"), strict=True)
        belows = itertools.accumulate(weights)
        if self._rounded() and 0 < q < 1:
            total = self._total
            aboves = reversed([0.0, *itertools.accumulate(reversed(weights[1:]))])
            met = (reaches(q, b / total, a / total) for b, a in zip(belows, aboves, strict=True))
        elif q == 1:
            return outcomes[-1]
        else:
            met = (below * q.denominator >= self._total * q.numerator for below in belows)
        return next(itertools.compress(outcomes, met))

    def map(self, f: Callable[[Outcome], Outcome]) -> Distribution:
        return self._of(zip(applied(f, self), self._weights.values(), strict=True))

    def given(self, test: Test) -> Distribution:
        kept = list(itertools.compress(self._weights.items(), applied(test, self)))
        if not kept:
            raise ValueError("test must hold for at least one outcome, and it holds for none")
        if self._rounded():
            check_share(sum(weight for _, weight in kept) / self._total)
        return self._of(kept)

    def capped(self, high: int) -> Distribution:
        return self.map(lambda outcome: min(outcome, high))

    def to_scipy(self) -> Any:
        """A `scipy.stats.rv_discrete` with these odds, rounded to floats."""
        from scipy import stats

        outcomes = [x if isinstance(x, int) else float(x) for x, _ in self._numbers("to_scipy")]
        values: Any = (outcomes, [float(chance) for chance in self.values()])
        return stats.rv_discrete(values=values)

    def _listing(self) -> Listing:
        return Listing(dict(self.items()), {})

    def _series(self) -> Series | None:
        return Series.of(self._weights) if arithmetic.span(self._weights) < math.inf else None

    def _combine(self, op: Operation, other: object) -> Any:
        other = _operand(other)
        if is_number(other) or isinstance(other, Icons):
            other = Distribution({other: 1})
        if isinstance(other, Distribution):
            if op is operator.add and arithmetic.are_dense(self._weights, other._weights):
                return from_bare(arithmetic.dense_sum(self._weights, other._weights))
            return self._of(arithmetic.paired(op, self._weights, other._weights))
        if isinstance(other, Endless) and op in (operator.add, operator.mul):
            return op(other, self)
        return NotImplemented

    def __neg__(self) -> Distribution:
        return self.map(operator.neg)

    def __abs__(self) -> Distribution:
        return self.map(abs)

    __add__ = __radd__ = _operator(operator.add)
    __mul__ = __rmul__ = _operator(operator.mul)
    __floordiv__ = _operator(operator.floordiv)
    __truediv__ = _operator(_divide)
    __rtruediv__ = _operator(lambda a, b: _divide(b, a))
    __rfloordiv__ = _operator(lambda a, b: b // a)
    __mod__ = _operator(operator.mod)
    __pow__ = _operator(_power)
    __array_ufunc__ = None  # numpy numbers then leave the arithmetic to this class


class Endless(_Roll, Tail):
    """Odds with no last outcome, which can be added to, multiplied, divided and capped."""

    def capped(self, high: int) -> Distribution:
        high = checks.whole("high", high)
        if self._low is None:
            raise ValueError("capped needs a lowest outcome, and this distribution has none")
        return self._capped(self._low, high) if high > self._low else Distribution({high: 1})

    def _capped(self, low: int, high: int) -> Distribution:
        last = self._high()
        stop = high if last is None else min(high, last + 1)
        check_size("This distribution", stop - low)
        top = self.at_least(high)  # the farthest chance is the longest fraction
        bits = top.q.bit_length() if isinstance(top, sympy.Rational) else 0
        check_size("This distribution", stop - low, bits)
        chances = self._first(low, stop) | {high: top}
        if self._rounded():
            return Distribution._of((n, float(p)) for n, p in chances.items() if p)
        return Distribution(chances)

    def _plus(self, other: Odds) -> Odds:
        return _EndlessSum(self, other)

    def _rescaled(self, times: int, over: int = 1) -> Odds:
        return _EndlessRescaled(self, times, over)

    def __add__(self, other: object) -> Odds:
        other = Distribution({other: 1}) if is_number(other) else _operand(other)
        return self._plus(other) if isinstance(other, Odds) else NotImplemented

    def __mul__(self, other: object) -> Odds:
        other = _operand(other)
        if isinstance(other, Odds):
            factors = exact_weights(other, "Multiplying by another endless roll")
            return from_bare(arithmetic.multiplied(series_of(self), factors))
        factor = checks.whole("the multiplier of an endless distribution", other)
        return self._rescaled(factor) if factor else Distribution({0: 1})

    def __floordiv__(self, other: object) -> Odds:
        by = checks.whole("the divisor of an endless distribution", other)
        if by == 0:
            raise ZeroDivisionError("An endless distribution cannot be divided by 0")
        return self._rescaled(1 if by > 0 else -1, abs(by))

    def __truediv__(self, other: object) -> NoReturn:
        refuse_endless("Dividing, other than with //,")

    def __neg__(self) -> Odds:
        return self._rescaled(-1)

    def __abs__(self) -> Odds:
        if self._low is not None and self._low >= 0:
            return self
        series = self._series()
        if series is None:
            refuse_endless("With formulas or floats, abs")
        return from_bare(abs(series))

    __radd__ = __add__
    __rmul__ = __mul__
    __mod__ = __truediv__


class _EndlessSum(Sum, Endless):
    """The answers of a `Sum`, as a roll."""


class _EndlessRescaled(Rescaled, Endless):
    """The answers of a `Rescaled`, as a roll."""


class _ClosedForm(Endless):
    """Exploding dice and whatever is made from them, held whole."""

    def __init__(self, series: Series) -> None:
        self._whole, self._low = series, series.low
        self._known: dict[int, Number] = {}

    def _series(self) -> Series:
        return self._whole

    _key = _series

    def _high(self) -> int | None:
        return self._whole.high

    def _at_most(self, n: int) -> Number:
        if n not in self._known:
            self._known[n] = _number(self._whole.at_most(n))
        return self._known[n]

    def mean(self) -> Number:
        return _number(self._whole.mean_and_variance()[0])

    def variance(self) -> Number:
        return _number(self._whole.mean_and_variance()[1])

    def _capped(self, low: int, high: int) -> Distribution:
        return Distribution._of(self._whole.capped(high).weights().items())

    def _plus(self, other: Odds) -> Odds:
        # The closed form of a game's length may cost far more than the question.
        series = other._series() if isinstance(other, Distribution | _ClosedForm) else None
        return super()._plus(other) if series is None else _ClosedForm(self._whole * series)

    def _rescaled(self, times: int, over: int = 1) -> Odds:
        series = self._whole.scaled(times)
        return from_bare(series.floored(over)) if over > 1 else _ClosedForm(series)


def _number(value: fmpq) -> Number:
    return ratio(value.p, value.q)


def from_bare(odds: BareOdds) -> Odds:
    """Weights or a series, as the odds that a user holds."""
    odds = arithmetic.settled(odds)
    if isinstance(odds, Series):
        return _ClosedForm(odds)
    if {int}.issuperset(map(type, odds)):  # which need no checking
        return Distribution.__new__(Distribution)._hold(odds)
    return Distribution._of(odds.items())


def finite(roll: Odds, needed_for: str) -> Distribution:
    """A roll whose outcomes can be listed. Raises TypeError for an endless one."""
    if not isinstance(roll, Distribution):
        refuse_endless(needed_for)
    return roll


def exact_weights(roll: Odds, needed_for: str) -> FaceWeights:
    """The whole weights of a roll. Raises TypeError if it is endless, or they are not whole."""
    die = finite(roll, needed_for)
    if type(die._total) is not int:
        raise TypeError("This needs dice whose chances are exact numbers, not formulas or floats")
    return die._weights


def series_of(roll: Odds) -> Series:
    """The closed form of a roll. Raises TypeError if it has none."""
    series = roll._series()
    if series is None:
        raise TypeError(arithmetic.NOT_WHOLE)
    return series


def adopted(value: Outcome) -> Outcome:
    """A die of icepool or dyce as a `Distribution`. Anything else is left as it is."""
    is_foreign = type(value).__module__.partition(".")[0] in ("icepool", "dyce")
    return Distribution(value) if is_foreign and hasattr(value, "items") else value


def _operand(other: object) -> Outcome:
    return as_roll(other) if isinstance(other, str) else adopted(other)


def as_roll(roll: object) -> Odds:
    """Odds, from odds, notation, a number, another library's die, or a mapping of weights."""
    if isinstance(roll, str):
        with parsed(roll, None) as reading:
            return from_bare(odds_of(reading.tree))
    odds = adopted(roll)
    if isinstance(odds, Odds):
        return odds
    if is_number(roll) or isinstance(roll, Icons):
        return Distribution({roll: 1})
    if hasattr(roll, "items"):
        return Distribution(odds)
    raise TypeError(f'A roll is notation such as "2d6", or a distribution, not {roll!r}')


def combine(f: Callable[..., Outcome], *rolls: object) -> Odds:
    """The distribution of `f` of several separate rolls. Dice that it returns are rolled.

    A pool, given or returned, shows the sorted tuple of its faces. Raises TypeError for a roll
    with no last outcome, and ValueError if `f` draws random numbers.

    >>> combine(max, "d4", "d6").at_least(4)
    5/8
    """
    if not callable(f):
        raise TypeError(
            f'combine takes a function, then rolls: combine(max, "d6", "d8"), not {f!r}'
        )
    weights = [finite(as_roll(_shown(roll)), "A function of a roll")._weights for roll in rolls]
    check_size("This combination of dice", math.prod(map(len, weights)))
    results = applied(lambda faces: f(*faces), itertools.product(*weights), f)
    ways = map(math.prod, itertools.product(*(each.values() for each in weights)))
    if any(isinstance(adopted(x), Odds | Handful) for x in results if type(x) is not int):
        return _mixture(zip(ways, map(_shown, results), strict=True))
    return Distribution._of(zip(results, ways, strict=True))


def _shown(roll: object) -> object:
    return roll.map(tuple) if isinstance(roll, Handful) else roll


def _mixture(parts: Iterable[tuple[Number, Outcome]]) -> Odds:
    """One of several rolls or plain outcomes, each with a weight."""
    rolls = [(weight, _rolled(part)) for weight, part in parts if weight != 0]
    listed = [(weight, roll) for weight, roll in rolls if isinstance(roll, Distribution)]
    if len(listed) < len(rolls):
        if any(isinstance(w, float) or is_formula(w) for w, _ in rolls):
            raise TypeError(arithmetic.NOT_WHOLE)
        cases = (series_of(roll).weighted(fmpq(w.numerator, w.denominator)) for w, roll in rolls)
        return from_bare(either(cases).normalised())
    check_size("This combination of dice", sum(len(roll) for _, roll in listed))
    if all(type(w) is type(roll._total) is int for w, roll in listed):
        common = math.lcm(*(roll._total for _, roll in listed))
        scaled = ((w * (common // roll._total), roll._weights) for w, roll in listed)
        return Distribution._of((x, w * v) for w, each in scaled for x, v in each.items())
    weights = arithmetic.gathered((x, w * p) for w, roll in listed for x, p in roll.items())
    if any(isinstance(w, float) or roll._rounded() for w, roll in listed):
        return Distribution._of((x, float(w)) for x, w in weights.items())
    return Distribution(weights)


def _rolled(part: Outcome) -> Odds:
    part = adopted(part)
    return part if isinstance(part, Odds) else Distribution._of([(part, 1)])


def repeated(count: int, roll: Odds) -> Odds:
    """The sum of so many separate rolls."""
    if isinstance(roll, Distribution) and arithmetic.span(roll._weights) < _SPARSEST * len(roll):
        low, terms = terms_of(roll._weights)
        check_size("This sum", count * terms.degree() + 1, count * (roll._total - 1).bit_length())
        return from_bare(weights_of(low * count, terms**count))
    if isinstance(roll, _ClosedForm):
        return from_bare(roll._whole**count)
    if count == 0:
        has_icons = isinstance(roll, Distribution) and isinstance(next(iter(roll)), Icons)
        return Distribution({Icons() if has_icons else 0: 1})
    check_size("This sum", count, count)
    return sum(itertools.repeat(roll, count - 1), roll)


class Split(NamedTuple):
    """A roll, parted by a test. A side that cannot come up is None."""

    chance: Number
    """Of passing."""
    passed: Odds | None
    failed: Odds | None


def split(roll: Odds, test: Test) -> Split:
    if not isinstance(roll, Distribution):
        sides = series_of(roll).split(test)
        passed, failed = (from_bare(side.normalised()) if side else None for side in sides)
        return Split(_number(sides[0].mass), passed, failed)
    passes = dict(zip(roll, map(bool, applied(test, roll)), strict=True))
    p = roll.map(lambda face: passes[face]).chance(True)
    passed = roll.given(lambda face: passes[face]) if p != 0 else None
    return Split(p, passed, roll.given(lambda face: not passes[face]) if p != 1 else None)
