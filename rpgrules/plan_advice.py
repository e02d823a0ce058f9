"""What best play advises: the part of a `Plan` that needs no game."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rpgrules.advice import Advice, AdviceGrid, AdviceRow, grid, table
from rpgrules.advice.grids import Field, Names, Where
from rpgrules.common import checks
from rpgrules.common.exact import Number, fraction
from rpgrules.common.text import brief, decimal, short, steps_in_words
from rpgrules.common.tracebacks import plain_errors
from rpgrules.model.model import Model
from rpgrules.rule.counters import LEFT, TURN, tracked_like
from rpgrules.rule.states import Inspector
from rpgrules.rule.words import End, State
from rpgrules.solve.best.advice_without_secrets import OpenAdvice
from rpgrules.solve.best.best_play import BestPlay, best_policy
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.secrets.mixed_advice import MixedAdvice
from rpgrules.solve.secrets.mixed_play import MixedPlay

if TYPE_CHECKING:
    import pandas


class Adviser:
    """`model_from(state)` gives the same game from another start, where no play gets to that."""

    def __init__(
        self, play: BestPlay | MixedPlay, sees: str | None, model_from: Callable[[State], Model]
    ) -> None:
        self.policy, self._sees, self._model_from = play, sees, model_from
        self._horizon = play.steps_left(play.start)
        self._advice = _advice_of(play)
        self._kept: dict[tuple[bool, bool], list[AdviceRow]] = {}
        self.value: Number = play.value
        """The mean tally, or the chance of the ending or the target, under best play."""

    @property
    def aim(self) -> str:
        """What it plays for, in words."""
        goal = self.policy.goal
        span = "up to the end" if self._horizon is None else f"in {steps_in_words(self._horizon)}"
        return f"the {'most' if goal.sign > 0 else 'least'} {goal.label} {span}"

    def __repr__(self) -> str:
        against, decisions = self.policy.goal.against, self.policy.mdp.decisions
        lines = [f"Plan for {self.aim}: {decimal(self.value)} ({short(self.value)})"]
        ours = ", ".join(repr(name) for name in decisions if name not in against)
        sight = SIGHT[self._sees]
        if against:
            theirs = ", ".join(map(repr, against))
            lines.append(f"The player decides {ours or 'nothing'}. The opponent decides {theirs}.")
            lines.append(f"Each sees {sight}.")
            lines += on_taking_turns(self.policy.model)
        elif decisions:
            lines.append(f"One player decides {ours}, and sees {sight}.")
        ending, ends = self.policy.goal.ending, list(self.policy.model.ends.values())
        if ending is not None and ending not in ends:
            others = f" It can end in {brief(list(dict.fromkeys(x.result for x in ends)))}."
            lines.append(f"No play ends in {brief(ending.result)}.{others if ends else ''}")
        return "\n".join(lines)

    @plain_errors
    def table(self, everywhere: bool = False, values: bool = False) -> pandas.DataFrame:
        """What to do when: a row for each decision that a player of this plan can meet.

        Its "best choice" says so in words if options tie. `everywhere` adds the decisions that only
        other play leads to. `values` adds each option's value, the best one's lead over the next,
        and "tied". Where the state and `seen` do not settle a decision, the column "earlier" gives
        the step's rolls so far.
        """
        return table(self._rows(everywhere, checks.flag("values", values)), values)

    @plain_errors
    def grid(
        self,
        across: Field,
        down: Field | None = None,
        *,
        where: Where = None,
        names: Names = None,
        blank: str = "",
        everywhere: bool = False,
        **fixed: object,
    ) -> AdviceGrid:
        """The advice by one or two fields, which `plot` and `explore` chart with ties and gains.

        A field is a column of `table()`, such as "steps left". An axis is a field's name, or a
        function whose arguments are named after fields: `lambda steps_left: 7 - steps_left`.

        Other keywords keep only some decisions: `decision="attack"`, or `hp=range(1, 6)`. A list or
        a range for an axis also gives its order. `where` keeps those for which a function of fields
        is true. `names` is a dict or a function that rewords options, and `blank` is the word for a
        cell with no decision. `everywhere` adds the decisions that only other play leads to.

        Raises ValueError for an unknown field, or if the decisions in a cell disagree.

        >>> from rpgrules import Game
        >>> def step(state, table):
        ...     roll = table.roll("d3")
        ...     stays = table.choose("reroll?", ["keep", "reroll"], roll=roll) == "keep"
        ...     table.tally("score", roll if stays else table.roll("d3"))
        ...     return state
        >>> Game(step, 0).best("score", steps=1).grid("roll", "steps left")
        steps left / roll                 1                    2               3
                        1  reroll (gains 1)  tie: keep or reroll  keep (gains 1)
        """
        found, aim = self._rows(everywhere, finely=True), self.policy.goal.label
        return grid(
            found, across, down, where=where, names=names, blank=blank, aim=aim, fixed=fixed
        )

    def _rows(self, everywhere: bool, finely: bool) -> list[AdviceRow]:
        self.policy.model.guard.check()
        key = checks.flag("everywhere", everywhere), finely
        if key not in self._kept:
            self._kept[key] = list(self._advice.rows(*key))
        return self._kept[key]

    @plain_errors
    def advice(
        self, state: State, steps_left: int | None = None, total: Number = 0
    ) -> list[Advice]:
        """The decisions in the step from any state, each with its best options and their values.

        `steps_left` is all of the plan's steps unless given. A plan for `at_least` also goes by the
        tally's `total` so far. In a round of several turns, it gives the decisions of each turn
        that play can begin in this state. With sees="shown" a side does not know the state, so
        these are the decisions that it can meet there, valued by what it does know.
        """
        play, advice, so_far = self.policy, self._advice, fraction(total, "total")
        Inspector(state, "The state is")
        if steps_left is not None and self._horizon is None:
            raise ValueError("This plan is for play up to the end, so it takes no steps_left")
        left = self._horizon if steps_left is None else checks.whole("steps_left", steps_left, 0)
        if type(state) is End or left == 0:
            return []
        play.model.guard.check()
        counts: dict[str, object] = {LEFT: left}
        if play.mdp.total:
            counts[play.mdp.total.name] = play.mdp.total.kept(so_far)
        starts = (
            tracked_like(play.model.states[0], state, counts | {TURN: turn})
            for turn in range(play.model.turns)
        )
        known = [play.moment(play.model.number_of(start), left) for start in starts]
        moments = [moment for moment in known if moment is not None]
        if not moments and self._sees == "shown":  # to plan from there would show it to both sides
            raise ValueError(f"No play comes to the state {brief(state)}, so there is no advice")
        if not moments:  # no play gets there, so plan again from there
            model = self._model_from(tracked_like(play.mdp.source.states[0], state, counts))
            steps = None if play.mdp.steps is None else left
            play = best_policy(Mdp(model, play.goal.after(so_far), steps), not play.rounded)
            moments, advice = [play.start], _advice_of(play)
        return [_after(play.model.turn(at.state), x) for at in moments for x in advice.at(at)]


SIGHT = {
    None: "the state and what each choice shows",
    "all": "everything that has happened",
    "state": "the state as the turn began, and only what their own choices have shown since",
    "shown": "only what their own choices have shown since play began",
}
"""What a side knows at a choice, for each value of a game's `sees`."""


def on_taking_turns(model: Model) -> list[str]:
    """What two sides should be told if their round is a list of turns."""
    if model.turns == 1 or model.sees == "shown":
        return []
    return [
        "They take turns, so the second to choose sees any pick that the first left in the state.",
        'For choices made at once, put both in one turn, with sees="state".',
    ]


def rows_of(play: BestPlay | MixedPlay, everywhere: bool, finely: bool) -> Iterator[AdviceRow]:
    """The facts and the advice of each decision that best play meets, or of all of them."""
    return _advice_of(play).rows(everywhere, finely)


def _advice_of(play: BestPlay | MixedPlay) -> OpenAdvice | MixedAdvice:
    return MixedAdvice(play) if isinstance(play, MixedPlay) else OpenAdvice(play)


def _after(turns: int, advice: Advice) -> Advice:
    """The advice, saying which turn of the round it follows."""
    earlier = filter(None, [f"turn {turns}" if turns else "", advice.earlier])
    return dataclasses.replace(advice, earlier=", ".join(earlier))
