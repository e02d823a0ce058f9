"""The traces of a rule, joined where they begin alike, and followed by arrays."""

import dataclasses
import functools
import gc
import itertools
import operator
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpgrules.batch import forms
from rpgrules.batch.forms import Form
from rpgrules.batch.lane_safety import Screen
from rpgrules.batch.lanes import Doubt, LaneTest, Terms
from rpgrules.batch.plain_runs import Ask, Merge, PlainRun
from rpgrules.batch.traces import ROOM, Faces, Ints, Leaf, TracedRun
from rpgrules.common.reachable_variables import Surroundings
from rpgrules.rule.requests import Fork, Reader, amount_of
from rpgrules.rule.states import Inspector
from rpgrules.rule.words import Rule, State

TRACE = 400_000
"""What a trace costs in basic operations, each about a nanosecond."""


class Batch(NamedTuple):
    """States of one form: `columns[place, row]` is one number of one of them."""

    form: Form
    columns: Ints

    def states(self, rows: Any) -> list[State]:
        built = functools.cache(lambda row: forms.build(self.form, iter(row)))  # many are alike
        return [built(tuple(row.tolist())) for row in self.columns[:, rows].T]


@dataclasses.dataclass(eq=False, slots=True)
class TraceNode:
    """A `LaneTest`, an `Ask` or a `Leaf`. A way on that leads to None is to be run plainly."""

    event: Any
    faces: Any = None
    ways: dict[Any, "TraceNode | None"] = dataclasses.field(default_factory=dict)
    reads: int = 0
    """A bit for every request whose answer is read here or further on, in the traces so far."""


class BatchRows:
    """The rows of a batch that have come one way, with the places of their answers so far.

    A row may be there many times, with different answers.
    """

    __slots__ = ("_terms", "_values", "answers", "at", "batch")

    def __init__(
        self, terms: Terms, batch: Batch, at: Ints, answers: list[tuple[TraceNode, Ints]]
    ) -> None:
        self._terms, self.batch, self.at, self.answers = terms, batch, at, answers
        self._values: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self.at)

    def take(self, some: Ints) -> "BatchRows":
        answers = [(node, places.take(some)) for node, places in self.answers]
        return BatchRows(self._terms, self.batch, self.at.take(some), answers)

    def repeat(self, times: int) -> "BatchRows":
        answers = [(node, places.repeat(times)) for node, places in self.answers]
        return BatchRows(self._terms, self.batch, self.at.repeat(times), answers)

    def value(self, term: int) -> Any:
        """What a term comes to: an array, or for a constant itself."""
        if term not in self._values:
            operation, first, *rest = self._terms[term]
            if operation == "constant":
                return first
            if operation == "column":
                self._values[term] = self.batch.columns[first].take(self.at)
            elif operation == "face":
                node, places = self.answers[first]
                self._values[term] = node.faces.numbers[rest[0]].take(places)
            else:
                self._values[term] = operation(self.value(first), self.value(rest[0]))
        return self._values[term]

    def results(self, leaf: Leaf) -> Batch:
        columns = np.empty((len(leaf.terms), len(self)), np.int64)
        for place, term in enumerate(leaf.terms):
            columns[place] = self.value(term)
        return Batch(leaf.form, columns)


Stops = Iterator[tuple[TraceNode | None, BatchRows]]
"""Where rows have got to: an `Ask`, a `Leaf`, or None for those that must be run plainly."""


