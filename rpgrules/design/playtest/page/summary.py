"""The top of the page: its title, and the opening that sums the verdict up."""

from collections.abc import Sequence

from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import (
    Finding,
)
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.measuring.figures import size_of
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM, barring
from rpgrules.design.playtest.measuring.worths import own_worths
from rpgrules.design.playtest.page.findings_section import worth_saying
from rpgrules.design.playtest.wording import chance, gets, listing, measure, quoted, sentence
from rpgrules.rule.words import End
from rpgrules.views.document import Block, Heading, Items, Paragraph

_IN_THE_OPENING = 3  # findings, or endings
OUTCOMES, SKILL = "How a game goes", "Skill against luck"
"""The headings of two sections that the opening draws on."""


def top(title: str, about: str) -> list[Block]:
    return [Heading(title, 2), Paragraph(about)] if about else [Heading(title, 2)]


def opening(verdict: Verdict) -> Items:
    """Three sentences: how the rule stands, what is wrong, and what to do."""
    standing = _standing(verdict) if verdict.measured.has_goal else _described(verdict)
    return Items([sentence(standing), sentence(_main_point(verdict)), _first_thing_to_do(verdict)])


def _standing(verdict: Verdict) -> str:
    measured = verdict.measured
    if not measured.has_best:
        return f"{measure(measured.goal)} has no best value, as play can go on for ever"
    text = f"{wording.with_best_play(measured)}, {measure(measured.goal)} is {gets(measured)}"
    if measured.own_decisions:
        with verdict.unless_too_large(SKILL.lower()):
            text += f"; a player who picks at random gets {gets(measured, RANDOM)}"
    return text


def _described(verdict: Verdict) -> str:
    """How a game that has no goal goes."""
    with verdict.unless_too_large(OUTCOMES.lower()):
        games = verdict.measured.outcomes()
        result, share = max(games.endings().items(), key=lambda pair: pair[1].value)
        if result not in wording.UNFINISHED:
            ends = f"{chance(share)} of games end in {quoted(result)}"
            return (
                f"{ends}, and a game lasts {wording.number(games.mean(None), 3)} steps on average"
            )
        for name in verdict.measured.tally_names[:1]:
            return f"the average {quoted(name)} is {wording.number(games.mean(name))}"
    return "there is nothing to choose"


def _main_point(verdict: Verdict) -> str:
    gists = _gists(worth_saying(verdict))
    more = gists[_IN_THE_OPENING:]
    if more:
        gists[_IN_THE_OPENING:] = [f"there {'are' if more[1:] else 'is'} {len(more)} more below"]
    if not gists and verdict.way_out:
        return verdict.way_out.gist
    if not gists:
        where = " in the parts that could be checked" if verdict.left_out else ""
        gists = [f"no flaw was found{where}"]
    remarks = [each.gist for each in verdict.remarks if each.gist]
    return "; ".join(gists + remarks[:1])


def _gists(shown: Sequence[Finding]) -> list[str]:
    """Things of which the same is claimed share their words."""
    groups: dict[str, list[Finding]] = {}
    for each in shown:
        groups.setdefault(each.claim, []).append(each)
    gists = []
    for first, *others in groups.values():
        names = listing(each.name for each in (first, *others))
        gists.append(f"{names} are {first.claim}" if others and first.name else first.gist)
    return gists


def _first_thing_to_do(verdict: Verdict) -> str:
    shown = sorted(worth_saying(verdict), key=lambda each: each.fix is None)
    if shown:
        return shown[0].remedy
    if not verdict.measured.has_goal:
        return "To learn whether it is too easy or too hard, give a goal: an ending, or a tally."
    remedies = (each.remedy for each in verdict.remarks if each.gist and each.remedy)
    return (
        next(remedies, "")
        or _weightiest(verdict)
        or _other_endings(verdict)
        or "Try it from other starts and with other numbers, and then at the table."
    )


def _weightiest(verdict: Verdict) -> str:
    """A sentence on the option that the player can least do without, if there is one."""
    measured = verdict.measured
    ours = own_worths(measured, verdict.worths) if measured.has_best else []
    most = max(ours, key=lambda each: size_of(each.loss_without), default=None)
    if most is None or not measured.costly(most.loss_without):
        return ""
    return (
        f"If you change anything, take most care with {wording.options_at([most.key])}: barring it "
        f"moves {wording.change(measured, barring(most.key))}."
    )


def _other_endings(verdict: Verdict) -> str:
    """A sentence on the endings beside the goal's, if there are several."""
    aim = verdict.measured.goal.ending
    with verdict.unless_too_large(OUTCOMES.lower()):
        others = [(x, n) for x, n in verdict.measured.outcomes().endings().items() if End(x) != aim]
        if aim and 1 < len(others) <= _IN_THE_OPENING:
            others.sort(key=lambda pair: -pair[1].value)
            parts = (f'"{wording.ending_name(x)}" in {chance(share)}' for x, share in others)
            return f"Otherwise it ends {listing(parts)} of games."
    return ""
