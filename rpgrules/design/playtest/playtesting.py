"""`playtest`: from a rule to its page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rpgrules.common.exact import Number
from rpgrules.common.tracebacks import plain_errors
from rpgrules.design.playtest import arguments
from rpgrules.design.playtest.findings.verdict import verdict_on
from rpgrules.design.playtest.fixes import look_for_fixes
from rpgrules.design.playtest.measuring.method import measure_games
from rpgrules.design.playtest.page.report import Report
from rpgrules.design.playtest.page.versions import Versions
from rpgrules.game import Game
from rpgrules.rule.words import End
from rpgrules.solve.best.goals import NO_ENDING


@plain_errors
def playtest(
    game: Game | Mapping[str, Game] | Callable[..., Game],
    name: str | Mapping[str | End, Number] | None = None,
    steps: int | None = None,
    minimize: bool = False,
    *,
    ending: Any = NO_ENDING,
    at_least: Number = None,
    against: str | Iterable[str] | None = None,
    within: Number = None,
    want: Sequence[Number] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    title: str = "",
    about: str = "",
    runs: int | None = None,
    seed: Any = None,
) -> Report | Versions:
    """The verdict on a rule: what is broken, how to fix it, and how to play it.

    The goal is given as to `Game.best`, and a game with no choices needs none. A difference in it
    of `within` or less counts as none, and `want=(low, high)` is what best play should get.
    `title` and `about` head the page. `runs` asks for sampling, and `seed` sets its dice.

    `game` may be a dict of label to `Game`, to see what each change did. Or it may be a function
    that makes one, with `vary` giving values to try for its arguments, or for fields of its
    `Rules`. Each finding then has a `fix`, if one is among them.

    Raises RuleError if the rule is at fault, or if any play that is tried would need to know
    something that a choice does not show and the game has no `sees`.

    >>> from rpgrules import End
    >>> def duel(_, table):
    ...     die = table.choose("weapon", ["d8", "d6"])
    ...     return End("won" if table.check(die, 4) else "lost")
    >>> [(each.kind, each.subject) for each in playtest(Game(duel, 0), ending="won").findings]
    [('dominant option', ('weapon', 'd8'))]
    """
    goal = arguments.goal(name, minimize, ending, at_least, against)
    question = arguments.question(goal, steps, within, want, runs, seed)
    title, about = arguments.text("title", title), arguments.text("about", about)
    arguments.check_vary(vary, game, goal)

    measured = measure_games(arguments.games(game), question)
    verdicts = [verdict_on(each) for each in measured]
    if isinstance(game, Mapping):
        return Versions(dict(zip(game, verdicts, strict=True)), title, about)
    # This also sets each finding's `fix`.
    varied = look_for_fixes(verdicts[0], game, vary) if vary and callable(game) else None
    # A report writes its page when it is first shown, in `Report._write`.
    return Report(verdicts[0], title, about, varied)
