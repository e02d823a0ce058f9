"""Best play up to the end against an opponent, exactly.

    value(state) = mean(reward + value(next state)), with the most at each of the player's choices
    and the least at each of the opponent's

Where play can stall, many values fit that equation. So in a loop, strategy iteration (Hoffman and
Karp) solves a game in which each step has a tiny chance to end play. Its picks are only suggested.
They are confirmed by two games of one player: the opponent's best reply to them gives a floor, and
the player's best reply a ceiling. If the two differ, the tiny chance is made tinier.
"""

import contextlib
from collections.abc import Iterator

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.solve.best.backup import Moves, Picks, back_up, improved
from rpgrules.solve.best.end_components import Routes
from rpgrules.solve.best.policy_iteration import (
    FLOATS_FROM,
    NO_HEAD_START,
    Loop,
    Valued,
    by_components,
    evaluate,
)
from rpgrules.solve.best.unbounded import INFINITY, Infinite, Unbounded, Unsettled

# Play is cut short once in this many steps. The first suits floats, and nearly always does. The
# last tells apart values that differ in the 400th digit.
_PATIENCES = 2**24, 2**64, 2**256, 2**1500
_SLACK = 1e-12  # share of a value in floats that could be rounding
_ROUGH_ROUNDS = 100  # rounding could keep iteration in floats going; a dozen rounds is usual
_OVER = -1  # where play goes when it is cut short

Part = dict[int, Moves]
Strategy = dict[int, Picks]


def plan_against(moves: list[Moves]) -> Valued:
    """As `plan_to_end`, for moves in which the opponent has choices."""

    def solve_loop(part: Part, solved: Valued) -> None:
        exits = {t for step in part.values() for t in step.targets} - part.keys()
        values, policy = _solve(part, {state: solved.values[state] for state in exits})
        solved.values.update(values)
        solved.plan.update(policy)

    return by_components(moves, solve_loop, fmpq())


def _solve(part: Part, exits: dict[int, Weight]) -> tuple[dict[int, Weight], Strategy]:
    """One component's values, and picks with which each side makes sure of them."""
    for policy in _suggestions(part, exits):
        values = _assured(part, exits, policy, opposed=False)
        if values == _assured(part, exits, policy, opposed=True):
            break
    else:
        raise Unsettled
    firsts = {state: back_up(step, exits | values)[1] for state, step in part.items()}
    for opposed in (False, True):  # among equals the first listed, unless that would stall
        plain = {
            state: tuple(
                first if choice.opposed == opposed else pick
                for choice, first, pick in zip(
                    step.choices, firsts[state], policy[state], strict=True
                )
            )
            for state, step in part.items()
        }
        if plain != policy and _assured(part, exits, plain, opposed) == values:
            policy = plain
    return values, policy


def _assured(
    part: Part, exits: dict[int, Weight], policy: Strategy, opposed: bool
) -> dict[int, Weight]:
    """The values when one side keeps to its picks, and the other replies as well as it can."""
    replies = {}
    for state, step in part.items():
        allowed = [
            (pick,) if choice.opposed == opposed else choice.branches
            for choice, pick in zip(step.choices, policy[state], strict=True)
        ]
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
                Loop(Routes(part), values, 0).solve()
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
        ends = {
            s: v.sign * fmpq(patience) if isinstance(v, Infinite) else v for s, v in exits.items()
        }
        leaking = {state: _leaking(step, patience) for state, step in part.items()}
        if patience == _PATIENCES[0] and len(part) >= FLOATS_FROM:
            with contextlib.suppress(*NO_HEAD_START):
                rough = {state: step.in_floats() for state, step in leaking.items()}
                _iterate(
                    rough, {s: float(v) for s, v in ends.items()} | {_OVER: 0.0}, policy, _SLACK
                )
                yield policy
        _iterate(leaking, ends | {_OVER: fmpq()}, policy, 0)
        yield policy


def _leaking(step: Moves, patience: int) -> Moves:
    leaves = [
        (branch, target, reward, w * (patience - 1)) for branch, target, reward, w in step.leaves
    ]
    leaves += [(branch, _OVER, reward, w) for branch, _, reward, w in step.leaves]
    return step.with_leaves(leaves)._replace(total=step.total * patience)


def _iterate(part: Part, values: dict[int, Weight], policy: Strategy, slack: float) -> None:
    """Improve `policy` in place: the opponent's picks until they are best, then the player's."""
    rounds = 0
    while not slack or (rounds := rounds + 1) < _ROUGH_ROUNDS:
        evaluate(part, policy, values, bool(slack))
        for opposed in (True, False):
            better = {s: improved(part[s], values, policy[s], opposed, slack) for s in part}
            if better != policy:
                policy |= better
                break
        else:
            return
