"""Finds a large game's states in batches, numbered and shaped just as the plain walk would.

The arrays say where each way leads, and which states have steps of one kind. The first state of
each kind is walked plainly, which checks the arrays and gives the shape for all the others.
"""

import contextlib
import itertools
from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rpgrules.batch.every_way import ROW_BITS, TooMany, Ways, ways_from
from rpgrules.batch.lanes import Doubt
from rpgrules.batch.looking_ahead import count_states, guesses
from rpgrules.batch.store import Store
from rpgrules.batch.traces import Ints
from rpgrules.batch.tree import TRACE, Tree
from rpgrules.common.limits import limits
from rpgrules.model.graph import firsts
from rpgrules.model.model import Model
from rpgrules.model.one_by_one import OneByOne
from rpgrules.rule.words import State

_WAYS = 2**16  # in one batch: enough to pay for the calls, and few enough to stay in the cache
_NUMBERS = 2**22  # in the results of one batch
_NONE = np.zeros(0, np.int64)

# What things cost in basic operations, each about a nanosecond.
_WAY, _STATE, _STOP, _BATCH, _SPLIT = 200, 1_500, 50_000, 300_000, 6_000


class _Kind(NamedTuple):
    """What is shared by steps that differ only in where they lead."""

    shape: int
    leaves: Ints
    """For each leaf of the shape, a way that has its target."""
    seen: Sequence[Mapping[str, Any]]
    work: int
    """What it costs to walk plainly."""


