"""Best play over a number of steps, worked backwards from the last.

    value[n](state) = the best, over the step's choices, of mean(reward + value[n - 1](next state))

Values are whole numbers over one shared denominator.
"""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

from rpgrules.common.exact import Weight
from rpgrules.common.limits import check_memory, check_work
from rpgrules.common.meter import MOVE, WORD
from rpgrules.common.progress import progress
from rpgrules.solve.best.backup import Moves, Picks, back_up

_HELD = 1500  # bits that a state takes in one step's sets and dicts


class Layers(NamedTuple):
    """Best play, by the steps left."""

    moves: list[Moves]
    waits: list[float]
    plan: list[dict[int, Picks]]
    values: list[dict[int, Weight]]
    """Only the last, unless all were to be kept."""
    bottoms: list[Weight]

    def picks(self, left: int, state: int) -> Picks | None:
        if state < len(self.moves) and self.waits[state] > left:  # nothing is at stake
            return self.moves[state].firsts
        return self.plan[left].get(state)


def _waits(moves: list[Moves], size: int) -> list[float]:
    """The fewest steps in which each state could get a reward: 1 for those not yet explored."""
    sources: list[list[int]] = [[] for _ in range(size)]
    queue = list(range(len(moves), size))
    for state, step in enumerate(moves):
        for target in set(step.targets):
            sources[target].append(state)
        if any(reward for _, _, reward, _ in step.leaves):
            queue.append(state)
    waits = [math.inf] * size
    for state in queue:
        waits[state] = 1
    for state in queue:
        for source in sources[state]:
            if waits[source] == math.inf:
                waits[source] = waits[state] + 1
                queue.append(source)
    return waits


def _layers(moves: list[Moves], waits: list[float], steps: int) -> list[frozenset[int]]:
    """The states that some play can be in at each step, if it still has time for a reward."""
    targets = [set(step.targets) for step in moves]
    longest = max((wait for wait in waits if wait < math.inf), default=0)
    layers, layer, held = [], frozenset([0]), 0
    timely: dict[tuple[frozenset[int], float], tuple[frozenset[int], frozenset[int]]] = {}
    for left in progress(range(steps, 0, -1), "Looking ahead"):
        if (key := (layer, min(left, longest))) not in timely:
            kept = frozenset(state for state in layer if waits[state] <= left)
            timely[key] = kept, frozenset().union(*map(targets.__getitem__, kept))
        kept, layer = timely[key]
        layers.append(kept)
        held += len(kept)
        check_memory(held, _HELD)
    return layers


def plan_steps(moves: list[Moves], size: int, steps: int, exact: bool, keeping: bool) -> Layers:
    """Best play among `size` states, from the first."""
    waits = _waits(moves, size)
    values: dict[int, Weight] = defaultdict(int)
    found = Layers(moves, waits, [{}], [values], [1])
    shared: dict[Picks, Picks] = {}
    bottom, held, layers = 1, 0, _layers(moves, waits, steps)
    leaves = {layer: sum(len(moves[state].leaves) for state in layer) for layer in set(layers)}
    totals = {layer: {moves[state].total for state in layer} if exact else {1} for layer in leaves}
    commons = {layer: math.lcm(*totals[layer]) for layer in leaves}
    words = itertools.accumulate(math.log2(commons[layer]) / 64 for layer in reversed(layers))
    costs = (leaves[at] * (MOVE + WORD * n) for at, n in zip(reversed(layers), words, strict=True))
    check_work("This plan", sum(costs))
    for layer in progress(layers[::-1], "Planning"):
        common = commons[layer]
        after, values, chosen = values, defaultdict(int), {}
        for state in layer:
            step = moves[state]
            worths, picks = back_up(step, after, bottom)
            values[state] = (
                worths[0] if step.total == common else worths[0] * (common // step.total)
            )
            chosen[state] = shared.setdefault(picks, picks)
        bottom *= common
        found.plan.append(chosen)
        if not keeping:
            found.values.clear()
            found.bottoms.clear()
        found.values.append(values)
        found.bottoms.append(bottom)
        held = held + len(layer) if keeping else 2 * len(layer)
        check_memory(held, bottom.bit_length())
    return found
