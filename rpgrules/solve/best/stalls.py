"""Finds the options that tie with the best only by putting it off.

With no limit on the steps, to wait is worth as much as to act, since the player can act later. But
one who always waits gets nothing. That needs an end component of tied options: states that play can
go round in for ever. There, a tie counts only if it has a chance to bring play nearer the way out.
So any way to pick among the ties that are left gets the plan's value, against any opponent.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Callable

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Lazy
from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.backup import Moves
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.end_components import Routes
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.mdp import Mdp

_LEVEL = 1e-5  # share by which equal values may differ in floats; too much only costs time


class Stalls:
    """Those of one side. It looks only around the states that are asked for.

    `ties(state)` is the move as that side sees it, with only the best branches on offer at each
    choice, and the plan's pick first. `value(state)` is in that side's rewards.
    """

    def __init__(
        self, mdp: Mdp, ties: Callable[[int], Moves], value: Callable[[int], Weight]
    ) -> None:
        self._mdp, self._ties, self._value = mdp, ties, functools.cache(value)
        self._can_cancel = min(mdp.by_tally) < 0 < max(mdp.by_tally)
        self._found: dict[int, set[int]] = {}

    def at(self, moment: Moment) -> set[int]:
        """The tied branches of a move that could stall. None can where the steps are counted."""
        left, state = moment
        if left is not None or (not self._can_cancel and self._value(state) <= 0):
            return set()
        if state not in self._found:
            self._look_from(state)
        return self._found[state]

    def _look_from(self, start: int) -> None:
        moves: dict[int, Moves] = {}
        staying: dict[int, set[int]] = {}
        queue = [start]
        for state in queue:
            if state not in moves and state not in self._found:
                moves[state] = self._ties(state)
                staying[state] = self._staying(state, moves[state])
                queue += [to for b, to, _, _ in moves[state].leaves if b in staying[state]]
        loops: dict[int, dict[int, Moves]] = defaultdict(dict)
        allowed = {state: branches for state, branches in staying.items() if branches}
        for state, number in Routes(moves).end_components(allowed).items():
            loops[number][state] = moves[state]
        found = {state: set[int]() for state in moves}
        for loop in loops.values():
            pays = any(x for s in loop for b, _, x, _ in loop[s].leaves if b in staying[s])
            if pays or self._value(min(loop)) > 0:
                found |= _stalling(loop)
        self._found |= found

    def _staying(self, state: int, moves: Moves) -> set[int]:
        """The branches that could be part of an end component. Most moves are soon ruled out."""
        leaves, choices = defaultdict(list), defaultdict(list)
        for branch, target, reward, _ in moves.leaves:
            leaves[branch].append((target, reward))
        for parent, branches, _ in moves.choices:
            choices[parent].append(branches)

        def within(branch: int) -> set[int]:
            if not all(self._may_return(state, *leaf) for leaf in leaves[branch]):
                return set()
            found = {branch}
            for branches in choices[branch]:
                inner = set[int]().union(*map(within, branches))
                if not inner:
                    return set()
                found |= inner
            return found

        return within(0)

    def _may_return(self, state: int, target: int, reward: Weight) -> bool:
        """Unless rewards can cancel, a round of ties earns nothing, and its states are level."""
        if self._can_cancel:
            return self._component[state] == self._component[target]
        return not reward and math.isclose(self._value(state), self._value(target), rel_tol=_LEVEL)

    @functools.cached_property
    def _component(self) -> dict[int, int]:
        parts = components(Lazy(self._mdp.count, self._mdp.model.graph.targets_of))
        return {state: part[0] for part in parts for state in part}


def stalls_in(play: BestPlay, opposed: bool) -> Stalls:
    """Those of the player, or of the opponent, in a game with no secrets."""

    def ties(state: int) -> Moves:
        moment, points = Moment(None, state), reversed(play.points(state))
        best = [[x.choice.branches[place] for place in play.best(moment, x)] for x in points]
        moves = play.mdp.moves[state]
        return (moves.turned() if opposed else moves).restricted(best)

    def value(state: int) -> Weight:
        worths, bottom = play.branch_values(None, state)
        return (-worths[0] if opposed else worths[0]) / bottom

    return Stalls(play.mdp, ties, value)


def _stalling(loop: dict[int, Moves]) -> dict[int, set[int]]:
    """The ties that cannot lead nearer the way out of an end component, as the plan's picks go."""
    sources = defaultdict(set)
    for state, moves in loop.items():
        for target in moves.targets:
            sources[target].add(state)
    nearing: dict[int, set[int]] = {}
    further, edge = set(loop), set(loop)
    while edge:
        nearing |= {state: _leaving(loop[state], further) for state in edge}
        nearest = {state for state in edge if 0 in nearing[state]}
        further -= nearest
        edge = {source for state in nearest for source in sources[state]} & further
    found = {state: set[int]() for state in loop}
    for state, moves in loop.items():
        for _, (pick, *others), _ in moves.choices:
            if pick in nearing[state] or state in further:  # or else progress is made elsewhere
                found[state] |= set(others) - nearing[state]
    return found


def _leaving(moves: Moves, states: set[int]) -> set[int]:
    """The branches in which the plan's picks may leave some states, whatever the opponent does."""
    found = {branch for branch, target, _, _ in moves.leaves if target not in states}
    for parent, branches, opposed in moves.choices:
        if found.issuperset(branches if opposed else branches[:1]):
            found.add(parent)
    return found
