"""A rule and its start, and every question that can be asked of them."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import sympy

from rpgrules.common import checks
from rpgrules.common.exact import Number, is_formula
from rpgrules.common.limits import check_steps
from rpgrules.common.meter import PLAYED, Meter
from rpgrules.common.progress import progress
from rpgrules.common.text import brief
from rpgrules.engine.best.one_step import ending_goal, tally_goal
from rpgrules.engine.best.plan import Plan
from rpgrules.engine.chains import final_totals as totals
from rpgrules.engine.chains.in_formulas import FormulaChain
from rpgrules.engine.chains.length import length
from rpgrules.engine.chains.stepping import Chain
from rpgrules.engine.chains.to_the_end import Outlook
from rpgrules.engine.rule import Decision, End, Imprecise, Rule, RuleError, Table, fault
from rpgrules.engine.states import lookup as names
from rpgrules.engine.states.graph import Graph
from rpgrules.engine.states.inspector import Inspector
from rpgrules.engine.states.policies import Guided, place_of
from rpgrules.engine.stories import narrator as playback
from rpgrules.engine.subrules import Subrules
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
_NO_ENDING: Any = object()
_EXACT_UP_TO = 2_000  # states; beyond this, an exact answer is seldom there within seconds
_STIFF = "This game has a loop that is left too rarely, or ups and downs that nearly cancel"


class Game:
    """`step(state, table)` returns the next state or an `End`. Nothing runs until a question.

    >>> def usage_die(sides, table):
    ...     if table.roll(f"d{sides}") > 2:
    ...         return sides
    ...     return sides - 2 if sides > 4 else End("gone")
    >>> Game(usage_die, start=8).length().mean()
    9
    """

    def __init__(
        self, step: Rule, start: Any, exact: bool = True, *, tallies: Iterable[str] = ()
    ) -> None:
        if not callable(step):
            raise TypeError(f"step must be a function of a state and a table, not {step!r}")
        if type(start) is End:
            raise fault(start, "play is over before it starts", "Start from a state")
        declared = (tallies,) if isinstance(tallies, str) else tuple(tallies)
        self.step = _declaring(step, declared) if declared else step
        self.start, self.exact = start, checks.flag("exact", exact)
        self._graph = Graph(step, start, Subrules(self.exact), self.exact, declared=declared)
        self._outlooks: dict[bool, Outlook] = {}

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("step", "start", "exact") and "_graph" in vars(self):
            raise AttributeError(
                f"A game's {name} cannot be changed, since the game keeps what it has worked out. "
                "Make another: Game(step, start)"
            )
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        name = getattr(self.step, "__name__", "step")
        return f"Game({name}, start={brief(self.start)}{'' if self.exact else ', exact=False'})"

    def _steps(self, steps: int | None) -> Any:
        if steps is not None:
            check_steps(steps := checks.whole("steps", steps, 0))
        return steps

    def _shown(self, state: Any) -> Any:
        return state

    def _needs_numbers(self, question: str, steps: int | None) -> None:
        graph = self._graph
        for number in range(graph.reach(steps, choices=True) * graph.symbolic):
            if any(is_formula(leaf[3]) for leaf in graph.steps[number].leaves):
                cause = f"a chance holds a symbol, and {question} needs numbers"
                raise fault(graph.states[number], cause, "Give the symbols values")

    def _chain(self, steps: int | None, exact: bool) -> Chain:
        count = self._graph.reach(steps)
        if exact:
            return (FormulaChain if self._graph.symbolic else Chain)(self._graph, count)
        from rpgrules.engine.chains.in_floats import FloatChain

        self._needs_numbers("exact=False", steps)
        return FloatChain(self._graph, count)

    def _outlook(self, exact: bool) -> Outlook:
        if exact in self._outlooks:
            self._graph.audit.before_answering()
        else:
            self._outlooks[exact] = Outlook(self._chain(None, exact))
        return self._outlooks[exact]

    def _answer(self, question: Callable[[bool], T]) -> T:
        """`question(exact)`. Where floats fail, a small game is answered exactly and rounded."""
        if self.exact:
            return question(True)
        try:
            return question(False)
        except (Imprecise, OverflowError) as error:
            cause = error if type(error) is Imprecise and error.args else _STIFF
        if len(self._graph.states) <= _EXACT_UP_TO:
            with contextlib.suppress(Imprecise):
                return cast(T, _rounded(question(True)))
            cause = "The answer is beyond the range of floats"
        raise RuleError(f"{cause}, so exact=False cannot promise six digits. Use exact=True.")

    def _ask(self, question: Callable[[Outlook], T]) -> T:
        return self._answer(lambda exact: question(self._outlook(exact)))

    def after(self, steps: int) -> Distribution:
        """The distribution of the state after some steps. An `End` stays put."""
        steps = self._steps(checks.whole("steps", steps, 0))

        def question(exact: bool) -> Distribution:
            chain, states = self._chain(steps, exact), self._graph.states
            weights, _ = chain.run(chain.rows, steps)
            return chain.odds((self._shown(states[state]), w) for state, w in weights.items())

        return self._answer(question)

    def endings(self) -> Distribution:
        """The distribution of `End` results. Play that never ends is the outcome `NEVER`."""
        return self._ask(Outlook.endings)

    def length(self) -> Odds:
        """Steps until an `End`, the last included. The mean is `oo` if play may not end."""
        return self._ask(lambda outlook: length(outlook, self._ask))

    def total(self, name: str, steps: int | None = None) -> Distribution:
        """The distribution of a tally over some steps, or up to the end."""
        if (steps := self._steps(steps)) is None:
            return self._ask(lambda outlook: self._final_total(outlook, name))
        return self._answer(lambda exact: self._total(self._chain(steps, exact), name, steps))

    def _total(self, chain: Chain, name: str, steps: int) -> Distribution:
        amounts, unit = names.tally(self._graph, name)
        size = unit.numerator if unit.denominator == 1 else unit
        return chain.odds((total * size, w) for total, w in chain.totals(amounts, steps))

    def _final_total(self, outlook: Outlook, name: str) -> Distribution:
        amounts, unit = names.tally(self._graph, name)
        totals.check_bounded(outlook, name, amounts)
        longest = outlook.longest([state for part in outlook.closed for state in part])
        if longest < math.inf:
            return self._total(outlook.chain, name, int(longest))
        game = Game(totals.carrying(outlook, amounts), (0, 0), self.exact)
        return game.endings().map(lambda total: total * unit)

    def expected(self, name: str, steps: int | None = None) -> Number:
        """The mean of a tally over some steps, or up to the end; `oo` if it grows for ever."""
        graph = self._graph
        if (steps := self._steps(steps)) is None:
            return self._ask(lambda outlook: outlook.expected(name, *names.tally(graph, name)))
        return self._answer(
            lambda exact: self._chain(steps, exact).mean(*names.tally(graph, name), steps)
        )

    def long_run(self) -> Distribution:
        """The share of all steps that endless play spends in each state."""
        return self._ask(Outlook.long_run)

    def rate(self, name: str) -> Number:
        """What endless play adds to a tally per step."""
        return self._ask(lambda outlook: outlook.rate(*names.tally(self._graph, name)))

    def best(
        self,
        name: str | None = None,
        steps: int | None = None,
        minimize: bool = False,
        *,
        ending: Any = _NO_ENDING,
    ) -> Plan:
        """The play with the highest mean tally, or the highest chance of an `ending`.

        Among equally good options it takes the first listed, unless that would stall for ever.
        """
        if (name is None) == (ending is _NO_ENDING):
            raise TypeError(
                'best takes a tally\'s name or an ending: best("hits"), best(ending="won")'
            )
        steps, sign = self._steps(steps), -1 if checks.flag("minimize", minimize) else 1
        self._needs_numbers("best", steps)
        graph = self._graph
        goal = ending_goal(graph, ending, sign) if name is None else tally_goal(graph, name, sign)
        return self._answer(lambda exact: Plan(graph, goal, steps, exact, self._played))

    def _guided(self, guide: Any) -> Game:
        rule = self.step

        @functools.wraps(rule)
        def step(state: Any, table: Table) -> Any:
            return rule(state, Guided(table, state, guide))

        game = Game(step, self.start, self.exact)
        game._graph = Graph(step, self.start, self._graph.merger, self.exact, self._graph)
        return game

    def _played(self, plan: Plan) -> Game:
        if plan._steps is None:
            game = self._guided(functools.partial(plan._place, None))
        else:
            game = _Timed(self, plan, plan._steps)
        game._graph.planned = True
        return game

    def following(self, policy: Callable[[Decision], Any]) -> Game:
        """The game with each choice made by `policy(decision)`, which returns an option."""
        if not callable(policy):
            raise TypeError(f"policy must be a function of a decision, not {policy!r}")
        return self._guided(lambda decision, _: place_of(policy(decision), decision, "the policy"))

    def paths(self, state: Any = None) -> pandas.DataFrame:
        """Every way through one step, from `state` or else from the start."""
        from rpgrules.engine.stories import estimates as reports

        Inspector(state := self.start if state is None else state, "The state is")
        rule = (lambda end, _: end) if type(state) is End else self.step
        return reports.paths(rule, state, self._shown)

    def _tell(self, narrator: playback.Narrator, done: Callable[[int], bool]) -> playback.Story:
        return narrator.tell(self.step, self.start, done)

    def play(self, seed: Any, steps: int | None = None) -> playback.Story:
        """One story from random dice. Open choices are made at random, and say so."""
        steps = self._steps(steps)
        return self._tell(playback.Improviser(seed), lambda done: done == steps)

    def replay(
        self, rolls: Iterable[Any] = (), choices: Iterable[Any] = (), steps: int | None = None
    ) -> playback.Story:
        """One story from scripted dice and choices, until they are used up or for some `steps`.

        A roll or a check takes a total, and a chance True or False. A certain chance and a choice
        with one option take nothing.
        """
        script, steps = playback.Script(rolls, choices), self._steps(steps)
        story = self._tell(script, lambda done: script.spent() if steps is None else done == steps)
        script.check_spent(story.states[-1])
        return story

    def simulate(self, runs: int, seed: Any, steps: int | None = None) -> pandas.DataFrame:
        """Estimates of the length, the tallies and the endings, with 95% confidence intervals."""
        from rpgrules.engine.stories import estimates as reports

        steps, sampler = self._steps(steps), playback.Sampler(seed)
        runs = checks.whole("runs", runs, 2, 1_000_000)
        meter = Meter("This simulation", runs, remedy="Ask for fewer runs or steps")

        def run() -> playback.Story:
            story = self._tell(sampler, lambda done: done == steps)
            meter.add(PLAYED * len(story.lines))
            return story

        return reports.estimates(run() for _ in progress(range(runs), "Simulating"))


def _declaring(rule: Rule, tallies: tuple[str, ...]) -> Rule:
    """The rule, naming its tallies on every run. Stories and games made from it then have them."""

    @functools.wraps(rule)
    def step(state: Any, table: Table) -> Any:
        for name in tallies:
            table.tally(name, 0)
        return rule(state, table)

    return step


def _rounded(answer: Any) -> Any:
    """An exact answer in floats."""
    if isinstance(answer, Plan):
        answer.value = _rounded(answer.value)
    elif isinstance(answer, Distribution):
        return Distribution._of((outcome, float(chance)) for outcome, chance in answer.items())
    elif isinstance(answer, sympy.Rational):
        answer = float(answer)
        if math.isinf(answer):
            raise Imprecise
    return answer


class _Clocked(NamedTuple):
    left: int
    state: Any


class _Timed(Game):
    """A game played by a plan for some steps. Its states carry a clock that users never see."""

    def __init__(self, game: Game, plan: Plan, horizon: int) -> None:
        @functools.wraps(game.step)
        def step(now: _Clocked, table: Table) -> Any:
            if type(now) is not _Clocked:
                cause = (
                    f"this game plays a plan for {horizon} steps, so its step cannot stand alone"
                )
                raise fault(now, cause, "Use the game that the plan was made from")
            if not now.left:
                return now
            guide = functools.partial(plan._place, now.left)
            after = game.step(now.state, Guided(table, now.state, guide))
            return after if type(after) is End else _Clocked(now.left - 1, after)

        super().__init__(step, game.start, game.exact)
        self._horizon = horizon
        self._graph = Graph(
            step, _Clocked(horizon, game.start), game._graph.merger, game.exact, game._graph
        )

    def _steps(self, steps: int | None) -> Any:
        steps = super()._steps(steps)
        if steps is not None and steps > self._horizon:
            raise self._too_long(f"step {steps}")
        return steps

    def _too_long(self, question: str) -> RuleError:
        return fault(
            self.start,
            f"the plan covers {self._horizon} steps, and says nothing about {question}",
            "Ask best for more steps, or use following(policy)",
        )

    def _shown(self, state: Any) -> Any:
        return state.state if type(state) is _Clocked else state

    def _tell(self, narrator: playback.Narrator, done: Callable[[int], bool]) -> playback.Story:
        start = self._graph.states[0]
        story = narrator.tell(self.step, start, lambda n: n == self._horizon or done(n))
        return dataclasses.replace(story, states=list(map(self._shown, story.states)))

    def _played(self, plan: Plan) -> Game:
        return self

    def following(self, policy: Callable[[Decision], Any]) -> Game:
        return self

    def paths(self, state: Any = None) -> pandas.DataFrame:
        state = self.start if state is None else state
        return super().paths(state if type(state) is End else _Clocked(self._horizon, state))

    def long_run(self) -> Distribution:
        raise self._too_long("the long run")

    def rate(self, name: str) -> Number:
        raise self._too_long("the long run")
