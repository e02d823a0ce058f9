"""Tries a card out in a game with secrets, against the best reply of an opponent who knows it.

To the search, a simple mix such as "bet 1 time in 3" is one more option. It is guided to those that
come closest to the chances of best play, by least squares.
"""

import functools
import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from rpgrules.advice.decisions import mix_in_words
from rpgrules.common.exact import Number, Weight, canonical
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.progress import progress
from rpgrules.model.graph import Menu
from rpgrules.model.policy import Policy
from rpgrules.rule.words import Option
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.rules_of_thumb.advice_lines import Card, Line, word_for
from rpgrules.solve.rules_of_thumb.card_scoring import Amounts, Examiner, Guide
from rpgrules.solve.rules_of_thumb.decision_cases import OwnChoice, topics_of
from rpgrules.solve.secrets.equilibrium import Strategies
from rpgrules.solve.secrets.mixed_play import Mixed, MixedPlay, number_of
from rpgrules.solve.secrets.sequence_form import ZERO

_WORK = 20  # for each way on that a trial goes through
_SPARE = 300_000  # work for trying more than the first of the changes that are suggested
_AT_HAND = 256  # groups of cases whose mixes are remembered
_ASIDE = 0.05  # the weight of all cases alike, since an opponent can steer play to any
_MOVES = 60  # of play up to the end, in which cases are counted
_TIMES = 20  # a chance is so many times in at most this many
_IMITATED = 8  # the weightiest mixes of best play at a decision, which are options from the start

Mix = tuple[tuple[Option, Fraction], ...]
"""Options and their chances, the likeliest first."""


class _Case(NamedTuple):
    """One of the player's information sets."""

    moment: Moment
    sequences: dict[Option, int]
    best: tuple[tuple[Option, float], ...]
    """The chances of best play."""
    visits: float


