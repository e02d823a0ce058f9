"""Best play up to the end against an opponent, exactly.

    value(state) = mean(reward + value(next state)), with the most at each of the player's choices
    and the least at each of the opponent's

Where play can stall, many values fit that equation. So in a loop, strategy iteration (Hoffman and
Karp) solves a game in which each step has a tiny chance to end play. Its picks are only suggested.
They are confirmed by two games of one player: the opponent's best reply to them gives a floor, and
the player's best reply a ceiling. If the two differ, the tiny chance is made tinier.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.solve.best.backup import Moves, Part, Strategy, back_up, improved
from rpgrules.solve.best.policy_iteration import (
    FLOATS_FROM,
    NO_HEAD_START,
    Loop,
    Valued,
    by_components,
    evaluate,
)
from rpgrules.solve.best.unbounded import INFINITY, Infinite, Unbounded, Unsettled

T = TypeVar("T")

# Play is cut short once in this many steps. The first suits floats, and nearly always does. The
# last tells apart values that differ in the 400th digit.
_PATIENCES = 2**24, 2**64, 2**256, 2**1500
_SLACK = 1e-12  # share of a value in floats that could be rounding
_ROUGH_ROUNDS = 100  # rounding could keep iteration in floats going; a dozen rounds is usual
_OVER = -1  # where play goes when it is cut short


def plan_against(moves: list[Moves]) -> Valued:
    """As `plan_to_end`, for moves in which the opponent has choices."""
    return by_components(moves, _solve_loop, fmpq())


def _solve_loop(part: Part, solved: Valued) -> None:
    """Add one component's values, and picks with which each side makes sure of them."""
    targets = {target for step in part.values() for target in step.targets}
    exits = {state: solved.values[state] for state in targets - part.keys()}
    for policy in _suggestions(part, exits):
        values = _assured(part, exits, policy, opposed=False)
        if values == _assured(part, exits, policy, opposed=True):
            break
    else:
        raise Unsettled
    solved.values.update(values)
    firsts = {state: back_up(step, solved.values)[1] for state, step in part.items()}
    for opposed in (False, True):  # among equals the first listed, unless that would stall
        plain = {s: _one_side(step, opposed, firsts[s], policy[s]) for s, step in part.items()}
        if plain != policy and _assured(part, exits, plain, opposed) == values:
            policy = plain
    solved.plan.update(policy)


def _one_side(step: Moves, opposed: bool, own: Iterable[T], others: Iterable[T]) -> tuple[T, ...]:
    """For each choice of a step: its item of `own` if it is this side's, or else of `others`."""
    each = zip(step.choices, own, others, strict=True)
    return tuple(mine if choice.opposed == opposed else other for choice, mine, other in each)


def _assured(
    part: Part, exits: dict[int, Weight], policy: Strategy, opposed: bool
) -> dict[int, Weight]:
    """The values when one side keeps to its picks, and the other replies as well as it can."""
    replies = {}
    for state, step in part.items():
        kept: list[Sequence[int]] = [(pick,) for pick in policy[state]]
        allowed = _one_side(step, opposed, kept, [choice.branches for choice in step.choices])
        replies[state] = (step if opposed else step.turned()).restricted(allowed)
    values = values_alone(replies, {state: v if opposed else -v for state, v in exits.items()})
    return {state: values[state] if opposed else -values[state] for state in part}


def values_alone(part: Part, values: dict[int, Weight]) -> dict[int, Weight]:
    """One player's best values. Any chance to win for ever counts as sure: they are a ceiling."""
    while part:
        lucky = {
            s for s, step in part.items() if any(values.get(t) is INFINITY for t in step.targets)
        }
        if not lucky:
            try:
                Loop(part, values).solve()
                break
            except Unbounded as error:
                lucky = {error.state, *error.loop}
        values.update(dict.fromkeys(lucky, INFINITY))
        part = {state: step for state, step in part.items() if state not in lucky}
    return values


def _suggestions(part: Part, exits: dict[int, Weight]) -> Iterator[Strategy]:
    """Best play for both sides in games that are ever less likely to be cut short."""
    policy = {state: step.firsts for state, step in part.items()}
    for patience in _PATIENCES:
        ends = {s: fmpq(v.sign * patience) if type(v) is Infinite else v for s, v in exits.items()}
        ends[_OVER] = fmpq()
        leaking = {state: _leaking(step, patience) for state, step in part.items()}
        if patience == _PATIENCES[0] and len(part) >= FLOATS_FROM:
            with contextlib.suppress(*NO_HEAD_START):
                rough = {state: step.in_floats() for state, step in leaking.items()}
                near = {state: float(value) for state, value in ends.items()}
                _iterate(rough, near, policy, _SLACK)
                yield policy
        _iterate(leaking, ends, policy, 0)
        yield policy


def _leaking(step: Moves, patience: int) -> Moves:
    leaves = [(branch, to, reward, w * (patience - 1)) for branch, to, reward, w in step.leaves]
    leaves += [(branch, _OVER, reward, w) for branch, _, reward, w in step.leaves]
    return step.with_leaves(leaves)._replace(total=step.total * patience)


def _iterate(part: Part, values: dict[int, Weight], policy: Strategy, slack: float) -> None:
    """Improve `policy` in place: the opponent's picks until they are best, then the player's."""
    for _ in range(_ROUGH_ROUNDS) if slack else itertools.count():
        evaluate(part, policy, values, bool(slack))
        for opposed in (True, False):
            better = {s: improved(part[s], values, policy[s], opposed, slack) for s in part}
            if better != policy:
                policy |= better
                break
        else:
            return
