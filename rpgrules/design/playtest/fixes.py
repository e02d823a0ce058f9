"""`vary`: the rule with its numbers changed, and the search for a setting that fixes a finding."""

import contextlib
import dataclasses
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rpgrules.common.exact import is_number
from rpgrules.common.limits import TooLarge
from rpgrules.common.outcomes import same
from rpgrules.common.progress import progress
from rpgrules.design.playtest.findings.finding import DIFFICULTY, UNBALANCED, Finding
from rpgrules.design.playtest.findings.verdict import CHECKS, Verdict, verdict_on
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import always
from rpgrules.design.playtest.measuring.worths import worth_of
from rpgrules.design.playtest.wording import chance, gets, measure, quoted
from rpgrules.design.settings_grid import labelled, results
from rpgrules.game import Game
from rpgrules.rule.words import Option, RuleError

_PAIRS_WORK = 600_000  # ways on from a state, over all the pairs of values that are tried
_LEAST_WORK = 1_500  # what a pair costs, however small the game
_NO_VERDICT = RuleError, TooLarge, ValueError


class Change(NamedTuple):
    """One of the rule's numbers, with another value."""

    name: str
    label: object
    value: Any
    usual: object
    distance: float
    """From the usual value, as a share of the range that is tried. 0 is the usual value."""


class Setting(NamedTuple):
    """What one change does."""

    name: str
    label: object
    best: Figure | None
    kept: Figure | None
    """What the usual setting's plan gets there; None if play gets to where it has no advice."""
    favourites: Mapping[str, Option]
    """By decision, the option that best play takes most."""


class Varied(NamedTuple):
    """What was tried."""

    settings: list[Setting]
    pairs: int
    pairs_tried: int


def look_for_fixes(
    verdict: Verdict, make: Callable[..., Game], vary: Mapping[str, Iterable[Any]]
) -> Varied:
    """Give each finding the nearest fix: among the values alone, and then among pairs of them."""
    usual, settings = verdict.measured, {}

    def measured_with(*some: Change) -> MeasuredGame:
        ((_, measured),) = results(make, {each.name: [each.value] for each in some}, usual.again)
        return measured

    changes = [each for name, values in vary.items() for each in _changes(make, name, values)]
    nearest = sorted(enumerate(changes), key=lambda pair: pair[1].distance)
    for place, change in progress(nearest, "Trying settings"):
        changed = measured_with(change)
        settings[place] = _setting(change, changed, usual)
        if change.distance:
            with contextlib.suppress(*_NO_VERDICT):
                _try_as_a_fix(verdict, [change], changed)

    others = (each for each in changes if each.distance)
    pairs = [(a, b) for a, b in itertools.combinations(others, 2) if a.name != b.name]
    pairs.sort(key=lambda pair: pair[0].distance + pair[1].distance)
    work = max(len(usual.game.model.graph.targets), 1) * (usual.steps or 1)
    tried = [] if usual.is_sampled else pairs[: _PAIRS_WORK // max(work, _LEAST_WORK)]
    for pair in progress(tried, "Looking for a fix"):
        if not all(finding.fix for finding in verdict.findings):
            with contextlib.suppress(*_NO_VERDICT):
                _try_as_a_fix(verdict, pair, measured_with(*pair))
    return Varied([settings[place] for place in sorted(settings)], len(pairs), len(tried))


def _changes(make: Callable[..., Game], name: str, values: Iterable[Any]) -> Iterator[Change]:
    """The usual value is an argument's default, or the field of a dataclass that is one."""
    defaults = {x: p.default for x, p in inspect.signature(make).parameters.items()}
    owners = (x for x in defaults.values() if dataclasses.is_dataclass(x) and hasattr(x, name))
    usual: Any = defaults[name] if name in defaults else getattr(next(owners, None), name, None)
    tried = labelled(name, values)
    numbers = [float(x) for _, x in [(name, usual), *tried] if is_number(x)]
    for label, value in tried:
        distance = float(not same(value, usual))
        if is_number(value) and is_number(usual):
            distance = abs(float(value) - float(usual)) / (max(numbers) - min(numbers) or 1)
        yield Change(name, label, value, usual, distance)


def _setting(change: Change, changed: MeasuredGame, usual: MeasuredGame) -> Setting:
    kept = changed.figure()
    if changed.own_decisions:
        kept = usual.plan and changed.following(usual.plan)
    used = {name: list(changed.used(name)) for name in changed.menus}
    favourites = {name: options[0].option for name, options in used.items() if options}
    return Setting(change.name, change.label, changed.figure(), kept, favourites)


def _try_as_a_fix(verdict: Verdict, some: Sequence[Change], changed: MeasuredGame) -> None:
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
                finding.to_try = _in_words(finding, some, changed)


def _stays(finding: Finding, changed: MeasuredGame) -> bool:
    """Whether a flaw is plainly still there, which is quicker to tell than a whole verdict."""
    if not changed.has_best:
        return finding.kind not in ("never happens", "exploit", "stall")
    if finding.option:
        if finding.option not in set(changed.options()):
            return False
        worth = worth_of(changed, finding.option)
        return worth.dominant if finding.kind == "dominant option" else worth.useless
    if finding.kind == "empty choice":
        losses = (changed.loss(always(x)) for x in changed.options(finding.subject))
        return finding.subject in changed.menus and all(map(changed.free, losses))
    check = next(check for check, kinds in CHECKS.items() if finding.kind in kinds)
    return finding.key in {each.key for each in check(changed) if isinstance(each, Finding)}


def _in_words(finding: Finding, some: Sequence[Change], changed: MeasuredGame) -> str:
    parts = []
    for name, label, value, usual, _ in some:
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
