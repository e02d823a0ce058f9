"""The corners of what play can get of two goals.

Best play for a weighted sum of the two lies on the edge. Between two known points, the weights that
value them alike either find a third beyond the line between them, or show that there is none.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from rpgrules.common.exact import Number, fraction
from rpgrules.common.progress import progress
from rpgrules.model.model import Model
from rpgrules.rule.words import End, RuleError
from rpgrules.solve.best.best_play import best_value
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.mdp import Mdp

if TYPE_CHECKING:
    import pandas

_BEND = Fraction(1, 10**5)  # in floats, a corner that stands out by a smaller share is rounding


class _Corner(NamedTuple):
    first: Number
    second: Number
    plan: object


def trade_off(
    best: Callable[[Mapping[str | End, Number]], tuple[object, Model]],
    first: Goal,
    second: Goal,
    exact: bool,
) -> pandas.DataFrame:
    """`best(weights)` gives a plan, and the model played that way."""
    from rpgrules.common.exact_frames import exact_frame

    if first == second:
        raise ValueError('trade_off needs two goals that differ, such as "loot" and End("alive")')

    def corner(across: Fraction, up: Fraction) -> _Corner:
        weights: Counter[Any] = Counter()
        for goal, share in ((first, across), (second, up)):
            weights.update({subject: weight * share for subject, weight in goal.weights})
        plan, played = best(weights)
        return _Corner(_gets(played, first, exact), _gets(played, second, exact), plan)

    def stands_out(left: _Corner, middle: _Corner, right: _Corner) -> bool:
        across, up = _normal(left, right)
        mine, theirs = (
            across * fraction(x.first) + up * fraction(x.second) for x in (middle, left)
        )
        size = across * abs(fraction(left.first)) + up * abs(fraction(left.second))
        return mine > theirs + (0 if exact else _BEND * size)

    done, waiting = [corner(Fraction(0), Fraction(1))], [corner(Fraction(1), Fraction(0))]
    for _ in progress(itertools.count(), "Finding corners"):
        if not waiting:
            break
        normal = _normal(done[-1], waiting[-1])
        middle = corner(*normal) if min(normal) > 0 else None
        if middle and stands_out(done[-1], middle, waiting[-1]):
            waiting.append(middle)
        else:
            done.append(waiting.pop())

    # A tie may have given an end that another beats, or a point in the middle of an edge.
    kept: list[_Corner] = []
    for each in done:
        while kept and each.second >= kept[-1].second and each.first >= kept[-1].first:
            kept.pop()
        while len(kept) > 1 and not stands_out(kept[-2], kept[-1], each):
            kept.pop()
        if not kept or each.first > kept[-1].first:
            kept.append(each)
    names = [_name(first), _name(second)]
    names = [goal.label for goal in (first, second)] if len({*names, "plan"}) < 3 else names
    rows = [dict(zip([*names, "plan"], each, strict=True)) for each in kept]
    return exact_frame(rows, value=names[1], aside=["plan"])


def _normal(left: _Corner, right: _Corner) -> tuple[Fraction, Fraction]:
    """The weights under which two points are worth the same."""
    return fraction(left.second - right.second), fraction(right.first - left.first)


def _gets(played: Model, goal: Goal, exact: bool) -> Number:
    value = best_value(Mdp(played, goal, played.horizon), exact)
    if value is None or abs(value) == sympy.oo:
        raise RuleError(f"Play can go on for ever and keep changing {goal.label}. Give steps.")
    return value


def _name(goal: Goal) -> str:
    return str(goal.tally or goal.label if goal.ending is None else goal.ending.result)
