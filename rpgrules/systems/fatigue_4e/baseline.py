"""Plain 4E action points, which the fatigue rule replaces."""

from typing import NamedTuple

from rpgrules import Game, Table, checks, limits, schedule


class Held(NamedTuple):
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

    def turn(held: Held, table: Table, clock: tuple[int, ...]) -> Held:
        may_spend = held.action_points > 0 and held.spent < per_fight
        extra = table.choose("extra actions", (1, 0) if may_spend else (0,))
        table.tally("actions", 1 + extra)
        return Held(held.action_points - extra, held.spent + extra)

    def short_rest(held: Held, table: Table, clock: tuple[int, ...]) -> Held:
        _, fight, _ = clock
        return Held(held.action_points + (fight % milestone == 0), 0)

    start, periods = Held(points, 0), {"day": days, "fight": encounters, "round": rounds}
    rests = {"fight": short_rest, "day": lambda held, table, clock: start}
    return schedule(turn, start, periods, after=rests, result="standing", clock=True)
