"""Tells early that a game has far too many states, from how seldom random games meet.

Two games that each pick one of n states pick the same with a chance of at least 1/n, however
uneven the odds. So many pairs of picks with few meetings show that n is large.
"""

import contextlib
import itertools
import random
import statistics
from collections import Counter
from collections.abc import Iterator

from rpgrules.batch.lanes import Doubt
from rpgrules.batch.plain_runs import PlainRun
from rpgrules.common.limits import limits
from rpgrules.model.walker import Walker
from rpgrules.rule.requests import Reader
from rpgrules.rule.words import End, Rule, State

_BAD_LUCK = 20  # meetings that a sample is allowed to have missed
_EARLY = 6  # picks
_LONGEST = 200  # moves in one game
_MOVES = 20_000  # in all


def excess(walker: Walker, start: State, depth: int | None) -> int | None:
    """A number of states that is too many for the limits, if the game is all but sure to have more.

    None says nothing. The dice are seeded, so the answer is the same every time.
    """
    with contextlib.suppress(Doubt, Exception):  # the walk will say what is wrong, if it gets there
        games = _games(walker.rule, start, min(depth or _LONGEST, _LONGEST) - 1)
        first = list(itertools.islice(games, 7))
        # The states that are not sampled may have fewer ways on, though hardly half as many.
        fan = statistics.median(_fan(walker, picks[len(picks) // 2]) for picks in first if picks)
        most = min(limits.states, int(2 * limits.transitions / fan))
        picked: Counter[State] = Counter()
        count = pairs = meetings = 0
        for picks in itertools.chain(first, games):
            pairs, count = pairs + count * len(picks), count + len(picks)
            meetings += sum(picked[state] for state in picks)
            picked.update(picks)
            if pairs > most * (2 * meetings + _BAD_LUCK):
                return most
            if meetings > _BAD_LUCK and pairs < most * meetings:
                break
    return None


def _fan(walker: Walker, state: State) -> int:
    walker.walk(state)
    return len(set(walker.results))


def _games(rule: Rule, start: State, moves: int) -> Iterator[list[State]]:
    """The picks of one random game after another.

    Early and late states are left out, as few and often met. So are those that follow from the one
    before more often than not, since two games that meet would go on meeting there.
    """
    dice, reader, played = random.Random(0), Reader(), 0
    while moves and played < _MOVES:
        state, picks = start, []
        for _ in range(moves):
            run = PlainRun(state, None, reader, (), dice)
            state, played = rule(state, run), played + 1
            if type(state) is End:
                break
            if run.chance_of_way() <= 0.5:
                picks.append(state)
        margin = len(picks) // 5
        yield list(dict.fromkeys(picks[max(margin, _EARLY) : len(picks) - margin]))
