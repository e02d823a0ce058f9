"""Picks the method for a kind of best play.

                 exactly               in floats
for some steps   backward_induction    the same; or if large, value_iteration
up to the end    policy_iteration      in_floats; or if large, value_iteration first
with an opponent strategy_iteration    value_iteration
"""

import itertools
import math

from rpgrules.common.exact import SMALLEST, Weight
from rpgrules.common.limits import check_memory, check_transitions
from rpgrules.model.model import Model
from rpgrules.solve.best.backup import Moves, back_up
from rpgrules.solve.best.backward_induction import plan_steps, timely_layers, waits_for_a_reward
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.in_floats import plan_in_floats
from rpgrules.solve.best.mdp import Mdp, Solution
from rpgrules.solve.best.policy_iteration import plan_to_end
from rpgrules.solve.best.strategy_iteration import plan_against
from rpgrules.solve.precision import Imprecise

_ARRAYS_FROM = 20_000  # transitions; fewer are solved in Python before the arrays are laid out
_PYTHON_UP_TO = 250_000  # states; more than this fit in memory only as arrays
_FIRST_LOOK = 512  # steps; the states of fewer are quickly found, or pass a limit of their own


def solve(mdp: Mdp, exact: bool) -> Solution:
    """Best play, exactly or in floats. Raises Imprecise where floats cannot promise six digits."""
    if mdp.depth is None:
        return _to_the_end(mdp, exact)
    if exact:
        return plan_steps(_listed(mdp), mdp.size, mdp.depth)
    if _is_large(mdp):
        solution = _on_arrays(mdp)
    else:
        moves = [step.in_floats() for step in _listed(mdp)]
        if any(w < SMALLEST for step in moves for _, _, _, w in step.leaves):
            raise Imprecise
        solution = plan_steps(moves, mdp.size, mdp.depth)
    _check_cancelling(mdp, mdp.depth, solution.top)
    return solution


def _to_the_end(mdp: Mdp, exact: bool) -> Solution:
    if not exact and (mdp.opposed or _is_large(mdp)):
        try:
            return _on_arrays(mdp)
        except Imprecise:  # policy iteration copes with slow loops, but only for one player
            if mdp.opposed or mdp.count > _PYTHON_UP_TO:
                raise
    moves = _listed(mdp)
    if exact:
        values, plan, swinging = (plan_against if mdp.opposed else plan_to_end)(moves)
    else:
        values, plan, swinging = plan_in_floats(moves, mdp.won(0))

    def branch_values(_: int | None, state: int) -> tuple[list[Weight], Weight]:
        step = moves[state] if exact else moves[state].in_floats()
        return back_up(step, values)[0], step.total

    return Solution(values[0], 1, lambda _, state: plan.get(state), branch_values, swinging)


def _is_large(mdp: Mdp) -> bool:
    return mdp.model.graph.starts[mdp.count] >= _ARRAYS_FROM


def _on_arrays(mdp: Mdp) -> Solution:
    from rpgrules.solve.best.value_iteration import plan_on_arrays

    return plan_on_arrays(mdp)


def _listed(mdp: Mdp) -> list[Moves]:
    """The moves as a list, unless they would take too much memory."""
    check_transitions(mdp.count, mdp.model.graph.starts[mdp.count])
    return list(mdp.moves)


def _check_cancelling(mdp: Mdp, depth: int, rewards: float) -> None:
    """Ups and downs may have cancelled, and each move can round off a share of all so far."""
    if mdp.total:  # a target that play has passed can be lost again
        falls, largest = min(mdp.model.amounts(mdp.total.tally)[0]) < 0, 1
    else:
        each = {0, *mdp.by_tally, *mdp.by_end.values()}
        falls, largest = min(each) < 0 < max(each), depth * max(map(abs, each))
    size = abs(rewards + mdp.won(0)) if rewards else 1  # 0 is held to a millionth of a unit
    if falls and 1e-15 * depth * largest > 1e-6 * size:
        raise Imprecise


def explore_for(model: Model, goal: Goal, steps: int | None, exact: bool) -> None:
    """Find the states that a plan needs. Raises TooLarge early if its first steps fill memory."""
    depth, ahead = model.depth(steps) or 0, _FIRST_LOOK
    while 4 * ahead <= (steps or 0) and not model.complete():
        mdp = Mdp(model, goal, ahead)
        if exact:
            moves = _listed(mdp)
            waits = waits_for_a_reward(moves, mdp.size, unexplored=math.inf)
            list(itertools.islice(timely_layers(moves, waits, depth), mdp.depth))
        elif _is_large(mdp):
            check_memory(depth * mdp.count, 96, "Ask about fewer steps")
        ahead *= 2
    model.reach(model.depth(steps), choices=True)
