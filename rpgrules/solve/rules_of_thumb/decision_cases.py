"""A decision as the topic of some lines: its cases, where a line applies, and how a card reads."""

import functools
import graphlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.model.graph import Menu
from rpgrules.rule.counters import LEFT, TURN, fields
from rpgrules.rule.state_names import in_own_words
from rpgrules.solve.best.lookup_policy import Moment, Timed
from rpgrules.solve.rules_of_thumb.advice_lines import (
    AT_LEAST,
    AT_MOST,
    IS,
    Card,
    Condition,
    Fact,
    Line,
    facts_among,
    is_amount,
    word_for,
)

_AMOUNTS = "the lowest option", "the highest option"
_LISTED = "(first)", "(last)"  # a sentence names the options that these come to
_VAGUE = "yes", "no", "none"  # without the name of their decision
_OR_ELSE = " when on offer, or else "
_AT_HAND = 256  # lines whose cases are remembered


class OwnChoice(NamedTuple):
    """One of the player's choices in a move."""

    place: int
    """Among the cases of its moment."""
    menu: Menu
    picks: Sequence[int]
    """What stands for each option."""
    seen: Mapping[str, object]


class Topic:
    """The cases of one decision: each time that any play can meet it, by number."""

    def __init__(self, name: str, cases: dict[int, OwnChoice], facts: dict[str, dict[int, Fact]]):
        self.name, self.cases = name, cases.keys()
        self.options = _options(cases)
        """Each option's pick, in the cases that offer it."""
        self.mixes: set[str] = set()
        """The options that are made of several others, each with a chance."""
        self.last_resort = next(x for x, at in self.options.items() if len(at) == len(cases))
        self.plain = all(isinstance(x, str) for p in cases.values() for x in p.menu.options)
        self.facts: dict[str, dict[int, Fact]] = {}
        """Without those that never change, or that only go up and down with an earlier one."""
        self.scales: dict[str, list[Fact]] = {}
        patterns = set()
        for fact, column in facts.items():
            scale = sorted(set(column.values()), key=lambda x: (isinstance(x, str), x))
            ranks = {x: (isinstance(x, str), rank) for rank, x in enumerate(scale)}
            pattern = tuple(column), tuple(map(ranks.__getitem__, column.values()))
            if (scale[1:] or len(column) < len(cases)) and pattern not in patterns:
                patterns.add(pattern)
                self.facts[fact], self.scales[fact] = column, scale
        self.decided = functools.lru_cache(_AT_HAND)(self._decided)
        self.bounds = functools.cache(self._bounds)

    def _bounds(self, name: str, relation: str) -> set[Fact]:
        """The numbers that a fact can be compared with, leaving out one that every case meets.

        A total past the target is kept as the target, so this also keeps tests of it true.
        """
        numbers: list[Fact] = [x for x in self.scales[name] if not isinstance(x, str)]
        if len(self.facts[name]) < len(self.cases) or numbers != self.scales[name]:
            return set(numbers)
        return set({AT_LEAST: numbers[1:], AT_MOST: numbers[:-1], IS: numbers[1:-1]}[relation])

    def _said(self, test: Condition) -> str:
        none = test.relation == AT_MOST and test.value == 0 == self.scales[test.name][0]
        return str(test._replace(relation=IS) if none else test)

    def _meeting(self, tests: Iterable[Condition], cases: Iterable[int]) -> list[int]:
        for test in tests:
            column, passing = self.facts[test.name], set(filter(test.holds, self.scales[test.name]))
            cases = [case for case in cases if column.get(case) in passing]
        return list(cases)

    def _decided(self, line: Line) -> dict[int, int]:
        """The branch that a line takes, in each case where it can."""
        branches = self.options[line.option]
        return {case: branches[case] for case in self._meeting(line.tests, branches)}

    def sentences(self, card: Card) -> Iterator[str]:
        lines = [line for line in card if line.decision == self.name]
        conditional, rest, otherwise = [x for x in lines if x.tests], set(self.cases), []
        for line in conditional:
            lacking = rest.intersection(self._meeting(line.tests, rest)) - self.decided(line).keys()
            tests = ["it is on offer"] if lacking else []
            tests += map(self._said, line.tests)
            names = self._named(line.option, rest & self.decided(line).keys())
            option = f"the first on offer of {', then '.join(names)}" if names[1:] else names[0]
            yield f"{option} if {' and '.join(tests)}"
            rest -= self.decided(line).keys()
        for option in (*(line.option for line in lines if not line.tests), self.last_resort):
            if not rest.isdisjoint(self.options[option]):
                otherwise += self._named(option, rest)
                rest -= self.options[option].keys()
        names = otherwise or self._named(self.last_resort, set(self.cases))
        opening = "otherwise " if conditional else "" if names[0] in self.mixes else "always "
        yield opening + _OR_ELSE.join(names)

    def _named(self, option: str, cases: set[int]) -> list[str]:
        """An option; or for an end of the offer, those that it is in these cases, in order."""
        if option not in _LISTED:
            return [option]
        picks, cases = self.options[option], cases or set(self.cases)
        names = [
            name
            for name, branches in self.options.items()
            if name not in _LISTED and any(branches.get(case) == picks[case] for case in cases)
        ]
        return names if option == _LISTED[0] else names[::-1]


