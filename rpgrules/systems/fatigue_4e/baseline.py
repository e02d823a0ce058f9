"""Plain 4E action points, which the fatigue rule replaces."""

from typing import NamedTuple

from rpgrules import End, Game, Table, checks, limits


class Turn(NamedTuple):
    """Where things stand as a turn begins."""

    day: int
    fight: int
    round: int
    action_points: int
    spent: int  # in this fight


def action_points(
    rounds: int,
    encounters: int = 1,
    *,
    days: int = 1,
    points: int = 1,
    per_fight: int = 1,
    milestone: int = 2,
) -> Game:
    """Days of `encounters` fights of `rounds` turns. A step is one turn. It tallies "actions".

    Each day starts with `points` action points, and every `milestone` fights earn another. One buys
    an extra action: one a turn, and `per_fight` in a fight. A solo has `points=2, per_fight=2`.

    >>> action_points(rounds=4, encounters=3).best("actions").value
    14
    """
    rounds = checks.whole("rounds", rounds, 1)
    encounters = checks.whole("encounters", encounters, 1)
    days, milestone = checks.whole("days", days, 1), checks.whole("milestone", milestone, 1)
    points, per_fight = checks.whole("points", points, 0), checks.whole("per_fight", per_fight, 0)
    if days * encounters * rounds * (1 + encounters // milestone) > limits.states:
        cause = "The turns and action points combine in too many ways"
        raise limits.refusal("states", cause, "Ask for fewer rounds, encounters or days")

    def step(at: Turn, table: Table) -> Turn | End:
        may_spend = at.action_points > 0 and at.spent < per_fight
        extra = table.choose("extra actions", (1, 0) if may_spend else (0,))
        table.tally("actions", 1 + extra)
        left = at.action_points - extra
        if at.round < rounds:
            return Turn(at.day, at.fight, at.round + 1, left, at.spent + extra)
        if at.fight < encounters:
            return Turn(at.day, at.fight + 1, 1, left + (at.fight % milestone == 0), 0)
        return End("standing") if at.day == days else Turn(at.day + 1, 1, 1, points, 0)

    return Game(step, Turn(1, 1, 1, points, 0))
