"""Rules of thumb for a game with secrets. A line may mix its options, and asks only what is known.

Lines are fitted to the chances of best play, by least squares. They are then tried against the
best reply of an opponent who knows them, and only that decides which are kept.
"""

import functools
import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple

from flint import fmpq

from rpgrules.advice.decisions import mix_in_words
from rpgrules.common.exact import Number, canonical
from rpgrules.common.progress import progress
from rpgrules.rule.state_words import in_own_words
from rpgrules.rule.words import Option
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.rules_of_thumb.lines import (
    AT_LEAST,
    AT_MOST,
    IS,
    Condition,
    Fact,
    facts_in,
    word_for,
)
from rpgrules.solve.rules_of_thumb.search import Found, no_total
from rpgrules.solve.secrets.mixed_advice import cases
from rpgrules.solve.secrets.mixed_play import Mixed, MixedPlay, number_of
from rpgrules.solve.secrets.sequence_form import ZERO, Behaviour

_WORK = 150_000  # ways on that the trials for one line may go through
_TRIALS = 4, 150  # the fewest and the most for one line
_CASES = 300  # the weightiest of a decision, to which a line is fitted
_ASIDE = 0.05  # the weight of all cases alike, since an opponent can steer play to any
_MOVES = 60  # of play up to the end, in which cases are counted
_TIMES = 20  # a chance is so many times in at most this many

Mix = tuple[tuple[Option, Fraction], ...]
"""Options and their chances, the likeliest first."""


class MixedLine(NamedTuple):
    """With no tests, it is its decision's "otherwise"."""

    decision: str
    tests: tuple[Condition, ...]
    mix: Mix = ()


MixedCard = tuple[MixedLine, ...]


class _Case(NamedTuple):
    """One of the player's information sets."""

    moment: Moment
    sequences: dict[Option, int]
    facts: dict[str, Fact]
    weight: float
    best: dict[Option, float]

    def meets(self, tests: Iterable[Condition]) -> bool:
        return all(x.name in self.facts and x.holds(self.facts[x.name]) for x in tests)


def rule_of_thumb(play: MixedPlay, lines: int, enough: Number) -> Found:
    """The best card found with at most so many conditional lines, or one within `enough`."""
    search = _Search(play)
    card = search.run(lines, float(enough) / abs(play.mdp.unit))
    value, strategies = play.solution.reply_to(search.strategies(card), roughly=False)
    if value is None:
        raise no_total(play.goal)
    earned = number_of(play.mdp, value, play.mdp.won(0), play.rounded)
    return Found(search.sentences(card), earned, lambda: Mixed(play.mdp, play.solution, strategies))


def _visits(play: MixedPlay) -> dict[Moment, float]:
    """About how often best play comes to each moment."""

    @functools.cache
    def onward(moment: Moment) -> dict[Moment, float]:
        stage, (ours, theirs) = play.solution.stages[moment.state], play.plans(moment)
        found = defaultdict[Moment, float](float)
        for s, t, target, _, w in stage.leaves:
            later = Moment(moment.left and moment.left - 1, target)
            if ours[s] and theirs[t] and later in play.strategies:
                found[later] += float(ours[s] * theirs[t] * w / stage.total)
        return found

    visits, now = (
        defaultdict[Moment, float](float),
        dict.fromkeys(play.strategies.keys() & [play.start], 1.0),
    )
    for _ in range(1 if play.solution.unrolled else play.mdp.depth or _MOVES):
        later = defaultdict[Moment, float](float)
        for moment, times in now.items():
            visits[moment] += times
            for target, chance in onward(moment).items():
                later[target] += times * chance
        now = later
    return visits


def _cases(play: MixedPlay) -> dict[str, list[_Case]]:
    """By decision, the weightiest first."""
    found, visits = defaultdict[str, list[_Case]](list), _visits(play)
    for moment in progress(play.visited(everywhere=True), "Listing decisions"):
        strategy = play.strategies[moment][0]
        for side, (_, look, _, sequences), known, events, chance in cases(play, moment):
            if side == 0:
                known = in_own_words(play.model.rule, known)
                known |= {f"the last {event.look.name}": event.option for event in events}
                facts = dict(fact for pair in known.items() for fact in facts_in(*pair))
                best = {x: float(strategy[n]) for x, n in sequences.items() if strategy[n]}
                weight = visits[moment] * float(chance)
                found[look.name].append(_Case(moment, sequences, facts, weight, best))
    for name, group in found.items():
        aside = (sum(case.weight for case in group) or _ASIDE) * _ASIDE / len(group)
        weighed = (case._replace(weight=case.weight + aside) for case in group)
        found[name] = sorted(weighed, key=lambda case: -case.weight)
    return found


