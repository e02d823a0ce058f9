"""The baseline: plain 4E, where a power works once an encounter or once a day."""

from collections.abc import Iterable
from typing import NamedTuple

from rpgrules import End, Game, Number, Table, checks
from rpgrules.systems.tactical_points.powers import (
    BASIC,
    Power,
    Stunt,
    after_rest,
    check_length,
    check_powers,
    one_more,
)


class Turn(NamedTuple):
    fight: int
    round: int
    uses: tuple[int, ...]


def plain_day(powers: Iterable[Power], rounds: int, encounters: int = 1, basic: Number = 0) -> Game:
    """The same day as `day`, with no points. Tallies: "value" and "powers".

    >>> powers = [Power("Sweep", "encounter", "heroic", 14), Power("Smash", "daily", "heroic", 22)]
    >>> plain_day(powers, rounds=4, encounters=2, basic=8).best("value").value
    90
    """
    known, basic = check_powers(powers), checks.number("basic", basic, 0)
    rounds, encounters = check_length(rounds, encounters)
    if any(isinstance(power, Stunt) for power in known):
        raise ValueError("powers must hold no Stunt: plain 4E puts no price on one")
    strongest = sorted(enumerate(known), key=lambda pair: -pair[1].value)
    places = {power.name: place for place, power in strongest}

    def combat_round(turn: Turn, table: Table) -> Turn | End:
        fight, round_, uses = turn
        action = table.choose("action", [*(n for n in places if not uses[places[n]]), BASIC])
        table.tally("value", basic if action == BASIC else known[places[action]].value)
        table.tally("powers", int(action != BASIC))
        if action != BASIC and known[places[action]].repeats_per:
            uses = one_more(uses, places[action])
        if round_ < rounds:
            return Turn(fight, round_ + 1, uses)
        if fight < encounters:
            return Turn(fight + 1, 1, after_rest(known, uses))
        return End("extended rest")

    return Game(combat_round, Turn(1, 1, (0,) * len(known)))
