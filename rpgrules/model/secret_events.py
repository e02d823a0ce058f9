"""The events on each way through a step, in a game with secrets."""

from collections.abc import Iterator
from typing import NamedTuple

from rpgrules.common.outcomes import key_of
from rpgrules.model.graph import Shape
from rpgrules.model.model import Model
from rpgrules.rule.observations import Event, events_in


class Way(NamedTuple):
    """One leaf of a step."""

    events: list[Event]
    places: list[int | None]
    """For each event, its place in `Step.choices`. None if it was forced, or a policy's."""
    repeats: bool
    """Whether it takes an option that its choice has already listed."""


def events_of_leaves(model: Model, shape: Shape) -> Iterator[Way]:
    """One for each leaf, in order."""
    paths: dict[int, list[int]] = {0: []}  # the open choices that lead to each branch
    repeats = {0: False}
    for place, choice in reversed(list(enumerate(shape.choices))):
        listed = set()
        for branch, option in zip(choice.branches, map(key_of, choice.menu.options), strict=True):
            paths[branch] = [*paths[choice.parent], place]
            repeats[branch] = repeats[choice.parent] or option in listed
            listed.add(option)
    offers = [(x.menu.name, frozenset(map(key_of, x.menu.options))) for x in shape.choices]
    for branch, tally in zip(shape.branches, shape.tallies, strict=True):
        events, ahead = events_in(model.tallies[tally]), paths[branch][::-1]
        places = [
            ahead.pop() if ahead and offers[ahead[-1]] == event.look[:2] else None
            for event in events
        ]
        yield Way(events, places, repeats[branch])


def events_before(model: Model, number: int) -> dict[int, list[Event]]:
    """For the place of each open choice in a state's step, the events that lead to it."""
    found: dict[int, list[Event]] = {}
    for way in events_of_leaves(model, model.graph.shape(number)):
        for count, place in enumerate(way.places):
            if place is not None and place not in found:
                found[place] = way.events[:count]
    return found
