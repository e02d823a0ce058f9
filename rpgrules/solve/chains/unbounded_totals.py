"""Whether a tally's total has a last outcome."""

from rpgrules.common.lazy_list import Lazy
from rpgrules.model.model import Model
from rpgrules.solve.algebra.components import loops


def changing_loop(model: Model, amounts: list[int], start: int = 0) -> int | None:
    """A state on a loop that can keep changing a tally, in a model that is wholly explored.

    A loop that takes back all it gives, as in a wager, is harmless if play can leave it.
    """
    graph = model.graph
    for part in loops(Lazy(len(graph), graph.targets_of), start):
        inside, heights, queue = set(part), {part[0]: 0}, [part[0]]
        closed = all(inside.issuperset(graph.targets_of(state)) for state in part)
        for state in queue:
            for _, target, tally, _ in graph[state].leaves:
                if target not in inside:
                    continue
                if target not in heights:
                    queue.append(target)
                height = heights[state] + amounts[tally]
                if heights.setdefault(target, height) != height or (closed and height):
                    return state
    return None
