"""Arithmetic on bare odds: a dict of weights where there is a last outcome, or else a `Series`."""

import math
import operator
from collections.abc import Callable, Iterable
from typing import TypeAlias

from flint import fmpq

from rpgrules.common import checks
from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_size
from rpgrules.odds.faces import Outcome
from rpgrules.odds.series import Series, either, refuse_endless, terms_of, weights_of

FaceWeights = dict[Outcome, Weight]
BareOdds: TypeAlias = FaceWeights | Series
Operation = Callable[[Outcome, Outcome], Outcome]

NOT_WHOLE = "With an endless roll, this needs whole numbers with exact chances. Use capped(n)"
_MULTIPLE = 1000
"""The terms charged for each pair of multiples in a product, whose denominators all multiply."""


def span(weights: FaceWeights) -> float:
    """How many whole numbers the outcomes span; infinity if these odds fit no `Series`."""
    if {int, bool}.issuperset(map(type, [*weights, *weights.values()])):
        return int(max(weights) - min(weights) + 1)
    return math.inf


def as_series(odds: BareOdds) -> Series:
    if isinstance(odds, Series):
        return odds
    if span(odds) == math.inf:
        raise TypeError(NOT_WHOLE)
    return Series.of(odds)


def settled(odds: BareOdds) -> BareOdds:
    """Weights if there turns out to be a last outcome at each end, and only otherwise a series."""
    if isinstance(odds, Series) and odds.is_endless:
        odds = odds.cancelled()
    return odds.weights() if isinstance(odds, Series) and not odds.is_endless else odds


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
    check_size("This combination of dice", len(a) * len(b))
    return ((op(x, y), v * w) for x, v in a.items() for y, w in b.items())


def are_dense(a: FaceWeights, b: FaceWeights) -> bool:
    """Whether two rolls are added sooner as polynomials than pair by pair."""
    pairs = len(a) * len(b)
    return pairs > len(a) + len(b) and span(a) + span(b) < pairs


def dense_sum(a: FaceWeights, b: FaceWeights) -> FaceWeights:
    (a_low, a_terms), (b_low, b_terms) = terms_of(a), terms_of(b)
    check_size("This sum", len(a_terms) + len(b_terms), (a_terms(1) * b_terms(1)).bit_length())
    return weights_of(a_low + b_low, a_terms * b_terms)


def added(a: BareOdds, b: BareOdds) -> BareOdds:
    """The sum of two separate rolls."""
    if isinstance(a, Series) or isinstance(b, Series):
        return as_series(a) * as_series(b)
    return dense_sum(a, b) if are_dense(a, b) else gathered(paired(operator.add, a, b))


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
