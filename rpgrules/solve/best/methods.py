"""Picks the solver for a kind of best play, and gives what they all find in one form."""

import functools
from collections.abc import Callable, Collection
from typing import NamedTuple

from rpgrules.common.exact import SMALLEST, Weight
from rpgrules.common.lazy import Numbered
from rpgrules.common.limits import check_transitions
from rpgrules.solve.best.backup import Moves, Picks, back_up
from rpgrules.solve.best.backward_induction import plan_steps
from rpgrules.solve.best.in_floats import plan_in_floats
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.policy_iteration import plan_to_end
from rpgrules.solve.best.strategy_iteration import plan_against
from rpgrules.solve.precision import Imprecise

_ARRAYS_FROM = 20_000  # transitions; fewer are solved in Python before the arrays are laid out
_PYTHON_UP_TO = 250_000  # states; more than this fit in memory only as arrays


class Solution(NamedTuple):
    """Best play. Its calls take the moves left, or None for play up to the end, and a state."""

    top: Weight
    bottom: Weight
    """The rewards to come from the start are `top / bottom`."""
    picks: Callable[[int | None, int], Picks | None]
    """None where no play is at that time."""
    worths: Callable[[int | None, int], tuple[list[Weight], Weight]]
    """Each branch's rewards, times its chance, as numerators over one denominator."""
    level: Collection[int] = ()
    """As in `Valued`."""


def solve(mdp: Mdp, exact: bool) -> Solution:
    """Best play, exactly or in floats."""
    large = mdp.model.steps.starts[mdp.count] >= _ARRAYS_FROM
    if not exact and (large or (mdp.opposed and mdp.depth is None)):
        try:
            return _on_arrays(mdp)
        except Imprecise:  # policy iteration copes with slow loops, but only for one player
            if mdp.opposed or mdp.depth is not None or mdp.count > _PYTHON_UP_TO:
                raise
    moves = listed(mdp.moves)
    if mdp.depth is not None:
        return _for_steps(moves, mdp.size, mdp.depth, exact)
    solver = plan_against if mdp.opposed else plan_to_end if exact else plan_in_floats
    values, plan, level = solver(moves)

    def worths(_: int | None, state: int) -> tuple[list[Weight], Weight]:
        step = moves[state] if exact else moves[state].in_floats()
        return back_up(step, values)[0], step.total

    top, bottom = (values[0].p, values[0].q) if exact else (values[0], 1)
    return Solution(top, bottom, lambda _, state: plan.get(state), worths, level)


def _on_arrays(mdp: Mdp) -> Solution:
    from rpgrules.solve.best.value_iteration import plan_on_arrays

    found, depth = plan_on_arrays(mdp), mdp.depth
    top, edges = found.values(depth)[0], list(mdp.model.edges(depth or 0))
    if depth is not None:
        _check_cancelling({*mdp.by_tally, *mdp.by_end.values()}, depth, top)

    def picks(left: int | None, state: int) -> Picks | None:
        """Play from a state that is far from the start would run past the states that are known."""
        done = (depth or 0) - (left or 0)
        unknown = mdp.count < mdp.size and done < len(edges) and state >= edges[done]
        return None if unknown else found.picks(left, state)

    def worths(left: int | None, state: int) -> tuple[list[Weight], Weight]:
        return back_up(mdp.moves[state].in_floats(), found.values(left and left - 1))[0], 1.0

    return Solution(top, 1, picks, worths)


def listed(moves: Numbered[Moves]) -> list[Moves]:
    """The moves as a list, unless they would take too much memory."""
    kept, leaves = [], 0
    for step in moves:
        kept.append(step)
        check_transitions(len(moves), leaves := leaves + len(step.leaves))
    return kept


def _for_steps(moves: list[Moves], size: int, steps: int, exact: bool) -> Solution:
    if not exact:
        moves = [step.in_floats() for step in moves]
        if any(w < SMALLEST for step in moves for _, _, _, w in step.leaves):
            raise Imprecise
    layers = plan_steps(moves, size, steps, exact, keeping=False)
    top, bottom = layers.values[-1][0], layers.bottoms[-1]
    if not exact:
        top = float(top)
        _check_cancelling({x for step in moves for _, _, x, _ in step.leaves}, steps, top)
    # The values of all the steps take far more room than the picks, and most plans never show them.
    in_full = functools.cache(lambda: plan_steps(moves, size, steps, exact, keeping=True))

    def worths(left: int | None, state: int) -> tuple[list[Weight], Weight]:
        later = (left or 0) - 1
        values, unit = in_full().values[later], in_full().bottoms[later]
        return back_up(moves[state], values, unit)[0], unit * moves[state].total

    return Solution(top, bottom, lambda left, state: layers.picks(left or 0, state), worths)


def _check_cancelling(rewards: set[int], steps: int, value: float) -> None:
    """Ups and downs may have cancelled, and each step can round off a share of all so far."""
    if min(rewards, default=0) < 0 < max(rewards, default=0):
        rounding = 1e-15 * steps**2 * max(map(abs, rewards))
        if rounding > 1e-6 * (abs(value) or 1):  # 0 is held to a millionth of a unit
            raise Imprecise
