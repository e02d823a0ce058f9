"""Judges cards in a game that is too large to try each one out: by their mistakes in a sample.

A mistake costs what best play would lose by making it once. The sample only guides the search, and
the card that it finds is valued in the whole game.
"""

import random
from collections import Counter

from rpgrules.common.exact import Number
from rpgrules.solve.best.backup import taken
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.stalls import stalls_in
from rpgrules.solve.rules_of_thumb.advice_lines import Card
from rpgrules.solve.rules_of_thumb.card_scoring import Guide, OpenExaminer

_MOVES = 6_000  # of best play
_LONGEST = 500  # moves of one game, so that one that never ends is not the whole sample
_STALLING = 0.5  # share of its worth that a tie is taken to lose, if it could stall


class Mistakes(OpenExaminer):
    """What `Trials` is to the search, for the moments of some seeded games of best play."""

    def __init__(self, play: BestPlay) -> None:
        times = _sampled(play)
        super().__init__(play, times)
        visits, ideal, stalls = dict[int, float](), {}, stalls_in(play, opposed=False)
        for moment, count in times.items():
            choices, (worths, bottom) = (
                play.mdp.moves[moment.state].choices,
                play.branch_values(*moment),
            )
            entered, rough = taken(choices, play.picks(moment)), [float(x / bottom) for x in worths]
            if any(play.best(moment, point)[1:] for point in play.points(moment.state)):
                for branch in stalls.at(moment):
                    rough[branch] -= _STALLING * abs(rough[branch])
            for case, choice in enumerate(choices, self.firsts[moment]):
                if choice.parent in entered:
                    visits[case], ideal[case] = count, rough
        self.ideal = Guide(visits, ideal)

    def value(self, card: Card | None) -> float:
        picks, best, (visits, worths) = self.picks(card), self.best, self.ideal
        self.work += 2 * len(visits)
        wrong = (case for case in visits if picks[case] != best[case])
        return sum(visits[n] * (worths[n][picks[n]] - worths[n][best[n]]) for n in wrong)

    def earned(self, card: Card) -> Number | None:
        """Known only for a card that makes no mistake."""
        return None if self.value(card) else self.play.value

    def merit(self, card: Card, earned: Number | None) -> float:
        return self.value(card)


def _sampled(play: BestPlay) -> Counter[Moment]:
    """How often each moment comes up."""
    dice, times = random.Random(0), Counter[Moment]()
    moment, moves = play.start, 0
    for _ in range(_MOVES):
        if moment.left == 0 or moment.state in play.model.ends or moves == _LONGEST:
            moment, moves = play.start, 0
        times[moment] += 1
        step = play.mdp.moves[moment.state]
        entered = taken(step.choices, play.picks(moment))
        ways = [(to, w / step.total) for branch, to, _, w in step.leaves if branch in entered]
        targets, chances = zip(*ways, strict=True)
        moment = Moment(moment.left and moment.left - 1, dice.choices(targets, chances)[0])
        moves += 1
    return times
