"""The parts of the page about how a game goes, and how much of that is luck."""

import itertools
import math
from collections.abc import Iterator, Mapping

import sympy

from rpgrules.common.exact import canonical
from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import decimal, distinct_names, steps_in_words
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame, Outcomes
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM
from rpgrules.design.playtest.wording import ROWS, amount, best_play, gets, number, sentence
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.views.data import Look
from rpgrules.views.document import Block, Chart, Paragraph, TextTable, Verbatim

_STORY_STEPS, _STORY_LINES = 4, 30
_CHARTED = 3  # tallies
_OUTCOMES, _RANGES = 24, 8  # in a chart of lengths or totals
_ROUNDING = 1e-12  # what floats may leave of a chance of 0
_TENTH, _HUNDREDTH = sympy.Rational(1, 10), sympy.Rational(1, 100)


def outcomes(verdict: Verdict) -> Iterator[Block]:
    measured, games = verdict.measured, verdict.measured.outcomes()
    if measured.menus:
        how = best_play(measured) if measured.has_best else "choices made at random"
        if measured.has_ties and not measured.mixes:
            how += ", which takes the first listed where options tie"
        yield Paragraph(f"These figures are for {how}.")
    endings = games.endings()
    if len(endings) > 1:
        likeliest = sorted(endings, key=lambda result: -endings[result].value)
        names = distinct_names(map(wording.ending_name, likeliest[:ROWS]))
        bars = {name: endings[result] for name, result in zip(names, likeliest, strict=False)}
        rest = likeliest[ROWS:]
        if rest:
            bars[f"({len(rest)} others)"] = Figure.known(sum(endings[x].value for x in rest))
        yield _bars(bars, Look(xlabel="Ending", percent=True))
    if NEVER not in endings:
        with verdict.unless_too_large("the length of a game"):
            yield from _length(measured, games)
    if measured.tally_names:
        yield from _tallies(measured, games)


def _bars(figures: Mapping[str, Figure], look: Look) -> Chart:
    values = {name: each.value for name, each in figures.items()}
    intervals = {name: (each.low, each.high) for name, each in figures.items() if each.runs}
    return Chart(values, look, intervals)


def _length(measured: MeasuredGame, games: Outcomes) -> Iterator[Block]:
    common, odds = games.commonest(None), games.odds(None)
    if common and common[1].value == 1:
        every = "Every game that was played lasted" if measured.is_sampled else "Every game lasts"
        yield Paragraph(f"{every} {steps_in_words(common[0])}.")
        return
    usual = "" if odds is None else f" At least 8 games in 10 last {_usually(odds)}."
    yield Paragraph(f"A game lasts {number(games.mean(None), 3)} steps on average.{usual}")
    if odds is not None:
        yield _histogram(measured, odds, "Steps")


def _tallies(measured: MeasuredGame, games: Outcomes) -> Iterator[Block]:
    totals = {name: games.odds(name) for name in measured.tally_names[:ROWS]}
    rows = [
        [str(name), number(games.mean(name)), "not worked out" if odds is None else _usually(odds)]
        for name, odds in totals.items()
    ]
    width = 2 if all(odds is None for odds in totals.values()) else 3
    yield TextTable(
        [row[:width] for row in [["Tally", "Average", "In at least 8 games of 10"], *rows]]
    )
    if measured.tally_names[ROWS:]:
        yield Paragraph(f"{len(measured.tally_names) - ROWS} more tallies are left out.")
    charted: list[Distribution] = []
    for name, odds in totals.items():
        if isinstance(odds, Distribution) and len(odds) > 2 and odds not in charted:
            charted.append(odds)
            if len(charted) <= _CHARTED:
                yield _histogram(measured, odds, f"Total {name}")


def _usually(odds: Odds) -> str:
    low, high = (decimal(canonical(odds.quantile(q))) for q in (_TENTH, 1 - _TENTH))
    return low if low == high else f"{low} to {high}"


def _histogram(measured: MeasuredGame, odds: Odds, name: str) -> Chart:
    """Many outcomes are gathered in a few ranges, as are those of a sample."""
    if isinstance(odds, Distribution) and len(odds) <= _OUTCOMES and not measured.is_sampled:
        return Chart(odds, Look(xlabel=name))
    low, high = (math.floor(odds.quantile(q)) for q in (_HUNDREDTH, 1 - _HUNDREDTH))
    sizes = (n * 10**power for power in itertools.count() for n in (1, 2, 5))
    width = next(size for size in sizes if high // size - low // size < _RANGES)
    starts = range(low // width * width, high + width + 1, width)
    whole = not isinstance(odds, Distribution) or all(x % 1 == 0 for x in odds)
    bars = {f"under {starts[0]}": 1 - odds.at_least(starts[0])}
    for start, after in itertools.pairwise(starts):
        span = f"{start} to {after - 1}" if whole else f"{start} to under {after}"
        label = str(start) if whole and width == 1 else span
        bars[label] = odds.at_least(start) - odds.at_least(after)
    bars[f"{starts[-1]} or more"] = odds.at_least(starts[-1])
    shares = {label: Figure.chance(x, measured.runs) for label, x in bars.items() if x > _ROUNDING}
    return _bars(shares, Look(xlabel=name, percent=True))


def skill(measured: MeasuredGame) -> Iterator[Block]:
    goal, best = measured.goal, best_play(measured)
    if measured.own_decisions and measured.has_best:
        loss = measured.loss(RANDOM)
        text = sentence(f"{best} beats random play by {amount(goal, loss)}")
        if measured.free(loss):
            text = f"Choosing well gains {amount(goal, loss)} over choosing at random."
        elif not measured.costly(loss):
            text = f"The sample does not settle whether {best} beats random play."
        elif not goal.is_chance and measured.outcomes().spread():
            spread = decimal(measured.outcomes().spread(), 2)
            text += f" Luck moves one game's result by about {spread} either way."
        yield Paragraph(text)
    if isinstance(measured, SolvedGame) and measured.mdp.model.has_secrets and measured.menus:
        yield from _secrets(measured)


def _secrets(solved: SolvedGame) -> Iterator[Block]:
    """What they are worth, beside a table where everything is seen."""
    goal, hidden, seen = solved.goal, solved.figure(), solved.with_nothing_hidden()
    if hidden and seen:
        gain = (hidden.value - seen.value) * goal.sign
        worth = f"{'gain' if gain > 0 else 'cost'} the player {amount(goal, abs(gain))}"
        yield Paragraph(
            f"If every roll and pick were seen as it was made, {wording.measure(goal)} would be "
            f"{wording.result(goal, seen)}, where it is {gets(solved)}. So the secrets "
            f"{worth if abs(gain) > solved.within else 'make no difference to that'}."
        )


def story(measured: MeasuredGame) -> Iterator[Block]:
    game = measured.game
    if measured.plan and measured.menus:
        game = game.following(measured.plan, measured.steps)
    played = game.play(1, min(measured.steps or _STORY_STEPS, _STORY_STEPS))
    lines = played.told(lambda state: wording.state_name(measured, state))
    yield Verbatim("\n".join(lines[:_STORY_LINES] + (["..."] if lines[_STORY_LINES:] else [])))
