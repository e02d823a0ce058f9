"""The part of a game that is solved as one: a turn if sides see the state, or else all of play."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from flint import fmpq

from rpgrules.common.exact import Weight
from rpgrules.common.lazy import Lazy
from rpgrules.common.limits import limits
from rpgrules.common.progress import progress
from rpgrules.model.ways import ways
from rpgrules.rule.counters import LEFT, count_of
from rpgrules.rule.shown import Event, Showing
from rpgrules.rule.words import fault
from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.backup import Moves, Values, moves_of
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.secrets.sequence_form import (
    ONE,
    ZERO,
    Payoffs,
    SequenceForm,
    Side,
    whole_shares,
)

K = TypeVar("K")
_OVER = -1  # stands for the next state once play has ended
_LEAF, _SEQUENCE = 1_500, 40_000  # basic operations for each, the second where both sides choose
_SMALLER = (
    "A game with secrets cannot be sampled, so use fewer steps, cards or options, or "
    'sees="state" if no secret outlasts a turn'
)

Events = tuple[tuple[Event, bool], ...]
"""What happens to one side on one way through a turn, as `Side.after` takes it."""
StageNode = tuple[int, int, int]
"""A state, and what each side remembers."""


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
        usual = mixing + len(self.leaves) * _LEAF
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

    def turned(self) -> "Stage":
        """The stage as the second side sees it."""
        leaves = [(t, s, target, -reward, w) for s, t, target, reward, w in self.leaves]
        return Stage(self.sides[::-1], self.total, leaves)

    def against(self, theirs: Sequence[fmpq]) -> Moves:
        """What is left to the first side against a plan: a move of an ordinary MDP."""
        shares, common = whole_shares(theirs)
        weights: dict[tuple[int, int, Weight], int] = defaultdict(int)
        for s, t, target, reward, w in self.leaves:
            if shares[t]:
                weights[s, target, reward] += w * shares[t]
        leaves = [(*leaf, w) for leaf, w in weights.items()]
        return moves_of(self.total * common, leaves, self.sides[0].choices, self.sides[0].size)


class Turns:
    """The turns of an MDP, with what each side is shown in them."""

    def __init__(self, mdp: Mdp) -> None:
        self._mdp, self._model = mdp, mdp.model
        self._ways: dict[int, list[tuple[Events, Events] | None]] = {}
        self._sides: dict[int, tuple[tuple[Side, Side], dict[int, tuple[int, int]]]] = {}

    def _events(self, state: int) -> list[tuple[Events, Events] | None]:
        """For each leaf that is not barred: each side's events, or None if it repeats another."""
        number, shape = self._model.steps.shape_of[state], self._model.steps.shape(state)
        if number not in self._ways:
            found: list[tuple[Events, Events] | None] = []
            for branch, way in zip(shape.branches, ways(self._model, shape), strict=True):
                events = [(x, n is not None) for x, n in zip(way.events, way.places, strict=True)]
                ours, theirs = (
                    tuple(x for x in events if (x[0].look.name in self._mdp.goal.against) == side)
                    for side in (False, True)
                )
                if branch not in shape.barred:
                    found.append(None if way.repeats else (ours, theirs))
            self._ways[number] = found
        return self._ways[number]

    def leaves(self, state: int) -> Iterator[tuple[tuple[Events, Events], int, int, int]]:
        """Each way's events, next state, reward and weight."""
        leaves = self._mdp.moves[state].leaves
        for events, (_, target, reward, w) in zip(self._events(state), leaves, strict=True):
            if events is not None:
                yield events, target, reward, w

    def is_over(self, state: int) -> bool:
        """Whether play has ended, or its clock has stopped."""
        model = self._model
        stopped = model.horizon is not None and count_of(model.states[state], LEFT) == 0
        return stopped or state in model.ends

    def stage(self, state: int) -> Stage:
        """One turn, which both sides begin by knowing the state."""
        shape = self._model.steps.shape_of[state]
        sides, known = self._sides.setdefault(shape, ((Side(), Side()), {}))
        leaves = []
        for place, (events, target, reward, w) in enumerate(self.leaves(state)):
            if place not in known:
                s, t = (x.sequence_of[x.after(0, y)] for x, y in zip(sides, events, strict=True))
                known[place] = s, t
            leaves.append((*known[place], target, reward, w))
        _check_size(sides)
        return Stage(sides, self._model.steps.shape(state).total, leaves)


def looping(mdp: Mdp) -> int | None:
    """A state that play can come back to, if there is one."""
    onward = Lazy(mdp.count, mdp.model.steps.targets_of)
    loops = (part[0] for part in components(onward) if part[1:] or part[0] in onward[part[0]])
    return next((state for state in loops if state not in mdp.model.ends), None)


