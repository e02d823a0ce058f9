"""Reads what the designer asks of `playtest`, and names any slip."""

import inspect
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from rpgrules.common import checks
from rpgrules.common.exact import Number
from rpgrules.common.text import brief
from rpgrules.game import Game
from rpgrules.solve.best.goals import NO_ENDING, Goal, read_goal

_GOALS = (
    'playtest(game, "hits"), playtest(game, ending="won"), or with weights, '
    'playtest(game, {"loot": 1, End("dead"): -20})'
)
_FEWEST_RUNS, _MOST_RUNS = 100, 1_000_000
_NO_LIMIT = None, float("inf"), float("-inf")


class Question(NamedTuple):
    """What is asked of every version of a rule. None leaves a setting to its default."""

    goal: Goal = Goal()
    """It has no weights if none was given. The game is then only described."""
    steps: int | None = None
    within: Number | None = None
    want: tuple[Number | None, Number | None] | None = None
    runs: int | None = None
    seed: Any = 0

    def check_goal_for(self, decisions: Collection[str]) -> None:
        """Refuse to judge choices with no goal."""
        if decisions and not self.goal.weights:
            raise TypeError(
                f"The player chooses {next(iter(decisions))!r}, so playtest needs to know what "
                f"they play for: {_GOALS}"
            )


def goal(name: Any, minimize: bool, ending: Any, at_least: Number, against: Any) -> Goal:
    if name is None and ending is NO_ENDING and at_least is None and not (against or minimize):
        return Goal()
    if (name is None) == (ending is NO_ENDING):
        raise TypeError(f"playtest takes one goal: {_GOALS}")
    return read_goal(name, minimize, ending, at_least, against)


def question(goal: Goal, steps: Any, within: Any, want: Any, runs: Any, seed: Any) -> Question:
    if runs is not None:
        runs = checks.whole("runs", runs, _FEWEST_RUNS, _MOST_RUNS)
    seed = 0 if seed is None else seed
    return Question(goal, steps, _within(within, goal), _want(want, goal), runs, seed)


def _within(within: Number, goal: Goal) -> Number:
    if within is None or (not goal.weights and within == 0):
        return within
    number = _in_terms_of(goal, "within", within, 0)
    if goal.is_chance and number >= 0.5:
        raise ValueError(
            f"The goal is a chance, so within={within!r} would count {100 * float(number):g} "
            "points as no difference. It must be under 0.5: write half a point as 0.005"
        )
    return number


def _want(want: Any, goal: Goal) -> tuple[Number, Number] | None:
    if want is None:
        return None
    if not isinstance(want, tuple | list) or len(want) != 2:
        raise TypeError(
            "want takes the least and the most that best play should get, such as want=(0.6, 0.8), "
            f"with None for no limit, not {brief(want)}"
        )
    low, high = (None if x in _NO_LIMIT else _in_terms_of(goal, "want", x) for x in want)
    if low is not None and high is not None and low > high:
        raise ValueError(f"want takes the lower number first: want=({want[1]!r}, {want[0]!r})")
    return low, high


def _in_terms_of(goal: Goal, name: str, value: Any, low: int | None = None) -> Number:
    if not goal.weights:
        raise TypeError(f"{name} is in terms of a goal, so give one: {_GOALS}")
    number = checks.number(name, value, low)
    if goal.is_chance and not 0 <= number <= 1:
        raise ValueError(
            f"The goal is a chance, so {name} must be from 0 to 1, not {value!r}: write 5% as 0.05"
        )
    return number


def text(name: str, value: object) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"{name} must be text in quotes, not {brief(value)}")
    return value or ""


def check_vary(vary: object, game: object, goal: Goal) -> None:
    if vary is None:
        return
    if not (callable(game) and isinstance(vary, Mapping)):
        raise TypeError(
            "vary needs the function that makes the game, with no brackets after it, and a dict: "
            'playtest(make_game, "hits", vary={"dc": range(8, 21)})'
        )
    if vary and not goal.weights:
        raise TypeError('vary needs a figure to watch: give a tally\'s name, or ending="won"')
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"vary needs a list or a range of values for {name!r}, not {values!r}")


def games(given: object) -> list[Game]:
    """The game of each version. There is just one, unless a dict was given."""
    if not isinstance(given, Mapping):
        return [_game(given)]
    if not given:
        raise ValueError("playtest needs at least one version in its dict")
    return [_game(each) for each in given.values()]


def _game(game: object) -> Game:
    if callable(game):
        parameters = inspect.signature(game).parameters.values()
        unset = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
        if unset:
            raise TypeError(
                f"playtest calls this function for the usual rule, so {unset} need default values. "
                "If it is a step, give Game(step, start)"
            )
        game = game()
    if not isinstance(game, Game):
        raise TypeError(f"playtest needs a Game, with its choices still open, not {brief(game)}")
    return game
