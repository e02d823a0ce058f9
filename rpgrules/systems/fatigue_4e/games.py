"""Turns strung into fights, days and adventures, and two ways to play them."""

import dataclasses
from typing import Any, NamedTuple

from rpgrules import Decision, End, Game, Number, Table, checks, limits
from rpgrules.systems.fatigue_4e.creature import Creature, Fatigue
from rpgrules.systems.fatigue_4e.rules import (
    MOST_SURGES,
    ROLES,
    Rules,
    monster_threshold,
    threshold,
)


class Turn(NamedTuple):
    """Where things stand as a turn begins."""

    day: int
    fight: int
    round: int
    points: int
    fatigued: bool
    rested: int
    """The points that today's rests have removed."""
    spare_surges: int


def _hero(surges: int, rules: Rules, save_chance: Number | None = None) -> Creature:
    surges = checks.whole("surges", surges, 1, MOST_SURGES)
    return Creature(threshold(surges, rules), surges, rules, save_chance=save_chance)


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
    rounds, encounters = (
        checks.whole("rounds", rounds, 1),
        checks.whole("encounters", encounters, 1),
    )
    points = checks.whole("points", points, 0, who.limit)
    spare_surges = checks.whole("spare_surges", spare_surges, 0, MOST_SURGES)
    effect_chance = checks.probability("effect_chance", effect_chance)
    has_effect = effect_chance != 0
    if (days or 1) * encounters * rounds * who.limit * (spare_surges + 1) > limits.states:
        cause = "The turns, fatigue points and spare surges combine in too many ways"
        raise limits.refusal("states", cause, "Ask for fewer rounds, encounters or days")

    def step(at: Turn, table: Table) -> Turn | End:
        start = Fatigue(at.points, at.fatigued)
        now = who.turn(start, table)
        if has_effect and not who.is_down(now) and table.chance(effect_chance):
            table.note("an enemy's effect deals fatigue")
            now = who.gain(now, who.rules.effect_points)
        down = who.is_down(now)
        table.tally("collapses", int(down and not who.is_down(start)))

        if not down and at.round < rounds:
            return Turn(at.day, at.fight, at.round + 1, *now, at.rested, at.spare_surges)
        if not down and at.fight < encounters:
            table.note("a short rest")
            relief = who.relief(now.points, at.rested, extended=False)
            left, spare = who.spend_surges(now.points - relief, at.spare_surges, table)
            return Turn(at.day, at.fight + 1, 1, left, False, at.rested + relief, spare)
        if days is None:
            return End("collapsed" if down else "standing")

        table.note("an extended rest")
        left = now.points - who.relief(now.points, at.rested, extended=True)
        left, _ = who.spend_surges(left, 0 if down else at.spare_surges, table)
        return End(left) if at.day == days else Turn(at.day + 1, 1, 1, left, False, 0, spare_surges)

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
        rules = dataclasses.replace(checks.instance("rules", rules, Rules), allow_collapse=True)
    return _fights(_hero(surges, rules), rounds, encounters, points, spare_surges, effect_chance)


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

    >>> adventure(8, rounds=1).following(all_out).endings().mean()
    2
    """
    hero, days = _hero(surges, rules), checks.whole("days", days, 1)
    return _fights(hero, rounds, encounters, points, spare_surges, effect_chance, days)


def monster_fight(level: int, role: str, rounds: int = 1, rules: Rules = Rules()) -> Game:
    """One fight of `day`, for a fresh monster. One with no threshold gets no extra actions."""
    tires_at = monster_threshold(level, role, rules)
    if not tires_at:  # it has no point to spend
        return _fights(Creature(1, 1, dataclasses.replace(rules, allow_collapse=False)), rounds)
    bonuses = {"elite": rules.elite_save_bonus, "solo": rules.solo_save_bonus}
    bonus = bonuses.get(checks.word("role", role, ROLES), 0)
    limit = tires_at * rules.monster_collapse_thresholds
    return _fights(Creature(tires_at, limit, rules, bonus), rounds)


def cautious(decision: Decision) -> Any:
    """A policy: take each extra action as soon as it is safe, and never act while Fatigued."""
    if decision.name == "standard action":
        return "skip" if decision.state.fatigued else "take"
    return decision.seen["safe"] if decision.name == "extra actions" else max(decision.options)


def all_out(decision: Decision) -> Any:
    """A policy: take every action on offer, at once. Like `cautious`, it spends surges freely."""
    return "take" if decision.name == "standard action" else max(decision.options)


def spiral(
    surges: int, points: int, rules: Rules = Rules(), *, save_chance: Number | None = None
) -> Game:
    """A character, Fatigued since an earlier turn, takes just the usual standard action each turn.

    It ends "recovered" or "collapsed". A `save_chance`, which may be a symbol, replaces the d20.
    """
    if save_chance is not None:
        save_chance = checks.probability("save_chance", save_chance)
    rules = dataclasses.replace(checks.instance("rules", rules, Rules), allow_collapse=True)
    hero = _hero(surges, rules, save_chance)

    def step(now: Fatigue, table: Table) -> Fatigue | End:
        now = hero.turn(now, table)
        if hero.is_down(now):
            return End("collapsed")
        return now if now.fatigued else End("recovered")

    game = Game(step, Fatigue(checks.whole("points", points, 0, hero.limit), True))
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
