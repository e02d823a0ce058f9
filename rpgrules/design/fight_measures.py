"""One fight under any rule, in measures that let unlike rules be compared."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rpgrules.common import checks
from rpgrules.common.exact import Number
from rpgrules.game import Game
from rpgrules.model import name_checks
from rpgrules.model.transforms import tracking, under
from rpgrules.odds.distribution import Distribution
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.words import Added
from rpgrules.solve.best.backup import Picks, back_up
from rpgrules.solve.best.lookup_policy import Tabled

_MOST_ROUNDS = 12  # a fight of so many has 4,096 patterns


@dataclass(frozen=True)
class Measures:
    """What `measure` returns."""

    score: Distribution
    """The whole fight's score."""
    by_round: dict[int, Number]
    """The mean score in each round, from 1."""
    pattern: Distribution
    """The fight as a word with a letter a round: "x" for the big move, and "." if idle."""

    @property
    def idle(self) -> Distribution:
        """The number of idle rounds."""
        return self.pattern.map(lambda word: word.count("."))

    @property
    def idle_after_move(self) -> Number | None:
        """The chance that a round with the big move is followed by an idle one."""
        return self._idle_after("x")

    @property
    def idle_after_idle(self) -> Number | None:
        """The chance that an idle round is followed by another; None if none is ever followed."""
        return self._idle_after(".")

    def _idle_after(self, letter: str) -> Number | None:
        idle = self.pattern.map(lambda word: [*pairwise(word)].count((letter, "."))).mean()
        either = self.pattern.map(lambda word: word[:-1].count(letter)).mean()
        return idle / either if either else None


class _Pattern(NamedTuple):
    """A counter: the letters of the rounds that are over, and that of this one so far."""

    move: str
    name: str = "pattern"
    start: str = "."

    def after(self, count: str, added: Added, ends_step: bool) -> str:
        return (count[:-1] + "x" if added.get(self.move) else count) + "." * ends_step


def measure(game: Game, rounds: int, score: str, move: str, play: str = "best") -> Measures:
    """Play `rounds` steps of a game for the tally `score`.

    "best" `play` plans the whole fight, and "naive" play makes the most of each round as it comes.
    A round is idle if it adds nothing to the tally `move`, or comes after the game's end.

    >>> from rpgrules.systems import recharge
    >>> measure(recharge.monster_recharge(), 2, "uses", "uses").pattern.chance("x.")
    2/3
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must be a Game, with its choices still open, not {game!r}")
    rounds = checks.whole("rounds", rounds, 1, _MOST_ROUNDS)
    plans = checks.word("play", play, ("best", "naive")) == "best"
    if game.model.has_secrets and not plans:
        raise ValueError('Naive play sees every roll, so a game with secrets takes play="best"')
    policy = game.best(score, rounds).policy
    name_checks.check_tally(game.model, move)
    mdp = policy.mdp

    def naive(_: int | None, state: int) -> Picks:
        return back_up(mdp.moves[state], defaultdict(int))[1]

    played = under(game.model, policy if plans else Tabled(mdp, naive), rounds)
    odds, spelt = (
        OddsQuestions(played, game.exact),
        tracking(played, _Pattern(move), past_ends=True),
    )
    sums = [odds.expected(score, done) for done in range(rounds + 1)]
    patterns = OddsQuestions(spelt, game.exact).ask(lambda outlook: outlook.arrivals(spelt.count))
    return Measures(
        odds.total(score, rounds),
        {n: after - before for n, (before, after) in enumerate(pairwise(sums), 1)},
        patterns.map(lambda word: word[:rounds].ljust(rounds, ".")),
    )
