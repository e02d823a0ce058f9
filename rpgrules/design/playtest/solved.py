"""A trial in fractions or floats. Each state's step is run once, for all the ways to play."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from rpgrules.advice import AdviceRow
from rpgrules.common.exact import Number, canonical
from rpgrules.common.limits import TooLarge, check_work
from rpgrules.common.meter import MOVE
from rpgrules.common.outcomes import key_of
from rpgrules.design.playtest.figures import Figure
from rpgrules.design.playtest.solved_course import SolvedCourse
from rpgrules.design.playtest.sure_checks import sure_checks
from rpgrules.design.playtest.trial import BEST, Foregone, PayingLoop, Play, Thumb, Trial
from rpgrules.design.playtest.words import restriction
from rpgrules.game import Game, Plan
from rpgrules.model.policy import AtRandom, ByName
from rpgrules.model.steps import Menu, Shape
from rpgrules.model.transforms import Replay, under, without
from rpgrules.plan import rows_of
from rpgrules.questions import Questions
from rpgrules.rule.words import End, Option, RuleError, Taken
from rpgrules.solve.best.best_play import BestPlay, best_policy, best_value
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.knowledge import check_knowledge
from rpgrules.solve.best.lookup_policy import Moment, Tabled, entered
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.unbounded import Unbounded, Unsettled
from rpgrules.solve.precision import Imprecise
from rpgrules.solve.rules_of_thumb.finding import rule_of_thumb
from rpgrules.solve.secrets import mixed_advice as mixed
from rpgrules.solve.secrets.mixed_play import MixedPlay, may_be_irrational, open_table

_LOOP_PASSES = 10  # about how often a solve up to the end goes through a transition
_DIGITS = 2e-6  # two answers in floats, each right to six digits, may differ by this share
_ADVICE = 1_500  # decisions that are listed


class SolvedTrial(Trial):
    """Without `checking`, a tally or an ending that the game lacks is taken never to happen."""

    def __init__(
        self, game: Game, goal: Goal | None, steps: int | None, exact: bool, checking: bool = True
    ) -> None:
        super().__init__(game, goal, steps)
        self.exact, self.method = exact, "exact" if exact else "floats"
        self.why = "" if game.exact else "The game has exact=False."
        game.model.reach(game.model.depth(self.steps), choices=True)
        if checking:
            self.goal.check_names(game.model)
        self.mdp = Mdp(game.model, self.goal, self.steps)
        if exact and may_be_irrational(self.mdp):
            self.exact, self.method = False, "floats"
            self.why = "Play that loops while the sides guess seldom has exact fractions."
        self._take_stock()
        self._figures: dict[Play, Figure | None] = {}
        self._plays: dict[frozenset[object], Play] = {frozenset(): BEST}
        self._courses: dict[Play, SolvedCourse] = {}
        self._endless: Unbounded | Unsettled | None = None
        self.best = self._solved(BEST)
        self.has_best = self.best is not None

    def _take_stock(self) -> None:
        """List the options, tallies and endings that any play can come to."""
        model, count = self.mdp.model, self.mdp.count
        self._shapes = list(dict.fromkeys(model.steps.shape_of[:count]))
        numbers = {n for shape in self._shapes for n in model.steps.shapes[shape].tallies}
        self._added = [model.tallies[n] for n in sorted(numbers)]
        names = dict.fromkeys(name for added in self._added for name in added)
        menus: dict[str, list[tuple[Option, ...]]] = {name: [] for name in self.mdp.decisions}
        for menu in model.menus(count):
            menus[menu.name].append(tuple(map(key_of, menu.options)))
        for name in names:
            if type(name) is Taken and name.decision in menus:
                menus[name.decision].append((name.option,))
        self.menus = menus
        named = [*(x for x, _ in self.goal.weights), *model.declared, *names]
        self.tallies = [x for x in dict.fromkeys(named) if not isinstance(x, End | Taken)]
        self.endings = list(dict.fromkeys(x for n, x in model.ends.items() if n < self.mdp.size))
        self.rolls_dice = model.rolls_dice()

    def _mdp(self, play: Play) -> Mdp:
        """The game in which only this way to play is left."""

        @functools.cache
        def allowed(menu: Menu) -> set[Option]:
            return set(play.allowed(menu.name, list(map(key_of, menu.options))))

        if play == BEST:
            return self.mdp
        model = self.mdp.model
        if play.barred or play.always:
            options = sum(len({x for menu in each for x in menu}) for each in self.menus.values())
            ways = (self.steps or _LOOP_PASSES) * model.steps.starts[self.mdp.count]
            cost: float = ways * (MOVE if self.exact else 1)
            if isinstance(self.best, MixedPlay):
                cost = max(cost, self.best.solution.work)
            check_work("Weighing every option", 2 * options * cost, "Offer fewer options")
            model = without(model, lambda menu, option: key_of(option) not in allowed(menu))
        if play.random:
            model = under(model, ByName(dict.fromkeys(self.own_decisions, AtRandom())))
        return self.mdp.over(model)

    def _solved(self, play: Play) -> BestPlay | MixedPlay | None:
        """None where play can go on for ever, and has no best value."""
        try:
            solved = best_policy(self._mdp(play), self.exact)
        except RuleError as error:
            if play != BEST and self.mdp.model.has_secrets and type(error.__cause__) is Imprecise:
                raise TooLarge(f"This is in play {restriction(play)}. {error}") from None
            if not isinstance(error.__cause__, Unbounded | Unsettled):
                raise
            if play == BEST:
                self._endless = error.__cause__
            return None
        try:
            if self.game.sees is None and isinstance(solved, BestPlay):
                check_knowledge(solved, everywhere=True)
        except RuleError as error:
            if play == BEST:
                raise
            raise RuleError(f"This shows only in play {restriction(play)}. {error}") from None
        return solved

    def figure(self, play: Play = BEST) -> Figure | None:
        if play not in self._figures:
            alike = self._alike(play)
            if alike != play:
                self._figures[play] = self.figure(alike)
            else:
                solved = self.best if play == BEST else self._solved(play)
                value = solved.value if solved else best_value(self._mdp(play), self.exact)
                self._figures[play] = _known(value)
        return self._figures[play]

    def _alike(self, play: Play) -> Play:
        """The first play asked about that bars the same, or `BEST` if that does without it all."""
        lost = frozenset(
            (name, menu, option)
            for name in {key.decision for key in play.barred | play.always}
            for menu in self.menus[name]
            for option in set(menu).difference(play.allowed(name, menu))
        )
        if play.random:
            return play if self.menus else BEST
        if lost and self.has_best and not self.mdp.opposed:
            missed = any(self.course().moves(Taken(name, option)) for name, _, option in lost)
            lost = lost if missed else frozenset()
        return self._plays.setdefault(lost, play)

    def gap(self, play: Play, other: Play = BEST) -> Figure | None:
        return _difference(self.figure(play), self.figure(other))

    def course(self, play: Play = BEST) -> SolvedCourse:
        if play not in self._courses:
            solved = self.best if play == BEST else self._solved(play)
            mdp = solved.mdp if solved else self._mdp(play)
            self._courses[play] = SolvedCourse(mdp, solved or AtRandom(), self.exact)
        return self._courses[play]

    def again(self, game: Game, goal: Goal | None, steps: int | None) -> "SolvedTrial":
        return type(self)(game, goal, steps, self.exact, checking=False)

    def beside(self, other: Trial) -> Figure | None:
        return _difference(self.figure(), other.figure())

    def kept(self, usual: Trial) -> Figure | None:
        if not self.own_decisions:
            return self.figure()
        if usual.plan is None:
            return None
        try:
            game = self.game.following(dict.fromkeys(self.own_decisions, usual.plan))
            return self.again(game, self.goal, self.steps).figure()
        except RuleError:  # the rule itself has been run in full, so the plan lacks advice
            return None

    def utmost(self, subject: str | End | None) -> Figure | None:
        if subject is None:
            goal = dataclasses.replace(self.goal, sign=1, against=())
            return _known(best_value(self.mdp.aiming(goal), self.exact))
        goal = Goal.of(subject)
        if not isinstance(subject, End):
            amounts = {Fraction(added.get(subject, 0)) for added in self._added} - {0}
            if not amounts:
                return Figure.known(canonical(0))
            if min(amounts) < 0 < max(amounts):
                return None
            if min(amounts) < 0:
                staying = dataclasses.replace(goal, at_least=Fraction(), sign=-1)
                stays: Number = best_value(Mdp(self.game.model, staying, self.steps), self.exact)
                return Figure.known(1 - stays)
            goal = dataclasses.replace(goal, at_least=min(amounts))
        return _known(best_value(Mdp(self.game.model, goal, self.steps), self.exact))

    @functools.cached_property
    def plan(self) -> Plan | None:
        return Plan(self.game, self.best) if self.best else None

    def worst(self) -> Figure | None:
        if not self.menus:
            return self.figure()
        losing = self.mdp.aiming(dataclasses.replace(self.goal, sign=-self.goal.sign, against=()))
        return _known(best_value(losing, self.exact))

    def open_table(self) -> Figure | None:
        if not self.mdp.model.has_secrets or not self.menus:
            return None
        return _known(best_value(open_table(self.mdp), self.exact))

    @functools.cached_property
    def _mixes(self) -> set[str]:
        return mixed.mixing(self.best) if isinstance(self.best, MixedPlay) else set()

    def mixes(self) -> set[str]:
        return self._mixes

    def thumb(self, enough: Number, opponent: bool = False) -> Thumb | None:
        if self.best is None:
            return None
        with contextlib.suppress(RuleError):  # under the lines found, play has no final total
            play = self.best
            if opponent:
                ours = tuple(self.own_decisions)
                theirs = dataclasses.replace(self.goal, sign=-self.goal.sign, against=ours)
                play = best_policy(self.mdp.aiming(theirs), self.exact)
            found = rule_of_thumb(play, 3, enough)
            figure = Figure.known(found.value)
            return Thumb(found.lines, figure, _difference(figure, self.figure()))
        return None

    @functools.cached_property
    def _advice(self) -> list[AdviceRow]:
        if self.best is None or not self.menus:
            return []
        return list(
            itertools.islice(rows_of(self.best, everywhere=False, finely=True), _ADVICE + 1)
        )

    def advice(self) -> tuple[Sequence[AdviceRow], bool]:
        return self._advice[:_ADVICE], len(self._advice) <= _ADVICE

    def loop(self) -> PayingLoop | None:
        endless = self._endless
        if not isinstance(endless, Unbounded) or not endless.loop or self.mdp.model.has_secrets:
            return None
        policy = Tabled(self.mdp, lambda _, state: endless.loop.get(state))

        def played(start: int) -> Replay:
            return Replay(self.mdp.model, policy, None, start)

        def rate(circuit: Replay) -> Number:
            odds = Questions(circuit, True)
            return sum(w * odds.rate(x) for x, w in self.goal.weights if not isinstance(x, End))

        def picked(state: int) -> list[Option]:
            picks = policy.picks(Moment(None, state))
            return [point.option(picks) for point in entered(policy.points(state), picks)]

        first = played(endless.state)
        closed = Questions(first, True).ask(lambda outlook: outlook.closed)
        circuits = (played(first.origin(part[0])) for part in closed)
        circuit = next(each for each in circuits if rate(each) * self.goal.sign > 0)
        states = map(circuit.origin, range(len(circuit.states)))
        return PayingLoop(rate(circuit), [(policy.model.states[n], picked(n)) for n in states])

    def foregone(self) -> Sequence[Foregone]:
        if self.plan is None or not self.game.model.sure_checks():
            return []
        return sure_checks(self.plan.game, self.steps, self.exact)

    def _leaves(self, option: Taken) -> Iterator[tuple[int, list[int]]]:
        """For each shape that offers an option: its number, and the leaves that follow from it."""
        for number in self._shapes:
            shape = self.mdp.model.steps.shapes[number]
            branches = _branches_after(shape, option)
            if branches:
                yield number, [n for n, branch in enumerate(shape.branches) if branch in branches]

    def stops(self, option: Taken) -> End | None:
        model, leaves, found = self.mdp.model, dict(self._leaves(option)), set()
        for state, shape in enumerate(model.steps.shape_of[: self.mdp.count]):
            for leaf in leaves.get(shape, ()):
                found.add(model.ends.get(model.steps.targets_of(state)[leaf]))
                added = model.tallies[model.steps.shapes[shape].tallies[leaf]]
                pays = any(added.get(x) for x, _ in self.goal.weights if not isinstance(x, End))
                if pays or None in found or len(found) > 1:
                    return None
        return next(iter(found), None)

    def prices(self, option: Taken) -> Sequence[str]:
        model, leaves, names = self.mdp.model, dict(self._leaves(option)), list(self.tallies)
        for number in self._shapes:
            own = set(leaves.get(number, ()))
            for leaf, tally in enumerate(model.steps.shapes[number].tallies):
                names = [x for x in names if bool(model.tallies[tally].get(x)) == (leaf in own)]
                if not names:
                    return []
        return names


def _branches_after(shape: Shape, option: Taken) -> set[int]:
    found: set[int] = set()
    for parent, branches, menu, *_ in reversed(shape.choices):
        for branch, each in zip(branches, menu.options, strict=True):
            if parent in found or Taken(menu.name, key_of(each)) in {option}:
                found.add(branch)
    return found


def _known(value: Number | None) -> Figure | None:
    return None if value is None else Figure.known(value)


def _difference(one: Figure | None, other: Figure | None) -> Figure | None:
    """Floats keep only the digits that both have."""
    if one is None or other is None:
        return None
    if one.value == other.value:
        return Figure.known(canonical(0))
    gap = one.value - other.value
    if isinstance(gap, float):
        gap = 0.0 if math.isclose(one.value, other.value, rel_tol=_DIGITS) else float(f"{gap:.9g}")
    return Figure.known(gap)
