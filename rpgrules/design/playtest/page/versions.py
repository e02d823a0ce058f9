"""Versions of a rule side by side: what each change did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from rpgrules.advice import Advice, AdviceRow
from rpgrules.common.exact import canonical, is_number
from rpgrules.common.outcomes import key_of
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM
from rpgrules.design.playtest.page import findings_section, summary
from rpgrules.design.playtest.page.cannot_judge import cannot_judge
from rpgrules.design.playtest.page.report import Report
from rpgrules.design.playtest.page.terms import terms
from rpgrules.design.playtest.wording import ROWS, chance, gets, listing, number, quoted, sentence
from rpgrules.views.document import Block, Document, Heading, Items, Paragraph, TextTable

_MOVED = 3  # figures
_FLIPS = 6  # kinds of flipped decision that are shown


class Versions(Document):
    """It shows as one page. `versions[label]` is that version's own report."""

    def __init__(self, verdicts: Mapping[str, Verdict], title: str, about: str) -> None:
        self._verdicts, self._title, self._about = verdicts, title, about
        self.reports = {
            label: Report(verdict, title and f"{title}: {label}", about)
            for label, verdict in verdicts.items()
        }
        methods = [report.method for report in self.reports.values()]
        self.method: str = next((each for each in methods if each != "exact"), "exact")
        """It is "exact" only if every version's is."""

    def __getitem__(self, label: str) -> Report:
        return self.reports[label]

    def _write(self) -> list[Block]:
        verdicts = dict(zip(map(quoted, self._verdicts), self._verdicts.values(), strict=True))
        blocks = summary.top(self._title or f"Playtest of {listing(verdicts)}", self._about)
        table = _side_by_side(self._verdicts)
        for n, ((old, before), (new, after)) in enumerate(pairwise(verdicts.items()), 1):
            blocks.append(Heading(f"From {old} to {new}"))
            if after.measured.has_goal:
                blocks.append(_goal_moved(before.measured, after.measured))
            else:
                blocks.append(_moved(table, n))
            blocks += _came_and_went(before, after)
            with after.unless_too_large("the decisions that flipped"):
                blocks += _flips(before.measured, after.measured)
        *_, (last, latest) = verdicts.items()
        return [
            *blocks,
            Heading("Side by side"),
            terms({label: each.measured for label, each in verdicts.items()}),
            table,
            Heading(f"Findings in {last}"),
            *findings_section.findings(latest),
            *cannot_judge(list(verdicts.values())),
        ]


def _moved(table: TextTable, column: int) -> Paragraph:
    """The first few figures that differ between a column and the next."""
    rows = [(row[0], *row[column : column + 2]) for row in table.rows[1:]]
    moved = [f"{name}: {was} becomes {now}." for name, was, now in rows if was != now]
    if len(moved) > _MOVED:
        moved[_MOVED:] = ["The table below has the rest."]
    return Paragraph(" ".join(moved) or "No figure in the table below changes.")


def _goal_moved(old: MeasuredGame, new: MeasuredGame) -> Paragraph:
    goal, gap, was, now = new.goal, new.gain_over(old), gets(old), gets(new)
    if gap is None or not (old.has_best and new.has_best):
        text = f"goes from {was} to {now}"
    elif gap.is_nothing:
        text = f"stays at {now}"
    elif gap.low > 0 or gap.high < 0:
        size, moves = (gap, "rises") if gap.value > 0 else (gap.times(-1), "falls")
        text = f"{moves} by {wording.amount(goal, size)}, from {was} to {now}"
        if new.free(size):
            text += ", which is too little to count"
    else:
        text = f"changes by {wording.amount(goal, gap)}, which may be nothing"
    how = f"{wording.with_best_play(new)}, " if new.menus else ""
    return Paragraph(sentence(f"{how}{wording.measure(goal)} {text}"))


def _came_and_went(before: Verdict, after: Verdict) -> Iterator[Block]:
    def only_in(one: Verdict, other: Verdict) -> list[str]:
        others = {each.key for each in other.findings}
        unchecked = " (the other version was not checked for that)"
        own = (each for each in one.findings if each.key not in others)
        return [x.gist if x.kind in other.checked else x.gist + unchecked for x in own]

    gone, new = only_in(before, after), only_in(after, before)
    if gone:
        found = "no longer found" if after.measured.is_sampled else "no longer true"
        yield Paragraph(
            f"It is {found} that {listing(gone, 'or that')}.", "Gone.", findings_section.SOUND
        )
    if new:
        yield Paragraph(f"Now {listing(new)}.", "New.", findings_section.FLAW)
    if not gone and not new:
        yield Paragraph("No finding came or went.")


