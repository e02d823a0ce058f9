"""Findings about the checks that best play makes: those that cannot fail, or cannot succeed."""

import math
from collections.abc import Iterator

from rpgrules.common.exact import Number
from rpgrules.common.text import decimal, percent
from rpgrules.design.playtest.findings.finding import Finding, Remark
from rpgrules.design.playtest.measuring.checks_made import CheckMade, checks_made
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.wording import moved_to, quoted, sentence, with_best_play
from rpgrules.rule.words import State

_OFTEN = 1 / 4  # of the checks with the same dice; fewer may be the easy start of a rising risk


def sure_checks(measured: MeasuredGame) -> Iterator[Finding | Remark]:
    """A check is meant as a risk. That it now and then is none is only worth a remark."""
    in_the_rule = measured.game.model.sure_checks()
    times, firsts = checks_made(measured) if in_the_rule else ({}, {})
    made = False
    for dice, passes in dict.fromkeys((x.dice, x.passes) for x in times if x.passes is not None):
        alike = [check for check in times if check.dice == dice]
        sure = [check for check in alike if check.passes is passes]
        count, among = sum(times[x] for x in sure), sum(times[x] for x in alike)
        if count > measured.rare:
            nearest = (max if passes else min)(sure, key=lambda check: check.target)
            found, made = _finding(measured, nearest, firsts[nearest], count, among), True
            often = count > _OFTEN * among or math.isinf(count)
            yield found if often else Remark(f"sometimes {found.kind}", found.what)
    if measured.menus and not made:
        highest = dict(sorted(key for key, passes in in_the_rule.items() if passes))
        for dice, target in highest.items():
            what = (
                f"The rule can call for {_check_of(dice)} that cannot fail, against a target of "
                f"{target} or less. Best play hardly ever makes it."
            )
            yield Remark("sometimes no risk", what)


def _check_of(dice: str) -> str:
    return "a check" if dice == "roll" else f"a check of {dice}"


def _finding(
    measured: MeasuredGame, check: CheckMade, state: State, times: Number, among: Number
) -> Finding:
    decision, dice, target, passes = check
    cannot = "cannot fail" if passes else "cannot succeed"
    subject = _check_of(dice) + (f" after {quoted(decision)}" if decision else "")
    what = sentence(
        f"{subject} {cannot} against a target of {target} or {'less' if passes else 'more'}, as at "
        f"{moved_to(measured, state)}"
    )
    if math.isfinite(among):
        what += " " + sentence(
            f"{with_best_play(measured)}, that is {percent(times / among)} of such checks, or "
            f"{decimal(times, 2)} a game"
        )
    remedy = (
        "If it is meant as a risk, let the lowest roll fail, or raise that target above the "
        "lowest total."
        if passes
        else "If it is meant as a chance, let the highest roll succeed, or bring that target "
        "down to the highest total."
    )
    kind = "no risk" if passes else "no chance"
    return Finding(kind, decision or None, f"{subject} {cannot}", what, remedy)