class _Search:
    def __init__(self, play: MixedPlay) -> None:
        self._play, self._cases = play, _cases(play)
        ways = sum(len(play.solution.stages[moment.state].leaves) for moment in play.strategies)
        ways *= 1 if play.solution.unrolled or play.mdp.depth else 10
        self._allowance = min(max(_WORK // (ways + 1), _TRIALS[0]), _TRIALS[1])
        self._merits: dict[MixedCard, float] = {}

    def run(self, lines: int, enough: float) -> MixedCard:
        """Beside the best card goes one that imitates best play: a bluff needs a real threat."""
        imitation = self._fitted(tuple(MixedLine(name, ()) for name in self._cases))
        best = self._polished(imitation)
        for _ in progress(range(lines), "Finding rules of thumb"):
            if float(self._play.solution.value) - self._merit(best) <= enough:
                break
            longer = [self._longer(card) for card in (imitation, best)]
            imitation = longer[0][0] if longer[0] else imitation
            tried = (card for cards in longer for card in cards[: self._allowance // 4])
            for start in dict.fromkeys([max(tried, key=self._merit, default=best), imitation]):
                best = max(best, self._polished(start), key=self._merit)
        return best

    def _merit(self, card: MixedCard) -> float:
        if card not in self._merits:
            value, _ = self._play.solution.reply_to(self.strategies(card), roughly=True)
            self._merits[card] = -math.inf if value is None else float(value)
        return self._merits[card]

    def _decided(self, card: MixedCard) -> list[list[_Case]]:
        """The cases that each line decides: the first that fits, and has an option on offer."""
        found: list[list[_Case]] = [[] for _ in card]
        for name, group in self._cases.items():
            own = [(place, line) for place, line in enumerate(card) if line.decision == name]
            for case in group:
                for place, (_, tests, mix) in own:
                    offered = not (mix and tests) or any(x in case.sequences for x, _ in mix)
                    if offered and case.meets(tests):
                        found[place].append(case)
                        break
        return found

    def strategies(self, card: MixedCard) -> dict[Moment, Behaviour]:
        """Chances go to the options on offer. If none of a mix is, the first listed is taken."""
        found = {moment: ours.copy() for moment, (ours, _) in self._play.strategies.items()}
        for line, group in zip(card, self._decided(card), strict=True):
            mix = {option: fmpq(*chance.as_integer_ratio()) for option, chance in line.mix}
            for case in group:
                total = sum(mix.get(option, ZERO) for option in case.sequences)
                for place, (option, sequence) in enumerate(case.sequences.items()):
                    share = mix.get(option, ZERO) / total if total else fmpq(int(place == 0))
                    found[case.moment][sequence] = share
        return found

    def _fitted(self, card: MixedCard) -> MixedCard:
        """The card with each line's mix near to that of best play, in the cases that it decides."""
        pairs = zip(card, self._decided(card), strict=True)
        return tuple(
            line._replace(mix=_mixes(group or self._cases[line.decision])[0])
            for line, group in pairs
            if group or not line.tests
        )

    def _longer(self, card: MixedCard) -> list[MixedCard]:
        """Cards with one more line, those that come closest to best play first."""
        ranked, end = [], sum(bool(line.tests) for line in card)
        for line, rest in list(zip(card, self._decided(card), strict=True))[end:]:
            for gain, tests in _splits(rest[:_CASES]):
                ranked.append((gain, (*card[:end], MixedLine(line.decision, tests), *card[end:])))
        leading = heapq.nlargest(max(1, self._allowance // 4), ranked, key=itemgetter(0))
        return [self._fitted(each) for _, each in leading]

    def _polished(self, card: MixedCard) -> MixedCard:
        """Take any change of one line that gains, or that drops it for nothing, for a while."""
        limit, changed = len(self._merits) + self._allowance // 2, True
        while changed:
            changed = False
            for other in self._changes(card):
                if len(self._merits) >= limit and other not in self._merits:
                    return card
                gain = self._merit(other) - self._merit(card)
                if gain > 1e-9 * abs(self._merit(other)) or (gain >= 0 and len(other) < len(card)):
                    card, changed = other, True
                    break
        return card

    def _changes(self, card: MixedCard) -> Iterator[MixedCard]:
        for place, (line, group) in enumerate(zip(card, self._decided(card), strict=True)):
            if line.tests:
                yield card[:place] + card[place + 1 :]
            for mix in _mixes(group) if group else ():
                yield (*card[:place], line._replace(mix=mix), *card[place + 1 :])

    def sentences(self, card: MixedCard) -> list[str]:
        found: dict[str, list[str]] = {name: [] for name in self._cases}
        for (name, tests, mix), group in zip(card, self._decided(card), strict=True):
            words = mix_in_words((word_for(x), canonical(p)) for x, p in mix)
            offered = {sum(x in case.sequences for x, _ in mix) for case in group}
            if len(mix) == 1:
                words = word_for(mix[0][0])
            elif offered - {0, len(mix)}:
                words += " (as far as they are on offer)"
            if tests:
                lacking = [x for x in self._cases[name] if x.meets(tests)]
                lacks = any(all(y not in x.sequences for y, _ in mix) for x in lacking)
                conditions = ["it is on offer"] * lacks + list(map(str, tests))
                found[name].append(f"{words} if {' and '.join(conditions)}")
            elif group:
                opening = "otherwise " if found[name] else "always " * (len(mix) == 1)
                fallback = " when on offer, or else the first option listed" * (0 in offered)
                found[name].append(opening + words + fallback)
        return [f"{name}: {sentence}" for name, group in found.items() for sentence in group]


def _sums(group: Iterable[_Case]) -> dict[Option, float]:
    """How often best play takes each option in some cases."""
    sums = defaultdict[Option, float](float)
    for case in group:
        for option, chance in case.best.items():
            sums[option] += case.weight * chance
    return sums


def _mixes(group: list[_Case]) -> list[Mix]:
    """Simple mixes for some cases, the nearest to the mean of best play first."""
    sums = _sums(group)
    mean = {x: sums[x] / sum(sums.values()) for x in sorted(sums, key=lambda x: -sums[x])}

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


def _fit(sums: dict[Option, float]) -> float:
    """More where one mix suits some cases better: their squared error, turned round and shifted."""
    total = sum(sums.values())
    return sum(x * x for x in sums.values()) / total if total > 1e-12 else 0.0


def _splits(group: list[_Case]) -> list[tuple[float, tuple[Condition, ...]]]:
    """Tests, alone or in pairs, and how much closer to best play a line with them would come."""
    whole = _sums(group)

    def ranked(given: tuple[Condition, ...]) -> list[tuple[float, tuple[Condition, ...]]]:
        within = [case for case in group if case.meets(given)]
        found: dict[object, tuple[float, tuple[Condition, ...]]] = {}
        for test in _tests(within):
            meeting = [case for case in within if case.meets([test])]
            sums = _sums(meeting)
            rest = {option: x - sums.get(option, 0) for option, x in whole.items()}
            gain = _fit(sums) + _fit(rest) - _fit(whole)
            if gain > 1e-12 and len(meeting) < len(within):
                found.setdefault(
                    tuple(map(id, meeting)), (gain * 0.99 ** len(given), (*given, test))
                )
        return sorted(found.values(), key=itemgetter(0), reverse=True)

    singles = ranked(())
    return singles + [pair for _, tests in singles[:3] for pair in ranked(tests)[:2]]


def _tests(group: list[_Case]) -> Iterator[Condition]:
    """Those that can be asked of some cases, the plainest first."""
    scales: dict[str, dict[Fact, None]] = defaultdict(dict)
    for case in group:
        for name, fact in case.facts.items():
            scales[name][fact] = None
    for name, scale in scales.items():
        numbers = sorted(x for x in scale if not isinstance(x, str))
        yield from (Condition(name, IS, x) for x in scale if isinstance(x, str))
        yield from (Condition(name, AT_LEAST, x) for x in numbers[1:])
        yield from (Condition(name, AT_MOST, x) for x in numbers[:-1])
        yield from (Condition(name, IS, x) for x in numbers[1:-1] or numbers[:1])
