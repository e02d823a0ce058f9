"""The end of the page: what a playtest cannot judge, and what this one left out."""

from collections.abc import Iterator, Sequence

from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.views.document import Block, Heading, Items


def cannot_judge(verdicts: Sequence[Verdict]) -> Iterator[Block]:
    yield Heading("What this page cannot judge")
    names = (wording.state_name(each.measured, each.measured.game.start) for each in verdicts)
    starts = "; or ".join(dict.fromkeys(names))
    lines = [
        "Whether the rule is fun, quick at the table or easy to explain, or anything that "
        "its code leaves out.",
        f"Other goals, lengths and starts. This test starts from {starts}. A step is one pass "
        "through the rule.",
    ]
    if any(each.measured.menus for each in verdicts):
        lines.append(
            "Whether there is better play than the best that was found."
            if verdicts[0].measured.is_sampled
            else "Real players. Best play never slips, forgets nothing, and knows all the odds."
        )
    left_out = (pair for each in verdicts for pair in each.left_out.items())
    yield Items([*lines, *(f"Left out: {name}. {why}" for name, why in left_out)])
