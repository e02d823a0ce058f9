"""Best play over a number of moves, worked backwards from the last.

    value[n](state) = the best, over the step's choices, of mean(reward + value[n - 1](next state))

Exact values are whole numbers over one shared denominator.
"""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE, WORD
from rpgrules.solve.best.backup import Moves, Picks, Values, back_up
from rpgrules.solve.best.mdp import Solution

_HELD = 1500  # bits that a state takes in one step's sets and dicts

Layer = frozenset[int]
"""The states that some play can be in at one time, and still get a reward from."""


def plan_steps(moves: list[Moves], size: int, depth: int) -> Solution:
    """Best play for `depth` moves. Of `size` states, those past `moves` are where it only stops."""
    waits = waits_for_a_reward(moves, size, unexplored=1)
    layers = list(timely_layers(moves, waits, depth))[::-1]
    plan: list[dict[int, Picks]] = []
    for values, bottom, chosen in _induction(moves, layers):  # noqa: B007
        plan.append(chosen)

    def picks(left: int | None, state: int) -> Picks | None:
        if state < len(moves) and waits[state] > (left or 0):  # nothing is at stake
            return moves[state].firsts
        return plan[left or 0].get(state)

    @functools.cache
    def all_values() -> list[tuple[Values, Weight]]:
        """They take far more room than the picks, and most plans never show them."""
        kept: list[tuple[Values, Weight]] = []
        held = 0
        for values, bottom, chosen in _induction(moves, layers):
            kept.append((values, bottom))
            held += len(chosen)
            check_memory(held, bottom.bit_length())
        return kept

    def branch_values(left: int | None, state: int) -> tuple[list[Weight], Weight]:
        later, unit = all_values()[(left or 0) - 1]
        return back_up(moves[state], later, unit)[0], unit * moves[state].total

    return Solution(values[0], bottom, picks, branch_values)


def waits_for_a_reward(moves: list[Moves], size: int, unexplored: float) -> list[float]:
    """The fewest moves in which each state could get one. It is given for those `unexplored`."""
    sources: list[list[int]] = [[] for _ in range(size)]
    waits = [math.inf] * len(moves) + [unexplored] * (size - len(moves))
    for state, step in enumerate(moves):
        for target in set(step.targets):
            sources[target].append(state)
        if any(reward for _, _, reward, _ in step.leaves):
            waits[state] = 1
    queue = [state for state, wait in enumerate(waits) if wait == 1]
    for state in queue:
        for source in sources[state]:
            if waits[source] == math.inf:
                waits[source] = waits[state] + 1
                queue.append(source)
    return waits


def timely_layers(moves: list[Moves], waits: list[float], depth: int) -> Iterator[Layer]:
    """The layer of each move, from the first. Raises TooLarge once they pass the memory limit."""
    targets = [set(step.targets) for step in moves]
    longest = max((wait for wait in waits if wait < math.inf), default=0)

    @functools.cache
    def onward(states: Layer, left: float) -> tuple[Layer, Layer]:
        layer = frozenset(state for state in states if waits[state] <= left)
        return layer, frozenset().union(*map(targets.__getitem__, layer))

    states, held = frozenset([0]), 0
    for left in progress(range(depth, 0, -1), "Looking ahead"):
        layer, states = onward(states, min(left, longest))
        held += len(layer)
        check_memory(held, _HELD)
        yield layer


def _induction(
    moves: list[Moves], layers: list[Layer]
) -> Iterator[tuple[Values, int, dict[int, Picks]]]:
    """With no move left, with one, and so on: the values, their denominator, and the picks."""
    leaves = {layer: sum(len(moves[state].leaves) for state in layer) for layer in set(layers)}
    commons = {layer: math.lcm(*{moves[state].total for state in layer}) for layer in leaves}
    words = itertools.accumulate(math.log2(commons[layer]) / 64 for layer in layers)
    costs = (leaves[layer] * (MOVE + WORD * n) for layer, n in zip(layers, words, strict=True))
    check_work("This plan", sum(costs))
    values: dict[int, Weight] = defaultdict(int)
    shared: dict[Picks, Picks] = {}
    bottom = 1
    yield values, bottom, {}
    for layer in progress(layers, "Planning"):
        common, later, values, chosen = commons[layer], values, defaultdict(int), {}
        for state in layer:
            step = moves[state]
            worths, picks = back_up(step, later, bottom)
            scale = common // step.total
            values[state] = worths[0] if scale == 1 else worths[0] * scale
            chosen[state] = shared.setdefault(picks, picks)
        bottom *= common
        check_memory(2 * len(layer), bottom.bit_length())
        yield values, bottom, chosen
