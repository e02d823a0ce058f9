"""Findings about results: those that are foregone, too easy, too hard, or come in a burst."""

import functools
from collections.abc import Iterator
from typing import Any

from rpgrules.common.exact import Number, canonical
from rpgrules.common.outcomes import NEVER, same
from rpgrules.common.text import decimal
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import Finding
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM, WayToPlay, barring
from rpgrules.design.playtest.wording import chance, gets, listing, quoted, sentence, with_best_play
from rpgrules.rule.words import End
from rpgrules.solve.best.goals import Goal

_BURST = 3  # times the mean step


def never_happens(measured: MeasuredGame) -> Iterator[Finding]:
    goal, best = measured.goal, measured.figure()
    found = [
        _rare(measured, name) for name in measured.tally_names if _stays_at_zero(measured, name)
    ]
    told = any(each and each.subject == goal.tally for each in found)
    if goal.is_chance and best and best.at_most(measured.rare) and not told:
        found.append(_rare(measured, goal.ending))
    yield from filter(None, found)


def _stays_at_zero(measured: MeasuredGame, name: str) -> bool:
    """Whether it may, going by best play."""
    mean = measured.outcomes().mean(name)
    if mean is None or mean.value == 0:
        return mean is not None
    common = measured.outcomes().commonest(name)
    return common is not None and common[0] == 0 and measured.certain(common[1])


def _rare(measured: MeasuredGame, asked: str | End | None) -> Finding | None:
    """Of a tally, an ending, or with None, the goal's target: if no play makes it come up."""
    goal, utmost = measured.goal, measured.utmost(asked)
    if utmost is None or not utmost.at_most(measured.rare):
        return None
    almost = "" if utmost.high == 0 else "almost "
    subject = asked.result if isinstance(asked, End) else asked or goal.tally
    name, claim = quoted(subject), f"{almost}never reached"
    if isinstance(asked, End):
        event = f"play ends in {name}"
    elif asked is None:
        event, name = (
            f"{name} gets to {decimal(canonical(goal.at_least))}",
            f"the target for {name}",
        )
    else:
        event, claim = f"{name} is ever added to", f"{almost}always 0"
    if measured.is_sampled:
        what = f"In the games played, the chance that {event} is {chance(utmost)}."
    elif utmost.value:
        play = "under any play, " if measured.menus else ""
        what = sentence(f"{play}the chance that {event} is {chance(utmost)} at most")
    else:
        span = "" if measured.steps is None else " in the steps played"
        whatever = "whatever is chosen and rolled" if measured.menus else "whatever is rolled"
        what = f"The chance that {event}{span} is 0%, {whatever}."
        if isinstance(asked, str):
            what = f"{name} stays at 0{span}, {whatever}."
    remedy = (
        f"Look at what leads to {quoted(subject)}, for a roll that cannot fail or cannot succeed, "
        "or a limit that is out of reach."
    )
    lead = f"{almost}never happens"
    return Finding("never happens", subject, claim, what, remedy, name, lead=lead)


def sure_thing(measured: MeasuredGame) -> Iterator[Finding]:
    goal = measured.goal
    if not measured.rolls_dice:
        return
    endings = measured.outcomes().endings()
    for name in measured.tally_names if NEVER not in endings else ():
        common = measured.outcomes().commonest(name)
        if common and common[0] and measured.certain(common[1]):
            total = decimal(canonical(common[0]))
            event = f"{quoted(name)} comes to exactly {total} in {chance(common[1])} of games"
            remedy = f"If {quoted(name)} is meant to be a gamble, let a roll change it."
            claim = "almost always the same" if common[1].low < 1 else "always the same"
            yield _sure(measured, name, claim, event, remedy)
    for result, share in endings.items():
        others = [
            quoted(end.result) for end in measured.possible_endings if not same(end.result, result)
        ]
        aimed_at = End(result) == goal.ending
        if measured.certain(share) and (others or aimed_at) and result not in wording.UNFINISHED:
            event = f"{chance(share)} of games end in {quoted(result)}"
            if aimed_at and goal.sign < 0:
                remedy = f"Give the player a way to escape {quoted(result)}."
            elif aimed_at:
                remedy = f"Add a way to miss {quoted(result)} that no choice can rule out."
            else:
                remedy = f"If {listing(others, 'or')} is meant to come up, make it likelier"
                remedy += ", or worth playing for." if measured.menus else "."
            claim = "all but certain" if share.low < 1 else "certain"
            yield _sure(measured, result, claim, event, remedy)


