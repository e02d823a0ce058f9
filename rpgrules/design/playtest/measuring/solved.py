"""A game's figures in fractions or floats. Each state's step is run once, for all ways to play."""

import dataclasses
import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Self

from rpgrules.common.exact import canonical
from rpgrules.common.limits import TooLarge, check_work
from rpgrules.common.outcomes import key_of
from rpgrules.common.work_meter import MOVE
from rpgrules.design.playtest.arguments import Question
from rpgrules.design.playtest.measuring.figures import Figure, difference
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.solved_outcomes import SolvedOutcomes
from rpgrules.design.playtest.measuring.ways_to_play import BEST, DistinctWays, WayToPlay
from rpgrules.design.playtest.wording import restriction
from rpgrules.game import Game, Plan
from rpgrules.model.graph import Menu, Shape
from rpgrules.model.policy import AtRandom, ByName
from rpgrules.model.transforms import under, without
from rpgrules.rule.words import End, Option, RuleError, Taken
from rpgrules.solve.best.best_play import BestPlay, best_policy, best_value
from rpgrules.solve.best.goals import Goal
from rpgrules.solve.best.knowledge_check import check_knowledge
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.methods import explore_for
from rpgrules.solve.best.unbounded import Unbounded, Unsettled
from rpgrules.solve.precision import Imprecise
from rpgrules.solve.rules_of_thumb.best_card import Found, rule_of_thumb
from rpgrules.solve.secrets.mixed_play import MixedPlay, may_be_irrational, open_table

LOOP_PASSES = 10  # about how often a solve up to the end goes through a transition


