"""Turns strung into fights, days and adventures, and the spiral towards a collapse."""

from dataclasses import replace
from typing import NamedTuple

from rpgrules import End, Game, Number, Table, checks, limits

from .play import enemy_effect, rest, turn
from .rules import MOST_SURGES, Creature, Fatigue, Rules, hero, monster


class Turn(NamedTuple):
    """Where things stand as a turn begins. Today's rests have removed `rested` points."""

    day: int
    fight: int
    round: int
    points: int
    fatigued: bool
    rested: int
    spare_surges: int


def _fights(
    who: Creature,
    rounds: int,
    encounters: int = 1,
    points: int = 0,
    spare_surges: int = 0,
    effect_chance: Number = 0,
    days: int | None = None,
) -> Game:
    """Some `days`, each with its night; or, with None, one day that stops at its last turn."""
    rounds = checks.whole("rounds", rounds, 1)
    encounters = checks.whole("encounters", encounters, 1)
    points = checks.whole("points", points, 0, who.limit)
    spare_surges = checks.whole("spare_surges", spare_surges, 0, MOST_SURGES)
    effect_chance = checks.probability("effect_chance", effect_chance)
    has_effect = effect_chance != 0
    if (days or 1) * encounters * rounds * who.limit * (spare_surges + 1) > limits.states:
        cause = "The turns, fatigue points and spare surges combine in too many ways"
        raise limits.refusal("states", cause, "Ask for fewer rounds, encounters or days")

    def step(at: Turn, table: Table) -> Turn | End:
        start = Fatigue(at.points, at.fatigued)
        now = turn(who, start, table)
        if has_effect and not who.is_down(now) and table.chance(effect_chance):
            now = enemy_effect(who, now, table)
        down = who.is_down(now)
        table.tally("collapses", int(down and not who.is_down(start)))

        if not down and at.round < rounds:
            return Turn(at.day, at.fight, at.round + 1, *now, at.rested, at.spare_surges)
        if not down and at.fight < encounters:
            now, rested, spare = rest(who, now, at.rested, at.spare_surges, table, extended=False)
            return Turn(at.day, at.fight + 1, 1, *now, rested, spare)
        if days is None:
            return End("collapsed" if down else "standing")
        now, _, _ = rest(who, now, at.rested, at.spare_surges, table, extended=True)
        return End(now.points) if at.day == days else Turn(at.day + 1, 1, 1, *now, 0, spare_surges)

    return Game(step, Turn(1, 1, 1, points, False, 0, spare_surges))


def day(
    surges: int,
    rounds: int,
    encounters: int = 1,
    points: int = 0,
    spare_surges: int = 0,
    rules: Rules = Rules(),
    *,
    allow_collapse: bool = False,
    effect_chance: Number = 0,
) -> Game:
    """`encounters` fights of `rounds` turns, with short rests between. A step is one turn.

    The player chooses the "standard action" ("take" or "skip"), a number of "extra actions", and at
    a rest the "surges to spend". The day ends "standing" or "collapsed". It tallies "actions",
    "turns begun Fatigued", "turns granting combat advantage" and "collapses".
    `allow_collapse=True` turns on the switch of that name in `rules`. `effect_chance` is the
    chance, after each turn, that an enemy's effect deals fatigue.

    >>> day(8, rounds=4).best("actions").value
    9
    """
    if checks.flag("allow_collapse", allow_collapse):
        rules = replace(checks.instance("rules", rules, Rules), allow_collapse=True)
    return _fights(hero(surges, rules), rounds, encounters, points, spare_surges, effect_chance)


def adventure(
    surges: int,
    rounds: int,
    encounters: int = 1,
    points: int = 0,
    spare_surges: int = 0,
    rules: Rules = Rules(),
    *,
    days: int = 1,
    effect_chance: Number = 0,
) -> Game:
    """Several of `day`, each closed by an extended rest. It ends with the next morning's points.

    A day's short rests and the night after it share one cap. Spare surges can be spent at bedtime
    too, and return each morning. A collapse forfeits the rest of that day.

    >>> adventure(8, rounds=1).best("actions").game.endings().mean()
    2
    """
    who, days = hero(surges, rules), checks.whole("days", days, 1)
    return _fights(who, rounds, encounters, points, spare_surges, effect_chance, days)


def monster_fight(level: int, role: str, rounds: int = 1, rules: Rules = Rules()) -> Game:
    """One fight of `day`, for a fresh monster. One with no threshold gets no extra actions."""
    return _fights(monster(level, role, rules), rounds)


def spiral(
    surges: int, points: int, rules: Rules = Rules(), *, save_chance: Number | None = None
) -> Game:
    """A character, Fatigued since an earlier turn, takes just the usual standard action each turn.

    It ends "recovered" or "collapsed". A `save_chance`, which may be a symbol, replaces the d20.
    """
    if save_chance is not None:
        save_chance = checks.probability("save_chance", save_chance)
    rules = replace(checks.instance("rules", rules, Rules), allow_collapse=True)
    who = replace(hero(surges, rules), save_chance=save_chance)

    def step(now: Fatigue, table: Table) -> Fatigue | End:
        now = turn(who, now, table)
        if who.is_down(now):
            return End("collapsed")
        return now if now.fatigued else End("recovered")

    game = Game(step, Fatigue(checks.whole("points", points, 0, who.limit), True))
    return game.following(lambda decision: "take" if decision.name == "standard action" else 0)


def collapse_chance(surges: int, points: int, turns: int, rules: Rules = Rules()) -> Number:
    """The chance that the character of `spiral` is unconscious within `turns` turns.

    >>> collapse_chance(8, points=4, turns=6)
    729/8000
    """
    game, turns = spiral(surges, points, rules), checks.whole("turns", turns, 0)
    if points == surges:  # unconscious already, which the game takes a step to say
        turns = 1
    # Every turn of a collapse costs a point, so none takes more turns than there are surges.
    return game.after(min(turns, surges)).chance(End("collapsed"))
