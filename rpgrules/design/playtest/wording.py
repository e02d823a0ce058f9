"""How a page names things, and writes its figures."""

import enum
import math
from collections.abc import Iterable, Mapping, Sequence

import sympy

from rpgrules.common.exact import Number, canonical, is_number
from rpgrules.common.outcomes import NEVER, same
from rpgrules.common.text import brief, decimal, percent
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import STOPPED, MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import BEST, WayToPlay
from rpgrules.rule.counters import LEFT, bare, fields
from rpgrules.rule.state_names import in_own_words
from rpgrules.rule.words import State, Taken
from rpgrules.solve.best.goals import Goal

ROWS = 12
"""In one table or list. The page says how many more there are."""
UNFINISHED: Mapping[object, str] = {NEVER: "never ends", STOPPED: STOPPED.value}


def quoted(name: object) -> str:
    """One of the rule's own words. A number has no quotes, so that 1 is not taken for "1"."""
    if isinstance(name, enum.Enum):
        return f'"{name.name}"'
    return brief(name, str) if is_number(name) else f'"{brief(name, str)}"'


def labels(names: Sequence[object]) -> list[str]:
    """Names for a table, with no quotes unless two would look alike."""
    plain = [x.name if isinstance(x, enum.Enum) else brief(x, str) for x in names]
    return plain if len(set(plain)) == len(plain) else [brief(x) for x in names]


def listing(words: Iterable[str], last: str = "and") -> str:
    shown = list(words)
    if len(shown) > ROWS:
        shown[ROWS:] = [f"{len(shown) - ROWS} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if shown[1:] else shown[0]


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def sentence(text: str) -> str:
    return f"{capitalised(text)}."


def options_at(options: Iterable[Taken], last: str = "and") -> str:
    """Some options, each with its decision."""
    by_decision: dict[str, list[str]] = {}
    for decision, option in options:
        by_decision.setdefault(decision, []).append(quoted(option))
    parts = (f"{listing(x, last)} at {quoted(name)}" for name, x in by_decision.items())
    return listing(parts, last)


def restriction(play: WayToPlay) -> str:
    """What follows the word "play"."""
    if play.barred:
        return f"without {options_at(sorted(play.barred, key=repr))}"
    always = sorted(play.always, key=repr)
    return f"that always takes {options_at(always)}" if always else "at random"


def situation(values: Mapping[str, object]) -> str:
    """Named values with no Python in them: gold 3, asleep yes, 2 steps left."""

    def said(name: str, value: object) -> str:
        if name == LEFT:
            return "1 step left" if value == 1 else f"{value} steps left"
        if isinstance(value, bool):
            return f"{name} {'yes' if value else 'no'}"
        return f"{name} {value.name if isinstance(value, enum.Enum) else brief(value, str)}"

    return ", ".join(said(name, value) for name, value in values.items())


def state_name(measured: MeasuredGame, state: State) -> str:
    """A state by its fields, or by what the step calls it."""
    return situation(own_words(measured, fields(bare(state))))


def moved_to(measured: MeasuredGame, state: State) -> str:
    """A state by what sets it apart from the start."""
    start, now = (own_words(measured, fields(x)) for x in (measured.game.start, state))
    changed = {name: fact for name, fact in now.items() if not same(fact, start.get(name))}
    return situation(changed) or "the start"


def own_words(measured: MeasuredGame, facts: Mapping[str, object]) -> dict[str, object]:
    """Facts, in which a state with no fields has the name that the step gives it."""
    return in_own_words(measured.game.model.rule, facts)


def ending_name(result: object) -> str:
    return f"({UNFINISHED[result]})" if result in UNFINISHED else labels([result])[0]


def best_play(measured: MeasuredGame) -> str:
    return "the best play found" if measured.is_sampled else "best play"


def with_best_play(measured: MeasuredGame) -> str:
    """The opening of a sentence about how games go."""
    return f"with {best_play(measured)}" if measured.menus else "as the rule stands"


def measure(goal: Goal) -> str:
    """What the goal's values are of."""
    if goal.ending is not None:
        return f"the chance of {quoted(goal.ending.result)}"
    if goal.at_least is not None:
        return f"the chance of {decimal(canonical(goal.at_least))} or more {quoted(goal.tally)}"
    return f"the average {quoted(goal.tally) if goal.tally else 'score'}"


def _estimate(figure: Figure, scale: int = 1, unit: str = "") -> str:
    """With its interval, to the digits that the interval leaves."""
    value, low, high = (scale * float(x) for x in figure[:3])
    if not high > low:
        return f"{decimal(value)}{unit} (in all {figure.runs:,} games)"
    places = max(0, -math.floor(math.log10((high - low) / 2)))
    value_text, low_text, high_text = (
        f"{round(x, places) + 0.0:,.{places}f}" for x in (value, low, high)
    )
    return f"{value_text}{unit} ({low_text} to {high_text})"


def chance(figure: Figure) -> str:
    if not figure.runs:
        return percent(figure.value)
    if figure.value in (0, 1):
        seen = "seen in all" if figure.value else "not seen in"
        return f"{figure.value:.0%} ({seen} {figure.runs:,} games)"
    return _estimate(figure, 100, "%")


def number(figure: Figure | None, digits: int = 4) -> str:
    if figure is None:
        return "no final total"
    if figure.value in (sympy.oo, -sympy.oo):
        return "no upper limit" if figure.value > 0 else "no lower limit"
    if figure.runs:
        unseen = figure.value == 0 and not figure.high > figure.low
        return f"0 (not seen in {figure.runs:,} games)" if unseen else _estimate(figure)
    return decimal(figure.value, digits)


def result(goal: Goal, figure: Figure | None) -> str:
    """A value of the goal."""
    return chance(figure) if figure and goal.is_chance else number(figure)


def amount(goal: Goal, gap: Figure | Number | None, before: str = "") -> str:
    """The size of a difference in the goal: 1.2 points, or 3 "damage". `before` leads a number."""
    gap = gap if gap is None or isinstance(gap, Figure) else Figure.known(gap)
    if gap is None or math.isinf(gap.value):
        return "more than can be counted"
    if gap.is_nothing:
        return "nothing"
    if goal.is_chance:
        size, unit = gap.times(100), " point" if gap.value * 100 == 1 else " points"
    else:
        size, unit = gap, f" {quoted(goal.tally)}" if goal.tally else " in score"
    if size.runs:
        return before + _estimate(size, 1, unit)
    if abs(size.value) < 0.001:
        return f"under 0.001{unit}"
    return before + decimal(size.value, 3 if abs(size.value) >= 1 else 2) + unit


def gets(measured: MeasuredGame, play: WayToPlay = BEST) -> str:
    """The goal's value under some play."""
    return result(measured.goal, measured.figure(play))


def change(measured: MeasuredGame, play: WayToPlay) -> str:
    """What some play does to the goal, against best play. It follows the word "moves"."""
    return f"{measure(measured.goal)} from {gets(measured)} to {gets(measured, play)}"