class SolvedGame(MeasuredGame):
    """Solves best play when it is made, and each other way to play when that is first asked about.

    Without `checking`, a tally or an ending that the game lacks is taken never to happen.
    """

    def __init__(self, game: Game, question: Question, exact: bool, checking: bool = True) -> None:
        super().__init__(game, question)
        explore_for(game.model, self.goal, self.steps, exact)  # only `again` leaves any to find
        if checking:
            game.check_names(self.goal)
        self.mdp = Mdp(game.model, self.goal, self.steps)
        self.method = "exact" if exact else "floats"
        if exact and may_be_irrational(self.mdp):
            self.method = "floats"
            self.why = "Play that loops while the sides guess seldom has exact fractions."
        self._take_stock()
        question.check_goal_for(self.menus)
        self._ways = DistinctWays(self.menus, self.goal.against)
        self._figures: dict[WayToPlay, Figure | None] = {}
        self._outcomes: dict[WayToPlay, SolvedOutcomes] = {}
        self.endless: Unbounded | Unsettled | None = None
        """Why there is no best play, if there is none."""
        self.solution = self._solve(BEST)
        self.has_best = self.solution is not None
        self.plan = self.solution and Plan(game, self.solution)

    def _take_stock(self) -> None:
        """List the options, tallies and endings that any play can come to."""
        model, count = self.mdp.model, self.mdp.count
        self._shapes = list(dict.fromkeys(model.graph.shape_of[:count]))
        numbers = {n for shape in self._shapes for n in model.graph.shapes[shape].tallies}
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
        self.tally_names = [x for x in dict.fromkeys(named) if not isinstance(x, End | Taken)]
        self.possible_endings = list(
            dict.fromkeys(x for n, x in model.ends.items() if n < self.mdp.size)
        )
        self.rolls_dice = model.rolls_dice()

    def gap(self, play: WayToPlay, other: WayToPlay = BEST) -> Figure | None:
        return difference(self.figure(play), self.figure(other))

    def gain_over(self, other: Self) -> Figure | None:
        return difference(self.figure(), other.figure())

    def figure(self, play: WayToPlay = BEST) -> Figure | None:
        play = self._ways.first_like(play)
        if play not in self._figures:
            solved = self.solution if self._is_still_best(play) else self._solve(play)
            found = Figure.known(solved.value) if solved else self._value_of(self._mdp(play))
            self._figures[play] = found
        return self._figures[play]

    def _is_still_best(self, play: WayToPlay) -> bool:
        """Whether best play does without all that `play` rules out, which then needs no solving."""
        if play == BEST:
            return True
        lost = play.ruled_out(self.menus) if self.has_best and not self.mdp.opposed else ()
        return bool(lost) and not any(self._best_games.ever_adds_to(option) for option, _ in lost)

    @functools.cached_property
    def _best_games(self) -> SolvedOutcomes:
        return self._games(BEST, self.solution)

    def _solve(self, play: WayToPlay) -> BestPlay | MixedPlay | None:
        """None where play can go on for ever, and has no best value."""
        try:
            solved = best_policy(self._mdp(play), self.is_exact)
        except RuleError as error:
            if play != BEST and self.mdp.model.has_secrets and type(error.__cause__) is Imprecise:
                raise TooLarge(f"This is in play {restriction(play)}. {error}") from None
            if not isinstance(error.__cause__, Unbounded | Unsettled):
                raise
            if play == BEST:
                self.endless = error.__cause__
            return None
        try:
            if self.game.sees is None and isinstance(solved, BestPlay):
                check_knowledge(solved, everywhere=True)
        except RuleError as error:
            if play == BEST:
                raise
            raise RuleError(f"This shows only in play {restriction(play)}. {error}") from None
        return solved

    def _mdp(self, play: WayToPlay) -> Mdp:
        """The game in which only this way to play is left."""

        @functools.cache
        def allowed(menu: Menu) -> set[Option]:
            return set(play.allowed(menu.name, list(map(key_of, menu.options))))

        if play == BEST:
            return self.mdp
        model = self.mdp.model
        if play.barred or play.always:
            ways = (self.steps or LOOP_PASSES) * model.graph.starts[self.mdp.count]
            cost: float = ways * (MOVE if self.is_exact else 1)
            if isinstance(self.solution, MixedPlay):
                cost = max(cost, self.solution.equilibrium.work)
            cost *= 2 * len(self.options())
            check_work("Weighing every option", cost, "Offer fewer options")
            model = without(model, lambda menu, option: key_of(option) not in allowed(menu))
        if play.random:
            model = under(model, ByName(dict.fromkeys(self.own_decisions, AtRandom())))
        return self.mdp.over(model)

    def _value_of(self, mdp: Mdp) -> Figure | None:
        """The best value of a game that is made from this one."""
        value = best_value(mdp, self.is_exact)
        return None if value is None else Figure.known(value)

    def outcomes(self, play: WayToPlay = BEST) -> SolvedOutcomes:
        play = self._ways.first_like(play)
        if play == BEST:
            return self._best_games
        if play not in self._outcomes:
            self._outcomes[play] = self._games(play, self._solve(play))
        return self._outcomes[play]

    def _games(self, play: WayToPlay, solved: BestPlay | MixedPlay | None) -> SolvedOutcomes:
        mdp = solved.mdp if solved else self._mdp(play)
        return SolvedOutcomes(mdp, solved or AtRandom(), self.is_exact)

    def again(self, game: Game, **changes: Any) -> Self:
        return type(self)(game, self.question._replace(**changes), self.is_exact, checking=False)

    def following(self, plan: Any) -> Figure | None:
        try:
            return self.again(self.game.following(dict.fromkeys(self.own_decisions, plan))).figure()
        except RuleError:  # the rule itself has been run in full, so the plan lacks advice
            return None

    def utmost(self, subject: str | End | None) -> Figure | None:
        def best(goal: Goal) -> Figure | None:
            return self._value_of(Mdp(self.game.model, goal, self.steps))

        if subject is None:
            return self._value_of(self._alone(sign=1))
        goal = Goal.of(subject)
        if isinstance(subject, End):
            return best(goal)
        amounts = {Fraction(added.get(subject, 0)) for added in self._added} - {0}
        if not amounts:
            return Figure.known(canonical(0))
        if min(amounts) > 0:
            return best(dataclasses.replace(goal, at_least=min(amounts)))
        if max(amounts) > 0:
            return None
        stays = best(dataclasses.replace(goal, at_least=Fraction(), sign=-1))
        return stays and Figure.known(1 - stays.value)

    def worst(self) -> Figure | None:
        """The goal's value where every decision works against it."""
        return self._value_of(self._alone(-self.goal.sign)) if self.menus else self.figure()

    def with_nothing_hidden(self) -> Figure | None:
        """The goal's value if every roll and pick were seen as it was made."""
        return self._value_of(open_table(self.mdp))

    def rule_of_thumb(self, lines: int, opponent: bool) -> Found | None:
        """One side's fewest lines that are as good as best play, or else its best few.

        None if play under them has no final total.
        """
        play, goal = self.solution, self.goal
        assert play
        try:
            if opponent:
                ours = tuple(self.own_decisions)
                theirs = dataclasses.replace(goal, sign=-goal.sign, against=ours)
                play = best_policy(self.mdp.aiming(theirs), self.is_exact)
            return rule_of_thumb(play, lines, self.within)
        except RuleError:
            return None

    def _alone(self, sign: int) -> Mdp:
        """The game with no opponent, played for the most of the goal or for the least."""
        return self.mdp.aiming(dataclasses.replace(self.goal, sign=sign, against=()))

    def _leaves(self, option: Taken) -> dict[int, set[int]]:
        """By the number of a shape, its leaves that follow from an option."""
        shapes = self.mdp.model.graph.shapes
        return {number: _leaves_after(shapes[number], option) for number in self._shapes}

    def stops(self, option: Taken) -> End | None:
        model, leaves, found = self.mdp.model, self._leaves(option), set()
        for state, shape in enumerate(model.graph.shape_of[: self.mdp.count]):
            for leaf in leaves[shape]:
                found.add(model.ends.get(model.graph.targets_of(state)[leaf]))
                added = model.tallies[model.graph.shapes[shape].tallies[leaf]]
                pays = any(added.get(x) for x, _ in self.goal.weights if not isinstance(x, End))
                if pays or None in found or len(found) > 1:
                    return None
        return next(iter(found), None)

    def prices(self, option: Taken) -> Sequence[str]:
        model, leaves, names = self.mdp.model, self._leaves(option), list(self.tally_names)
        for number, own in leaves.items():
            for leaf, tally in enumerate(model.graph.shapes[number].tallies):
                names = [x for x in names if bool(model.tallies[tally].get(x)) == (leaf in own)]
                if not names:
                    return []
        return names


def _leaves_after(shape: Shape, option: Taken) -> set[int]:
    after: set[int] = set()
    for parent, branches, menu, *_ in reversed(shape.choices):
        for branch, each in zip(branches, menu.options, strict=True):
            if parent in after or Taken(menu.name, key_of(each)) in {option}:
                after.add(branch)
    return {leaf for leaf, branch in enumerate(shape.branches) if branch in after}
