"""Which states of a component can get out of it, or idle in it, and by which picks."""

import itertools
from collections.abc import Callable, Container, Iterable, Mapping

from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.backup import Moves, Part, Picks, Strategy

_POCKET = 30  # states; a search any further costs more than it is likely to save


def safe_branches(
    moves: Moves, safe: Callable[[int, int], bool], among: Iterable[int] | None = None
) -> set[int]:
    """The branches in which the player can make sure that `safe(next state, reward)` holds.

    They may be held to the options `among` some branches.
    """
    branches = set(range(len(moves.gains))) if among is None else {0, *among}
    branches -= {branch for branch, target, reward, _ in moves.leaves if not safe(target, reward)}
    for parent, options, _ in moves.choices:
        if branches.isdisjoint(options):
            branches.discard(parent)
    return branches


def steer(moves: Moves, allowed: Container[int], hits: set[int]) -> Picks:
    """Each choice's first allowed pick, in `hits` if one is. `hits` gains the branches above."""
    picks = []
    for parent, branches, _ in moves.choices:
        options = [branch for branch in branches if branch in allowed]
        hitting = [branch for branch in options if branch in hits]
        picks.append((hitting or options or branches)[0])
        if hitting:
            hits.add(parent)
    return tuple(picks)


def _pocket(start: int, onward: dict[int, set[int]], group: dict[int, int]) -> list[int]:
    """The states of its group that a state can lead to, if they are few; or else none."""
    found = [start]
    for state in found:
        found += (t for t in onward[state] if group.get(t) == group[start] and t not in found)
        if len(found) > _POCKET:
            return []
    return found


class Routes:
    """The moves of one component's states."""

    def __init__(self, moves: Part) -> None:
        self.moves = moves
        self._sources: dict[int, set[int]] = {state: set() for state in moves}
        for state, step in moves.items():
            for target in step.targets:
                if target in moves:
                    self._sources[target].add(state)

    def idling(self) -> Strategy:
        """The states from which play can stay in the component for ever with no reward, and how."""
        idle: Strategy = dict.fromkeys(self.moves, ())
        queue = set(idle)
        while queue:
            state = queue.pop()
            moves = self.moves[state]
            branches = safe_branches(moves, lambda target, reward: target in idle and not reward)
            idle[state] = steer(moves, branches, set())
            if 0 not in branches:
                del idle[state]
                queue |= idle.keys() & self._sources[state]
                queue.discard(state)
        return idle

    def end_components(self, allowed: Mapping[int, Iterable[int]]) -> dict[int, int]:
        """The groups of states that `allowed` picks can go round in for ever, all being visited.

        Each state of one is given the number of one state of it.
        """
        group, fresh = dict.fromkeys(allowed, -1), itertools.count(-2, -1)
        onward = {state: {*self.moves[state].targets, -1} for state in group}
        while True:
            queue = set(group)
            while queue:
                state = queue.pop()
                if state in group and onward[state] != (now := self._within(state, allowed, group)):
                    onward[state] = now
                    # A pocket with no way out is split off at once, which saves a round for each.
                    pocket = _pocket(state, onward, group)
                    group |= dict.fromkeys(pocket, next(fresh))
                    queue.update(*(self._sources[s] for s in pocket))
                    if not now:
                        del group[state]
            parts = components(onward, starts=group)
            split = {state: part[0] for part in parts for state in part}
            if len(parts) == len(set(group.values())):
                return split
            group = split

    def _within(
        self, state: int, allowed: Mapping[int, Iterable[int]], group: dict[int, int]
    ) -> set[int]:
        """Where a state can lead by picks that are sure to keep play in its group."""
        moves = self.moves[state]
        safe = safe_branches(
            moves, lambda target, _: group.get(target) == group[state], allowed[state]
        )
        entered = safe & {0}
        for parent, options, _ in reversed(moves.choices):
            if parent in entered:
                entered |= safe.intersection(options)
        return {target for branch, target, _, _ in moves.leaves if branch in entered}

    def escapes(self, allowed: Mapping[int, Container[int]], done: Iterable[int] = ()) -> Strategy:
        """Picks among `allowed` that may lead out of the component, or to `done`."""
        stuck = self.moves.keys() - done
        found, queue = {}, [state for state in allowed if state in stuck]
        for state in queue:
            if state in stuck and state in allowed:
                moves = self.moves[state]
                hits = {branch for branch, target, _, _ in moves.leaves if target not in stuck}
                picks = steer(moves, allowed[state], hits)
                if 0 in hits:
                    found[state] = picks
                    stuck.remove(state)
                    queue += sorted(self._sources[state] & stuck)
        return found
