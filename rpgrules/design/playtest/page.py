"""A verdict in words, for a designer with no mathematics."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import sympy

from rpgrules.common.exact import Number
from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import brief, decimal, percent
from rpgrules.design.measures import by_round
from rpgrules.design.playtest.document import Bars, Block, Grid, Heading, Items, Paragraph, Verbatim
from rpgrules.design.playtest.findings import KINDS
from rpgrules.design.playtest.luck import settled
from rpgrules.design.playtest.options import Worth
from rpgrules.design.playtest.trial import Trial, quoted
from rpgrules.design.playtest.verdict import Setting, Verdict
from rpgrules.design.recording import Clock
from rpgrules.engine.game import Plan
from rpgrules.engine.rule import RuleError, name_of
from rpgrules.odds.base import Odds

_ROWS = 12  # in one table or list; the report's own members have the rest
_ONE_BY_ONE = 3  # useless options that each get a finding of their own on the page
_STORY_STEPS, _STORY_LINES = 4, 30


def page(verdict: Verdict) -> list[Block]:
    trial = verdict.trial
    name = name_of(trial.game.step)
    title = "Playtest" if name in ("step", "<lambda>") else f"Playtest of {quoted(name)}"
    blocks: list[Block] = [Heading(title, 2), goal(trial)]
    body: list[Block] = []
    for title, section in _SECTIONS.items():
        with verdict.part(title.lower()):
            if written := list(section(verdict)):
                body += [Heading(title), *written]
    return [*blocks, Heading("Findings"), *flaws(verdict), *body, *bounds([verdict])]


def goal(trial: Trial) -> Paragraph:
    span = "to the end of the game" if trial.steps is None else f"for {_steps(trial.steps)}"
    if not trial.has_goal:
        return Paragraph(f"none, since there is nothing to choose. Play goes on {span}.", "Goal:")
    way = "high" if trial.goal.sign > 0 else "low"
    aim = f"to make {trial.measure} as {way} as possible, playing {span}."
    if against := trial.goal.against:
        aim += (
            f" An opponent decides {listing(list(map(quoted, against)))}, and wants the opposite."
        )
    return Paragraph(aim, "Goal:")


def listing(words: Sequence[str], last: str = "and") -> str:
    shown = [*words[:_ROWS], *([f"{len(words) - _ROWS} more"] if words[_ROWS:] else [])]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def flaws(verdict: Verdict) -> Iterator[Block]:
    """Findings of one kind share their remedy. Options that do nothing share a line at the end."""
    trial = verdict.trial
    subjects = [each.subject for each in verdict.findings if each.kind == "useless option"]
    useless = [each for each in verdict.worths if (each.decision, each.option) in subjects]
    idle = [w for w in useless if not w.pays and trial.same(w.always, verdict.skill.get("worst"))]
    real = [each for each in useless if each not in idle]
    many = real if len(real) > _ONE_BY_ONE else []
    hidden = [(each.decision, each.option) for each in idle + many]
    shown = (f for f in verdict.findings if f.kind != "useless option" or f.subject not in hidden)
    for kind, group in itertools.groupby(shown, lambda finding: finding.kind):
        first, *others = group
        more = [*(each.what for each in others), f"To try: {first.remedy}"]
        yield Paragraph(first.what, f"{kind}.".capitalize(), "rpg-flaw", more)
    if many:
        text = f"Any one of these could be cut at no cost: {_options(many)}."
        more = ["To try: Give each a situation of its own, or cut one and test again."]
        yield Paragraph(text, f"{len(many)} useless options.", "rpg-flaw", more)
    if idle:
        text = (
            f"Best play never needs {_options(idle)}. Always taking "
            f"{'any one of them' if idle[1:] else 'it'} gives the worst result there is "
            f"({trial.figure(idle[0].always)}). That is a flaw only if it was meant to help."
        )
        yield Paragraph(text, "Minor.")
    if not verdict.findings:
        lead = "None in the parts that were checked." if verdict.left_out else "None."
        checked = (
            listing([KINDS[kind] for kind in verdict.checked], "or")
            if verdict.checked
            else "anything"
        )
        yield Paragraph(f"There is no sign of {checked}.", lead, "rpg-flaw rpg-sound")


def _options(worths: Sequence[Worth]) -> str:
    names = dict.fromkeys(each.decision for each in worths)
    return "; ".join(
        f"{listing([quoted(each.option) for each in worths if each.decision == name])} at "
        f"{quoted(name)}"
        for name in names
    )


def ending_name(result: object) -> str:
    if result is NEVER or result is Clock.STOPPED:
        return "(never ends)" if result is NEVER else "(still going)"
    return brief(result, str)


def _usually(odds: Odds) -> str:
    low, high = odds.quantile(sympy.Rational(1, 10)), odds.quantile(sympy.Rational(9, 10))
    return decimal(low) if low == high else f"{decimal(low)} to {decimal(high)}"


def mean_of(trial: Trial, name: str) -> Number | None:
    """None for a tally that goes up and down for ever."""
    try:
        return trial.played.game.expected(name)
    except RuleError:
        if not trial.played.game.endings()._stuck:
            raise
        return None


def _course(verdict: Verdict) -> Iterator[Block]:
    trial, game = verdict.trial, verdict.trial.played.game
    if trial.arena.decisions:
        how = "best play" if trial.strategy else "choices made at random"
        yield Paragraph(f"These figures are for {how}.")
    endings = game.endings()
    if len(endings) > 1:
        likeliest = sorted(endings.items(), key=lambda pair: -pair[1])
        shown = [(ending_name(result), chance) for result, chance in likeliest[:_ROWS]]
        if rest := likeliest[_ROWS:]:
            shown.append((f"({len(rest)} others)", sum(chance for _, chance in rest)))
        rows = [(name, percent(chance)) for name, chance in shown]
        yield Bars(("Ending", "Chance"), rows, [float(chance) for _, chance in shown])
    if not endings._stuck:
        if length := trial.played.certain_length():
            yield Paragraph(f"Every game lasts {_steps(length)}.")
        else:
            mean, usual = decimal(game.length().mean(), 3), _usually(game.length())
            yield Paragraph(
                f"A game lasts {mean} steps on average. At least 8 games in 10 last {usual}."
            )
    if trial.tallies:
        tallies = [[str(name), *_tally(trial, name)] for name in trial.tallies[:_ROWS]]
        yield Grid([["Tally", "Average", "Usual range"], *tallies])
        yield Paragraph("At least 8 games in 10 end within the usual range.")


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"


def _tally(trial: Trial, name: str) -> tuple[str, str]:
    mean = mean_of(trial, name)
    try:
        usual = _usually(trial.played.game.total(name))
    except RuleError:  # a loop can keep changing it
        usual = "(no upper limit)" if all(sums.get(name, 0) >= 0 for sums in trial.added) else "-"
    return "no final total" if mean is None else decimal(mean), usual


def _pace(verdict: Verdict) -> Iterator[Block]:
    trial = verdict.trial
    length = trial.played.certain_length()
    if not trial.has_goal or not trial.strategy or length == 1:
        return
    if steps := settled(trial):
        half, most = steps
        yield Paragraph(
            f"At least nine tenths of a game's luck has come by step {most}."
            if half == most
            else f"At least half of a game's luck has come by step {half}, and nine tenths by "
            f"step {most}."
        )
    if (
        length
        and length <= _ROWS
        and not trial.is_chance
        and not trial.played.game.endings()._stuck
    ):
        means = by_round(trial.played, trial.goal.tally, length)
        tally, (first, *later) = quoted(trial.goal.tally), means.values()
        if all(trial.same(first, each) for each in later):
            yield Paragraph(f"Every step brings the same average {tally}: {decimal(first)}.")
        else:
            yield Paragraph(f"The average {tally} in each step:")
            yield _bars(("Step", "Average"), {f"step {n}": x for n, x in means.items()}, decimal)


def _bars(
    heading: tuple[str, str],
    values: dict[str, Number],
    write: Callable[[Number], str],
    top: float = 0,
) -> Bars:
    sizes = [math.nan if value is None else float(value) for value in values.values()]
    top = top or max(sizes) or 1
    rows = [(name, write(value)) for name, value in values.items()]
    return Bars(heading, rows, [size / top if top > 0 else math.nan for size in sizes])


def _skill(verdict: Verdict) -> Iterator[Block]:
    trial, skill = verdict.trial, verdict.skill
    if not skill or not trial.arena.decisions:
        return
    yield Paragraph(
        f"{trial.measure[0].upper()}{trial.measure[1:]}, by how well the player chooses:"
    )
    values = {f"{kind} play": value for kind, value in skill.items()}
    yield _bars(("Play", "Result"), values, trial.figure, top=1 if trial.is_chance else 0)
    best, random = skill["best"], skill["random"]
    if best is None or random is None or not math.isfinite(gap := abs(best - random)):
        return
    if trial.same(best, random):
        yield Paragraph("Choosing well gains nothing over choosing at random.")
    elif trial.is_chance:
        yield Paragraph(f"Best play beats random play by {decimal(100 * gap, 2)} games in 100.")
    else:
        text = f"Best play beats random play by {decimal(gap, 3)} {quoted(trial.goal.tally)}."
        usual = _tally(trial, trial.goal.tally)[1]
        luck = (
            f" Even with best play, luck gives a usual range of {usual}." if " to " in usual else ""
        )
        yield Paragraph(text + luck)


def _choices(verdict: Verdict) -> Iterator[Block]:
    trial, worths = verdict.trial, verdict.worths
    if not worths:
        return
    ranked = sorted(worths, key=lambda w: (-_gap(trial, w.without), -_gap(trial, w.always)))
    shown = ranked[: 2 * _ROWS]
    lead = "Here is the best that can be done if an option"
    if trial.strategy:
        lead = (
            f"Best play gets {trial.figure(trial.best)}. Here is how often it takes each option, "
            "and what it would get if that option"
        )
    yield Paragraph(f"{lead} were barred, or had to be taken every time.")
    for name, group in itertools.groupby((w for w in worths if w in shown), lambda w: w.decision):
        rows = [
            [
                brief(each.option, str),
                "-" if each.taken is None else percent(each.taken),
                *map(trial.figure, (each.without, each.always)),
            ]
            for each in group
        ]
        whose = " (the opponent)" if name in trial.goal.against else ""
        yield Grid([[f"At {quoted(name)}{whose}", "Taken", "Without it", "Always"], *rows])
    if any(each.taken and trial.same(each.without, trial.best) for each in shown):
        yield Paragraph("An option can be taken and yet not be needed, if another does as well.")
    if len(worths) > len(shown):
        yield Paragraph(f"{len(worths) - len(shown)} options that matter less are left out.")


def _thumb(verdict: Verdict) -> Iterator[Block]:
    trial = verdict.trial
    if trial.strategy and set(trial.arena.decisions) - set(trial.goal.against):
        try:
            thumb = Plan(trial.game, trial.strategy).rule_of_thumb()
        except RuleError:
            yield Paragraph("No three lines were found with which play has a final total.")
            return
        if thumb.lines[1:]:
            yield Paragraph("At each choice, follow the first line that fits:")
        yield Items(thumb.lines)
        gets, best = trial.figure(thumb.value), trial.figure(trial.best)
        if trial.same(thumb.value, trial.best):
            yield Paragraph(f"That is as good as best play: {best}.")
        elif gets == best:
            yield Paragraph(f"That is very nearly as good as best play: both round to {best}.")
        else:
            yield Paragraph(f"That gets {gets}, where best play gets {best}.")


def _levers(verdict: Verdict) -> Iterator[Block]:
    trial = verdict.trial
    groups: dict[str, list[Setting]] = {}
    for each in verdict.settings:
        groups.setdefault(each.setting, []).append(each)
    if not groups:
        yield from _weightiest(verdict)
        return

    def swing(name: str) -> float:
        values = [float(each.best) for each in groups[name] if each.best is not None]
        return max(values) - min(values) if values and max(values) > min(values) else 0

    names = sorted(groups, key=swing, reverse=True)
    if not swing(names[0]):
        yield Paragraph(f"None of the values tried moves {trial.measure}.")
    elif names[1:]:
        yield Paragraph(f"Over the values tried, {quoted(names[0])} moves {trial.measure} most.")
    for name in names:
        shown = groups[name][:: math.ceil(len(groups[name]) / (2 * _ROWS))]
        yield Paragraph(
            f"{trial.measure[0].upper()}{trial.measure[1:]}, as {quoted(name)} changes:"
        )
        rows = [
            [
                brief(each.value, str),
                trial.figure(each.best),
                "-" if each.kept is None else trial.figure(each.kept),
            ]
            for each in shown
        ]
        columns = 3 if trial.arena.decisions else 2
        yield Grid([row[:columns] for row in [[name, "Best play", "Old habits"], *rows]])
    if trial.arena.decisions:
        text = '"Old habits" is what a player gets who still plays as was best before the change.'
        if any(each.kept is None for each in verdict.settings):
            text += " A dash means that they would meet a situation that their habits do not cover."
        yield Paragraph(text)


def _weightiest(verdict: Verdict) -> Iterator[Block]:
    trial = verdict.trial
    ours = [each for each in verdict.worths if each.decision not in trial.goal.against]
    if trial.strategy and ours:
        most = max(ours, key=lambda each: _gap(trial, each.without))
        told = (most.decision, most.option) in [each.subject for each in verdict.findings]
        if not told and not trial.same(most.without, trial.best):
            yield Paragraph(
                f"The player can least do without {quoted(most.option)} at "
                f"{quoted(most.decision)}: barring it moves "
                f"{trial.change(trial.best, most.without)}."
            )


def _gap(trial: Trial, value: Number | None) -> float:
    """How far a value is from best play's. One with no final total is as far as can be."""
    if trial.strategy is None:
        return 0
    return math.inf if value is None else float(abs(value - trial.strategy.value))


