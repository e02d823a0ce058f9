"""Strongly connected components: the groups of states that play can go round in."""

import math
from collections.abc import Collection, Iterable, Mapping

from rpgrules.common.lazy_list import Numbered

Successors = Numbered[Collection[int]] | Mapping[int, Collection[int]]
"""Where each state can lead."""


def components(successors: Successors, starts: Iterable[int] = (0,)) -> list[list[int]]:
    """The components reached from `starts`, each after all those it leads to (Tarjan's method).

    scipy finds them too, but in no promised order, and importing it takes longer than most games.
    """
    root = -1  # leads to every start
    low: dict[int, float] = {root: 0}  # the lowest place in `waiting` that a state can get back to
    found, waiting, path = [], [root], [(root, 0, iter(starts))]
    while path:
        state, place, onward = path[-1]
        for target in onward:
            if target not in low:
                low[target] = len(waiting)
                path.append((target, len(waiting), iter(successors[target])))
                waiting.append(target)
                break
            if low[target] < low[state]:
                low[state] = low[target]
        else:
            path.pop()
            if low[state] == place:
                found.append(sorted(waiting[place:]))
                del waiting[place:]
                for member in found[-1]:
                    low[member] = math.inf
            elif low[state] < low[path[-1][0]]:
                low[path[-1][0]] = low[state]
    return found[:-1]


def is_loop(part: list[int], successors: Successors) -> bool:
    """Whether play can come back to a state of this component."""
    return len(part) > 1 or part[0] in successors[part[0]]


def loops(successors: Successors, start: int = 0) -> list[list[int]]:
    """The components that are loops, in the order of `components`."""
    return [part for part in components(successors, [start]) if is_loop(part, successors)]
