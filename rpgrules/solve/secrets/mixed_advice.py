"""The advice of best play with secrets: a piece for each thing that a side can know at a choice."""

import functools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from rpgrules.advice import Advice, AdviceRow
from rpgrules.advice.decisions import margin_of
from rpgrules.common.exact import Number, Weight, ratio
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.rule.observations import Event, Showing
from rpgrules.solve.best.backup import Moves
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.situation_facts import facts_at, with_choice
from rpgrules.solve.best.stalls import Stalls
from rpgrules.solve.secrets.mixed_play import MixedPlay, number_of
from rpgrules.solve.secrets.sequence_form import ONE, ZERO, Behaviour, Infoset, Side


class _Known(NamedTuple):
    """One information set, as a side knows it."""

    side: int
    infoset: Infoset
    facts: dict[str, object]
    """What its side knows: the state if it sees that, the decision, and each keyword's latest."""
    events: list[Event]
    """What the side remembers."""
    chance: fmpq
    """That best play gets here from the start of the stage."""


def mixing(play: MixedPlay) -> set[str]:
    """The decisions that best play leaves to chance, anywhere that it meets them."""
    found = set()
    for moment in play.visited(everywhere=False):
        for side, strategy in enumerate(play.strategies[moment]):
            for (_, look, _, sequences), chance in play.reached(moment, side):
                if chance and any(strategy[n].q > 1 for n in sequences.values()):
                    found.add(look.name)
    return found


def _row(facts: dict[str, object], advice: Advice) -> AdviceRow:
    return AdviceRow(facts, lambda: advice, advice.earlier)


class MixedAdvice:
    """What `OpenAdvice` is to a game with no secrets. It is always listed `finely`."""

    def __init__(self, play: MixedPlay) -> None:
        self._play, self._stalls = play, [_stalls_in(play, side) for side in (0, 1)]

    def rows(self, everywhere: bool, finely: bool) -> Iterator[AdviceRow]:
        """The facts and the advice of each decision that the play meets, or of all of them."""
        for moment in progress(self._play.visited(everywhere), "Listing advice"):
            stage = _StageAdvice(self._play, moment, self._stalls)
            for case in stage.cases:
                if everywhere or case.chance:
                    yield _row(case.facts, stage.advice(case))

    def at(self, moment: Moment) -> Iterator[Advice]:
        """The advice on each decision that can be met in one move."""
        unrolled = self._play.equilibrium.unrolled
        stage = _StageAdvice(self._play, self._play.start if unrolled else moment, self._stalls)
        met = set(unrolled.known_at(moment)) if unrolled else None
        for case in stage.cases:
            if met is None or (case.side, case.infoset.memory, case.infoset.look) in met:
                yield stage.advice(case)


def _stalls_in(play: MixedPlay, side: int) -> Stalls:
    """A side has ties only in a turn where the other has no choice."""
    equilibrium = play.equilibrium

    def ties(state: int) -> Moves:
        stage, moment = equilibrium.stages[state], Moment(None, state)
        strategy = equilibrium.strategies.get(moment, ([ONE], [ONE]))[side]
        if stage.sides[1 - side].infosets:
            return stage.left_to(1 - side, strategy).turned()
        worths, _ = equilibrium.form(moment, side).reply([ONE])
        best = []
        for _, branches, _ in stage.sides[side].choices:
            ranked = sorted(branches, key=lambda branch: -strategy[branch])
            best.append([x for x in ranked if math.isclose(worths[x], worths[ranked[0]])])
        return stage.left_to(side, [ONE]).restricted(best)

    def value(state: int) -> Weight:
        return -equilibrium.values[None][state] if side else equilibrium.values[None][state]

    return Stalls(play.mdp, ties, value)