def _story(verdict: Verdict) -> Iterator[Block]:
    trial = verdict.trial
    planned = trial.strategy and trial.arena.decisions
    game = Plan(trial.game, trial.strategy).game if trial.strategy and planned else trial.game
    lines = repr(game.play(1, min(trial.steps or _STORY_STEPS, _STORY_STEPS))).splitlines()
    yield Verbatim("\n".join(lines[:_STORY_LINES] + (["..."] if lines[_STORY_LINES:] else [])))


def bounds(verdicts: Sequence[Verdict]) -> Iterator[Block]:
    yield Heading("What this page cannot judge")
    rounded = not all(each.trial.game.exact for each in verdicts)
    starts = listing(list(dict.fromkeys(brief(each.trial.game.start) for each in verdicts)), "or")
    lines = [
        "Whether the rule is fun, quick at the table or easy to explain, or anything that "
        "its code leaves out.",
        "Other goals, starts and lengths, where a useless option may be the right one. "
        f"This test starts from state {starts}, and a step is one pass through the rule.",
        "Which of two equally good options a player likes. Where they tie, the figures follow one.",
        "Real players. Best play never slips, forgets nothing, and knows all the odds.",
    ]
    lines += ["The figures were worked out in floats, to six digits."] if rounded else []
    lines += [
        f"Left out: {name}. {why}" for each in verdicts for name, why in each.left_out.items()
    ]
    yield Items(lines)


_SECTIONS = {
    "How a game goes": _course,
    "How early it is settled": _pace,
    "Skill against luck": _skill,
    "The options": _choices,
    "A rule of thumb": _thumb,
    "What matters most": _levers,
    "How one game began": _story,
}
