"""Finds a good card, one line at a time.

A mistake weighs what it costs times how often it comes up, under best play or under the card so
far. Those weights only suggest changes, and each change is then tried out. The search for n lines
goes on from that for n - 1, and keeps a card only if its exact value is higher.
"""

import functools
import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from rpgrules.common.exact import Number
from rpgrules.common.progress import progress
from rpgrules.model.policy import Policy
from rpgrules.rule.words import RuleError
from rpgrules.solve.best.best_play import BestPlay
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.rules_of_thumb.judge import Cases, Earnings
from rpgrules.solve.rules_of_thumb.lines import (
    AT_LEAST,
    AT_MOST,
    IS,
    IS_NOT,
    Card,
    Condition,
    Fact,
    Line,
    Topic,
    sentences,
)
from rpgrules.solve.rules_of_thumb.mistakes import Mistakes
from rpgrules.solve.rules_of_thumb.trials import Amounts, Guide, Trials

_WORK = 3_000_000  # for each line, as `Trials.work` counts it
_FEWEST_TRIALS = 8  # in full, for each line, however large the game
_IN_FULL = 400_000  # transitions, or a tenth with many steps, up to which each card is tried out
_CASES = 250  # the weightiest of a decision, to which a line is fitted
_OPTIONS = 4  # the most promising of a decision
_FACTS = 3  # the most telling, from which a pair of tests is sought
_TRIED = 6  # of the lines that one guide suggests
_OTHERWISE = 3  # options that an "otherwise" may put before the last resort
_NOISE = 1e-9  # share of a value in floats


class Found(NamedTuple):
    """A card in words, what it earns, and what gives it as a policy."""

    lines: list[str]
    value: Number
    policy: Callable[[], Policy]


def rule_of_thumb(play: BestPlay, lines: int, enough: Number = 0) -> Found:
    """The best card found with at most so many conditional lines, or one within `enough`."""
    mdp = play.mdp
    if mdp.model.steps.starts[mdp.count] * min(mdp.depth or 1, 10) <= _IN_FULL:
        trials = Trials(play)
        card, earnings = _Search(trials).run(lines, enough)
        cases: Cases = trials
    else:
        sample = Mistakes(play)
        card, _ = _Search(sample).run(lines)
        card += tuple(Line(name, topic.last_resort) for name, topic in sample.topics.items())
        moments = (Moment(None, state) for state in range(mdp.count))
        cases = Cases(play, (x for x, _ in play.visited(True)) if mdp.depth else moments)
        earnings = cases.earnings(card)
    if earnings.value is None:
        raise no_total(play.goal)
    words = sentences(cases.topics, card, play.mdp.opposed)
    return Found(words, earnings.value, lambda: cases.policy(card))


def no_total(goal: Goal) -> RuleError:
    return RuleError(
        f"Under the best lines found, {goal.label} goes up and down for ever, and has no total. "
        "Ask for more lines, or give best a number of steps."
    )


