"""The parts of the page about the player's options: what each is worth, and how to play."""

import itertools
from collections.abc import Iterator, Sequence

from rpgrules.advice import AdviceRow, grid
from rpgrules.common.outcomes import key_of
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.measuring.figures import Figure, difference, size_of
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import always, barring
from rpgrules.design.playtest.measuring.worths import Worth
from rpgrules.design.playtest.wording import ROWS, gets, labels, quoted, result, sentence
from rpgrules.views.data import Look
from rpgrules.views.document import Block, Chart, Items, Paragraph, TextTable

_ACROSS, _DOWN = 24, 12  # cells of a grid
_GRIDS = 2
_LINES = 3  # with an "if", in a rule of thumb


def options(verdict: Verdict) -> Iterator[Block]:
    measured, worths = verdict.measured, verdict.worths
    if not worths:
        return
    weightiest = sorted(worths, key=lambda each: -size_of(each.loss_without))[: 2 * ROWS]
    shown = [each for each in worths if each in weightiest]
    text = "Here is the best that can be done if an option"
    if measured.has_best:
        text = sentence(f"{wording.best_play(measured)} gets {gets(measured)}")
        text += " Here is how often it takes each option, and what it would get if that option"
    text += " were barred, or were taken whenever it is on offer."
    yield Paragraph(f"{text} The other side would know that." if measured.mixes else text)

    def row(worth: Worth, label: str) -> list[str]:
        share, without = measured.taken(worth.key), gets(measured, barring(worth.key))
        taken = "no best play" if share is None else wording.chance(share)
        note = " (see below)" if worth.sometimes_alone else ""
        return [label, taken, without + note, gets(measured, always(worth.key))]

    for name, group in itertools.groupby(shown, lambda each: each.key.decision):
        own, whose = list(group), " (the opponent)" if name in measured.goal.against else ""
        heading = [f"At {quoted(name)}{whose}", "Taken", "Without it", "Always"]
        yield TextTable([heading, *map(row, own, labels([each.key.option for each in own]))])
    alone = [each.key for each in shown if each.sometimes_alone]
    if alone:
        yield Paragraph(
            f"Sometimes the only option is {wording.options_at(alone, 'or')}. It cannot be barred "
            'there, so play "without it" still takes it then, and those turns count as taken.'
        )
    if len(worths) > len(shown):
        yield Paragraph(f"{len(worths) - len(shown)} options that matter less are left out.")


def advice(verdict: Verdict) -> Iterator[Block]:
    measured = verdict.measured
    if not isinstance(measured, SolvedGame) or not measured.has_best or verdict.way_out:
        return
    if measured.mixes:
        yield Paragraph(
            "Best play has to be unpredictable: where it gives chances, pick at random. An option "
            "that is taken only now and then, as a bluff is, keeps the other side guessing."
        )
    opposed = len(measured.own_decisions) < len(measured.menus)
    if measured.own_decisions:
        yield from _rule_of_thumb(measured, "The player's" if opposed else "A", opponent=False)
    if opposed:
        yield from _rule_of_thumb(measured, "The opponent's", opponent=True)
    rows, complete = measured.advice
    charts = (_grid(measured, name, rows) for name in measured.menus if complete)
    yield from itertools.islice(filter(None, charts), _GRIDS)


def _rule_of_thumb(solved: SolvedGame, whose: str, opponent: bool) -> Iterator[Block]:
    goal, found = solved.goal, solved.rule_of_thumb(_LINES, opponent)
    if found is None:
        return
    text = f"{whose} rule of thumb"
    if any(len(menu) == 1 for menus in solved.menus.values() for menu in menus):
        text += " for whenever there is a choice"
    if found.has_tests:
        text += ", where the first line that fits decides"
    yield Paragraph(f"{text}:")
    yield Items(found.lines)
    figure = Figure.known(found.value)
    gap = difference(solved.figure(), figure)
    if gap and gap.is_nothing:
        yield Paragraph("That is as good as best play.")
    else:
        loss = wording.amount(goal, gap and gap.times(-goal.sign if opponent else goal.sign))
        yield Paragraph(
            f"That gives up {loss} against best play: {wording.measure(goal)} is then "
            f"{result(goal, figure)}."
        )


def _grid(measured: MeasuredGame, decision: str, rows: Sequence[AdviceRow]) -> Chart | None:
    """The advice on a decision, if it changes, and one or two of its fields decide it."""
    rows = [row for row in rows if row.facts["decision"] == decision]
    rows = [row.with_facts(wording.own_words(measured, row.facts)) for row in rows]
    shared = [x for x in rows[0].facts if all(x in row.facts for row in rows)] if rows else []
    sizes = {x: len({key_of(row.facts[x]) for row in rows}) for x in shared if x != "earlier"}
    names = sorted((x for x in sizes if 1 < sizes[x] <= _ACROSS), key=lambda x: -sizes[x])
    pairs = [pair for pair in itertools.combinations(names, 2) if sizes[pair[1]] <= _DOWN]
    if not rows or _decide((), rows):
        return None
    for axes in [*((name,) for name in names), *pairs]:
        if _decide(axes, rows):
            title = f"The best option at {quoted(decision)}, wherever best play meets it"
            return Chart(grid(rows, *axes, aim=measured.goal.label), Look(title=title))
    return None


def _decide(axes: Sequence[str], rows: Sequence[AdviceRow]) -> bool:
    """Whether the decisions that are alike in these fields have a best option in common."""
    cells: dict[object, set[object]] = {}
    for row in rows:
        each = row.advice
        best = {tuple(each.chances.items())} if each.chances else set(map(key_of, each.best))
        cell = cells.setdefault(tuple(key_of(row.facts[name]) for name in axes), best)
        cell &= best
        if not cell:
            return False
    return True