class Unrolled:
    """All of play as one stage, in which a side knows only its own events.

    The stage's rewards are those of the whole game, and its next states are worth nothing.
    """

    def __init__(self, mdp: Mdp) -> None:
        self._mdp, self._turns, self._sides = mdp, Turns(mdp), (Side(), Side())
        self._events: tuple[dict[Events, int], dict[Events, int]] = {}, {}
        self._leaves: dict[int, list[tuple[int, int, int, int, fmpq]]] = {}
        self._ways = 0
        self._layers: list[tuple[int | None, list[StageNode]]] = []
        """The moves left, and where play can be by then."""
        state = looping(mdp) if mdp.depth is None and mdp.model.horizon is None else None
        if state is not None:
            raise fault(
                mdp.model.states[state],
                'play can loop, so with sees="shown" there is no end to what a side might remember',
                'Ask about a number of steps, or use sees="state" if no secret outlasts a turn',
            )
        self.stage = Stage(self._sides, 1, self._unroll())
        self.work = 3 * _LEAF * self._ways

    def _ways_on(self, state: int) -> list[tuple[int, int, int, int, fmpq]]:
        """As `Turns.leaves`, with numbers for each side's events, and chances for weights."""
        if state not in self._leaves:
            total, (ours, theirs) = self._mdp.model.steps.shape(state).total, self._events
            self._leaves[state] = [
                (
                    ours.setdefault(a, len(ours)),
                    theirs.setdefault(b, len(theirs)),
                    _OVER if self._turns.is_over(target) else target,
                    reward,
                    fmpq(w, total),
                )
                for (a, b), target, reward, w in self._turns.leaves(state)
            ]
        return self._leaves[state]

    def _unroll(self) -> list[tuple[int, int, int, Weight, Weight]]:
        """Each node carries its chance, and that times the rewards so far, on to the end."""
        left = self._mdp.depth
        now: dict[StageNode, tuple[fmpq, fmpq]] = {(0, 0, 0): (ONE, ZERO)}
        ended: dict[tuple[int, int], tuple[fmpq, fmpq]] = {}
        player, opponent = self._sides
        while now and left != 0:
            self._layers.append((left, list(now)))
            for state in dict.fromkeys(state for state, _, _ in now):
                self._ways_on(state)
            ours, theirs = map(_Onward, self._sides, map(list, self._events))
            later: dict[StageNode, tuple[fmpq, fmpq]] = {}
            for (state, one, other), (chance, earned) in progress(now.items(), "Listing secrets"):
                for a, b, target, reward, p in self._leaves[state]:
                    node = target, ours[one, a], theirs[other, b]
                    share, gain = chance * p, (earned + chance * reward if reward else earned) * p
                    if target == _OVER:
                        pair = player.sequence_of[node[1]], opponent.sequence_of[node[2]]
                        _add(ended, pair, share, gain)
                    else:
                        _add(later, node, share, gain)
                self._ways += len(self._leaves[state])
                _check_size(self._sides, self._ways)
            now, left = later, left and left - 1
        for (_, one, other), sums in now.items():
            _add(ended, (player.sequence_of[one], opponent.sequence_of[other]), *sums)
        return [(*pair, 0, gain / chance, chance) for pair, (chance, gain) in ended.items()]

    def nodes_at(self, moment: Moment) -> list[StageNode]:
        layers = (layer for left, layer in self._layers if left == moment.left)
        return [node for layer in layers for node in layer if node[0] == moment.state]

    def known_at(self, moment: Moment) -> Iterator[tuple[int, int, Showing]]:
        """The side, its memory and the look, for each choice that can be made at a moment."""
        nodes = self.nodes_at(moment)
        for events, *_ in self._turns.leaves(moment.state) if nodes else ():
            for number, side in enumerate(self._sides):
                for memory in {node[1 + number] for node in nodes}:
                    for event, _ in events[number]:
                        yield number, memory, event.look
                        memory = side.memories.after(memory, [event])


class _Onward(dict[tuple[int, int], int]):
    """A side's next memory, by its memory and the number of some events."""

    def __init__(self, side: Side, events: list[Events]) -> None:
        self._side, self._events = side, events

    def __missing__(self, key: tuple[int, int]) -> int:
        self[key] = self._side.after(key[0], self._events[key[1]])
        return self[key]


def _add(sums: dict[K, tuple[fmpq, fmpq]], key: K, chance: fmpq, gain: fmpq) -> None:
    before = sums.get(key)
    sums[key] = (before[0] + chance, before[1] + gain) if before else (chance, gain)


def _check_size(sides: tuple[Side, Side], ways_on: int = 0) -> None:
    count = len(sides[0].infosets) + len(sides[1].infosets)
    if count > limits.secrets and sides[0].infosets and sides[1].infosets:
        cause = f"There are over {limits.secrets:,} things that a side can know at a choice"
        raise limits.refusal("secrets", cause, _SMALLER)
    if ways_on > 20 * limits.secrets:
        cause = f"Play can go over {20 * limits.secrets:,} ways that the sides can tell apart"
        raise limits.refusal("secrets", cause, _SMALLER)
