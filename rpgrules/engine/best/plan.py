"""Best play, as a value, as advice, and as a game."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from rpgrules.common import slips
from rpgrules.common.exact import Number, ratio
from rpgrules.common.outcomes import same
from rpgrules.common.progress import progress
from rpgrules.common.text import brief, decimal, short
from rpgrules.engine.best.for_steps import plan_steps
from rpgrules.engine.best.in_floats import plan_in_floats
from rpgrules.engine.best.one_step import Goal, Picks, taken
from rpgrules.engine.best.to_the_end import Unbounded, plan_to_end
from rpgrules.engine.rule import Decision, Imprecise, fault
from rpgrules.engine.states.graph import Graph, Step
from rpgrules.engine.states.policies import Guided, History
from rpgrules.engine.states.walker import Walker

if TYPE_CHECKING:
    import pandas

    from rpgrules.engine.game import Game


@dataclasses.dataclass(frozen=True)
class _Point:
    """One choice within a step."""

    decision: Decision
    index: int
    """Its place in `Step.choices`."""
    earlier: str


class Plan:
    """What `Game.best` returns."""

    value: Number
    """The mean tally, or the chance of the ending, under best play."""

    def __init__(
        self,
        graph: Graph,
        goal: Goal,
        steps: int | None,
        exact: bool,
        played: Callable[[Plan], Game],
    ) -> None:
        self._graph, self._goal, self._steps, self._played = graph, goal, steps, played
        self._points = functools.cache(self._find_points)
        known = graph.steps[: graph.reach(steps, choices=True)]
        self._picks: Any  # from steps left, or None, and a state
        if steps is None:
            top, bottom = self._to_the_end(known, exact)
        elif exact:
            top, bottom, self._picks = plan_steps(known, goal, steps, exact)
        else:
            top, bottom = self._steps_in_floats(known, steps), 1
        top, bottom = top * goal.unit.numerator, bottom * goal.unit.denominator
        self.value = ratio(top, bottom) if exact else top / bottom + 0.0  # never -0.0

    def _steps_in_floats(self, known: list[Step], steps: int) -> float:
        from rpgrules.engine.chains.in_floats import in_floats

        goal, known = self._goal, list(map(in_floats, known))
        value, _, self._picks = plan_steps(known, goal, steps, False)
        prizes = {goal.prize(n, *leaf[1:3]) for n, step in enumerate(known) for leaf in step.leaves}
        if min(prizes, default=0) < 0 < max(prizes, default=0):
            # Ups and downs may have cancelled. Each step can round off a share of all so far.
            rounding = 1e-15 * steps**2 * max(map(abs, prizes))
            if rounding > 1e-6 * (abs(value) or 1):  # 0 is held to a millionth of a unit
                raise Imprecise
        return float(value)

    def _to_the_end(self, known: list[Step], exact: bool) -> tuple[Any, Any]:
        goal, states = self._goal, self._graph.states
        if exact:
            targets = [[target for _, target, _, _ in step.leaves] for step in known]
            try:
                solved = plan_to_end(targets, lambda number: goal.moves(number, known[number]))
            except Unbounded as error:
                raise fault(
                    states[error.args[0]],
                    f"play can go on for ever and keep changing {goal.label}, so its best value "
                    "is unbounded",
                    "Give best a number of steps, or give the rule an End",
                ) from None
        else:
            solved = plan_in_floats(list(itertools.starmap(goal.moves, enumerate(known))))
        picks, value = solved.plan, solved.values[0]
        self._picks = lambda _, number: picks.get(number)
        met = (number for _, number, _ in self._visited(False) if number in solved.level)
        if solved.level and (level := next(met, None)) is not None:
            slips.warn(
                f"From state {brief(states[level])}, play could go on for ever with {goal.label} "
                "going up and down, and be better off than by stopping. That has no final total, "
                "so this plan leaves it out. To weigh it, give best a number of steps."
            )
        return (value.p, value.q) if exact else (value, 1)

    def __getattr__(self, name: str) -> NoReturn:
        from rpgrules.engine.game import Game

        hint = (
            f": ask its game, as plan.game.{name}" if name[0] != "_" and name in dir(Game) else ""
        )
        raise AttributeError(f"A plan has value, table and game, and no {name!r}{hint}")

    def __repr__(self) -> str:
        aim = f"{'most' if self._goal.unit > 0 else 'least'} {self._goal.label}"
        span = "up to the end" if self._steps is None else f"in {self._steps} steps"
        return f"Plan for the {aim} {span}: {decimal(self.value)} ({short(self.value)})"

    @functools.cached_property
    def game(self) -> Game:
        """The game played this way. A plan for some steps gives a game that stops after them."""
        return self._played(self)

    def _find_points(self, number: int) -> dict[History, _Point]:
        """The choices in a state's step, by the answers that lead to each."""
        graph = self._graph
        points: dict[History, _Point] = {}
        state, count = graph.states[number], len(graph.steps[number].choices)

        def listen(decision: Decision, history: History) -> None:
            if history not in points:
                earlier = ", ".join(map(str, walker.trail))
                points[history] = _Point(decision, count - 1 - len(walker.choices), earlier)

        walker = Walker(lambda _, t: graph.rule(state, Guided(t, state, listen)), graph.merger)
        for _ in walker.runs(state) if count else ():
            pass
        return points

    def _place(self, left: int | None, decision: Decision, history: History) -> int:
        """The place of the best option."""
        number = self._graph.numbers.get(decision.state)
        if number is None or (picks := self._picks(left, number)) is None:
            raise fault(decision.state, "the plan has no advice", "Ask about a state it reaches")
        index = self._points(number)[history].index
        return int(picks[index] - self._graph.steps[number].choices[index][1])

    def _visited(self, everywhere: bool) -> Iterator[tuple[int | None, int, Picks]]:
        """Steps left, state and picks, wherever this plan, or else any play, can be."""
        queue, seen = [(self._steps, 0)], {(self._steps, 0)}
        for left, number in queue:
            if left != 0:
                step, picks = self._graph.steps[number], self._picks(left, number)
                yield left, number, picks
                branches = taken(step.choices, picks)
                for branch, target, _, _ in step.leaves:
                    after = left and left - 1, target
                    if (everywhere or branch in branches) and after not in seen:
                        seen.add(after)
                        queue.append(after)

    def table(self, everywhere: bool = False) -> pandas.DataFrame:
        """What to do when: a row for each decision that a player of this plan can meet.

        `everywhere` adds those that only other play leads to. Where the state and `seen` do not
        settle a decision, the column "earlier" gives the step's rolls so far.
        """
        import pandas

        self._graph.audit.before_answering()
        rows = []
        for left, number, picks in progress(self._visited(everywhere), "Listing advice"):
            choices = self._graph.steps[number].choices
            branches = taken(choices, picks)
            alike: dict[str, list[tuple[_Point, int]]] = {}
            for point in self._points(number).values():
                parent, first, _ = choices[point.index]
                if everywhere or parent in branches:
                    key = repr((point.decision.name, point.decision.seen))
                    alike.setdefault(key, []).append((point, picks[point.index] - first))
            for group in alike.values():
                best = [point.decision.options[place] for point, place in group]
                agreed = all(same(pick, best[0]) for pick in best)
                for (point, _), pick in zip(group[:1] if agreed else group, best, strict=False):
                    row = {} if left is None else {"steps left": left}
                    row |= _columns(point.decision)
                    rows.append(
                        row | ({} if agreed else {"earlier": point.earlier}) | {_BEST: pick}
                    )
        columns = dict.fromkeys(name for row in rows for name in row if name != _BEST)
        names = [*(columns or ["state", "decision"]), _BEST]
        frame = pandas.DataFrame({name: [row.get(name, "") for row in rows] for name in names})
        frame.attrs["rpgrules"] = {"value": _BEST}  # for `plot`
        return frame


_BEST = "best choice"


def _columns(decision: Decision) -> dict[str, Any]:
    """A decision's state, spread over its named fields, with its name and what the player sees."""
    state = decision.state
    if dataclasses.is_dataclass(state):
        row = {field.name: getattr(state, field.name) for field in dataclasses.fields(state)}
    else:
        row = state._asdict() if hasattr(state, "_asdict") else {"state": state}
    row["decision"] = decision.name
    return row | {f"{k} (seen)" if k in row else k: v for k, v in decision.seen.items()}
