"""How games go under one way to play, in fractions or floats: endings, totals and spread."""

import contextlib
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rpgrules.common.exact import Number, canonical
from rpgrules.common.lazy_list import Lazy
from rpgrules.common.limits import TooLarge
from rpgrules.common.outcomes import NEVER
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import STOPPED, Outcomes
from rpgrules.model.model import Model
from rpgrules.model.policy import Policy
from rpgrules.model.transforms import under
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.words import End, RuleError, State, Taken
from rpgrules.solve.algebra.components import components
from rpgrules.solve.best.mdp import Mdp

_LEFT_OVER = 1e-9  # the chance that may still be in a loop when the spread is taken
_SWEPT = 300_000  # states; that ends the passes through one loop sooner


class SolvedOutcomes(Outcomes):
    """The games of a model under a policy, which end where their steps run out."""

    def __init__(self, mdp: Mdp, policy: Policy, exact: bool) -> None:
        self._played = under(mdp.model, policy, mdp.steps, End(STOPPED))
        self._played.reach(None)
        self._goal, self.questions = mdp.goal, OddsQuestions(self._played, exact)
        self._total: Callable[[str], Odds] = self.questions.total
        if not mdp.decisions:  # with no clock in the state, a long game's total is far quicker
            self._total = functools.partial(OddsQuestions(mdp.model, exact).total, steps=mdp.steps)
        self._means: dict[str | Taken | None, Figure | None] = {}
        self._odds: dict[str | None, Odds | None] = {}

    def endings(self) -> Mapping[Any, Figure]:
        return self._endings

    @functools.cached_property
    def _endings(self) -> Mapping[Any, Figure]:
        return {result: Figure.known(chance) for result, chance in self.questions.endings().items()}

    def ever_adds_to(self, name: str | Taken) -> bool:
        """Whether a tally is ever added to, or an option ever taken."""
        return any(added.get(name) for added in self._played.tallies)

    def mean(self, name: str | Taken | None) -> Figure | None:
        if name not in self._means:
            try:
                self._means[name] = Figure.known(self._mean(name))
            except RuleError:  # it goes up and down for ever
                if NEVER not in self.endings():
                    raise
                self._means[name] = None
        return self._means[name]

    def _mean(self, name: str | Taken | None) -> Number:
        if name is None:
            return self._length.mean()
        return self.questions.expected(name) if self.ever_adds_to(name) else canonical(0)

    @functools.cached_property
    def _length(self) -> Odds:
        return self.questions.length()

    def odds(self, name: str | None) -> Odds | None:
        if name is None:
            return self._length
        if name not in self._odds:
            self._odds[name] = None
            with contextlib.suppress(RuleError, TooLarge):  # a loop can keep changing it
                moves = self.ever_adds_to(name)
                self._odds[name] = self._total(name) if moves else Distribution({0: 1})
        return self._odds[name]

    def share(self, option: Taken, among: Sequence[Taken]) -> Figure | None:
        times = {each: self.mean(each).value for each in among}  # type: ignore[union-attr]
        if not all(map(math.isfinite, times.values())):  # endless play outweighs all the rest
            times = {each: self.questions.rate(each) for each in among}
        total = sum(times.values())
        return Figure.known(times[option] * (1 / total) if total else times[option])

    def stuck(self) -> State:
        """A state that play which never ends keeps coming back to."""
        model = self._played
        closed = self.questions.ask(lambda outlook: outlook.closed)
        return next((model.states[part[0]] for part in closed if part[0] not in model.ends), None)

    def spread(self) -> float:
        odds = self._goal.tally and self.odds(self._goal.tally)
        if isinstance(odds, Distribution):
            return math.sqrt(odds.variance())
        return _spread(self._played, dict(self._goal.weights))


def _spread(model: Model, weights: Mapping[str | End, Any]) -> float:
    """The standard deviation of a weighted score, in floats. Play may loop.

    Each state holds the chance of being there, times the score so far to the powers 0, 1 and 2.
    They are passed on in the order of play, round each loop until it is empty.
    """
    graph = model.graph
    pays = [float(sum(weights.get(x, 0) * n for x, n in t.items())) for t in model.tallies]  # type: ignore[arg-type]
    at_ends = {number: float(weights.get(end, 0)) for number, end in model.ends.items()}
    held: dict[int, tuple[float, float, float]] = defaultdict(lambda: (0.0, 0.0, 0.0))
    held[0] = 1.0, 0.0, 0.0

    def pass_on(state: int) -> None:
        (there, first, second), step = held.pop(state), graph[state]
        for _, target, tally, weight in step.leaves:
            p, x = weight / step.total, pays[tally] + at_ends.get(target, 0)
            a, b, c = held[target]
            second_after = second + 2 * x * first + x * x * there
            held[target] = a + p * there, b + p * (first + x * there), c + p * second_after

    for part in reversed(components(Lazy(len(graph), graph.targets_of))):
        inside = set(part)
        if all(inside.issuperset(graph.targets_of(state)) for state in part):
            continue
        for _ in range(max(_SWEPT // len(part), 30)):
            for state in sorted(inside.intersection(held)) if part[1:] else part:
                pass_on(state)
            if sum(held[state][0] for state in part if state in held) < _LEFT_OVER:
                break
    _, mean, square = map(sum, zip(*held.values(), strict=True))
    return math.sqrt(max(square - mean * mean, 0))
