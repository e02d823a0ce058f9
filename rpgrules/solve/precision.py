"""Floats keep six digits of an answer, or else do not give it."""

import contextlib
import math
from collections.abc import Callable
from typing import TypeVar, cast

import sympy

from rpgrules.common.exact import SMALLEST, is_formula
from rpgrules.model.graph import Shape
from rpgrules.model.model import Model
from rpgrules.odds.distribution import Distribution
from rpgrules.rule.words import RuleError, fault

T = TypeVar("T")
_EXACT_UP_TO = 2_000  # states; beyond this, an exact answer is seldom there within seconds
_STIFF = "This game has a loop that is left too rarely, or ups and downs that nearly cancel"


class Imprecise(Exception):
    """Floats cannot promise six digits of this answer. `answer` deals with it."""


def answer(model: Model, exact: bool, question: Callable[[bool], T]) -> T:
    """`question(exact)`. Where floats fail, a small game is answered exactly and rounded."""
    if exact:
        return question(True)
    try:
        return question(False)
    except (Imprecise, OverflowError) as error:
        cause = error if type(error) is Imprecise and error.args else _STIFF
    if len(model.states) <= _EXACT_UP_TO:
        with contextlib.suppress(Imprecise):
            return cast(T, _rounded(question(True)))
        cause = "The answer is beyond the range of floats"
    message = f"{cause}, so exact=False cannot promise six digits. Use exact=True."
    raise RuleError(message) from Imprecise()


def _rounded(exact: object) -> object:
    if isinstance(exact, Distribution):
        return Distribution._of((outcome, float(chance)) for outcome, chance in exact.items())
    if not isinstance(exact, sympy.Rational):
        return exact
    if math.isinf(float(exact)):
        raise Imprecise
    return float(exact)


def chances_of(shape: Shape) -> list[float]:
    """A step's weights as floats."""
    chances = [w / shape.total for w in shape.weights]
    if min(chances) < SMALLEST:
        raise Imprecise
    return chances


def need_numbers(model: Model, count: int, question: str) -> None:
    """Refuse a chance that is a formula, in any of the first `count` states."""
    for number in range(count) if model.graph.symbolic else ():
        if any(map(is_formula, model.graph[number].weights)):
            cause = f"a chance holds a symbol, and {question} needs numbers"
            raise fault(model.states[number], cause, "Give the symbols values")
