"""The open choices of many simulated games, as numbers for a chooser to answer all at once."""

import dataclasses
from collections.abc import Callable

import numpy as np

from rpgrules.batch.forms import labelled
from rpgrules.batch.traces import Ints
from rpgrules.play.dice import Floats
from rpgrules.rule.words import Decision, Option


@dataclasses.dataclass(frozen=True)
class Situations:
    """Games that wait at the same decision, with the same options. An array has a row for each."""

    name: str
    options: tuple[Option, ...]
    games: Ints
    """Their rows in the `Sample`."""
    numbers: dict[str, Floats]
    """The state and what is seen, by label. A label that is absent counts as 0."""
    step: int
    turn: int
    nth: int
    """How many open choices came before in this turn."""
    steps_left: int | None
    tallies: dict[str, Floats]
    """The totals at the start of this turn."""
    luck: Floats
    """From 0 up to 1, set by the seed, and apart from the dice."""


Chooser = Callable[[Situations], Ints]
"""Gives each row the place of an option, by that row alone. It is asked each decision once."""


def at_random(situations: Situations) -> Ints:
    """The chooser to whom all options are alike."""
    return (situations.luck * len(situations.options)).astype(np.int64)


def numbers_of(decision: Decision) -> dict[str, float]:
    """One decision's row of `Situations.numbers`."""
    return {label: float(x) for label, x in labelled(decision.state, decision.seen).items()}
