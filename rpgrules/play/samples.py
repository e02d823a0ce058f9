"""Many games played at random, with no story kept."""

import itertools
from typing import Any

import numpy as np

from rpgrules.batch.tree import Tree
from rpgrules.common.limits import check_work, limits
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import TRIAL
from rpgrules.play.crowd import Crowd
from rpgrules.play.dice import seed_key, subkey
from rpgrules.play.one_turn import TurnPlayer
from rpgrules.play.open_choices import Chooser
from rpgrules.play.sample_totals import Sample, Scores
from rpgrules.rule.words import Rule, State

_MANY = 200  # games, below which arrays do not pay
_FEW = 10  # games that come one way, below which a trace does not pay
_TOGETHER = 2**17  # games in play at once, on arrays
_FOR_A_CHOOSER, _PLAINLY = 2**12, 2**8  # the same, when not. Few states keep the collector idle.


def sample(
    turn: Rule,
    start: State,
    runs: int,
    seed: Any,
    steps: int | None = None,
    *,
    turns: int = 1,
    chooser: Chooser | None = None,
    first: int = 0,
    counting: bool = False,
    tree: Tree | None = None,
) -> Sample:
    """Play `runs` games, numbered from `first`, to their ends or for some `steps`.

    A step is `turns` calls of `turn`. Raises RuleError at an open choice if there is no `chooser`,
    and TooLarge for games that go on too long. `counting` tallies each game's options too. Calls
    on one rule are quicker if they share a `tree`, from `tree_for`.

    >>> from rpgrules import End
    >>> sample(lambda n, table: End(n) if n > 2 else n + 1, 0, runs=2, seed=1).lengths
    array([4, 4])
    """
    keys = subkey(seed_key(seed), np.arange(first, first + runs, dtype=np.uint64))
    tree = tree or tree_for(turn, start)
    tree.credit += 20 + runs / 400
    scores = Scores(runs, steps, counting)
    player = TurnPlayer(tree, start, keys, steps, turns, chooser, scores)
    games = _Games(player, runs, steps, turns, _FOR_A_CHOOSER if chooser else _PLAINLY)
    for low in range(0, runs, _TOGETHER):
        games.play(Crowd.at_start(np.arange(low, min(low + _TOGETHER, runs)), start), 0)
    return scores.in_order(player.work)


def tree_for(turn: Rule, start: State) -> Tree:
    """Where `sample` keeps what it learns of a rule. It changes no result."""
    return Tree(turn, start, _FEW)


class _Games:
    """Plays crowds to their ends, `loose` games at a time where they are not on arrays."""

    def __init__(
        self, player: TurnPlayer, runs: int, steps: int | None, turns: int, loose: int
    ) -> None:
        self._player, self._runs, self._loose = player, runs, loose
        self._steps, self._turns = steps, turns
        self._done = self._done_turns = 0
        self._forecast_at = limits.work * 1e9 / TRIAL
        self._percents, self._percent = progress(range(100), "Simulating"), 0

    def play(self, crowd: Crowd, since: int) -> None:
        """Play games to their ends, from the turn numbered `since`."""
        for turn in itertools.count(since):
            count = len(crowd)
            if not count or turn // self._turns == self._steps:
                return self._finish(count, turn)
            if turn // self._turns >= limits.steps:
                raise limits.refusal("steps", "The playthrough has not ended", "Give it steps")
            if self._player.work > self._forecast_at:
                self._forecast(crowd, turn)
            if count >= _MANY and self._player.arrays_pay():
                crowd.pack()
            else:
                crowd.unpack()
                some = self._loose
                while len(crowd.loose) > some:
                    self.play(Crowd(crowd.loose[-some:]), turn)
                    del crowd.loose[-some:]
            count, crowd = len(crowd), self._player.play(crowd, turn)
            self._finish(count - len(crowd), turn + 1)

    def _finish(self, games: int, turns: int) -> None:
        self._done += games
        self._done_turns += games * turns
        while self._percent * self._runs < self._done * 100:
            self._percent += 1
            next(self._percents)

    def _forecast(self, crowd: Crowd, turn: int) -> None:
        """Refuse hopeless work early, by sending a few games ahead to see how long they last."""
        allowed, remedy = limits.work * 1e9, "Ask for fewer runs or steps"
        work = self._player.work
        check_work("This simulation", work, remedy)
        cost = work / (self._player.plain + self._player.batched)
        before, scouts, self._forecast_at = self._done_turns, 0, allowed
        while scouts < 16 and len(crowd) and self._player.work - work < allowed / TRIAL:
            self.play(Crowd([crowd.pop(scouts * 7919 % len(crowd))]), turn)
            scouts += 1
        turns = self._done_turns + len(crowd) * (self._done_turns - before) / scouts
        check_work("This simulation", cost * turns / (self._done + len(crowd)) * self._runs, remedy)
        self._forecast_at = min(2 * self._player.work, allowed)
