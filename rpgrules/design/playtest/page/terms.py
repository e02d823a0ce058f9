"""The terms of a playtest: the goal, who decides what, and how the figures were got."""

from collections.abc import Callable, Iterator, Mapping

from rpgrules.common.exact import canonical
from rpgrules.common.text import decimal, steps_in_words
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.wording import listing, measure, quoted
from rpgrules.plan_advice import SIGHT, on_taking_turns
from rpgrules.rule.words import End
from rpgrules.views.document import Paragraph

_METHODS = {
    "exact": "The figures are exact.",
    "floats": "The figures were worked out in floats, to six digits.",
    "sampled": "The figures were sampled from {runs:,} games, and each has its 95% interval in "
    "brackets.",
}


def terms(versions: Mapping[str, MeasuredGame]) -> Paragraph:
    """For one game or several, by label. Whatever differs between them is said for each."""
    *_, last = versions.values()
    said = [*_goal(versions), *_deciders(versions)]
    said += _for_each(versions, lambda each: _METHODS[each.method].format(runs=each.runs))
    said += _for_each(versions, lambda each: each.why)
    if last.menus and last.has_best and last.within and len(versions) == 1:
        within = wording.amount(last.goal, last.within)
        said.append(f"A difference of up to {within} counts as none.")
    return Paragraph(" ".join(said), "Goal:")


def _for_each(
    versions: Mapping[str, MeasuredGame], say: Callable[[MeasuredGame], str]
) -> list[str]:
    """What is said of all the versions, or else what is said of each, with its label."""
    labels: dict[str, list[str]] = {}
    for label, measured in versions.items():
        labels.setdefault(say(measured), []).append(label)
    if len(labels) == 1:
        return [text for text in labels if text]
    return [f"In {listing(x)}, {text[0].lower()}{text[1:]}" for text, x in labels.items() if text]


def _span(measured: MeasuredGame) -> str:
    steps = measured.steps
    return "to the end of the game" if steps is None else f"for {steps_in_words(steps)}"


def _goal(versions: Mapping[str, MeasuredGame]) -> Iterator[str]:
    *_, last = versions.values()
    goal, spans = last.goal, _for_each(versions, lambda each: f"Play goes on {_span(each)}.")
    if not last.has_goal:
        yield from ["none, since there is nothing to choose.", *spans]
        return
    aim = f"to make {measure(goal)} as {'high' if goal.sign > 0 else 'low'} as possible"
    yield from [f"{aim}, playing {_span(last)}."] if len(spans) == 1 else [f"{aim}.", *spans]
    if not goal.is_chance and goal.tally is None:
        parts = []
        for x, weight in goal.weights:
            subject = f"ending in {quoted(x.result)}" if isinstance(x, End) else f"each {quoted(x)}"
            parts.append(f"{decimal(canonical(weight))} for {subject}")
        yield f"The score is {listing(parts)}."


def _deciders(versions: Mapping[str, MeasuredGame]) -> Iterator[str]:
    against = next(iter(versions.values())).goal.against
    names = list(dict.fromkeys(name for each in versions.values() for name in each.menus))
    ours = [quoted(name) for name in names if name not in against]
    theirs = [quoted(name) for name in names if name in against]
    if theirs:
        yield f"The player decides {listing(ours) if ours else 'nothing'}."
        yield f"An opponent, who wants the opposite, decides {listing(theirs)}."
        yield from _for_each(versions, lambda each: f"Each sees {SIGHT[each.game.sees]}.")
        yield from _for_each(versions, lambda each: " ".join(on_taking_turns(each.game.model)))
    elif ours:
        both = "all of" if ours[2:] else "both"
        what = f"{both} {listing(ours)}, with no opponent" if ours[1:] else ours[0]
        yield from _for_each(
            versions, lambda each: f"One player decides {what}, and sees {SIGHT[each.game.sees]}."
        )
    yield from _for_each(versions, _alike_endings)


def _alike_endings(measured: MeasuredGame) -> str:
    goal = measured.goal
    others = [quoted(x.result) for x in measured.possible_endings if x != goal.ending]
    if goal.against and goal.ending and others[1:]:
        return f"To both sides, {listing(others)} are all the same."
    return ""
