"""Best play over a number of steps, worked backwards from the last.

    value[n](state) = the best, over the step's choices, of mean(prize + value[n - 1](next state))

Values are whole numbers over one shared denominator.
"""

import math
from typing import Any

from rpgrules.engine.choices import Goal, Picks, back_up
from rpgrules.engine.graph import Step
from rpgrules.engine.progress import progress
from rpgrules.odds.limits import check_memory


def _layers(graph: list[Step], steps: int) -> list[frozenset[int]]:
    """The states that some play can be in after 0, 1, ... `steps` steps."""
    targets = [{leaf[1] for leaf in step.leaves} for step in graph]
    layers, held = [frozenset([0])], 0
    following: dict[frozenset[int], frozenset[int]] = {}
    for _ in progress(range(steps), "Looking ahead"):
        layer = layers[-1]
        if layer not in following:
            following[layer] = frozenset().union(*map(targets.__getitem__, layer))
        layers.append(following[layer])
        held += len(layer)
        check_memory(held, 1000)
    return layers


def plan_steps(
    graph: list[Step], goal: Goal, steps: int, exact: bool
) -> tuple[Any, Any, list[dict[int, Picks]]]:
    """The start's value as top and bottom, and the picks by steps left and state."""
    moves = [goal.moves(state, step) for state, step in enumerate(graph)]
    *layers, last = _layers(graph, steps)
    values, bottom = dict.fromkeys(last, 0), 1
    plan: list[dict[int, Picks]] = [{}]
    shared: dict[Picks, Picks] = {}
    for layer in progress(layers[::-1], "Planning"):
        common = math.lcm(*{moves[state].total for state in layer}) if exact else 1
        after, values, chosen = values, {}, {}
        for state in layer:
            step = moves[state]
            worths, picks = back_up(step, after, bottom)
            values[state] = (
                worths[0] if step.total == common else worths[0] * (common // step.total)
            )
            chosen[state] = shared.setdefault(picks, picks)
        bottom *= common
        plan.append(chosen)
        check_memory(2 * len(layer), bottom.bit_length())
    return values[0], bottom, plan
