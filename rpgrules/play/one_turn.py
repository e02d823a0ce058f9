"""One turn of many simulated games.

It is played on arrays where the rule has a trace for it, and plainly where not. The dice are the
same either way, and so are the results.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rpgrules.batch import forms
from rpgrules.batch.traces import Ints, Leaf
from rpgrules.batch.tree import TRACE, BatchRows, Stops, TraceNode, Tree, grouped
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import key_of
from rpgrules.play.crowd import Crowd
from rpgrules.play.dice import Floats, Thrower, Undecided, draw, edges, subkey
from rpgrules.play.open_choices import Chooser, Situations, numbers_of
from rpgrules.play.sample_totals import Scores
from rpgrules.rule.counters import bare
from rpgrules.rule.requests import amount_of
from rpgrules.rule.states import Inspector
from rpgrules.rule.words import Decision, End, Option, State, open_choice

_DRAWN_AHEAD = 48  # dice for a plain turn, at most
_CHECKED = 8  # one plain turn in so many has its result looked into, which is slow
_LUCK = 2**32  # the number of a turn's first draw for choosers

# What things cost in basic operations, each about a nanosecond.
_PLAIN_TURN, _BATCHED_TURN, _STOP = 4_000, 100, 30_000


class _Waiting(NamedTuple):
    """Games at an open choice, and what takes them on once it is made."""

    options: tuple[Option, ...]
    games: Any
    numbers: dict[str, Any]
    resume: Callable[[Ints], None]


class TurnPlayer:
    """Plays turn after turn into `scores`. `keys` has each game's dice, and a step is `turns`."""

    def __init__(
        self,
        tree: Tree,
        start: State,
        keys: Any,
        steps: int | None,
        turns: int,
        chooser: Chooser | None,
        scores: Scores,
    ) -> None:
        self._tree, self._keys, self._chooser, self._scores = tree, keys, chooser, scores
        self._steps, self._turns = steps, turns
        self._table, self._inspector = Thrower(), Inspector(start)
        self._ahead = 0  # the dice that a plain turn has needed
        self.plain = self.batched = 0
        """The turns played so far in each way."""
        self.work = 0
        # Within a turn:
        self._turn, self._next = 0, Crowd()
        self._stops: list[tuple[Ints, Any, Stops]] = []
        self._unplayed: list[tuple[int, State, tuple[int, ...]]] = []
        self._waiting: dict[tuple[str, int, Hashable], list[_Waiting]] = defaultdict(list)

    def arrays_pay(self) -> bool:
        return self.plain <= self.batched + 2_000 and self._tree.pure

    def play(self, crowd: Crowd, turn: int) -> Crowd:
        """The games that are still going after the turn of this number.

        It is played in waves. In each, a game goes on to its turn's end or its next open choice.
        """
        self._turn, self._next = turn, Crowd()
        self._unplayed = [(game, state, ()) for game, state in crowd.loose]
        self.plain += len(crowd.loose)
        for games, batch in crowd.batches():
            if len(games):
                keys = subkey(self._keys[games], turn)
                self._stops.append((games, keys, self._tree.enter(batch)))
        while self._stops or self._unplayed:
            while self._stops:
                games, keys, stops = self._stops.pop()
                for node, rows in stops:
                    self._take_on(games, keys, node, rows)
            self._play_plainly()
            while self._waiting:
                (name, nth, _), waiting = self._waiting.popitem()
                self._choose(name, nth, waiting)
        return self._next

    def _take_on(self, games: Ints, keys: Any, node: TraceNode | None, rows: BatchRows) -> None:
        """Deal with rows where the tree has stopped."""
        self.work += _STOP
        if node and type(node.event) is Leaf:
            return self._arrive(games.take(rows.at), node.event, rows)
        picks = [places for asked, places in rows.answers if _is_open(asked)]
        if node is None:
            made = zip(*(p.tolist() for p in picks), strict=True) if picks else [()] * len(rows)
            states = rows.batch.states(rows.at)
            self._unplayed += zip(games.take(rows.at).tolist(), states, made, strict=True)
            self.plain += len(rows)
            return None

        def resume(places: Ints) -> None:
            self._stops.append((games, keys, self._tree.answer(node, rows, places)))

        fork, name, known = node.event
        if fork.weights:
            rolled = sum(bool(asked.event.fork.weights) for asked, _ in rows.answers)
            resume(np.searchsorted(edges(fork), draw(keys.take(rows.at), rolled), "right"))
        elif _is_open(node):
            if not self._chooser:
                raise open_choice(bare(rows.batch.states(rows.at[:1])[0]), name)
            numbers = {label: rows.value(term) for label, term in known.items()}
            waiting = _Waiting(fork.answers, games.take(rows.at), numbers, resume)
            self._hold(name, len(picks), waiting)
        else:
            resume(np.zeros(len(rows), int))

    def _arrive(self, games: Ints, leaf: Leaf, rows: BatchRows) -> None:
        self.batched += len(games)
        self.work += _BATCHED_TURN * len(games)
        self._tree.credit += len(games) * _PLAIN_TURN / TRACE
        for name, term in leaf.tallies:
            amount = rows.value(term)
            if not isinstance(amount, np.ndarray):
                amount = float(amount_of(None, name, amount, exact=False))
            self._scores.tallies[name][games] += amount
        for node, places in rows.answers:
            fork, name, _ = node.event
            if not fork.weights:
                self._scores.take(name, fork.answers[places[0]], games, len(games))
        form, columns = rows.results(leaf)
        if form is int or form[0] is not End:
            self._next.packed[form].append((games, columns))
        elif not len(columns):
            self._end(games, (form,))
        else:
            results, which = np.unique(columns, axis=1, return_inverse=True)
            for place, some in grouped(which.ravel()):
                self._end(games[some], (form, *results[:, place].tolist()))

    def _end(self, games: Ints | int, ending: tuple[Any, ...]) -> None:
        self._scores.end(games, self._turn // self._turns + 1, ending)

    def _play_plainly(self) -> None:
        unplayed, self._unplayed, table = self._unplayed, [], self._table
        self.work += _PLAIN_TURN * len(unplayed)
        dice = self._first_draws([game for game, _, _ in unplayed])
        for (game, state, picks), (key, draws) in zip(unplayed, dice, strict=True):
            table.begin(state, key, draws, picks)
            try:
                after = self._tree.rule(state, table)
            except Undecided:
                after = None
            if table.waiting:  # also if the rule caught the exception
                self._wait(game, state, picks, table.waiting)
                continue
            if table.drawn > self._ahead:
                self._ahead += 1
            for name, amount in table.tallies:
                self._scores.tallies[name][game] += float(amount)
            for name, option in table.taken:
                self._scores.take(name, option, game, 1)
            if (game + self._turn) % _CHECKED == 0 or not _may_be_state(after):
                self._inspector.check(state, after)
            if type(after) is End:
                found: list[int] = []
                self._end(game, (forms.split(after, found), *found))
            else:
                self._next.loose.append((game, after))

    def _first_draws(self, games: list[int]) -> Iterator[tuple[int, list[float]]]:
        """Each game's key for this turn, and as many draws as a turn has needed, last first."""
        for low in range(0, len(games), 500):
            some = games[low : low + 500]
            if len(some) < 8:
                yield from ((subkey(int(self._keys[game]), self._turn), []) for game in some)
                continue
            keys = subkey(self._keys[some], self._turn)
            numbers = np.arange(min(self._ahead, _DRAWN_AHEAD, limits.depth), dtype=np.uint64)
            draws = map(np.ndarray.tolist, draw(keys[:, None], numbers[::-1]))
            yield from zip(keys.tolist(), draws, strict=True)

    def _wait(self, game: int, state: State, picks: tuple[int, ...], decision: Decision) -> None:
        if not self._chooser:
            raise open_choice(bare(state), decision.name)

        def resume(places: Ints) -> None:
            self._unplayed.append((game, state, (*picks, int(places[0]))))

        waiting = _Waiting(decision.options, (game,), numbers_of(decision), resume)
        self._hold(decision.name, len(picks), waiting)

    def _hold(self, name: str, nth: int, waiting: _Waiting) -> None:
        self._waiting[name, nth, tuple(map(key_of, waiting.options))].append(waiting)

    def _choose(self, name: str, nth: int, waiting: list[_Waiting]) -> None:
        """Ask the chooser about all the games that wait at one decision."""
        assert self._chooser
        games, options = np.concatenate([each.games for each in waiting]), waiting[0].options
        ends = itertools.accumulate((len(each.games) for each in waiting), initial=0)
        spans = list(itertools.starmap(slice, itertools.pairwise(ends)))
        numbers: dict[str, Floats] = defaultdict(lambda: np.zeros(len(games)))
        for each, span in zip(waiting, spans, strict=True):
            for label, values in each.numbers.items():
                numbers[label][span] = values
        step, turn = divmod(self._turn, self._turns)
        left = None if self._steps is None else self._steps - step
        tallies = {tally: totals[games] for tally, totals in self._scores.tallies.items()}
        luck = draw(subkey(self._keys[games], self._turn), _LUCK + nth)
        asked = Situations(
            name, options, games, dict(numbers), step, turn, nth, left, tallies, luck
        )
        places = np.asarray(self._chooser(asked), np.int64)
        for each, span in zip(waiting, spans, strict=True):
            each.resume(places[span])


def _is_open(node: TraceNode) -> bool:
    """Whether a request is a choice of two or more options."""
    return not node.event.fork.weights and node.event.fork.total > 1


def _may_be_state(value: object) -> bool:
    """A quick look. What cannot be hashed is not its own key."""
    return value is not None and value is not End and key_of(value) is value
