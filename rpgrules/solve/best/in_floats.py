"""Best play up to the end in floats, with a proof of how far off its value can be.

Floats alone cannot tell: a gain too small to see in one step may add up over a very long loop.
But values that no option improves on in one step, in exact arithmetic, are a ceiling on all play.
Floats find such values by solving the game again with a little added to each reward. The same,
for the loss under the plan alone, gives a floor.
"""

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Lazy
from rpgrules.solve.algebra.components import loops
from rpgrules.solve.best.backup import Moves, Picks, back_up, moves_of, taken
from rpgrules.solve.best.end_components import Routes, safe_branches
from rpgrules.solve.best.policy_iteration import Valued, plan_to_end
from rpgrules.solve.best.unbounded import MINUS_INFINITY, Unbounded
from rpgrules.solve.precision import Imprecise

# What is added to a reward, as a share of what is at stake. It adds up over the steps of a game, so
# a long one needs the second, which leaves less room for rounding.
_MARGINS = 1e-10, 1e-13
_ROOM = 30  # a margin over the smallest gain that iteration takes
_TINY = 1e-300  # stands in for a value too small for a float


def plan_in_floats(moves: list[Moves], won: int = 0) -> Valued:
    """As `plan_to_end`, from exact moves. The start's value, plus `won`, is right to six digits."""
    rounded = Lazy(len(moves), lambda state: moves[state].in_floats())
    for margin in _MARGINS:
        try:
            solved = plan_to_end(rounded, margin / _ROOM)
        except Unbounded:
            raise Imprecise("Play seems to go on for ever, with no bound on its value") from None
        value = solved.values[0]
        losses = [
            _loss(step, solved.plan.get(state, step.firsts)) for state, step in enumerate(moves)
        ]
        try:
            ceiling = proven_ceiling(moves, solved.values, margin)
            floor = -proven_ceiling(losses, solved.values, margin)
        except (Imprecise, Unbounded):
            continue
        if max(ceiling - value, value - floor) <= 1e-6 * abs(value + won) + _TINY * 1e20:
            return solved
    raise Imprecise


def _loss(step: Moves, picks: Picks) -> Moves:
    """A step with its choices made, and its rewards turned round."""
    branches = taken(step.choices, picks)
    leaves = [(0, target, -reward, w) for b, target, reward, w in step.leaves if b in branches]
    return moves_of(step.total, leaves, choices=[], size=1)


def proven_ceiling(moves: list[Moves], near: dict[int, Weight], margin: float) -> float:
    """A value that no play from the start can beat, given values that are `near` in size."""
    stalls = _stalls(moves)

    def generous(state: int) -> Moves:
        step = moves[state].in_floats()
        leaves = []
        for branch, target, reward, w in step.leaves:
            free = not reward and stalls.get(state, -1) == stalls.get(target)
            finite = MINUS_INFINITY not in (near.get(state, MINUS_INFINITY), near.get(target))
            if finite and not free:
                reward += margin * (abs(reward) + abs(near[target])) + _TINY
            leaves.append((branch, target, reward, w))
        return step.with_leaves(leaves)

    values = plan_to_end(Lazy(len(moves), generous), margin / _ROOM).values
    tops: dict[int, float] = {}  # play moves about a stall for nothing, or stays there for 0
    for state, stall in stalls.items():
        tops[stall] = max(tops.get(stall, 0.0), values[state])
    values |= {state: tops[stall] for state, stall in stalls.items()}
    exact = {
        s: v if v is MINUS_INFINITY else fmpq(*v.as_integer_ratio()) for s, v in values.items()
    }
    for state, value in exact.items():
        step = moves[state]
        if value is not MINUS_INFINITY and back_up(step, exact)[0][0] > value * step.total:
            raise Imprecise
    return float(values[0])


def _stalls(moves: list[Moves]) -> dict[int, int]:
    """The end components in which there is no reward."""
    stalls: dict[int, int] = {}
    for part in loops([step.targets for step in moves]):
        free = {state: safe_branches(moves[state], lambda _, reward: not reward) for state in part}
        free = {state: branches for state, branches in free.items() if 0 in branches}
        stalls |= Routes({state: moves[state] for state in part}).end_components(free)
    return stalls