class _Search:
    def __init__(self, trials: Trials | Mistakes) -> None:
        self._trials, self._topics = trials, trials.topics
        self._allowance, self._limit = max(_WORK, _FEWEST_TRIALS * trials.work), 0
        self._ideal = trials.ideal
        self._value = functools.cache(trials.value)
        self._earnings = functools.cache(trials.earnings)
        self._good_enough = math.inf

    def run(self, lines: int, enough: Number = 0) -> tuple[Card, Earnings]:
        """Beside the best card goes one that imitates best play: some lines pay only together."""
        if isinstance(self._trials, Trials):
            perfect, unit = self._trials.value(None), abs(self._trials.play.mdp.unit)
            self._good_enough = perfect - float(enough) / unit - _NOISE * abs(perfect)
        best: Card = ()
        imitation: Card = ()
        for topic in list(self._topics.values()) * _OTHERWISE:
            ranked = self._otherwises(imitation, topic, self._ideal)
            imitation = max(ranked, key=itemgetter(0), default=(0, imitation))[1]
        for count in progress(range(lines + 1), "Finding rules of thumb"):
            before, starts = (best, imitation), [imitation]
            if count:
                ranked = self._additions(imitation, self._ideal)
                imitation = max(ranked, key=itemgetter(0), default=(0, imitation))[1]
                starts = [self._extended(best), imitation]
            for start in dict.fromkeys(starts):
                self._limit = self._trials.work + self._allowance // 2
                card = self._improved(start, count)
                if not count or self._value(card) > self._value(best):
                    card = self._tidied(card)
                    if not count or self._earns_more(card, best):
                        best = card
                if self._value(best) >= self._good_enough:
                    break
            value = self._earnings(best).value
            done = value is not None and abs(value - self._trials.play.value) <= enough
            if done or (count and before == (best, imitation)):
                break
        return best, self._earnings(best)

    def _beats(self, card: Card, other: Card) -> bool:
        return self._value(card) > self._value(other) + _NOISE * abs(self._value(other))

    def _earns_more(self, card: Card, other: Card) -> bool:
        """As `_beats`, by the values that are reported."""
        ours, theirs = self._earnings(card).merit, self._earnings(other).merit
        return ours > theirs and (
            not self._trials.play.rounded or not math.isclose(ours, theirs, rel_tol=_NOISE)
        )

    def _improved(self, card: Card, count: int) -> Card:
        """Take any change that gains, until none does or is needed, or the work allowed is done."""
        while self._value(card) < self._good_enough:
            for changed in self._changes(card, count):
                if self._beats(changed, card):
                    card = changed
                    break
                if self._trials.work > self._limit:
                    return card
            else:
                break
        return card

    def _changes(self, card: Card, count: int) -> Iterator[Card]:
        """The cheapest to think of come first."""
        conditional = [place for place, line in enumerate(card) if line.tests]
        for place in conditional:
            for line in _nudged(card[place], self._topics[card[place].decision]):
                yield (*card[:place], line, *card[place + 1 :])
        for guide in self._trials.guides(card):
            ranked = [x for t in self._topics.values() for x in self._otherwises(card, t, guide)]
            yield from _leading(ranked)
        if len(conditional) < count:
            yield self._extended(card)
        for place in conditional:
            yield self._extended(card[:place] + card[place + 1 :])

    def _extended(self, card: Card) -> Card:
        """The card with the best of the lines suggested for it, if any gains."""
        cards = [
            x for guide in self._trials.guides(card) for x in _leading(self._additions(card, guide))
        ]
        return x if self._beats(x := max(cards, key=self._value, default=card), card) else card

    def _gains(self, topic: Topic, picks: list[int], guide: Guide) -> dict[str, Amounts]:
        """What the most promising options would gain or lose in each case, against these picks."""
        found, (visits, worths) = {}, guide
        for option, branches in topic.options.items():
            found[option] = {
                case: gain
                for case in visits.keys() & branches.keys()
                if (
                    gain := visits[case]
                    * (worths[case][branches[case]] - worths[case][picks[case]])
                )
            }
            self._trials.work += 3 * min(len(visits), len(branches))
        promise = {x: sum(gain for gain in found[x].values() if gain > 0) for x in found}
        leading = heapq.nlargest(_OPTIONS, found, key=promise.__getitem__)
        return {option: found[option] for option in leading if promise[option]}

    def _otherwises(self, card: Card, topic: Topic, guide: Guide) -> list[tuple[float, Card]]:
        """Cards with an option put into a decision's "otherwise", each with its likely gain."""
        old = [line for line in card if line.decision == topic.name and not line.tests]
        others, picks = [line for line in card if line not in old], self._trials.picks(card)
        rest = set(topic.cases).difference(
            *(topic.decided(line) for line in others if line.decision == topic.name)
        )
        found = []
        visits = {case: times for case, times in guide.visits.items() if case in rest}
        for option, gains in self._gains(topic, picks, Guide(visits, guide.worths)).items():
            new = Line(topic.name, option)
            kept = [line for line in old if line != new]
            for place in range(min(len(kept) + 1, _OTHERWISE)):
                if gains:
                    lines = [*kept[:place], new, *kept[place:]][:_OTHERWISE]
                    found.append((sum(gains.values()), (*others, *lines)))
                if kept[place:]:
                    gains = {c: x for c, x in gains.items() if c not in topic.decided(kept[place])}
        return [(0.0, card), *found]

    def _additions(self, card: Card, guide: Guide) -> list[tuple[float, Card]]:
        """Cards with one more line, before or after its decision's others, with likely gains."""
        picks, found = self._trials.picks(card), []
        end = sum(bool(line.tests) for line in card)
        for name, topic in self._topics.items():
            decided = set[int]().union(
                *(topic.decided(x) for x in card[:end] if x.decision == name)
            )
            for option, gains in self._gains(topic, picks, guide).items():
                rest = {case: gain for case, gain in gains.items() if case not in decided}
                for place, open_ in [(end, rest), (0, gains)][: 1 + (rest != gains)]:
                    for tests, gain in self._fitted(topic, open_).items():
                        line = Line(name, option, tests)
                        found.append((gain, (*card[:place], line, *card[place:])))
        return found

    def _fitted(self, topic: Topic, gains: Amounts) -> dict[tuple[Condition, ...], float]:
        """Tests, alone or in pairs, that pick out cases with much to gain."""
        gains = dict(heapq.nlargest(_CASES, gains.items(), key=lambda pair: abs(pair[1])))
        if max(gains.values(), default=0) <= 0:
            return {}

        def splits(amounts: Amounts, names: Iterable[str]) -> list[tuple[float, Condition]]:
            found = [split for name in names for split in _split(topic, name, amounts)]
            self._trials.work += len(found) * (60 + 2 * len(amounts))
            return sorted(found, key=itemgetter(0), reverse=True)

        def within(test: Condition) -> Amounts:
            facts = topic.facts[test.name]
            return {c: x for c, x in gains.items() if c in facts and test.holds(facts[c])}

        found: dict[tuple[Condition, ...], float] = {
            (test,): gain for gain, test in splits(gains, topic.facts)[:1]
        }
        # A second test will leave out most of the losses, so the first need not mind them much.
        hopes = {case: gain if gain > 0 else gain / 4 for case, gain in gains.items()}
        for _, first in splits(hopes, topic.facts)[:_FACTS]:
            for _, second in splits(within(first), topic.facts)[:1]:
                for gain, refitted in splits(within(second), [first.name]):
                    found[_paired(topic, refitted, second)] = gain
        return {tests: gain for tests, gain in found.items() if gain > 0}

    def _tidied(self, card: Card) -> Card:
        """The card without the lines and the tests that gain nothing."""
        for simpler in _simpler(card):
            close = self._value(simpler) >= self._value(card) - 1e-6 * abs(self._value(card))
            if close and not self._earns_more(card, simpler):
                return self._tidied(simpler)
        return card