class Batches:
    """Takes over from a `plain` walk, and adds to a model's steps and ends.

    It may cost `stake` more than walking plainly. Past that, or if it is unsure of anything, it
    raises `Doubt`, and leaves all as it was after some state.
    """

    def __init__(self, model: Model, plain: OneByOne, stake: int) -> None:
        walker, states, graph = plain.walker, plain.states, model.graph
        self._walk, self._graph, self._ends, self._slack = plain.walk, graph, model.ends, stake
        self._tree = Tree(walker.rule, states[0], 1, walker.merged, walker.exact)
        self._inspector, self._store = plain.inspector, Store()
        ids = []
        for low in range(0, len(states), 500):
            ids += self._store.add_states(states[low : low + 500])[0].tolist()
            if len(self._store.layouts) > 100 + low // 4:  # they have too little in common
                raise Doubt
        self._store.number_of[ids] = range(len(ids))
        self._ids = array("i", ids)  # by number
        self._kinds: dict[int, _Kind] = {}  # by signature
        self._kind_of: list[_Kind | None] = [None] * len(graph)
        self._level, self._edge = 0, 1  # the states below `edge` are within `level` moves
        self._fan = 1 + len(graph.targets) / len(graph)  # ways for a state
        self._first = self._since = len(graph)  # the states done at first, and at the latest batch
        self._plain = 0  # the states that the arrays could not do
        self._forget()
        self._runs, self._work = 0, _SPLIT * len(states)  # that `grow` is yet to report

    def __len__(self) -> int:
        return len(self._ids)

    def state(self, number: int) -> State:
        return self._store.state(self._ids[number])

    def number_of(self, state: State) -> int | None:
        id_ = self._store.find(state)
        number = -1 if id_ is None else int(self._store.number_of[id_])
        return None if number < 0 else number

    def seen(self, number: int) -> Sequence[Mapping[str, Any]] | None:
        kind = self._kind_of[number]
        return kind and kind.seen

    def items(self) -> int:
        """The numbers that it holds."""
        return self._store.count * len(self._store.keys)

    def outgrows(self, depth: int | None) -> bool:
        """Whether a quick search finds more states within `depth` moves than the limit allows."""
        self._catch_up()
        done, moves = len(self._graph), 100 if depth is None else min(depth - self._level - 2, 100)
        frontier = [self.state(n) for n in range(done, len(self), 1 + (len(self) - done) // 2000)]
        self._tree.credit = 1_000
        with contextlib.suppress(Doubt):
            return count_states(self._tree, frontier, moves, limits.states) > limits.states
        return False

    def grow(self, depth: int | None) -> tuple[int, int]:
        """Add the steps of one or more states, of those that `depth` moves start from.

        Gives what that counts for in `limits.transitions`, which is a leaf or else five ways, and
        the work that it took.
        """
        graph = self._graph
        if self._slack < 0 or self._plain > 20 + (len(graph) - self._first) // 2:
            raise Doubt
        try:
            self._catch_up()
            id_ = self._ids[len(graph)]
            if id_ not in self._rows:
                self._expand(self._edge if self._level + 1 == depth else len(self._ids))
            signature = self._signatures[self._rows[id_]]
            if not signature:
                self._add_plainly(id_)
            elif signature not in self._kinds:
                self._kinds[signature] = self._learn(id_)
            self._add_known(depth)
            if len(graph) == len(self._ids):
                self._forget()
        except BaseException:
            self._mend()
            raise
        cost, self._runs, self._work = (self._runs, self._work), 0, 0
        return cost

    def _catch_up(self) -> None:
        """Move `level` on to that of the next state."""
        while self._edge <= len(self._graph):
            self._level, self._edge = self._level + 1, self._graph.known[self._edge - 1]

    def _forget(self) -> None:
        """Drop the latest batch."""
        self._rows: dict[int, int] = {}  # by id
        self._ways = Ways(_NONE, _NONE, _NONE, 0)
        self._signatures: list[int] = []
        # Of the targets, those that had no number, and where each row's begin.
        self._new: list[int] = []
        self._new_starts: list[int] = []

    def _mend(self) -> None:
        """Go back to the last state whose step was added, from wherever an interrupt fell."""
        self._graph.mend()
        count, numbers = self._graph.known[-1], self._store.number_of
        numbers[numbers >= count] = -1
        del self._ids[count:], self._kind_of[len(self._graph) :]
        for number in [number for number in self._ends if number >= count]:
            del self._ends[number]
        self._store.rebuild()
        self._forget()

    def _spend(self, work: float) -> None:
        self._work += int(work)
        self._slack -= int(work)

    def _expand(self, wanted: int) -> None:
        """Find the ways from the next states, which are below `wanted`, and from some guesses."""
        store, done = self._store, len(self._graph)
        most = 16 * min(_WAYS, _NUMBERS // 16 // len(store.keys))
        room = max(1, min(int(most / 16 / self._fan), 2**ROW_BITS))
        ids = np.array(self._ids[done : min(wanted, done + room)], np.int64)
        real, used = len(ids), done - self._since
        if real < room // 8:
            # Guess further for as long as the guesses turn out to be states.
            recent = np.array(self._ids[-4 * real * (1 + 8 // real) :])
            more = guesses(store, recent, min(room - real, max(64, 4 * used)))
            ids = np.concatenate([ids, more[store.number_of[more] < 0]])
        self._tree.credit = credit = max(self._slack, 0) // TRACE + 1
        while True:
            try:
                ways = ways_from(self._tree, store, ids, real, most)
                break
            except TooMany:
                if len(ids) == 1:
                    raise Doubt from None
                ids = ids[: (len(ids) + 7) // 8]
        traces = credit - self._tree.credit
        self._spend(_BATCH + _WAY * len(ways.targets) + _STOP * ways.stops + TRACE * traces)
        self._fan, self._since = max(len(ways.targets) / len(ids), self._fan / 2, 1), done
        new = np.flatnonzero(store.number_of.take(ways.targets) < 0)
        self._ways, self._signatures = ways, ways.signatures.tolist()
        self._new, self._new_starts = (
            ways.targets[new].tolist(),
            new.searchsorted(ways.starts).tolist(),
        )
        # A guess that could not be done may yet be, once it is known to be a state.
        kept = np.flatnonzero((ways.signatures != 0) | (np.arange(len(ids)) < real))
        self._rows = dict(zip(ids[kept].tolist(), kept.tolist(), strict=True))

    def _learn(self, id_: int) -> _Kind:
        """Walk the first state of a kind plainly."""
        walked, row = self._walk(self._store.state(id_)), self._rows[id_]
        targets = self._ways.targets[self._ways.starts[row] : self._ways.starts[row + 1]].tolist()
        way_to = {self._store.state(targets[way]): way for way in dict.fromkeys(firsts(targets))}
        ways = [way_to.get(result, -1) for result in walked.results]
        if list(dict.fromkeys(ways)) != list(way_to.values()):
            raise Doubt
        shape, runs, choices = self._graph.recipe(walked.openings, ways, walked.tallies)
        self._spend(walked.work + _SPLIT * len(way_to) // 2 + _STOP)
        seen = [walked.seen[met] for met in choices]
        return _Kind(shape, np.take(ways, runs), seen, walked.work)

    def _add_plainly(self, id_: int) -> None:
        """Add the step of a state that the arrays could not do."""
        store, state, before = self._store, self._store.state(id_), len(self._ids)
        walked = self._walk(state)
        for result in walked.results:
            self._inspector.check(state, result)
        ids, layouts = store.add_states(walked.results)
        for target, layout in zip(ids.tolist(), layouts.tolist(), strict=True):
            if store.number_of[target] < 0:
                if store.layout_of[target] != layout:
                    store.layout_of[target] = layout
                    self._rows.pop(target, None)
                store.number_of[target] = len(self._ids)
                self._ids.append(target)
        targets = store.number_of[ids].tolist()
        self._note_ends(before)
        self._kind_of.append(None)
        shape, runs, _ = self._graph.recipe(walked.openings, targets, walked.tallies)
        self._graph.append(shape, [targets[run] for run in runs], len(self))
        self._spend(walked.work + _SPLIT * len(ids) + _BATCH)
        self._slack += walked.work
        self._plain += 1
        self._runs += len(ids)

    def _add_known(self, depth: int | None) -> None:
        """Add the steps of the next states, for as long as they are of known kinds."""
        ids, new, starts, before = self._ids, self._new, self._new_starts, len(self._ids)
        numbers, level, edge = self._store.number_of.data, self._level, self._edge
        rows, kinds, known = [], [], []
        for number in itertools.count(len(self._graph)):
            if number == edge:
                level, edge = level + 1, len(ids)
            if number == edge or level == depth or len(ids) > limits.states:
                break
            row = self._rows.get(ids[number])
            kind = None if row is None else self._kinds.get(self._signatures[row])
            if row is None or kind is None:
                break
            for target in new[starts[row] : starts[row + 1]]:
                if numbers[target] < 0:
                    numbers[target] = len(ids)
                    ids.append(target)
            rows.append(row)
            kinds.append(kind)
            known.append(len(ids))
        if rows:
            self._note_ends(before)
            self._commit(np.array(rows), kinds, known)

    def _commit(self, rows: Ints, kinds: list[_Kind], known: list[int]) -> None:
        shapes, leaves = [kind.shape for kind in kinds], [kind.leaves for kind in kinds]
        sizes, starts = list(map(len, leaves)), self._ways.starts
        ways = np.concatenate(leaves) + starts[rows].repeat(sizes)
        targets = self._store.number_of.take(self._ways.targets.take(ways))
        self._kind_of += kinds
        self._graph.extend(shapes, array("i", targets.tobytes()), sizes, known)
        self._spend(_STATE * len(rows) + _STOP)
        self._slack += sum([kind.work for kind in kinds])
        self._runs += max(len(ways), int((starts[rows + 1] - starts[rows]).sum()) // 5)

    def _note_ends(self, first: int) -> None:
        """List the Ends among the states numbered from `first`."""
        store = self._store
        layouts = store.layout_of.take(self._ids[first:]).tolist()
        ending = {layout for layout in set(layouts) if store.layouts[layout].is_end}
        for number, layout in enumerate(layouts if ending else (), first):
            if layout in ending:
                self._ends[number] = self.state(number)
