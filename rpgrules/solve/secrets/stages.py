"""The part of a game that is solved as one: a turn, which both sides begin knowing the state."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.limits import limits
from rpgrules.model.secret_events import events_of_leaves
from rpgrules.rule.counters import LEFT, count_of
from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.backup import Moves, Values, moves_of
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.secrets.sequence_form import (
    ONE,
    Behaviour,
    Events,
    Payoffs,
    SequenceForm,
    Side,
    whole_shares,
)

LEAF, _SEQUENCE = 1_500, 40_000  # basic operations for each, the second where both sides choose
_SMALLER = (
    "A game with secrets cannot be sampled, so use fewer steps, cards or options, or "
    'sees="state" if no secret outlasts a turn'
)


class Stage(NamedTuple):
    """Ways on that both sides choose among, each without seeing all that the other does."""

    sides: tuple[Side, Side]
    total: Weight
    leaves: list[tuple[int, int, int, Weight, Weight]]
    """Each one's two sequences, next state, reward and weight."""

    @property
    def targets(self) -> list[int]:
        return list(dict.fromkeys(leaf[2] for leaf in self.leaves))

    def cost(self, bits: int = 0) -> float:
        """Of finding best play, in basic operations, where the payoffs have so many bits."""
        ours, theirs = self.sides
        size = ours.size + theirs.size if ours.infosets and theirs.infosets else 0
        mixing = _SEQUENCE * size * (1 + min(size / 1000, 4))
        usual = mixing + len(self.leaves) * LEAF
        return usual * (1 + bits / 4000) + mixing * math.pow(bits / 700, 1.6)

    def form(self, values: Values) -> SequenceForm:
        """The game in which each next state pays its value."""
        sums: Payoffs = defaultdict(fmpq)
        for s, t, target, reward, w in self.leaves:
            sums[s, t] += (values[target] + reward if reward else values[target]) * w
        return SequenceForm(self.sides, {pair: x / self.total for pair, x in sums.items()})

    def chances(self) -> SequenceForm:
        """The game that pays 1 whatever happens."""
        paying = [(s, t, 0, 0, w) for s, t, _, _, w in self.leaves]
        return self._replace(leaves=paying).form([ONE])

    def seen_by(self, side: int) -> "Stage":
        """The stage with that side first, and its rewards."""
        if side == 0:
            return self
        leaves = [(t, s, target, -reward, w) for s, t, target, reward, w in self.leaves]
        return Stage(self.sides[::-1], self.total, leaves)

    def left_to(self, side: int, theirs: Behaviour) -> Moves:
        """What is left to a side against the other's strategy: a move of an ordinary MDP."""
        own, other = self.sides[side], self.sides[1 - side]
        shares, common = whole_shares(other.plan(theirs))
        played = self._replace(leaves=[leaf for leaf in self.leaves if shares[leaf[1 - side]]])
        weights: dict[tuple[int, int, Weight], int] = defaultdict(int)
        for s, t, target, reward, w in played.seen_by(side).leaves:
            weights[s, target, reward] += w * shares[t]
        leaves = [(*leaf, w) for leaf, w in weights.items()]
        return moves_of(self.total * common, leaves, own.choices, own.size)


class Turns:
    """The turns of an MDP, with what each side is shown in them."""

    def __init__(self, mdp: Mdp) -> None:
        self._mdp, self._model = mdp, mdp.model
        self._on_a_clock = mdp.model.horizon is not None
        self.events: list[Events] = []
        self._number = functools.cache(self._listed)
        self._ways = functools.cache(self._ways_through)
        self._sides = defaultdict[int, tuple[Side, Side]](self.new_sides)  # by shape

    def new_sides(self) -> tuple[Side, Side]:
        return Side(self.events), Side(self.events)

    def _listed(self, events: Events) -> int:
        self.events.append(events)
        return len(self.events) - 1

    def _ways_through(self, number: int) -> list[tuple[int, int] | None]:
        """For each leaf of a shape that is not barred: each side's events, or None for a repeat."""
        shape = self._model.graph.shapes[number]
        found: list[tuple[int, int] | None] = []
        for branch, way in zip(shape.branches, events_of_leaves(self._model, shape), strict=True):
            sides: list[Events] = [(), ()]
            for event, place in zip(way.events, way.places, strict=True):
                sides[event.look.name in self._mdp.goal.against] += ((event, place is not None),)
            if branch not in shape.barred:
                ours, theirs = map(self._number, sides)
                found.append(None if way.repeats else (ours, theirs))
        return found

    def leaves(self, state: int) -> Iterator[tuple[int, int, int, Weight, Weight]]:
        """Each way's numbered events for the two sides, next state, reward and weight."""
        all_events = self._ways(self._model.graph.shape_of[state])
        for events, leaf in zip(all_events, self._mdp.moves[state].leaves, strict=True):
            if events is not None:
                yield events + leaf[1:]

    def is_over(self, state: int) -> bool:
        """Whether play has ended, or its clock has stopped."""
        stopped = self._on_a_clock and count_of(self._model.states[state], LEFT) == 0
        return stopped or state in self._model.ends

    def stage(self, state: int) -> Stage:
        """The turn from a state."""
        ours, theirs = sides = self._sides[self._model.graph.shape_of[state]]
        leaves = [
            (ours.sequence_of[ours.after(0, a)], theirs.sequence_of[theirs.after(0, b)], to, x, w)
            for a, b, to, x, w in self.leaves(state)
        ]
        check_size(sides)
        return Stage(sides, self._model.graph.shape(state).total, leaves)


def looping(mdp: Mdp) -> int | None:
    """A state that play can come back to with no limit on the steps, if there is one."""
    if mdp.depth is not None or mdp.model.horizon is not None:
        return None
    onward = Lazy(mdp.count, mdp.model.graph.targets_of)
    loops = (part[0] for part in components(onward) if part[1:] or part[0] in onward[part[0]])
    return next((state for state in loops if state not in mdp.model.ends), None)


def check_size(sides: tuple[Side, Side], ways_on: int = 0) -> None:
    count = len(sides[0].infosets) + len(sides[1].infosets)
    if count > limits.secrets and sides[0].infosets and sides[1].infosets:
        cause = f"There are over {limits.secrets:,} things that a side can know at a choice"
        raise limits.refusal("secrets", cause, _SMALLER)
    if ways_on > 20 * limits.secrets:
        cause = f"Play can go over {20 * limits.secrets:,} ways that the sides can tell apart"
        raise limits.refusal("secrets", cause, _SMALLER)