class Tree:
    """Grows a trace wherever `worth` rows have wanted one, for as long as it has `credit`."""

    def __init__(
        self, rule: Rule, start: State, worth: int, merge: Merge | None = None, exact: bool = False
    ) -> None:
        self.rule, self._worth, self._merge, self._exact = rule, worth, merge, exact
        self._terms, self._root, self._screen = Terms(), TraceNode(None), Screen()
        self._reader, self._dice, self._traces = Reader(exact), random.Random(0), 0
        self._inspector, self._around = Inspector(start), Surroundings(rule)
        self._faces: dict[int, Faces] = {}
        self._wanted: Counter[tuple[TraceNode, Any]] = Counter()
        self.pure = not self._around.has_iterators()
        """Whether the rule seems to leave all around it as it was. If not, it grows no more."""
        self.credit = 0.0
        """How many more traces it may make."""
        self.real: int | None = None
        """If not None, rows from this one on are guesses, and the rule is never run on them."""

    def __deepcopy__(self, _: object) -> "Tree":  # a copy of a game has the same rule
        return self

    def enter(self, batch: Batch) -> Stops:
        """Take a batch up to its first requests."""
        rows = BatchRows(self._terms, batch, np.arange(batch.columns.shape[1]), [])
        fits = abs(batch.columns).max(axis=0, initial=0) < ROOM
        for fit, some in _parted(rows, fits):
            yield from self._follow(self._root, batch.form, some) if fit else [(None, some)]

    def answer(self, node: TraceNode, rows: BatchRows, places: Ints) -> Stops:
        """Give each row the answer at its place, and take them up to their next requests."""
        rows.answers = [*rows.answers, (node, places)]
        if len(node.faces.forms) == 1:
            return self._follow(node, 0, rows)
        parts = _parted(rows, node.faces.kinds.take(places))
        return (stop for way, some in parts for stop in self._follow(node, way, some))

    def _follow(self, node: TraceNode, way: Any, rows: BatchRows) -> Stops:
        waiting = [(node, way, rows)]
        while waiting:
            node, way, rows = waiting.pop()
            if way not in node.ways:
                self._grow(node, way, rows)
            after = node.ways.get(way)
            if after and type(after.event) is LaneTest:
                parts = _parted(rows, rows.value(after.event.term))
                waiting += [(after, value, some) for value, some in parts]
            else:
                yield after, rows

    def _grow(self, node: TraceNode, way: Any, rows: BatchRows) -> None:
        real = np.flatnonzero(rows.at < self.real) if self.real is not None else range(len(rows))
        self._wanted[node, way] += len(real)
        if len(real) and self._wanted[node, way] >= self._worth and self.credit >= 1 and self.pure:
            self.credit -= 1
            row = real[len(real) // 2]
            state = rows.batch.states([rows.at[row]])[0]
            try:
                self._graft(rows.batch.form, *self._trace(state, [p[row] for _, p in rows.answers]))
            except (Doubt, Exception):  # if the rule is at fault, the plain run will say so
                node.ways[way] = None
            node.ways.setdefault(way, None)

    def _trace(self, state: State, places: list[int]) -> tuple[list[tuple[Any, int]], Leaf]:
        self._reader.state = state
        plain = PlainRun(state, self._merge, self._reader, places, self._dice)
        result = self.rule(state, plain)
        self._inspector.check(state, result)
        for name, amount in plain.tallies:
            amount_of(state, name, amount, self._exact)
        self._traces += 1
        if self._traces < 8 or self._traces.bit_count() == 1:  # looking around is slow
            self.pure = not self._around.changed()
        if not self.pure:
            raise Doubt
        traced = TracedRun(plain, self._terms, self._faces_of)
        trace = traced.trace
        try:
            with self._screen.watching():
                leaf = traced.leaf(self.rule(traced.state, traced), result)
        finally:
            trace.over = True
        del traced
        if trace.has_leaked():
            gc.collect(1)  # it may be held only by a function that calls itself
            self.pure = not trace.has_leaked()
        if not self.pure:
            raise Doubt
        return trace.events, leaf

    def _graft(self, form: Form, events: list[tuple[Any, int]], leaf: Leaf) -> None:
        node, way, path = self._root, form, [*events, (leaf, 0)]
        onward = itertools.accumulate((self._reads(x) for x, _ in reversed(path)), operator.or_)
        for (event, outcome), reads in zip(path, reversed(list(onward)), strict=True):
            if way not in node.ways:
                faces = self._faces_of(event.fork) if type(event) is Ask else None
                node.ways[way] = TraceNode(event, faces, reads=reads)
            after = node.ways[way]
            if after is None or after.event != event:  # the rule did otherwise the last time
                raise Doubt
            after.reads |= reads
            node, way = after, outcome

    def _reads(self, event: LaneTest | Ask | Leaf) -> int:
        if isinstance(event, Leaf):
            terms = [*event.terms, *(term for _, term in event.tallies)]
        else:
            terms = [event.term] if isinstance(event, LaneTest) else [*(event.known or {}).values()]
        return functools.reduce(operator.or_, (self._terms.reads[term] for term in terms), 0)

    def _faces_of(self, fork: Fork) -> Faces:
        if id(fork) not in self._faces or self._faces[id(fork)].fork is not fork:
            self._faces[id(fork)] = Faces(fork)
        return self._faces[id(fork)]


def _parted(rows: BatchRows, values: NDArray[Any]) -> list[tuple[int, BatchRows]]:
    """The rows that share each value."""
    if values.dtype == bool:
        count = np.count_nonzero(values)
        if count in (0, len(values)):
            return [(int(count > 0), rows)]
        return [(0, rows.take((~values).nonzero()[0])), (1, rows.take(values.nonzero()[0]))]
    parts = grouped(values)
    return [(value, rows.take(some) if parts[1:] else rows) for value, some in parts]


def grouped(values: NDArray[Any]) -> list[tuple[int, Ints]]:
    """Each value, lowest first, with its places in order."""
    low, high = int(values.min()), int(values.max())
    if low == high:
        return [(low, np.arange(len(values)))]
    short = (values - low).astype(np.uint16) if high - low < 2**16 else values  # sorts far sooner
    order = short.argsort(kind="stable")
    ranked = values.take(order)
    starts = [0, *((ranked[1:] != ranked[:-1]).nonzero()[0] + 1).tolist()]
    ends = [*starts[1:], len(order)]
    return [(int(ranked[a]), order[a:b]) for a, b in zip(starts, ends, strict=True)]