def _leading(ranked: list[tuple[float, Card]]) -> list[Card]:
    return [card for _, card in heapq.nlargest(_TRIED, ranked, key=itemgetter(0))]


def _paired(topic: Topic, *tests: Condition) -> tuple[Condition, ...]:
    """Tests in the order that they are read out."""
    return tuple(sorted(set(tests), key=lambda x: (list(topic.facts).index(x.name), str(x))))


def _split(topic: Topic, name: str, gains: Amounts) -> list[tuple[float, Condition]]:
    """The test of one fact whose cases gain most, with that gain; if the cases have the fact."""
    facts, scale, sums = topic.facts[name], topic.scales[name], defaultdict[Fact, float](float)
    for case, gain in gains.items():
        if case in facts:
            sums[facts[case]] += gain
    numbers = sorted(x for x in sums if not isinstance(x, str))
    found: list[tuple[float, str, Fact]] = []
    for relation, order in ((AT_LEAST, numbers[::-1]), (AT_MOST, numbers)):
        totals = zip(order, itertools.accumulate(sums[x] for x in order), strict=True)
        found += [(total, relation, x) for x, total in totals if x in topic.bounds(name, relation)]
    found += [(sums[x], IS, x) for x in sums if isinstance(x, str) or x in topic.bounds(name, IS)]
    if len(facts) == len(topic.cases) and len(scale) > 2:
        total = sum(sums.values())
        found += [(total - sums[x], IS_NOT, x) for x in sums if isinstance(x, str)]
    best = heapq.nlargest(1, found, key=itemgetter(0))
    return [(gain, Condition(name, relation, value)) for gain, relation, value in best]


def _nudged(line: Line, topic: Topic) -> Iterator[Line]:
    """A line with one of its bounds moved a little."""
    for test in line.tests:
        scale, others = topic.scales[test.name], [x for x in line.tests if x != test]
        at = scale.index(test.value)
        for to in (at + 1, at - 1, at + 3, at - 3) if test.relation in (AT_LEAST, AT_MOST) else ():
            if 0 <= to < len(scale) and scale[to] in topic.bounds(test.name, test.relation):
                yield line._replace(tests=_paired(topic, test._replace(value=scale[to]), *others))


def _simpler(card: Card) -> Iterator[Card]:
    """The card less one line or one test. A decision keeps something for its "otherwise"."""
    for place, line in reversed(list(enumerate(card))):
        before, after = card[:place], card[place + 1 :]
        if any(x.decision == line.decision and not x.tests for x in before + after) or line.tests:
            yield before + after
        for test in line.tests if len(line.tests) > 1 else ():
            yield (*before, line._replace(tests=(test,)), *after)