def _sure(measured: MeasuredGame, subject: Any, claim: str, event: str, remedy: str) -> Finding:
    def to_try() -> str:
        if measured.has_ties and End(subject) != measured.goal.ending:
            return f"{remedy} Where options tie, this goes by the first listed."
        return remedy

    what = sentence(f"{with_best_play(measured)}, {event}")
    return Finding("sure thing", subject, claim, what, to_try, quoted(subject))


def difficulty(measured: MeasuredGame) -> Iterator[Finding]:
    """Best play gets more than is wanted, or less."""
    goal, best, (low, high) = measured.goal, measured.figure(), measured.want
    if best and high is not None and best.beyond(high):
        sign, line, side, bound = 1, high, "above", "most"
    elif best and low is not None and best.times(-1).beyond(-low):
        sign, line, side, bound = -1, low, "below", "least"
    else:
        return
    easy, wanted = sign == goal.sign, wording.result(goal, Figure.known(line))
    what = sentence(
        f"{with_best_play(measured)}, {wording.measure(goal)} is {gets(measured)}: "
        f"{wording.amount(goal, best.minus(line).times(sign))} {side} the "
        f"{wanted.replace('.00%', '%')} that is wanted at {bound}"
    )
    if goal.is_chance and measured.question.want is None:
        what += " There is little tension in that." if easy else " It is hardly worth trying."
    kind = "too easy" if easy else "too hard"
    subject = goal.tally if goal.ending is None else goal.ending.result
    to_try = functools.partial(_rebalance, measured, easy, line)
    yield Finding(kind, subject, kind, what, lambda: sentence(to_try()), "the goal")


def _rebalance(measured: MeasuredGame, easy: bool, line: Number) -> str:
    """Whether the fault is in one option, or in the dice."""
    goal, adjust = measured.goal, f"make the rolls or the targets {'harder' if easy else 'easier'}"
    if not measured.own_decisions:
        if goal.is_chance and goal.sign > 0 and not easy:
            return f"{adjust}, or give minimize=True if the player wants less of it"
        return adjust
    if not easy:
        return f"no choice that is on offer does better, so {adjust}"

    def too_good(play: WayToPlay) -> bool:
        figure = measured.figure(play)
        return figure is not None and bool((figure.value - line) * goal.sign > 0)

    if too_good(RANDOM):
        return f"even random play gets {gets(measured, RANDOM)}, so {adjust}"
    without = {key: measured.loss(barring(key)) for key in measured.own_options()}
    losses = {key: loss.value for key, loss in without.items() if loss}
    main = max(losses, key=losses.__getitem__, default=None)
    if main is None or too_good(barring(main)):
        return f"no one option is the cause, so {adjust}"
    return (
        f"{adjust}, or weaken {quoted(main.option)}, without which {wording.best_play(measured)} "
        f"gets {gets(measured, barring(main))}"
    )


def has_a_pace(measured: MeasuredGame) -> bool:
    """Whether a step's share of the goal means something: it is a tally, over a set length."""
    if measured.is_sampled or measured.goal.tally is None or measured.goal.sign < 0:
        return False
    if measured.steps is not None:
        return True
    length = None if NEVER in measured.outcomes().endings() else measured.outcomes().commonest(None)
    return length is not None and length[1].value == 1


def burst(measured: MeasuredGame) -> Iterator[Finding]:
    assert isinstance(measured, SolvedGame)
    name, games = measured.goal.tally or "", measured.outcomes()
    total, length = games.mean(name), games.mean(None)
    first = measured.again(
        measured.game, goal=Goal.of(name, measured.goal.against), steps=1
    ).figure()
    if not (total and length and first and total.value > 0):
        return
    mean, usual = total.value / (measured.steps or length.value), games.questions.expected(name, 1)
    line = _BURST * mean * (1 if measured.is_exact else 1 - 1e-9)
    if first.value < line or not (measured.goal.is_chance or first.value - mean > measured.within):
        return
    what = (
        f"The first step alone can bring {wording.number(first)} {quoted(name)} on average, "
        f"{decimal(first.value / mean, 2)} times the {decimal(mean)} of an average step."
    )
    remedy = "Cap what one step can spend, or let it build up."
    if usual < line:
        what += f" Best play does not open that way: its first step brings {decimal(usual)}."
        remedy = "If an early lead counts for more at the table, cap what one step can spend."
    claim = f"the first step can bring a burst of {quoted(name)}"
    yield Finding("burst", name, claim, what, remedy)
