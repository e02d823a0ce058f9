"""What only follows from the goal, and what best play leans on because the goal ignores it."""

from collections.abc import Iterator, Sequence

from rpgrules.design.playtest.findings.finding import Remark
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM
from rpgrules.design.playtest.measuring.worths import Worth, own_worths
from rpgrules.design.playtest.wording import best_play, chance, listing, number, quoted, sentence
from rpgrules.rule.words import End, Taken
from rpgrules.solve.best.goals import Goal


def way_out(measured: MeasuredGame, worths: Sequence[Worth]) -> Remark | None:
    """Where the goal is met for certain by stopping, and what the rule is about is left undone."""
    goal, best = measured.goal, measured.figure()
    if goal.ending is None or best is None or best.value != (goal.sign > 0):
        return None
    for worth in own_worths(measured, worths):
        end = measured.stops(worth.key)
        meets = end is not None and (end == goal.ending) == (goal.sign > 0)
        forgone = _forgone(measured, end) if meets and measured.free(worth.loss_always) else None
        if forgone is not None:
            name = quoted(forgone.result if isinstance(forgone, End) else forgone)
            gist = f"{quoted(worth.key.option)} is sure to meet the goal, which ignores {name}"
            what = "That is no flaw in the rule, but this goal cannot judge the other options."
            remedy = f"Give the player a reason to go on, with {_weighted(goal, forgone, 0.1)}."
            return Remark("follows from the goal", f"{sentence(gist)} {what}", remedy, gist)
    return None


def _forgone(measured: MeasuredGame, end: End | None) -> str | End | None:
    """What a player might go on for: the largest tally in random play, or else another ending."""

    def size(name: str) -> float:
        mean = measured.outcomes(RANDOM).mean(name)
        return float(mean.value) if mean else 0

    tallies, endings = _ignored(measured)
    others = [x for x in endings if measured.goal.sign < 0 and x != end]
    return max(filter(size, tallies), key=size, default=next(iter(others), None))


def is_an_exit(measured: MeasuredGame, worth: Worth) -> bool:
    """Whether it only swaps one ending that the goal ignores for another, as fleeing does."""
    _, endings = _ignored(measured)
    return len(endings) > 1 and worth.useless and measured.stops(worth.key) in endings


def blind_spots(measured: MeasuredGame, worths: Sequence[Worth]) -> Iterator[Remark]:
    tallies, endings = _ignored(measured)
    for end in endings if measured.own_decisions and measured.goal.ending is None else ():
        share = measured.outcomes().endings().get(end.result)
        if share and share.beyond(1 / 2) and _could_avoid(measured, end, share):
            yield _runs_into(measured, end, share)
    for worth in own_worths(measured, worths):
        if is_an_exit(measured, worth):
            yield _exit(measured, worth.key, endings)
        elif tallies and measured.costly(worth.loss_without):
            prices = (name for name in measured.prices(worth.key) if name in tallies)
            yield from (_unfelt_price(measured, worth.key, name) for name in prices)


def _runs_into(measured: MeasuredGame, end: End, share: Figure) -> Remark:
    name, best = quoted(end.result), best_play(measured)
    gist = f"{best} ends in {name} in {chance(share)} of games, which the goal ignores"
    remedy = f"Say what {name} is worth to a player, with {_weighted(measured.goal, end, -10)}."
    return Remark("what the goal ignores", sentence(gist), remedy, gist)


def _exit(measured: MeasuredGame, key: Taken, ignored: list[End]) -> Remark:
    end = measured.stops(key) or End()
    rivals = listing((quoted(x.result) for x in ignored if x != end), "or")
    gist = (
        f"{quoted(key.option)} is not needed, but only because the goal counts "
        f"{quoted(end.result)} no better than {rivals}"
    )
    weighted = _weighted(measured.goal, end, 0.3 if measured.goal.is_chance else 10)
    remedy = f"To judge that choice, say what it saves, with {weighted}."
    return Remark("follows from the goal", sentence(gist), remedy, gist)


def _unfelt_price(measured: MeasuredGame, key: Taken, tally: str) -> Remark:
    name, mean = quoted(tally), number(measured.outcomes().mean(tally), 3)
    what = (
        f"{best_play(measured)} leans on {quoted(key.option)}, which brings {mean} {name} a game, "
        f"and the goal ignores {name}"
    )
    weighted = _weighted(measured.goal, tally, -0.02 if measured.goal.is_chance else -1)
    remedy = f"If that is meant as its price, use {weighted}."
    return Remark("what the goal ignores", sentence(what), remedy)


def _could_avoid(measured: MeasuredGame, end: End, share: Figure) -> bool:
    """Whether it comes by the dice, and other play would get there less than half as often."""
    if len(measured.possible_endings) < 2 and measured.steps is None:
        return False
    if measured.is_sampled:
        return True
    if any(measured.stops(key) == end for key in measured.own_options()):
        return False
    avoiding = Goal(Goal.of(end).weights, sign=-1, against=measured.goal.against)
    least = measured.again(measured.game, goal=avoiding).figure()
    return least is not None and least.at_most(share.value / 2)


def _weighted(goal: Goal, subject: str | End, weight: float) -> str:
    """The goal with one more weight, as it would be typed."""

    def typed(x: str | End) -> str:
        return f"End({quoted(x.result)})" if isinstance(x, End) else quoted(x)

    weights = [*((x, float(n * goal.sign)) for x, n in goal.weights), (subject, weight)]
    return "a goal such as {" + ", ".join(f"{typed(x)}: {n:g}" for x, n in weights) + "}"


def _ignored(measured: MeasuredGame) -> tuple[list[str], list[End]]:
    """The tallies and the endings that the goal gives no weight."""
    counted = dict(measured.goal.weights)
    return (
        [name for name in measured.tally_names if name not in counted],
        [end for end in measured.possible_endings if end not in counted],
    )