def _flips(before: MeasuredGame, after: MeasuredGame) -> Iterator[Block]:
    """A decision has flipped if no option is best in both versions, or if only one mixes."""

    def pick(advice: Advice) -> str:
        mixed = [quoted(option) for option, chance in advice.chances.items() if chance]
        return f"a mix of {listing(mixed)}" if mixed else quoted(advice.best[0])

    def by_situation(rows: Sequence[AdviceRow]) -> dict[str, AdviceRow]:
        return {repr(row.facts): row for row in rows}

    (old_rows, old_complete), (new_rows, new_complete) = before.advice, after.advice
    old, new = by_situation(old_rows), by_situation(new_rows)
    shared = [key for key in new if key in old]
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for key in shared:
        was, now, facts = old[key].advice, new[key].advice, new[key].facts
        disjoint = set(map(key_of, was.best)).isdisjoint(map(key_of, now.best))
        if disjoint or bool(was.chances) != bool(now.chances):
            flip = f"At {quoted(now.decision)}, {pick(was)} gives way to {pick(now)}"
            counts[flip] += 1
            telling = {name: fact for name, fact in facts.items() if name != "decision"}
            examples.setdefault(flip, wording.situation(wording.own_words(after, telling)))
    if not shared:
        if old and new and old_complete and new_complete:
            yield Paragraph("Best play meets no situation in both, so its picks are not compared.")
        return
    met = "1 situation" if len(shared) == 1 else f"{len(shared):,} situations"
    of = "" if old_complete and new_complete else ", of the first that it comes to"
    changes = f"changes in {counts.total():,}" if counts else "does not change"
    yield Paragraph(f"Best play meets {met} in both versions{of}. The best option {changes}.")
    if counts:
        flips = counts.most_common(_FLIPS)
        yield Items([f"{flip} in {n:,} of them, such as {examples[flip]}." for flip, n in flips])


def _side_by_side(verdicts: Mapping[str, Verdict]) -> TextTable:
    chances: dict[Any, float] = {}
    for verdict in verdicts.values():
        with verdict.unless_too_large("how a game goes"):
            for result, share in verdict.measured.outcomes().endings().items():
                chances[result] = max(chances.get(result, 0), float(share.value))
    tallies = list(
        dict.fromkeys(x for each in verdicts.values() for x in each.measured.tally_names)
    )
    endings = sorted(chances, key=lambda result: -chances[result])
    choosing = any(each.measured.own_decisions for each in verdicts.values())
    columns = [_column(each, endings, tallies, choosing) for each in verdicts.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    gaps = ["left out" if each.measured.has_best else "no best play" for each in verdicts.values()]
    rows = [[x, *(own.get(x, gap) for own, gap in zip(columns, gaps, strict=True))] for x in names]
    return TextTable([["", *wording.labels(list(verdicts))], *rows])


def _column(
    verdict: Verdict, endings: Sequence[Any], tallies: Sequence[str], choosing: bool
) -> dict[str, str]:
    """A version's figures, with a row for whatever any version has."""
    measured, goal, column = verdict.measured, verdict.measured.goal, {}
    with verdict.unless_too_large("how a game goes"):
        if measured.has_goal:
            column[wording.capitalised(wording.measure(goal))] = gets(measured)
        if choosing:
            column["The same, with random play"] = gets(measured, RANDOM)
        if measured.has_best:
            games = measured.outcomes()
            column |= _endings(games.endings(), endings, measured.runs)
            column["Steps, on average"] = number(games.mean(None))
            for name in (x for x in tallies if x != goal.tally or goal.is_chance):
                mean = number(games.mean(name)) if name in measured.tally_names else "not tallied"
                column[f"{quoted(name)}, on average"] = mean
    return column


def _endings(own: Mapping[Any, Figure], endings: Sequence[Any], runs: int) -> dict[str, str]:
    """Endings that are numbers get their average, and those past the likeliest share a row."""
    about = "about " if runs else ""

    def named(result: object) -> str:
        return wording.capitalised(wording.UNFINISHED.get(result, f"ends in {quoted(result)}"))

    def together(results: Sequence[Any]) -> str:
        figures = [own[result] for result in results if result in own]
        if len(figures) < 2:
            return chance(figures[0] if figures else Figure(0, 0, 0, runs))
        return about + chance(Figure.known(sum(x.value for x in figures)))

    rows, shown = {}, list(endings[:ROWS])
    if all(is_number(x) and not isinstance(x, bool) for x in endings):
        mean = sum(canonical(result) * share.value for result, share in own.items())
        rows["The ending, on average"] = about + number(Figure.known(mean), 3)
        shown.sort()
    rows |= {named(result): together([result]) for result in shown}
    if endings[ROWS:]:
        rows[f"Any of {len(endings) - ROWS} other endings"] = together(endings[ROWS:])
    return rows
