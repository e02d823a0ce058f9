"""The part of the page that lists the findings, each with something to try."""

import itertools
from collections.abc import Iterator, Sequence

from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import (
    DIFFICULTY,
    FOREGONE,
    KINDS,
    SURE_CHECKS,
    Finding,
)
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.fixes import Varied
from rpgrules.design.playtest.wording import listing, sentence
from rpgrules.views.document import Block, Paragraph

_IN_FULL = 4  # findings of one kind
FLAW, SOUND = "rpg-flaw", "rpg-flaw rpg-sound"


def worth_saying(verdict: Verdict) -> list[Finding]:
    """That a foregone ending is also too easy or too hard goes without saying."""
    if verdict.measured.goal.ending is None:
        return verdict.findings
    foregone = [x.subject for x in verdict.findings if x.kind in FOREGONE]
    return [x for x in verdict.findings if not (x.kind in DIFFICULTY and x.subject in foregone)]


def findings(verdict: Verdict, varied: Varied | None = None) -> Iterator[Block]:
    shown, rest = list[Finding](), dict[str, list[Finding]]()
    for finding in worth_saying(verdict):
        alike = sum(each.kind == finding.kind for each in shown)
        (shown if alike < _IN_FULL else rest.setdefault(finding.kind, [])).append(finding)
    for _, group in itertools.groupby(shown, _paragraph):
        first, *others = group
        more = [*(each.what for each in others), f"To try: {first.remedy}"]
        yield Paragraph(first.what, sentence(first.lead or first.kind), FLAW, more)
    for others in rest.values():
        yield Paragraph(sentence(listing(x.gist for x in others)), "And more.", FLAW)
    if varied and any(each.fix is None for each in shown):
        yield Paragraph(_searched(varied, shown))
    if not shown and not verdict.way_out:
        lead = "None in the parts that were checked." if verdict.left_out else "None."
        kinds = [KINDS[x] for x in verdict.checked if x not in SURE_CHECKS]  # not all are seen
        text = f"There is no sign of {listing(kinds or ['anything'], 'or')}."
        if verdict.measured.runs:
            text += " A flaw is named only where the sample settles it."
        yield Paragraph(text, lead, SOUND)
    for lead, what, remedy, _, sound in verdict.remarks[: wording.ROWS]:
        more = [f"To try: {remedy}"] if remedy else []
        yield Paragraph(what, sentence(lead), SOUND if sound else "", more)


def _paragraph(finding: Finding) -> object:
    """Things that never happen share one, unless they have a fix."""
    return finding.lead if finding.kind == "never happens" and not finding.fix else finding


def _searched(varied: Varied, shown: Sequence[Finding]) -> str:
    which = "the other findings" if any(each.fix for each in shown) else "a finding"
    pairs = ""
    if 0 < varied.pairs == varied.pairs_tried:
        pairs = ", alone or in pairs,"
    elif varied.pairs_tried:
        pairs = f", alone or in the nearest {varied.pairs_tried:,} of {varied.pairs:,} pairs,"
    return f"None of the values tried{pairs} removes {which} without bringing a new one."