class MixedTrials(Examiner):
    """A pick is the number of a mix. One option alone is a mix too."""

    play: MixedPlay

    def __init__(self, play: MixedPlay) -> None:
        self.play, self._mixes = play, list[Mix]()
        self._number, self._menu = functools.cache(self._listed), functools.cache(Menu)
        self._near = functools.lru_cache(_AT_HAND)(self._near_to)
        self._reply = functools.cache(self._reply_to)
        self._loops = not play.equilibrium.unrolled and play.mdp.depth is None
        ways = sum(len(play.equilibrium.stages[moment.state].leaves) for moment in play.strategies)
        self._cost = _WORK * ways * (10 if self._loops else 1)
        self.tried = min(self.tried, 1 + _SPARE // (self._cost + 1))

        self._cases: list[_Case] = []
        firsts, visits = dict[tuple[int | None, int], int](), _visits(play)
        for moment in progress(play.visited(everywhere=True), "Listing decisions"):
            firsts[moment], strategy = len(self._cases), play.strategies[moment][0]
            for (*_, sequences), chance in play.reached(moment, 0):
                best = tuple((x, float(strategy[n])) for x, n in sequences.items() if strategy[n])
                self._cases.append(_Case(moment, sequences, best, visits[moment] * float(chance)))
        self.topics, self.best = topics_of(play, firsts, self._own_choices), [0] * len(self._cases)
        weights = self._weights()
        self.ideal, self._contrary = (Guide(weights, self._closeness(sign)) for sign in (1, -1))
        self._offer_best_mixes()

    def _weights(self) -> Amounts:
        weights: Amounts = {}
        for topic in self.topics.values():
            total = sum(self._cases[n].visits for n in topic.cases)
            aside = (total or _ASIDE) * _ASIDE / len(topic.cases)
            weights |= {n: self._cases[n].visits + aside for n in topic.cases}
        return weights

    def _offer_best_mixes(self) -> None:
        """Start each decision with a mix for all its cases, and the commonest of best play's."""
        for name, topic in self.topics.items():
            alike = defaultdict(list)
            for case in topic.cases:
                alike[self._cases[case].best].append(case)
            groups = sorted(alike.values(), key=lambda x: -sum(self.ideal.visits[n] for n in x))
            for group in (topic.cases, *groups[:_IMITATED]):
                self._offered(name, self._near(frozenset(group))[0])

    def _listed(self, mix: Mix) -> int:
        self._mixes.append(mix)
        return len(self._mixes) - 1

    def _own_choices(self, state: int) -> Iterator[OwnChoice]:
        side = self.play.equilibrium.stages[state].sides[0]
        for place, infoset in enumerate(side.infosets.values()):
            menu = self._menu(infoset.look.name, tuple(infoset.sequences), ())
            picks = [self._number(((option, Fraction(1)),)) for option in menu.options]
            events = side.memories.events(infoset.memory)
            last = {f"the last {event.look.name}": event.option for event in events}
            yield OwnChoice(place, menu, picks, side.seen(infoset) | last)

    def _offered(self, decision: str, mix: Mix) -> str:
        """A mix in words. It is now an option of a decision, wherever all of its own are."""
        topic, words = self.topics[decision], word_for(mix[0][0])
        if mix[1:]:
            words = mix_in_words((word_for(x), canonical(p)) for x, p in mix)
        if words not in topic.options:
            offering = (
                n for n in topic.cases if all(x in self._cases[n].sequences for x, _ in mix)
            )
            topic.options[words] = dict.fromkeys(offering, self._number(mix))
            topic.mixes.add(words)
        return words

    def _closeness(self, sign: int) -> dict[int, Lazy[float]]:
        """By case and pick: how close that is to best play, or with a `sign` of -1, how far."""

        @functools.cache
        def closeness(chances: tuple[tuple[Option, float], ...], pick: int) -> float:
            errors = dict(chances)
            for option, chance in self._mixes[pick]:
                errors[option] = errors.get(option, 0) - float(chance)
            return -sign * sum(error * error for error in errors.values())

        rows = (
            Lazy(self._mixes.__len__, functools.partial(closeness, x.best)) for x in self._cases
        )
        return dict(enumerate(rows))

    def guides(self, card: Card) -> Iterator[Guide]:
        """Lines are refitted, so the cases that an option suits least may make one too."""
        yield from (self._contrary, self.ideal)

    def _near_to(self, group: frozenset[int]) -> list[Mix]:
        """Simple mixes for some cases, the nearest to the mean of best play first."""
        sums = defaultdict[Option, float](float)
        for case in group:
            for option, chance in self._cases[case].best:
                sums[option] += self.ideal.visits[case] * chance
        return _simple_mixes(sums)

    def _mixes_for(self, card: Card) -> Iterator[tuple[Line, list[Mix]]]:
        """Each line, and the simple mixes for the cases that it decides."""
        rest = frozenset(self.ideal.visits)
        for line in card:
            decided = rest.intersection(self.topics[line.decision].decided(line))
            rest -= decided
            yield line, self._near(decided) if decided else []

    def refitted(self, card: Card) -> Card:
        return tuple(self._with(x, mixes[0]) if mixes else x for x, mixes in self._mixes_for(card))

    def variants(self, card: Card) -> Iterator[Card]:
        for place, (line, mixes) in enumerate(self._mixes_for(card)):
            yield from ((*card[:place], self._with(line, x), *card[place + 1 :]) for x in mixes)

    def _with(self, line: Line, mix: Mix) -> Line:
        return line._replace(option=self._offered(line.decision, mix))

    def _reply_to(self, picks: tuple[int, ...], roughly: bool) -> tuple[Weight | None, Strategies]:
        self.work += self._cost
        ours = {moment: strategy.copy() for moment, (strategy, _) in self.play.strategies.items()}
        mixes = {n: {x: fmpq(*p.as_integer_ratio()) for x, p in self._mixes[n]} for n in set(picks)}
        for (moment, sequences, *_), pick in zip(self._cases, picks, strict=True):
            for option, sequence in sequences.items():
                ours[moment][sequence] = mixes[pick].get(option, ZERO)
        return self.play.equilibrium.reply_to(ours, roughly)

    def value(self, card: Card | None) -> float:
        if card is None:
            return float(self.play.equilibrium.value)
        value, _ = self._reply(tuple(self.picks(card)), self._loops)
        return -math.inf if value is None else float(value)

    def earned(self, card: Card) -> Number | None:
        play, (value, _) = self.play, self._reply(tuple(self.picks(card)), False)
        return None if value is None else number_of(play.mdp, value, play.mdp.won(0), play.rounded)

    def policy(self, card: Card) -> Policy:
        _, strategies = self._reply(tuple(self.picks(card)), False)
        return Mixed(self.play.mdp, self.play.equilibrium, strategies)


def _visits(play: MixedPlay) -> dict[Moment, float]:
    """About how often best play comes to each moment."""
    onward, visits = functools.cache(play.onward), defaultdict[Moment, float](float)
    now = dict.fromkeys(play.strategies.keys() & [play.start], 1.0)
    for _ in range(play.mdp.depth or _MOVES):
        later = defaultdict[Moment, float](float)
        for moment, times in now.items():
            visits[moment] += times
            for target, chance in onward(moment).items():
                if chance:
                    later[target] += times * float(chance)
        now = later
    return visits


def _simple_mixes(weights: Mapping[Option, float]) -> list[Mix]:
    """Those that are near to some weights on the options, the nearest first."""
    total = sum(weights.values())
    mean = {x: weights[x] / total for x in sorted(weights, key=lambda x: -weights[x])}

    def in_times(times: int) -> Mix:
        counts = {option: int(chance * times) for option, chance in mean.items()}
        spare = times - sum(counts.values())
        for option in heapq.nlargest(spare, mean, key=lambda x: mean[x] * times - counts[x]):
            counts[option] += 1
        return tuple((option, Fraction(n, times)) for option, n in counts.items() if n)

    def distance(mix: Mix) -> float:
        """A larger denominator must earn its place."""
        chances, times = dict(mix), math.lcm(*(chance.denominator for _, chance in mix))
        return sum(abs(chances.get(x, 0) - p) for x, p in mean.items()) + times / 400

    near = sorted(dict.fromkeys(map(in_times, range(1, _TIMES + 1))), key=distance)
    simple = map(in_times, (2, 3, 4, 6))
    pure = [((option, Fraction(1)),) for option in list(mean)[:4]]
    return list(dict.fromkeys([near[0], *pure, *near[1:3], *simple]))
