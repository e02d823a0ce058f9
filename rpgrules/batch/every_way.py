"""Every way through the steps of many states."""

import math
from typing import NamedTuple

import numpy as np

from rpgrules.batch.store import Store
from rpgrules.batch.traces import Ints, Leaf
from rpgrules.batch.tree import Batch, BatchRows, TraceNode, Tree, grouped

# A row, an id and the place of a way share an int64 for sorting, and so do a row and a rank.
ROW_BITS, _ID_BITS, _WAY_BITS, _RANK_BITS = 14, 28, 21, 49


class Ways(NamedTuple):
    """Row n's ways lead to the ids `targets[starts[n] : starts[n + 1]]`, in a walker's order.

    Some that only repeat an earlier one are left out.
    """

    starts: Ints
    targets: Ints
    signatures: Ints
    """Equal for rows whose steps differ only in where they lead. 0 for one that was not done."""
    stops: int
    """How often the tree was followed, which is most of the cost where rows are few."""


class TooMany(Exception):
    """The states have more ways between them than were allowed."""


class _Arrivals(NamedTuple):
    """Ways that end at one leaf."""

    ranks: Ints
    """The row, then where the way comes among those of the row."""
    marks: Ints
    """A hash of all about the way but its result."""
    results: Batch


def ways_from(tree: Tree, store: Store, ids: Ints, real: int, most: int) -> Ways:
    """The ways from some states, of which all after the first `real` are guesses."""
    while True:
        search = _Search(tree, len(ids), min(most, 2**_WAY_BITS - 1))
        for _, some in grouped(store.layout_of[ids]):
            batch, tree.real = store.batch(ids[some]), int(some.searchsorted(real))
            if store.is_end(ids[some[0]]):
                search.found.append(
                    _Arrivals(_first_rank(some), np.ones(len(some), np.int64), batch)
                )
            else:
                search.follow(batch, some)
        # Or else a new trace reads an answer that was taken to make no difference.
        if not any(node.reads & unread for node, unread in search.thinned):
            return search.in_order(store)


class _Search:
    def __init__(self, tree: Tree, rows: int, most: int) -> None:
        self._tree, self._room, self._stops = tree, most - rows, 0
        self._undone = np.zeros(rows, bool)
        self._left_out = np.zeros(rows, np.int64)  # for each row, a hash of the ways thinned out
        self.found: list[_Arrivals] = []
        self.thinned: list[tuple[TraceNode, int]] = []

    def follow(self, batch: Batch, some: Ints) -> None:
        """Give the states of a batch, which are `some` of the rows, every answer in turn."""
        waiting = list(self._tree.enter(batch))
        while waiting:
            node, rows = waiting.pop()
            self._stops += 1
            sizes = [len(asked.event.fork.answers) for asked, _ in rows.answers]
            if node is None or math.prod(sizes) > 2**_RANK_BITS:
                self._undone[some[rows.at]] = True
            elif type(node.event) is Leaf:
                ranks = _ranks(rows, -1)
                marks, results = _marks(node, rows, ranks), rows.results(node.event)
                self.found.append(
                    _Arrivals(ranks | _first_rank(some.take(rows.at)), marks, results)
                )
            else:
                rows, answers = self._thin(node, rows, some), len(node.event.fork.answers)
                self._room -= len(rows) * (answers - 1)
                if self._room < 0:
                    raise TooMany
                places = np.tile(np.arange(answers), len(rows))
                waiting += self._tree.answer(node, rows.repeat(answers), places)

    def _thin(self, node: TraceNode, rows: BatchRows, some: Ints) -> BatchRows:
        """Keep the first of the ways that differ only in answers that are never read again.

        Once an attack has hit, it seldom matters which face of the d20 did.
        """
        numbered = (n for n, (asked, _) in enumerate(rows.answers) if len(asked.faces.numbers))
        unread = sum(1 << n for n in numbered) & ~node.reads
        if not unread:
            return rows
        kept = np.unique(_ranks(rows, ~unread) | _first_rank(rows.at), return_index=True)[1]
        np.add.at(self._left_out, some.take(rows.at), _marks(node, rows, _ranks(rows, -1)))
        self.thinned.append((node, unread))
        return rows.take(np.sort(kept))

    def in_order(self, store: Store) -> Ways:
        found, undone = self.found, self._undone
        if not found:
            return Ways(np.zeros(len(undone) + 1, int), np.zeros(0, int), 0 * undone, self._stops)
        ranks = np.concatenate([each.ranks for each in found])
        ids, layouts = store.add([each.results for each in found])
        # A state keeps the spelling that is met first, and it takes a plain walk to tell which.
        respelt = np.flatnonzero(store.layout_of.take(ids) != layouts)
        undone[ranks[respelt[store.number_of[ids[respelt]] < 0]] >> _RANK_BITS] = True

        order = ranks.argsort(kind="stable")
        rows, targets = ranks.take(order) >> _RANK_BITS, ids.take(order)
        starts = rows.searchsorted(np.arange(len(undone) + 1))
        marks = np.concatenate([each.marks for each in found]).take(order)

        # Ways with one target may be merged, so mark each with how far back the last such is.
        by_target = np.sort((rows << _ID_BITS | targets) << _WAY_BITS | np.arange(len(rows)))
        again = np.flatnonzero((by_target[1:] ^ by_target[:-1]) >> _WAY_BITS == 0)
        earlier, later = by_target[again], by_target[again + 1]
        repeats = later & 2**_WAY_BITS - 1
        marks[repeats] = _scrambled(marks[repeats] + later - earlier)

        sums = np.diff(np.concatenate([[0], marks.cumsum()]).take(starts))
        return Ways(starts, targets, np.where(undone, 0, sums + self._left_out | 1), self._stops)


def _first_rank(rows: Ints) -> Ints:
    return rows.astype(np.int64) << _RANK_BITS  # in a browser, places are int32


def _ranks(rows: BatchRows, counted: int) -> Ints:
    """Where each way comes in a walker's order, by the answers whose bits are `counted`."""
    ranks, stride = np.zeros(len(rows), np.int64), 2**_RANK_BITS
    for request, (asked, places) in enumerate(rows.answers):
        stride //= len(asked.event.fork.answers)
        if counted >> request & 1:
            ranks += places * np.int64(stride)
    return ranks


def _marks(node: TraceNode, rows: BatchRows, ranks: Ints) -> Ints:
    """A hash of each way to a node: its answers, what its choices showed, and what it tallied."""
    terms = [term for _, term in node.event.tallies] if type(node.event) is Leaf else []
    for asked, _ in rows.answers:
        terms += [term for x, term in (asked.event.known or {}).items() if x.startswith("seen.")]
    marks = _scrambled(ranks + id(node) * 0x9E3779B97F4A7C15 % 2**62)
    for values in map(rows.value, terms):
        if isinstance(values, np.ndarray):  # a constant goes with the node
            marks = _scrambled(marks + values)
    return marks


def _scrambled(values: Ints) -> Ints:
    """SplitMix64's mixing, in place."""
    bits = values.view(np.uint64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> 31
    return values
