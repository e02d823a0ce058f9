"""Which states of a component can get out of it, or idle in it, and by which picks."""

from collections.abc import Callable, Container, Iterable, Mapping

from rpgrules.engine.choices import Moves, Picks


def safe_branches(moves: Moves, safe: Callable[[int, int], bool]) -> set[int]:
    """The branches in which the player can make sure that `safe(next state, prize)` holds."""
    branches = set(range(len(moves.gains)))
    branches -= {branch for branch, target, prize, _ in moves.leaves if not safe(target, prize)}
    for parent, first, stop in moves.choices:
        if branches.isdisjoint(range(first, stop)):
            branches.discard(parent)
    return branches


def steer(moves: Moves, allowed: Container[int], hits: set[int]) -> Picks:
    """Each choice's first allowed pick, in `hits` if one is. `hits` gains the branches above."""
    picks = []
    for parent, first, stop in moves.choices:
        options = [branch for branch in range(first, stop) if branch in allowed]
        hitting = [branch for branch in options if branch in hits]
        picks.append((hitting or options or [first])[0])
        if hitting:
            hits.add(parent)
    return tuple(picks)


class Routes:
    """The moves of one component's states."""

    def __init__(self, moves: dict[int, Moves]) -> None:
        self.moves = moves
        self._sources: dict[int, set[int]] = {state: set() for state in moves}
        for state, step in moves.items():
            for _, target, _, _ in step.leaves:
                if target in moves:
                    self._sources[target].add(state)

    def idling(self) -> dict[int, Picks]:
        """The states from which play can stay in the component for ever with no prize, and how."""
        idle: dict[int, Picks] = dict.fromkeys(self.moves, ())
        queue = set(idle)
        while queue:
            state = queue.pop()
            moves = self.moves[state]
            branches = safe_branches(moves, lambda target, prize: target in idle and not prize)
            idle[state] = steer(moves, branches, set())
            if 0 not in branches:
                del idle[state]
                queue |= idle.keys() & self._sources[state]
                queue.discard(state)
        return idle

    def escapes(
        self, allowed: Mapping[int, Container[int]], done: Iterable[int] = ()
    ) -> dict[int, Picks]:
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
