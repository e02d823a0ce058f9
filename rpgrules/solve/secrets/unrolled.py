"""All of play as one stage, in which a side knows only what it has been shown and has chosen."""

import functools
from collections.abc import Iterator
from typing import TypeVar

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.progress import progress
from rpgrules.rule.observations import Showing
from rpgrules.rule.words import fault
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.secrets.sequence_form import ONE, ZERO
from rpgrules.solve.secrets.stages import LEAF, Stage, Turns, check_size, looping

K = TypeVar("K")
_OVER = -1  # stands for the next state once play has ended

StageNode = tuple[int, int, int]
"""A state, and what each side remembers."""


class Unrolled:
    """The rewards of its `stage` are those of the whole game, and the next states are worth 0."""

    def __init__(self, mdp: Mdp) -> None:
        state = looping(mdp)
        if state is not None:
            raise fault(
                mdp.model.states[state],
                'play can loop, so with sees="shown" there is no end to what a side might remember',
                'Ask about a number of steps, or use sees="state" if no secret outlasts a turn',
            )
        self._mdp, self._turns = mdp, Turns(mdp)
        self._sides, self._ways = self._turns.new_sides(), 0
        self._layers: list[tuple[int | None, list[StageNode]]] = []
        """The moves left, and where play can be by then."""
        self.stage = Stage(self._sides, 1, self._unroll())
        self.work = 3 * LEAF * self._ways

    def _ways_on(self, state: int) -> list[tuple[int, int, int, Weight, fmpq]]:
        """As `Turns.leaves`, with chances for weights."""
        total = self._mdp.model.graph.shape(state).total
        return [
            (a, b, _OVER if self._turns.is_over(target) else target, reward, fmpq(w, total))
            for a, b, target, reward, w in self._turns.leaves(state)
        ]

    def _unroll(self) -> list[tuple[int, int, int, Weight, Weight]]:
        """Each node carries its chance, and that times the rewards so far, on to the end."""
        left, ways_on = self._mdp.depth, functools.cache(self._ways_on)
        now: dict[StageNode, tuple[fmpq, fmpq]] = {(0, 0, 0): (ONE, ZERO)}
        ended: dict[tuple[int, int], tuple[fmpq, fmpq]] = {}
        ours, theirs = self._sides
        while now and left != 0:
            self._layers.append((left, list(now)))
            later: dict[StageNode, tuple[fmpq, fmpq]] = {}
            for (state, one, other), (chance, earned) in progress(now.items(), "Listing secrets"):
                for a, b, target, reward, p in ways_on(state):
                    node = target, ours.after(one, a), theirs.after(other, b)
                    share, gain = chance * p, (earned + chance * reward if reward else earned) * p
                    if target == _OVER:
                        pair = ours.sequence_of[node[1]], theirs.sequence_of[node[2]]
                        _add(ended, pair, share, gain)
                    else:
                        _add(later, node, share, gain)
                self._ways += len(ways_on(state))
                check_size(self._sides, self._ways)
            now, left = later, left and left - 1
        for (_, one, other), sums in now.items():
            _add(ended, (ours.sequence_of[one], theirs.sequence_of[other]), *sums)
        return [(*pair, 0, gain / chance, chance) for pair, (chance, gain) in ended.items()]

    def nodes_at(self, moment: Moment) -> list[StageNode]:
        layers = (layer for left, layer in self._layers if left == moment.left)
        return [node for layer in layers for node in layer if node[0] == moment.state]

    def known_at(self, moment: Moment) -> Iterator[tuple[int, int, Showing]]:
        """The side, its memory and the look, for each choice that can be made at a moment."""
        nodes = self.nodes_at(moment)
        for leaf in self._turns.leaves(moment.state) if nodes else ():
            for number, side in enumerate(self._sides):
                for memory in {node[1 + number] for node in nodes}:
                    for event, _ in self._turns.events[leaf[number]]:
                        yield number, memory, event.look
                        memory = side.memories.after(memory, [event])


def _add(sums: dict[K, tuple[fmpq, fmpq]], key: K, chance: fmpq, gain: fmpq) -> None:
    before = sums.get(key)
    sums[key] = (before[0] + chance, before[1] + gain) if before else (chance, gain)