class _StageAdvice:
    def __init__(self, play: MixedPlay, moment: Moment, stalls: list[Stalls]) -> None:
        self._play, self._moment, self._stalls = play, moment, stalls
        self._stage, self.cases = play.equilibrium.stages[moment.state], list[_Known]()
        known = {} if play.equilibrium.unrolled else facts_at(play, moment)
        for number, side in enumerate(self._stage.sides):
            for infoset, chance in play.reached(moment, number):
                facts = with_choice(known, infoset.look.name, side.seen(infoset))
                events = side.memories.events(infoset.memory)
                self.cases.append(_Known(number, infoset, facts, events, chance))
        self._alike = Counter(repr(case.facts) for case in self.cases)
        self._told = Counter((repr(x.facts), _in_words(x, False)) for x in self.cases)
        self._worths = functools.cache(self._worths_to)

    def advice(self, case: _Known) -> Advice:
        play, moment, (_, look, _, sequences) = self._play, self._moment, case.infoset
        strategy, worths = play.strategies[moment][case.side], self._worths(case.side)
        won, stalls = play.mdp.won(moment.state), self._stalls[case.side]
        values = {
            x: number_of(play.mdp, -worths[n] if case.side else worths[n], won, play.rounded)
            for x, n in sequences.items()
        }
        mix = {x: self._chance(strategy[n]) for x, n in sequences.items() if strategy[n]}
        tied, stalling = list(mix), []
        # Against an opponent, an option that would do as well now could be taken advantage of.
        if not self._stage.sides[1 - case.side].infosets:
            tied += [x for x in values if x not in mix and values[x] == values[tied[0]]]
            if tied[1:] and not play.equilibrium.unrolled:
                stalling = [x for x in tied if sequences[x] in stalls.at(moment)]
        return Advice(
            look.name,
            dict(look.seen),
            tuple(x for x in tied if x not in set(stalling)),
            values,
            margin_of(tied, values),
            self._earlier(case),
            mix if len(mix) > 1 else {},
            tuple(stalling),
        )

    def _chance(self, chance: fmpq) -> Number:
        if self._play.rounded and chance < 1:
            return min(float(chance), math.nextafter(1, 0))  # only the certain reads "always"
        return float(chance) if self._play.rounded else ratio(chance.p, chance.q)

    def _earlier(self, case: _Known) -> str:
        """What the side remembers, unless what the choice shows is enough to go by."""
        facts = repr(case.facts)
        recalled = any(event.look.seen for event in case.events) and not case.infoset.look.seen
        if self._alike[facts] == 1 and not recalled:
            return ""
        return _in_words(case, self._told[facts, _in_words(case, False)] > 1)

    def _worths_to(self, side: int) -> dict[int, Weight]:
        """What each of a side's options is worth to it, given that play has got there.

        Where the other side's strategy never leads there, it has strayed as seldom as it can have.
        """
        form = self._play.equilibrium.form(self._moment, side)
        chances = self._stage.seen_by(side).chances()
        found: dict[int, Weight] = {}
        strategy = self._play.strategies[self._moment][1 - side]
        for plan in _straying(form.sides[1], strategy):
            worths, reached = form.reply(plan)[0], chances.reply(plan)[0]
            found = {n: worths[n] / x for n, x in enumerate(reached) if x} | found
            if len(found) == len(worths):
                break
        return found


def _straying(side: Side, strategy: Behaviour) -> Iterator[list[fmpq]]:
    """A strategy's plan, then that of the sequences with one option that it never takes, and on."""
    slips = [0] * side.size
    for parent, branches, _ in reversed(side.choices):
        for branch in branches:
            slips[branch] = slips[parent] + (not strategy[branch])
    plan = side.plan([chance or ONE for chance in strategy])
    for count in range(max(slips) + 1):
        yield [x if n == count else ZERO for x, n in zip(plan, slips, strict=True)]


def _in_words(case: _Known, with_options: bool) -> str:
    """What a side has been shown and has chosen."""

    def shown(look: Showing) -> str:
        parts = [f"{name}={brief(value)}" for name, value in look.seen]
        parts += [f"offered {_either(look)}"] * with_options
        return f"{look.name} ({', '.join(parts)})" if parts else look.name

    words = [f"{shown(look)}: {brief(option, str)}" for look, option in case.events]
    return ", ".join(words + [f"being offered {_either(case.infoset.look)}"] * with_options)


def _either(look: Showing) -> str:
    return " or ".join(sorted(brief(option, str) for option in look.options))
