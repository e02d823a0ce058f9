"""Arithmetic on bare odds: a dict of weights where there is a last outcome, or else a `Series`."""

import operator
from collections.abc import Callable, Iterable
from typing import TypeAlias

from flint import fmpq

from rpgrules.common import checks
from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_size
from rpgrules.odds.faces import Outcome
from rpgrules.odds.series import Series, either, refuse_endless

FaceWeights = dict[Outcome, Weight]
BareOdds: TypeAlias = FaceWeights | Series
Operation = Callable[[Outcome, Outcome], Outcome]

NOT_WHOLE = "With an endless roll, this needs whole numbers with exact chances. Use capped(n)"
_MULTIPLE = 1000
"""The terms charged for each pair of multiples in a product, whose denominators all multiply."""


def span(weights: FaceWeights) -> int | None:
    """How many whole numbers the outcomes span, if these odds fit a `Series`."""
    if {int, bool}.issuperset(map(type, [*weights, *weights.values()])):
        return int(max(weights) - min(weights) + 1)
    return None


def as_series(odds: BareOdds) -> Series:
    if isinstance(odds, Series):
        return odds
    if span(odds) is None:
        raise TypeError(NOT_WHOLE)
    return Series.of(odds)


def settled(odds: BareOdds) -> BareOdds:
    """Weights if there turns out to be a last outcome at each end, and only otherwise a series."""
    if not isinstance(odds, Series):
        return odds
    odds = odds.cancelled()
    return odds if None in (odds.low, odds.high) else odds.weights()


def gathered(pairs: Iterable[tuple[Outcome, Weight]]) -> FaceWeights:
    """The weights of (outcome, weight) pairs, in which an outcome may come more than once."""
    weights: FaceWeights = {}
    for outcome, weight in pairs:
        weights[outcome] = weights.get(outcome, 0) + weight
    return weights


def mapped(f: Callable[[Outcome], Outcome], weights: FaceWeights) -> FaceWeights:
    return gathered((f(outcome), weight) for outcome, weight in weights.items())


def paired(op: Operation, a: FaceWeights, b: FaceWeights) -> Iterable[tuple[Outcome, Weight]]:
    """The (outcome, weight) pairs of `op` on two separate rolls."""
    pairs = len(a) * len(b)
    if op is operator.add and pairs > len(a) + len(b):
        a_span, b_span = span(a), span(b)
        if a_span and b_span and a_span + b_span < pairs:
            bits = (sum(a.values()) * sum(b.values())).bit_length()
            check_size("This sum", a_span + b_span, bits)
            return (Series.of(a) * Series.of(b)).weights().items()
    check_size("This combination of dice", pairs)
    return ((op(x, y), v * w) for x, v in a.items() for y, w in b.items())


def added(a: BareOdds, b: BareOdds) -> BareOdds:
    """The sum of two separate rolls."""
    if isinstance(a, Series) or isinstance(b, Series):
        return as_series(a) * as_series(b)
    return gathered(paired(operator.add, a, b))


def multiplied(a: BareOdds, b: BareOdds) -> BareOdds:
    """The product of two separate rolls."""
    if isinstance(b, Series):
        a, b = b, a
    if isinstance(b, Series):
        refuse_endless("Multiplying by another endless roll")
    if not isinstance(a, Series):
        return gathered(paired(operator.mul, a, b))
    check_size("This product", _MULTIPLE * len(b) ** 2)
    total = sum(b.values())
    factors = {checks.whole("the multiplier of an endless roll", n): w for n, w in b.items()}
    return settled(either(a.scaled(n).weighted(fmpq(w, total)) for n, w in factors.items()))