def sentences(topics: dict[str, Topic], card: Card, shared: bool) -> list[str]:
    """A card in words. `shared` says that the game has other decisions than the player's."""
    found = []
    for name, topic in topics.items():
        vague = not topic.plain or any(len(x) < 2 or x.lower() in _VAGUE for x in topic.options)
        opening = f"{name}: " if shared or vague or len(topics) > 1 else ""
        found += [opening + sentence for sentence in topic.sentences(card)]
    return found


def _words(options: Sequence[object]) -> list[str]:
    """Where two would read the same, as 1 and "1" do, they are written as in Python."""
    words = list(map(word_for, options))
    return [x if words.count(x) == 1 else brief(y) for x, y in zip(words, options, strict=True)]


def _options(cases: dict[int, OwnChoice]) -> dict[str, dict[int, int]]:
    """Options go by their words. Where the offers differ, so do both ends of an offer."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    words = {menu: _words(menu.options) for menu in {p.menu for p in cases.values()}}
    for case, (_, menu, picks, _) in cases.items():
        for word, branch in zip(words[menu], picks, strict=True):
            found[word].setdefault(case, branch)
    if all(len(branches) == len(cases) for branches in found.values()):
        return dict(found)
    numbers = all(is_amount(x) for menu in words for x in menu.options)
    if not numbers:
        found = {word: found[word] for word in _in_order(list(found), words.values())}
    rank = {word: place for place, word in enumerate(found)}
    keys = {menu: menu.options if numbers else [rank[x] for x in words[menu]] for menu in words}
    for end, pick in zip(_AMOUNTS if numbers else _LISTED, (min, max), strict=True):
        places = {menu: each.index(pick(each)) for menu, each in keys.items()}
        found[end] = {case: x.picks[places[x.menu]] for case, x in cases.items()}
    return dict(found)


def _in_order(words: list[str], offers: Iterable[list[str]]) -> list[str]:
    """In the order of every offer, unless those disagree."""
    before: dict[str, set[str]] = {word: set() for word in words}
    for first, second in (pair for offer in offers for pair in itertools.pairwise(offer)):
        before[second].add(first)
    try:
        return list(
            graphlib.TopologicalSorter({x: sorted(before[x]) for x in words}).static_order()
        )
    except graphlib.CycleError:
        return words


def topics_of(
    play: Timed,
    firsts: Mapping[tuple[int | None, int], int],
    choices: Callable[[int], Iterable[OwnChoice]],
) -> dict[str, Topic]:
    """The player's decisions. A moment's cases are numbered from its entry in `firsts`."""
    knows_state = play.model.sees != "shown"
    states = {
        state: _known_in(play, state) if knows_state else {}
        for state in dict.fromkeys(x for _, x in firsts)
    }
    taken = {LEFT}.union(*(states[state] for state in states if state not in play.model.ends))

    @functools.cache
    def asked(state: int) -> list[tuple[OwnChoice, dict[str, Fact]]]:
        found = []
        for choice in choices(state):
            shown = facts_among(choice.seen).items()
            found.append((choice, {f"{k} (seen)" if k in taken else k: x for k, x in shown}))
        return found

    cases: dict[str, dict[int, OwnChoice]] = defaultdict(dict)
    facts: dict[str, dict[str, dict[int, Fact]]] = defaultdict(lambda: defaultdict(dict))
    for (moves, state), first in progress(firsts.items(), "Listing decisions"):
        left = play.steps_left(Moment(moves, state)) if knows_state else None
        own = states[state] if left is None else states[state] | {LEFT: left}
        for choice, seen in asked(state):
            case, decision = first + choice.place, choice.menu.name
            cases[decision][case] = choice
            for name, fact in (own | seen).items():
                facts[decision][name][case] = fact
    return {name: Topic(name, cases[name], facts[name]) for name in cases}


def _known_in(play: Timed, state: int) -> dict[str, Fact]:
    """The facts of a numbered state."""
    model = play.model
    found = facts_among(in_own_words(model.rule, fields(model.states[state])))
    if model.turns > 1:
        found[TURN] = model.turn(state) + 1
    if play.goal.at_least is not None:
        found[f"{play.goal.tally} before this step"] = play.mdp.so_far(state)
    return found
