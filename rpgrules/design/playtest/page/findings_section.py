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
from rpgrules.design.playtest.measuring.figures import Figure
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
        yield _none_found(verdict)
    for lead, what, remedy, _, sound in verdict.remarks[: wording.ROWS]:
        more = [f"To try: {remedy}"] if remedy else []
        yield Paragraph(what, sentence(lead), SOUND if sound else "", more)
    if verdict.remarks[wording.ROWS :]:
        left = len(verdict.remarks) - wording.ROWS
        yield Paragraph(f"{left} more {'remark is' if left == 1 else 'remarks are'} left out.")


def _none_found(verdict: Verdict) -> Paragraph:
    """A sample may hint at a flaw that it cannot settle, so it claims less."""
    lead = "None in the parts that were checked." if verdict.left_out else "None."
    kinds = [KINDS[x] for x in verdict.checked if x not in SURE_CHECKS]  # not all are seen
    sought = listing(kinds or ["anything"], "or")
    if not verdict.measured.is_sampled:
        return Paragraph(f"There is no sign of {sought}.", lead, SOUND)
    text = f"The sample does not prove that there is {sought}."
    doubts = list(itertools.islice(_doubts(verdict), _IN_FULL))
    if doubts:
        text += f" But {listing(doubts)}. More runs may settle that."
    return Paragraph(text, lead, SOUND)


def _doubts(verdict: Verdict) -> Iterator[str]:
    """Options with one loss that counts, and one that the sample leaves open."""
    measured = verdict.measured

    def is_open(loss: Figure | None) -> bool:
        return not measured.free(loss) and not measured.costly(loss)

    for worth in verdict.worths:
        if is_open(worth.loss_always) and measured.costly(worth.loss_without):
            yield f"{wording.options_at([worth.key])} may always be right"
        elif is_open(worth.loss_without) and measured.costly(worth.loss_always):
            yield f"{wording.options_at([worth.key])} may never be needed"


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
