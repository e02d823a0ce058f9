"""`vary`: the rule with its numbers changed, and the search for a setting that fixes a finding."""

import contextlib
import dataclasses
import inspect
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rpgrules.common.exact import is_number
from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.outcomes import same
from rpgrules.common.progress import progress
from rpgrules.design.combinations import results
from rpgrules.design.playtest.findings.finding import DIFFICULTY, UNBALANCED, Finding
from rpgrules.design.playtest.findings.verdict import CHECKS, Verdict, verdict_on
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame, always
from rpgrules.design.playtest.wording import chance, gets, measure, quoted
from rpgrules.game import Game
from rpgrules.rule.words import Option, RuleError

_PAIRS_WORK = 600_000  # ways on from a state, over all the pairs of values that are tried
_LEAST_WORK = 1_500  # what a pair costs, however small the game
_HELD = 500_000  # ways on, in the measured games that are kept for the search


class Setting(NamedTuple):
    """The rule with one of its numbers changed."""

    name: str
    label: object
    value: Any
    usual: object
    distance: float
    """From the usual value, as a share of the range that is tried. 0 is the usual value."""
    best: Figure | None
    kept: Figure | None
    """What the usual setting's plan gets there; None if play gets to where it has no advice."""
    favourites: Mapping[str, Option]
    """By decision, the option that best play takes most."""
    measured: MeasuredGame | None
    """Unless it is too large to keep."""


class Varied(NamedTuple):
    """What was tried."""

    settings: list[Setting]
    pairs: int
    pairs_tried: int


def look_for_fixes(
    verdict: Verdict, make: Callable[..., Game], vary: Mapping[str, Iterable[Any]]
) -> Varied:
    """Try each value alone and then in pairs, and give each of the verdict's findings its fix."""
    usual = verdict.measured
    settings = _try_each(usual, make, vary)
    changes = [each for each in settings if each.distance]
    pairs = [(a, b) for a, b in itertools.combinations(changes, 2) if a.name != b.name]
    work = max(len(usual.game.model.steps.targets), 1) * (usual.steps or 1)
    tried = _nearest_first(pairs)[: 0 if usual.runs else _PAIRS_WORK // max(work, _LEAST_WORK)]
    for some in progress(_nearest_first([(x,) for x in changes]) + tried, "Looking for a fix"):
        if all(finding.fix for finding in verdict.findings):
            break
        with contextlib.suppress(RuleError, TooLarge, ValueError):  # no verdict can be had there
            _try_as_a_fix(verdict, some, _measured_with(usual, make, some))
    return Varied([each._replace(measured=None) for each in settings], len(pairs), len(tried))


def _try_each(
    usual: MeasuredGame, make: Callable[..., Game], vary: Mapping[str, Iterable[Any]]
) -> list[Setting]:
    def read(game: Game) -> tuple[MeasuredGame, Figure | None, Figure | None, dict[str, Option]]:
        measured = usual.again(game)
        kept = measured.figure()
        if measured.own_decisions:
            kept = usual.plan and measured.following(usual.plan)
        used = {name: list(measured.used(name)) for name in measured.menus}
        favourites = {name: options[0].option for name, options in used.items() if options}
        return measured, measured.figure(), kept, favourites

    settings, held = [], 0
    for name, values in vary.items():
        if not isinstance(values, Mapping):
            values = list(itertools.islice(values, limits.settings + 1))
        listed = list(values.values() if isinstance(values, Mapping) else values)
        was = _usual_value(make, name)
        tried = results(make, {name: values}, read)
        for (labels, (measured, best, kept, favourites)), value in zip(tried, listed, strict=True):
            held += len(measured.game.model.steps.targets) + measured.runs
            change = name, labels[name], value, was, _distance(value, was, listed)
            figures = best, kept, favourites, measured if held <= _HELD else None
            settings.append(Setting(*change, *figures))
    return settings


def _usual_value(make: Callable[..., Game], name: str) -> Any:
    """An argument's default, or the field of a dataclass that is one."""
    defaults = {x: p.default for x, p in inspect.signature(make).parameters.items()}
    owners = (x for x in defaults.values() if dataclasses.is_dataclass(x) and hasattr(x, name))
    return defaults[name] if name in defaults else getattr(next(owners, None), name, None)


def _distance(value: Any, usual: Any, tried: Sequence[Any]) -> float:
    if not (is_number(value) and is_number(usual)):
        return float(not same(value, usual))
    numbers = [float(x) for x in (usual, *tried) if is_number(x)]
    return abs(float(value) - float(usual)) / (max(numbers) - min(numbers) or 1)


def _nearest_first(candidates: Iterable[Sequence[Setting]]) -> list[Sequence[Setting]]:
    return sorted(candidates, key=lambda some: sum(each.distance for each in some))


def _measured_with(
    usual: MeasuredGame, make: Callable[..., Game], some: Sequence[Setting]
) -> MeasuredGame:
    if len(some) == 1 and some[0].measured:
        return some[0].measured
    grid = {each.name: {each.label: each.value} for each in some}
    ((_, measured),) = results(make, grid, usual.again)
    return measured


def _try_as_a_fix(verdict: Verdict, some: Sequence[Setting], changed: MeasuredGame) -> None:
    """It is the fix of each finding that goes, provided that no new one comes."""
    hopeful = [x for x in verdict.findings if x.fix is None and not _stays(x, changed)]
    if not hopeful:
        return
    after = verdict_on(changed)
    left = {each.key for each in after.findings}
    if left <= {each.key for each in verdict.findings} and not after.way_out:
        for finding in hopeful:
            if finding.key not in left and finding.kind in after.checked:
                finding.fix = {each.name: each.value for each in some}
                finding.advice = _in_words(finding, some, changed)


def _stays(finding: Finding, changed: MeasuredGame) -> bool:
    """Whether a flaw is plainly still there, which is quicker to tell than a whole verdict."""
    if not changed.has_best:
        return finding.kind not in ("never happens", "exploit", "stall")
    if finding.option:
        if finding.option not in set(changed.options()):
            return False
        worth = changed.worth(finding.option)
        return worth.dominant if finding.kind == "dominant option" else worth.useless
    if finding.kind == "empty choice":
        losses = (changed.loss(always(x)) for x in changed.options(finding.subject))
        return finding.subject in changed.menus and all(map(changed.free, losses))
    check = next(check for check, kinds in CHECKS.items() if finding.kind in kinds)
    return finding.key in {each.key for each in check(changed) if isinstance(each, Finding)}


def _in_words(finding: Finding, some: Sequence[Setting], changed: MeasuredGame) -> str:
    parts = []
    for name, label, value, usual, *_ in some:
        plain = label is value and isinstance(usual, int | float | str)
        parts.append(f"{name} from {usual} to {label}" if plain else f"{name} to {label}")
    figures, key = f"{measure(changed.goal)} is {gets(changed)}", finding.option
    taken = changed.taken(key) if key and key in set(changed.options()) else None
    if key and taken and finding.lead == UNBALANCED:
        figures += f" at best, and {gets(changed, always(key))} with {quoted(key.option)}"
    elif key and taken:
        figures += f" and {quoted(key.option)} is taken {chance(taken)} of the time"
    if key:
        done = f"the flaw in {quoted(key.option)} is gone"
    elif finding.kind in DIFFICULTY:
        done = "that is as wanted"
    else:
        done = f"it is no longer true that {finding.gist}"
    return f"Change {' and '.join(parts)}: then {figures}; {done}, and no new flaw comes."
