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
from collections.abc import Iterable, Iterator
from operator import itemgetter

from rpgrules.common.exact import Number
from rpgrules.common.progress import progress
from rpgrules.solve.rules_of_thumb.advice_lines import (
    AT_LEAST,
    AT_MOST,
    IS,
    IS_NOT,
    Card,
    Condition,
    Fact,
    Line,
)
from rpgrules.solve.rules_of_thumb.card_scoring import Amounts, Examiner, Guide
from rpgrules.solve.rules_of_thumb.decision_cases import Topic

_WORK = 3_000_000  # for each line, as `Examiner.work` counts it
_FEWEST_TRIALS = 8  # in full, for each line, however large the game
_CASES = 250  # the weightiest of a decision, to which a line is fitted
_OPTIONS = 4  # the most promising of a decision
_FACTS = 3  # the most telling, from which a pair of tests is sought
_OTHERWISE = 3  # options that an "otherwise" may put before the last resort
_NOISE = 1e-9  # share of a value in floats


class Search:
    """It stops by the work that its examiner counts, so it finds the same card in every run."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._topics = examiner, examiner.topics
        self._allowance, self._limit = max(_WORK, _FEWEST_TRIALS * examiner.work), 0
        self._ideal = examiner.ideal
        self._value = functools.cache(examiner.value)
        self._earned = functools.cache(examiner.earned)
        self._good_enough = math.inf

    def run(self, lines: int, enough: Number = 0) -> tuple[Card, Number | None]:
        """Beside the best card goes one that imitates best play: some lines pay only together."""
        perfect, unit = self._examiner.value(None), abs(self._examiner.play.mdp.unit)
        self._good_enough = perfect - float(enough) / unit - _NOISE * abs(perfect)
        best: Card = ()
        imitation: Card = ()
        for topic in list(self._topics.values()) * _OTHERWISE:
            ranked = self._otherwises(imitation, topic, self._ideal)
            imitation = self._likeliest(ranked, imitation)
        for count in progress(range(lines + 1), "Finding rules of thumb"):
            before, starts = (best, imitation), [imitation]
            if count:
                imitation = self._likeliest(self._additions(imitation, self._ideal), imitation)
                starts = [self._extended(best), imitation]
            for start in dict.fromkeys(starts):
                self._limit = self._examiner.work + self._allowance // 2
                card = self._improved(start, count)
                if not count or self._value(card) > self._value(best):
                    card = self._tidied(card)
                    if not count or self._earns_more(card, best):
                        best = card
                if self._value(best) >= self._good_enough:
                    break
            value = self._earned(best)
            done = value is not None and abs(value - self._examiner.play.value) <= enough
            if done or (count and before == (best, imitation)):
                break
        return best, self._earned(best)

    def _leading(self, ranked: list[tuple[float, Card]]) -> list[Card]:
        return [card for _, card in heapq.nlargest(self._examiner.tried, ranked, key=itemgetter(0))]

    def _likeliest(self, ranked: list[tuple[float, Card]], otherwise: Card) -> Card:
        return self._examiner.refitted(self._leading(ranked)[0]) if ranked else otherwise

    def _beats(self, card: Card, other: Card) -> bool:
        return self._value(card) > self._value(other) + _NOISE * abs(self._value(other))

    def _earns_more(self, card: Card, other: Card) -> bool:
        """As `_beats`, by the values that are reported."""
        ours, theirs = (self._examiner.merit(x, self._earned(x)) for x in (card, other))
        return ours > theirs and (
            not self._examiner.play.rounded or not math.isclose(ours, theirs, rel_tol=_NOISE)
        )

    def _improved(self, card: Card, count: int) -> Card:
        """Take any change that gains, until none does or is needed, or the work allowed is done."""
        while self._value(card) < self._good_enough:
            for changed in self._changes(card, count):
                if self._beats(changed, card):
                    card = changed
                    break
                if self._examiner.work > self._limit:
                    return card
            else:
                break
        return card

    def _changes(self, card: Card, count: int) -> Iterator[Card]:
        """The cheapest to think of come first."""
        yield from self._examiner.variants(card)
        conditional = [place for place, line in enumerate(card) if line.tests]
        for place in conditional:
            for line in _nudged(card[place], self._topics[card[place].decision]):
                yield (*card[:place], line, *card[place + 1 :])
        for guide in self._examiner.guides(card):
            ranked = [x for t in self._topics.values() for x in self._otherwises(card, t, guide)]
            yield from self._leading(ranked)
        if len(conditional) < count:
            yield self._extended(card)
        for place in conditional:
            yield self._extended(card[:place] + card[place + 1 :])

    def _extended(self, card: Card) -> Card:
        """The card with the best of the lines suggested for it, if any gains."""
        guides = self._examiner.guides(card)
        longer = [x for guide in guides for x in self._leading(self._additions(card, guide))]
        best = max(map(self._examiner.refitted, longer), key=self._value, default=card)
        return best if self._beats(best, card) else card

    def _gains(self, topic: Topic, picks: list[int], guide: Guide) -> dict[str, Amounts]:
        """What the most promising options would gain or lose in each case, against these picks."""
        found, (visits, worths) = {}, guide
        for option, branches in topic.options.items():
            cases = visits.keys() & branches.keys()
            gains = {n: visits[n] * (worths[n][branches[n]] - worths[n][picks[n]]) for n in cases}
            found[option] = {case: gain for case, gain in gains.items() if gain}
            self._examiner.work += 3 * min(len(visits), len(branches))
        promise = {x: sum(gain for gain in found[x].values() if gain > 0) for x in found}
        leading = heapq.nlargest(_OPTIONS, found, key=promise.__getitem__)
        return {option: found[option] for option in leading if promise[option]}

    def _otherwises(self, card: Card, topic: Topic, guide: Guide) -> list[tuple[float, Card]]:
        """Cards with an option put into a decision's "otherwise", each with its likely gain."""
        old = [line for line in card if line.decision == topic.name and not line.tests]
        others, picks = [line for line in card if line not in old], self._examiner.picks(card)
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
        picks, found = self._examiner.picks(card), []
        end = sum(bool(line.tests) for line in card)
        for name, topic in self._topics.items():
            decided = set[int]().union(
                *(topic.decided(x) for x in card[:end] if x.decision == name)
            )
            for option, gains in self._gains(topic, picks, guide).items():
                rest = {case: gain for case, gain in gains.items() if case not in decided}
                places = [(end, rest)] if rest == gains else [(end, rest), (0, gains)]
                for place, within_reach in places:
                    for tests, gain in self._fitted(topic, within_reach).items():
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
            self._examiner.work += len(found) * (60 + 2 * len(amounts))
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
