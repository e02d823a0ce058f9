"""The part of the page about `vary`: what each of the designer's numbers does to the goal."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from rpgrules.design.playtest import wording
from rpgrules.design.playtest.fixes import Setting, Varied
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.wording import ROWS, gets, labels, listing, quoted, result, sentence
from rpgrules.views.document import Block, Paragraph, TextTable


def settings(measured: MeasuredGame, varied: Varied | None) -> Iterator[Block]:
    if varied is None:
        return
    goal, groups = measured.goal, dict[str, list[Setting]]()
    for each in varied.settings:
        groups.setdefault(each.name, []).append(each)

    def swing(name: str) -> float:
        """From the lowest result to the highest that is settled, the usual rule's among them."""
        figures = [measured.figure(), *(each.best for each in groups[name])]
        known = [each for each in figures if each is not None]
        if len(known) < len(figures):
            return math.inf if known else 0
        low, high = min(x.high for x in known), max(x.low for x in known)
        return float(high - low) if high > low else 0

    names = sorted(groups, key=swing, reverse=True)
    text = sentence(f"{wording.measure(goal)} is {gets(measured)} in the usual rule")
    if swing(names[0]) <= measured.within:
        moves = "clearly moves" if measured.is_sampled else "moves"
        text += f" No value that was tried {moves} it enough to count."
    elif names[1:]:
        most = [quoted(name) for name in names if swing(name) == swing(names[0])]
        text += (
            f" Over the values tried, {listing(most)} {'move' if most[1:] else 'moves'} it most."
        )
    yield Paragraph(text)
    best = "Best play found" if measured.is_sampled else "Best play"
    for name in names:
        *most_of, last = groups[name]
        shown = [*most_of[:: 1 + len(most_of) // (2 * ROWS)], last]
        heading = [name, best, "Old habits"] if measured.own_decisions else [name, "Result"]
        rows = (
            [label, result(goal, x.best), result(goal, x.kept) if x.kept else "not covered"]
            for label, x in zip(labels([x.label for x in shown]), shown, strict=True)
        )
        yield TextTable([heading, *(row[: len(heading)] for row in rows)])
        yield from _turning_points(groups[name], measured.menus)
    if measured.own_decisions:
        text = '"Old habits" is what a player gets who still plays as was best before the change.'
        if any(each.kept is None for each in varied.settings):
            text += ' "Not covered" means that they would meet a situation that is new to them.'
        yield Paragraph(text)


def _turning_points(settings: Sequence[Setting], decisions: Iterable[str]) -> Iterator[Block]:
    """Where the option that best play takes most gives way to another."""
    for name in decisions:
        met = [(x.favourites[name], x.label) for x in settings if name in x.favourites]
        spans = []
        for option, group in itertools.groupby(met, lambda pair: quoted(pair[0])):
            first, *others = labels([value for _, value in group])
            spans.append(f"{option} at {' to '.join([first, *others[-1:]])}")
        if spans[1:]:
            yield Paragraph(
                f"As {settings[0].name} changes, the option that is taken most at "
                f"{quoted(name)} is {listing(spans)}."
            )
