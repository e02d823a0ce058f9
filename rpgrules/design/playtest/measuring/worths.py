"""What each option is worth: play once without it, and once always taking it, and see the loss."""

import dataclasses
from collections.abc import Collection, Iterable

from rpgrules.common.progress import progress
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import always, barring
from rpgrules.rule.words import Option, Taken


@dataclasses.dataclass(frozen=True, eq=False)
class Worth:
    """One option, and what its side loses without it and by always taking it."""

    key: Taken
    menus: list[Collection[Option]]
    """The sets of options in which it has a rival."""
    everywhere: bool
    """Whether its decision always offers it."""
    sometimes_alone: bool
    """Whether it is sometimes the only option, and so cannot be barred."""
    loss_without: Figure | None
    loss_always: Figure | None
    dominant: bool
    """Taking it whenever it is on offer costs nothing, and barring it does."""
    useless: bool
    """Barring it costs nothing, and always taking it does."""


def worth_of(measured: MeasuredGame, key: Taken) -> Worth:
    without, always_taken = measured.loss(barring(key)), measured.loss(always(key))
    # As dicts, since dice on offer refuse to be compared with a number.
    menus = list(map(dict.fromkeys, measured.menus[key.decision]))
    return Worth(
        key,
        menus=[menu for menu in menus if key.option in menu and len(menu) > 1],
        everywhere=all(key.option in menu for menu in menus),
        sometimes_alone={key.option: None} in menus,
        loss_without=without,
        loss_always=always_taken,
        dominant=measured.free(always_taken) and measured.costly(without),
        useless=measured.free(without) and measured.costly(always_taken),
    )


def all_worths(measured: MeasuredGame) -> list[Worth]:
    """Those of every option."""
    return [worth_of(measured, key) for key in progress(measured.options(), "Weighing options")]


def own_worths(measured: MeasuredGame, worths: Iterable[Worth]) -> list[Worth]:
    """Those of the player's options, without the opponent's."""
    return [each for each in worths if each.key.decision not in measured.goal.against]
