"""Mixed play put into words and rows: a case for each thing that a side can know at a choice."""

import functools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import sympy
from flint import fmpq

from rpgrules.advice import Advice, AdviceRow
from rpgrules.common.exact import Number, Weight, ratio
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.rule.shown import Event, Showing
from rpgrules.solve.best.lookup_policy import Moment
from rpgrules.solve.best.open_advice import facts_at, with_choice
from rpgrules.solve.secrets.mixed_play import MixedPlay, number_of
from rpgrules.solve.secrets.sequence_form import ONE, ZERO, Infoset, Realization, Side


class MixedCase(NamedTuple):
    """One information set."""

    side: int
    infoset: Infoset
    facts: dict[str, object]
    """What its side knows: the state if it sees that, the decision, and each keyword's latest."""
    events: list[Event]
    """What the side remembers."""
    chance: fmpq
    """That best play gets here from the start of the stage."""


def cases(play: MixedPlay, moment: Moment) -> Iterator[MixedCase]:
    """Those of one stage: the player's, then the opponent's."""
    stage, plans = play.solution.stages[moment.state], play.plans(moment)
    known = {} if play.solution.unrolled else facts_at(play, moment)
    for number, side in enumerate(stage.sides):
        reached = (stage.turned() if number else stage).chances().reply(plans[1 - number])[0]
        for infoset in side.infosets.values():
            events, look = side.memories.events(infoset.memory), infoset.look
            seen = dict(pair for x in (*(event.look for event in events), look) for pair in x.seen)
            facts = with_choice(known, look.name, seen)
            chance = reached[min(infoset.sequences.values())] * plans[number][infoset.parent]
            yield MixedCase(number, infoset, facts, events, chance)


def rows(play: MixedPlay, everywhere: bool) -> Iterator[AdviceRow]:
    """The facts and the advice of each decision that the play meets, or of all of them."""
    for moment in progress(play.visited(everywhere), "Listing advice"):
        advice = _Advising(play, moment)
        yield from (advice.row(case) for case in advice.cases if everywhere or case.chance)


def mixing(play: MixedPlay) -> set[str]:
    """The decisions that best play leaves to chance, anywhere that it meets them."""
    return {
        infoset.look.name
        for moment in play.visited(everywhere=False)
        for side, infoset, _, _, chance in cases(play, moment)
        if chance
        and any(play.strategies[moment][side][n].q > 1 for n in infoset.sequences.values())
    }


def advice_at(play: MixedPlay, moment: Moment) -> list[Advice]:
    """The advice on each decision that can be met in one move."""
    unrolled = play.solution.unrolled
    advising = _Advising(play, play.start if unrolled else moment)
    met = set(unrolled.known_at(moment)) if unrolled else None
    return [
        advising.row(case)[1]
        for case in advising.cases
        if met is None or (case.side, case.infoset.memory, case.infoset.look) in met
    ]


class _Advising:
    """The advice in one stage."""

    def __init__(self, play: MixedPlay, moment: Moment) -> None:
        self._play, self._moment, self.cases = play, moment, list(cases(play, moment))
        self._alike = Counter(repr(case.facts) for case in self.cases)
        self._told = Counter((repr(x.facts), _in_words(x, False)) for x in self.cases)
        self._worths = functools.cache(self._worths_to)

    def row(self, case: MixedCase) -> AdviceRow:
        play, (_, look, _, sequences) = self._play, case.infoset
        strategy = play.strategies[self._moment][case.side]
        worths = {x: self._worths(case.side)[n] for x, n in sequences.items()}
        won = play.mdp.won(self._moment.state)
        values = {
            x: number_of(play.mdp, -worth if case.side else worth, won, play.rounded)
            for x, worth in worths.items()
        }
        mix = {x: self._chance(strategy[n]) for x, n in sequences.items() if strategy[n]}
        best, lead = list(mix), values[next(iter(mix))]
        # Against an opponent, an option that would do as well now could be taken advantage of.
        if not play.solution.stages[self._moment.state].sides[1 - case.side].infosets:
            best += [x for x in values if x not in mix and values[x] == lead]
        leads = [abs(lead - x) if x != lead else 0 for y, x in values.items() if y != best[0]]
        margin = min(leads) if leads and len(best) == 1 else 0
        margin = float(margin) if play.rounded else sympy.S(margin)
        earlier = self._earlier(case)
        advice = Advice(
            look.name,
            dict(look.seen),
            tuple(best),
            values,
            margin,
            earlier,
            mix if len(mix) > 1 else {},
        )
        return case.facts | ({"earlier": earlier} if earlier else {}), advice

    def _chance(self, chance: fmpq) -> Number:
        if self._play.rounded and chance < 1:
            return min(float(chance), math.nextafter(1, 0))  # only the certain reads "always"
        return float(chance) if self._play.rounded else ratio(chance.p, chance.q)

    def _earlier(self, case: MixedCase) -> str:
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
        stage = self._play.solution.stages[self._moment.state]
        form = self._play.solution.form(self._moment)
        form, stage = (form.turned(), stage.turned()) if side else (form, stage)
        chances = stage.chances()
        found: dict[int, Weight] = {}
        strategy = self._play.strategies[self._moment][1 - side]
        for plan in _straying(form.sides[1], strategy):
            worths, reached = form.reply(plan)[0], chances.reply(plan)[0]
            found = {n: worths[n] / x for n, x in enumerate(reached) if x} | found
            if len(found) == len(worths):
                break
        return found


def _straying(side: Side, strategy: Realization) -> Iterator[list[fmpq]]:
    """A strategy's plan, then that of the sequences with one option that it never takes, and on."""
    slips = [0] * side.size
    for parent, branches, _ in reversed(side.choices):
        for branch in branches:
            slips[branch] = slips[parent] + (not strategy[branch])
    plan = side.plan([chance or ONE for chance in strategy])
    for count in range(max(slips) + 1):
        yield [x if n == count else ZERO for x, n in zip(plan, slips, strict=True)]


def _in_words(case: MixedCase, with_options: bool) -> str:
    """What a side has been shown and has chosen."""

    def shown(look: Showing) -> str:
        parts = [f"{name}={brief(value)}" for name, value in look.seen]
        parts += [f"offered {_either(look)}"] * with_options
        return f"{look.name} ({', '.join(parts)})" if parts else look.name

    words = [f"{shown(look)}: {brief(option, str)}" for look, option in case.events]
    return ", ".join(words + [f"being offered {_either(case.infoset.look)}"] * with_options)


def _either(look: Showing) -> str:
    return " or ".join(sorted(brief(option, str) for option in look.options))
