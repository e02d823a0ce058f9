"""Runs the checks that apply to one version of a rule, and ranks what they find."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rpgrules.common.limits import TooLarge
from rpgrules.design.playtest.findings import endless_play, results
from rpgrules.design.playtest.findings.finding import (
    DIFFICULTY,
    FOREGONE,
    KINDS,
    OF_AN_OPTION,
    SURE_CHECKS,
    Finding,
    Remark,
)
from rpgrules.design.playtest.findings.goal_blind_spots import blind_spots, way_out
from rpgrules.design.playtest.findings.options import of_options
from rpgrules.design.playtest.findings.sure_checks import sure_checks
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.worths import Worth, all_worths

Check = Callable[[MeasuredGame], Iterable[Finding | Remark]]

CHECKS: dict[Check, tuple[str, ...]] = {
    endless_play.exploit: ("exploit",),
    endless_play.stall: ("stall",),
    results.never_happens: ("never happens",),
    results.sure_thing: ("sure thing",),
    results.difficulty: DIFFICULTY,
    sure_checks: SURE_CHECKS,
    results.burst: ("burst",),
}
"""Those that need no worths, each with the kinds of finding that it looks for."""


@dataclass
class Verdict:
    """All that was found in one version of a rule."""

    measured: MeasuredGame
    findings: list[Finding] = field(default_factory=list)
    """Most serious first."""
    remarks: list[Remark] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    """The kinds of finding that were looked for."""
    worths: list[Worth] = field(default_factory=list)
    """Those of all the options, unless they were too much work."""
    way_out: Remark | None = None
    """If stopping meets the goal for certain. Little else can then be judged."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Each part that passed a limit, with the reason."""

    @contextlib.contextmanager
    def unless_too_large(self, name: str) -> Iterator[None]:
        """Around a part of the verdict or its page. If that passes a limit, it is `left_out`."""
        try:
            yield
        except TooLarge as error:
            self.left_out[name] = str(error)


def verdict_on(measured: MeasuredGame) -> Verdict:
    verdict, said = Verdict(measured), list[Finding | Remark]()
    with verdict.unless_too_large("the worth of each option"):
        verdict.worths = all_worths(measured)
        verdict.way_out = way_out(measured, verdict.worths)
    for check in _checks(verdict):
        with verdict.unless_too_large(f"the check for {KINDS[CHECKS[check][0]]}"):
            said += check(measured)
            verdict.checked += CHECKS[check]
    if verdict.way_out:
        said.append(verdict.way_out)
    elif verdict.worths and measured.has_best:
        with verdict.unless_too_large(f"the check for {KINDS['dominant option']}"):
            said += of_options(measured, verdict.worths)
            verdict.checked += [*OF_AN_OPTION, "empty choice"]
        with verdict.unless_too_large("what the goal ignores"):
            said += blind_spots(measured, verdict.worths)
    if any(x.kind in FOREGONE for x in said if isinstance(x, Finding)):
        said = list(map(_as_a_cause, said))
    verdict.findings = sorted((x for x in said if isinstance(x, Finding)), key=_rank)
    verdict.remarks = [x for x in said if isinstance(x, Remark)]
    return verdict


def _checks(verdict: Verdict) -> Iterator[Check]:
    """Those that can apply to this game and goal."""
    measured = verdict.measured
    if measured.steps is None:
        if measured.has_goal and not measured.goal.is_chance and not measured.is_sampled:
            yield endless_play.exploit
        yield endless_play.stall
    yield results.never_happens
    if not measured.has_best or verdict.way_out:
        return
    yield results.sure_thing
    if measured.want != (None, None):
        yield results.difficulty
    if not measured.is_sampled:
        yield sure_checks
    with verdict.unless_too_large(f"the check for {KINDS['burst']}"):
        if results.has_a_pace(measured):
            yield results.burst


def _as_a_cause(said: Finding | Remark) -> Finding | Remark:
    """Beside a foregone result, a foregone check that nobody chose is no second flaw."""
    if isinstance(said, Finding) and said.kind in SURE_CHECKS and said.subject is None:
        return Remark("a likely cause", said.what, said.remedy)
    return said


def _rank(finding: Finding) -> tuple[int, float]:
    """By kind; but a dominant and a useless option go by what is at stake in them."""
    kind = "dominant option" if finding.kind == "useless option" else finding.kind
    return list(KINDS).index(kind), -finding.size
