"""Picks how a playtest's figures are worked out: by counted work, and never by the clock."""

import contextlib
import importlib.util
from collections.abc import Sequence

from rpgrules.common.limits import TooLarge
from rpgrules.common.progress import progress
from rpgrules.common.work_meter import MOVE
from rpgrules.design.playtest.arguments import Question
from rpgrules.design.playtest.measuring.measured import MeasuredGame, steps_of
from rpgrules.design.playtest.measuring.solved import LOOP_PASSES, SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM, restrictions
from rpgrules.game import Game
from rpgrules.rule.words import RuleError
from rpgrules.solve.precision import Imprecise

_SECONDS_TO_FIND_STATES = 8  # as counted work
_IN_FRACTIONS, _IN_FLOATS = 5e9, 30e9  # basic operations, to solve it in every way to play
_FLOAT_MOVE = 5  # one transition, on arrays
_EXACT_STATES = 5_000  # with more and no `steps`, the fractions get too long
_TOO_MANY = "has too many states and rolls to work through."
_NOT_SAMPLED = (
    "A game with secrets cannot be sampled, since play that is learnt would see what is hidden"
)


class _Unsolved(Exception):
    """Its text says why, for the page. It follows `_the_rule`."""


def measure_games(games: Sequence[Game], question: Question) -> Sequence[MeasuredGame]:
    """The versions of a rule, measured by the first method that can do the job for all.

    With secrets, some may be in fractions and others in floats.
    """
    if any(game.model.has_secrets for game in games):
        return _with_secrets(games, question)
    if question.runs:
        return _sampled(games, question, "That was asked for, with runs.")
    try:
        return _solved(games, question)
    except _Unsolved as reason:
        why = f"{_the_rule(games)} {reason}"
    return _sampled(games, question, why)


def _solved(games: Sequence[Game], question: Question) -> list[SolvedGame]:
    """In fractions, or else in floats. Those need scipy, which a browser lacks."""
    if not _find_states(games, question):
        raise _Unsolved(_TOO_MANY)
    exact = all(game.exact for game in games)
    if exact and all(_is_quick_in_fractions(game, question) for game in games):
        with contextlib.suppress(TooLarge):
            return _in_full(games, question, exact=True)
    quick = all(_transitions(game, question) * _FLOAT_MOVE <= _IN_FLOATS for game in games)
    if not quick or importlib.util.find_spec("scipy") is None:
        raise _Unsolved(_TOO_MANY)
    try:
        return _say_why_floats(_in_full(games, question, exact=False))
    except TooLarge:
        raise _Unsolved(_TOO_MANY) from None
    except RuleError as error:
        if isinstance(error.__cause__, Imprecise):
            raise _Unsolved("is too delicate for floats to be sure of six digits.") from None
        raise


def _with_secrets(games: Sequence[Game], question: Question) -> list[SolvedGame]:
    """There is no sampling to fall back on, so the page leaves out a part that is too large."""
    if question.runs:
        raise TypeError(f"{_NOT_SAMPLED}, so leave out runs.")
    if not _find_states(games, question):
        raise TooLarge(
            f"{_the_rule(games)} {_TOO_MANY} {_NOT_SAMPLED}. Make the rule smaller, or give it "
            'sees="all" to test it with everything in the open.'
        )
    if not all(game.exact and game.sees == "state" for game in games):
        found = [SolvedGame(game, question, game.exact) for game in games]
        for solved in found:
            if not solved.game.exact:
                _say_why_floats([solved])
        return found
    with contextlib.suppress(TooLarge):  # fractions grow with each turn of mixing
        return _in_full(games, question, exact=True)
    return _say_why_floats([SolvedGame(game, question, exact=False) for game in games])


def _the_rule(versions: Sequence[object]) -> str:
    """One version can decide the method for all."""
    return "A version" if versions[1:] else "The rule"


def _say_why_floats(in_floats: list[SolvedGame]) -> list[SolvedGame]:
    """Give each game the reason why all of them are in floats, and return them."""
    why = f"{_the_rule(in_floats)} is too large for fractions to be quick."
    if not all(solved.game.exact for solved in in_floats):
        why = f"{'A version' if in_floats[1:] else 'The game'} has exact=False."
    for solved in in_floats:
        solved.why = why
    return in_floats


def _sampled(games: Sequence[Game], question: Question, why: str) -> list[MeasuredGame]:
    from rpgrules.design.playtest.measuring.sampled import SampledGame  # it needs numpy

    found: list[MeasuredGame] = []
    for game in games:
        sampled = SampledGame(game, question, _check_unshown)
        sampled.why = " ".join([why, *sampled.caveats()])
        question = question._replace(runs=sampled.runs)  # the first sets the number for all
        found.append(sampled)
    return found


def _in_full(games: Sequence[Game], question: Question, exact: bool) -> list[SolvedGame]:
    found = [SolvedGame(game, question, exact) for game in games]
    for solved in found:
        _work_out_main_figures(solved)
    return found


def _work_out_main_figures(solved: SolvedGame) -> None:
    """Now, while a TooLarge can still lead to another method. The game keeps them for later."""
    for play in progress([*restrictions(solved.options()), RANDOM], "Trying ways to play"):
        solved.figure(play)
    solved.outcomes().endings()
    for name in solved.tally_names:
        solved.outcomes().mean(name)


def _check_unshown(measured: MeasuredGame) -> None:
    """Only solving can show that what a choice leaves unshown makes no difference to best play."""
    from rpgrules.design.playtest.measuring.unshown_rolls import possible_secret  # it needs numpy

    if measured.game.sees is not None:
        return
    with measured.game.model.guard.running():
        refusal = possible_secret(measured)
    if refusal:
        try:
            _solved([measured.game], measured.question)
        except _Unsolved:
            raise refusal from None


def _find_states(games: Sequence[Game], question: Question) -> bool:
    """Here a rule is first run, by `RuleModel.try_to_reach`. False if it is too much work."""
    for game in games:
        depth = game.model.depth(steps_of(game, question))
        if not game.model.try_to_reach(depth, _SECONDS_TO_FIND_STATES):
            return False
    return True


def _is_quick_in_fractions(game: Game, question: Question) -> bool:
    if game.model.graph.symbolic:  # no other method takes symbols
        return True
    few = question.steps is not None or len(game.model.states) <= _EXACT_STATES
    return few and _transitions(game, question) * MOVE <= _IN_FRACTIONS


def _transitions(game: Game, question: Question) -> int:
    """The transitions that are gone through to solve a game, without and with each option."""
    model, steps = game.model, steps_of(game, question)
    count = model.reach(model.depth(steps), choices=True)
    options = {(menu.name, repr(x)) for menu in model.menus(count) for x in menu.options}
    passes = LOOP_PASSES if question.steps is None else steps or 1
    return int(model.graph.starts[count]) * passes * (2 + 2 * len(options))
