"""Rules of different kinds whose best play is known, and how near learnt play comes to it."""

from typing import NamedTuple

from workloads import pacing, pig

from rpgrules import Distribution, End, Game
from rpgrules.play.learning import Learner
from rpgrules.play.learnt import Task
from rpgrules.play.open_choices import at_random
from rpgrules.solve.best.goals import NO_ENDING, read_goal


def tomb():
    """Dig deeper for more gold, or climb out with what there is."""

    def chamber(state, table):
        depth, hp = state
        move = table.choose("move", ["dig", "creep", "climb out"])
        if move == "climb out" or depth == 7:
            return End("out")
        hp -= table.roll("d8" if move == "dig" else "d3")
        if hp <= 0:
            return End("buried")
        table.tally("gold", table.roll("d6") + depth if move == "dig" else 2)
        return depth + 1, hp

    return Game(chamber, (0, 16), exact=False)


def standoff():
    """Waiting and changing stance are free, so careless play never ends."""

    def turn(state, table):
        hp, foe, bold = state
        move = table.choose("move", ["wait", "change stance", "strike", "bandage"])
        if move in ("wait", "change stance"):
            return hp, foe, bold != (move == "change stance")
        if move == "bandage":
            hp = min(20, hp + table.roll("d4"))
        else:
            foe -= table.roll("d8" if bold else "d4")
        hp -= table.roll("d8" if bold else "d6")
        return End("won") if foe <= 0 else End("lost") if hp <= 0 else (hp, foe, bold)

    return Game(turn, (20, 22, False), exact=False)


def pig_alone():
    """Get to 100 in the fewest turns."""

    def throw(state, table):
        banked, at_stake = state
        hold = table.choose("move", ["roll", "hold"]) == "hold"
        roll = 0 if hold else table.roll("d6")
        if roll <= 1:
            table.tally("turns")
            return banked + at_stake * hold, 0
        return End("won") if banked + at_stake + roll >= 100 else (banked, at_stake + roll)

    return Game(throw, (0, 0), exact=False)


class Joust(NamedTuple):
    knight: int = 30
    troll: int = 36
    surges: int = 3
    exposed: bool = False


def joust(start=Joust()):
    """Two turns a round. The knight sees the roll before spending, and the troll may overreach."""

    def knight(s, table):
        roll = table.roll("d10")
        surge = s.surges > 0 and table.choose("surge?", [False, True], roll=roll)
        hit = roll + 3 * surge + 3 * s.exposed >= 7
        troll = s.troll - (table.roll("2d6") if hit else 0)
        return End("knight") if troll <= 0 else Joust(s.knight, troll, s.surges - surge)

    def troll(s, table):
        wild = table.choose("swing", ["wary", "wild"]) == "wild"
        hp = s.knight - (table.roll("d12") if table.check("d10", 4 if wild else 7) else 0)
        return End("troll") if hp <= 0 else s._replace(knight=hp, exposed=wild)

    return Game([knight, troll], start, exact=False)


RULES = {
    "pacing, a tally in 30 steps": (pacing, {"name": "successes", "steps": 30}),
    "tomb, weights": (tomb, {"name": {"gold": 1, End("buried"): -20}}),
    "tomb, at least 25": (tomb, {"name": "gold", "at_least": 25}),
    "standoff, free waiting": (standoff, {"ending": "won"}),
    "Pig alone, fewest turns": (pig_alone, {"name": "turns", "minimize": True}),
    "Pig to 30, an opponent": (
        lambda: pig(30, exact=False),
        {"ending": "first", "against": "second"},
    ),
    "joust, turns and an opponent": (
        lambda: joust(Joust(16, 18, 2)),
        {"ending": "knight", "against": "swing"},
    ),
}


def learner_for(game, seed, name=None, steps=None, minimize=False, **more):
    ending, against = more.get("ending", NO_ENDING), more.get("against", ())
    goal = read_goal(name, minimize, ending, more.get("at_least"), against)
    task = Task(game.round.turn, game.model, goal, steps)
    task.wait_for(at_random, seed)
    return Learner(task, seed)


def evenly(decision):
    return Distribution(dict.fromkeys(decision.options, 1))


def value_of(game, policy, goal):
    """Worked out, not sampled. An opponent makes the best reply."""
    game.best(**goal)
    ours = [name for name in game.model.decisions() if name != goal.get("against")]
    return float(game.following(dict.fromkeys(ours, policy)).best(**goal).value)


def share_of_the_way(game, policy, goal):
    """From random play, at 0, to the best, at 1."""
    random, best = value_of(game, evenly, goal), float(game.best(**goal).value)
    return (value_of(game, policy, goal) - random) / (best - random)
