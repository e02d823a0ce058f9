"""A rule and its start, and the plan for playing it best. Each gives the other."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from rpgrules.common import checks
from rpgrules.common.exact import Number
from rpgrules.common.text import brief, decimal, short
from rpgrules.common.tracebacks import plain_errors
from rpgrules.model import name_checks
from rpgrules.model.guard import Guard
from rpgrules.model.model import Model
from rpgrules.model.policy import ByFunction, ByName, Policy
from rpgrules.model.rule_model import RuleModel
from rpgrules.model.rule_under_policy import guided
from rpgrules.model.transforms import under
from rpgrules.odds_questions import OddsQuestions
from rpgrules.plan_advice import SIGHT, Adviser
from rpgrules.play.path_table import paths
from rpgrules.play.stories import Improviser, Narrator, Script, Story
from rpgrules.rule.counters import TURN, Clock, Counter, Tracked, bare, tracked_like
from rpgrules.rule.observations import SECRETS, watched
from rpgrules.rule.states import Inspector
from rpgrules.rule.turns import Round, as_round
from rpgrules.rule.words import Decision, End, Option, Rule, State, Table, fault, name_of
from rpgrules.solve.best.best_play import BestPlay, best_policy
from rpgrules.solve.best.goals import NO_ENDING, Aim, Goal, read_goal
from rpgrules.solve.best.knowledge_check import check_knowledge
from rpgrules.solve.best.mdp import Mdp
from rpgrules.solve.best.methods import explore_for
from rpgrules.solve.best.trade_off import trade_off
from rpgrules.solve.chains.chain import Chain
from rpgrules.solve.rules_of_thumb.best_card import rule_of_thumb
from rpgrules.solve.secrets.mixed_play import MixedPlay
from rpgrules.solve.subrules import MergingWalker

if TYPE_CHECKING:
    import pandas


class Game(OddsQuestions):
    """A rule and its first state. Nothing runs until it is asked a question.

    `step(state, table)` returns the next state or an `End`. It may be a list of such functions, one
    for each turn of a round. `exact=False` answers in floats. `tallies` declares any that may never
    come up, and `sees` says what a side knows when it chooses: "all" that has happened, the
    "state" as the turn began and what its choices show, or only what they have "shown".

    A question raises RuleError if the rule is at fault, and TooLarge if it passes the `limits`.

    >>> def usage_die(sides, table):
    ...     if table.roll(f"d{sides}") > 2:
    ...         return sides
    ...     return sides - 2 if sides > 4 else End("gone")
    >>> Game(usage_die, start=8).length().mean()
    9
    """

    def __init__(
        self,
        step: Rule | Sequence[Rule],
        start: State,
        exact: bool = True,
        *,
        tallies: Iterable[str] = (),
        sees: str | None = None,
    ) -> None:
        given, exact = as_round(step), checks.flag("exact", exact)
        if type(start) is End:
            raise fault(start, "play is over before it starts", "Start from a state")
        declared = (tallies,) if isinstance(tallies, str) else tuple(tallies)
        sees = None if sees is None else checks.word("sees", sees, list(filter(None, SIGHT)))
        turn = watched(given.turn) if sees in SECRETS else given.turn
        walker = MergingWalker(turn, exact)  # a walker that also works out any sub-rules
        model = RuleModel(walker, given.begin(start), Guard(given.turn), given.turns, declared)
        self._set_up(Round(_declaring(turn, declared), given.turns), model, exact, sees, ())

    def _set_up(
        self, round_: Round, model: Model, exact: bool, sees: str | None, settled: tuple[str, ...]
    ) -> None:
        self.round, self.step, self.start = round_, round_.step, bare(model.states[0])
        self.sees, self._settled = sees, settled
        model.sees = sees
        super().__init__(model, exact)

    def __setattr__(self, name: str, value: object) -> None:
        if name in ("step", "start", "exact", "sees") and name in vars(self):
            raise AttributeError(
                f"A game's {name} cannot be changed, since the game keeps what it has worked out. "
                "Make another: Game(step, start)"
            )
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        rounded = "" if self.exact else ", exact=False"
        return f"Game({name_of(self.step)}, start={brief(self.start)}{rounded})"

    def _model_of(self, turn: Rule, start: State, guard: Guard) -> Model:
        """The model of a rule that is made from this game's."""
        walker, model = MergingWalker(turn, self.exact), self.model
        made = RuleModel(walker, start, guard, model.turns, model.declared, parent=model)
        made.sees = self.sees
        return made

    def _chain(self, depth: int | None, exact: bool) -> Chain:
        if self._settled and self.model.menus(self.model.reach(depth, choices=True)):
            self.check_names(Goal())  # a choice may be open only because its name was misspelt
        return super()._chain(depth, exact)

    def check_names(self, goal: Goal, met: name_checks.Met | None = None) -> None:
        """Refuse a slip in a goal's names or a policy's, by the model or by what a sample `met`."""
        goal.check_names(met or self.model)
        for decision in self._settled:
            name_checks.check_decision(met or self.model, decision)

    @plain_errors
    def best(
        self,
        name: Aim | None = None,
        steps: int | None = None,
        minimize: bool = False,
        *,
        ending: Any = NO_ENDING,
        at_least: Number = None,
        against: str | Iterable[str] | None = None,
    ) -> Plan:
        """The `Plan` with the highest mean tally, or the highest chance of an `ending`.

        For several goals, `name` is a dict of tallies and Ends to weights. With `at_least`, it
        plays for the chance that the tally's total is that much. The decisions named in `against`
        are an opponent's, who plays for the opposite. Among equally good options it takes the first
        listed, unless that would stall for ever.

        Raises RuleError if there is no best value, or if best play would need to know something
        that a choice does not show and the game has no `sees`.

        >>> def attack(_, table):
        ...     return End("hit" if table.check(table.choose("die", ["d6", "d8"]), 5) else "miss")
        >>> Game(attack, 0).best(ending="hit").value
        1/2
        """
        goal = read_goal(name, minimize, ending, at_least, against)
        steps = self.checked_steps(steps)
        explore_for(self.model, goal, steps, self.exact)
        self.check_names(goal)
        play = best_policy(Mdp(self.model, goal, steps), self.exact)
        if self.sees is None and isinstance(play, BestPlay):
            check_knowledge(play)
        return Plan(self, play)

    @plain_errors
    def trade_off(self, first: Aim, second: Aim, steps: int | None = None) -> pandas.DataFrame:
        """What play can get of two goals at once: a DataFrame of the corners, each with its `plan`.

        A goal is a tally's name, an `End`, or weights as for `best`, and more of it is better. No
        play gets more of both than the line through the corners. The frame charts as that line.

        >>> def room(_, table):
        ...     greed = table.choose("take", [1, 2, 3])
        ...     table.tally("loot", greed)
        ...     return End("alive" if table.check("d10", greed * greed) else "dead")
        >>> Game(room, 0).trade_off("loot", End("alive"))[["loot", "alive"]]
           loot       alive
        0     1           1
        1     2  0.7 (7/10)
        2     3   0.2 (1/5)
        """
        one, other = (read_goal(each, False, NO_ENDING, None, ()) for each in (first, second))

        def best(weights: Mapping[str | End, Number]) -> tuple[Plan, Model]:
            plan = self.best(weights, steps)
            return plan, plan.game.model

        return trade_off(best, one, other, self.exact)

    @plain_errors
    def following(self, policy: Player | Mapping[str, Player], steps: int | None = None) -> Game:
        """The game with its choices made by a plan, or by `policy(decision)`.

        A policy returns an option, or a `Distribution` of options to pick from at random. A dict of
        names to policies, plans or options settles those decisions, and leaves the others open.
        With `steps` the game stops after so many, and a policy can read `decision.steps_left`.

        >>> def attack(_, table):
        ...     return End(table.check(table.choose("die", ["d6", "d8"]), 5))
        >>> Game(attack, 0).following({"die": "d6"}).endings().chance(True)
        1/3
        """
        whole, players, settled = _read_policy(policy)
        plays = [each.policy for each in players if isinstance(each, Plan)]
        if steps is None:
            horizons = [play.steps_left(play.start) for play in plays]
            steps = min((each for each in horizons if each is not None), default=None)
        steps = self.checked_steps(steps)
        counters: list[Counter] = [*whole.counters, *([] if steps is None else [Clock(steps)])]
        must_watch = not self.model.has_secrets and any(x.model.has_secrets for x in plays)
        turn = guided(watched(self.round.turn) if must_watch else self.round.turn, whole, counters)
        if len(plays) == len(players) and [each.mdp.source for each in set(plays)] == [self.model]:
            model: Model = under(plays[0].model, whole, steps)  # no step needs to run again
        else:
            start = self.model.states[0]
            for counter in counters:
                start = Tracked(start, counter.name, counter.start)
            guard = Guard(*whole.functions, others=[self.model.guard, *whole.guards])
            model = self._model_of(turn, start, guard)
        game, round_ = Game.__new__(Game), Round(turn, self.round.turns)
        game._set_up(round_, model, self.exact, self.sees, self._settled + settled)
        return game

    @plain_errors
    def paths(self, state: State = None, turn: int | None = None) -> pandas.DataFrame:
        """A DataFrame of every way through one step, from `state` or else from the start.

        In a round of several turns, `turn` picks one of them, counting from 1.
        """
        state = self.start if state is None else state
        Inspector(state, "The state is")
        first = 0 if turn is None else checks.whole("turn", turn, 1, self.round.turns) - 1
        rule = self.round.play if turn is None else self.round.turn
        if type(state) is End:
            return paths(lambda end, _: end, state, self.model.guard)
        start = tracked_like(self.model.states[0], state, {TURN: first})
        return paths(rule, start, self.model.guard)

    def _tell(self, narrator: Narrator, done: Callable[[int], bool]) -> Story:
        start, horizon = self.model.states[0], self.model.horizon
        with self.model.guard.running():
            return narrator.tell(self.round.play, start, lambda n: n == horizon or done(n))

    @plain_errors
    def play(self, seed: Any, steps: int | None = None) -> Story:
        """One `Story` from random dice. Open choices are made at random, and say so."""
        steps = self.checked_steps(steps)
        return self._tell(Improviser(seed), lambda done: done == steps)

    @plain_errors
    def replay(
        self, rolls: Iterable[Any] = (), choices: Iterable[Option] = (), steps: int | None = None
    ) -> Story:
        """One `Story` from scripted dice and choices, until they are used up or for some `steps`.

        A roll or a check takes a total, and a chance True or False. A certain chance and a choice
        with one option take nothing. Raises RuleError for a roll that the dice cannot make.
        """
        script, steps = Script(rolls, choices), self.checked_steps(steps)
        story = self._tell(script, lambda done: script.spent() if steps is None else done == steps)
        script.check_spent(story.states[-1])
        return story

    @plain_errors
    def simulate(self, runs: int, seed: Any, steps: int | None = None) -> pandas.DataFrame:
        """A DataFrame of the length, the tallies and the endings, with 95% confidence intervals."""
        from rpgrules.play.estimates import simulate

        steps = self.model.horizon if steps is None else self.checked_steps(steps)
        with self.model.guard.running():
            return simulate(
                self.round.turn, self.model.states[0], runs, seed, steps, self.round.turns
            )


def _declaring(rule: Rule, tallies: tuple[str, ...]) -> Rule:
    """The rule, naming its tallies on every run. Stories and games made from it then have them."""

    @functools.wraps(rule)
    def step(state: State, table: Table) -> State:
        for name in tallies:
            table.tally(name, 0)
        return rule(state, table)

    return step if tallies else rule


class Plan(Adviser):
    """What `Game.best` returns: the `value` of best play, its advice, and its `game`."""

    def __init__(self, game: Game, play: BestPlay | MixedPlay) -> None:
        def model_from(start: State) -> Model:
            return game._model_of(game.round.turn, start, game.model.guard)

        super().__init__(play, game.sees, model_from)
        self._game = game

    def __getattr__(self, name: str) -> NoReturn:
        is_question = name[0] != "_" and name in dir(Game)
        hint = f": ask its game, as plan.game.{name}" if is_question else ""
        raise AttributeError(
            f"A plan has value, table, grid, advice, rule_of_thumb and game, and no {name!r}{hint}"
        )

    @functools.cached_property
    def game(self) -> Game:
        """The game played this way. A plan for some steps gives a game that stops after them."""
        return self._game.following(self)

    @plain_errors
    def rule_of_thumb(self, lines: int = 3) -> RuleOfThumb:
        """Advice to remember: up to so many `lines` with an "if", and what to do otherwise.

        A decision goes by the first of its lines that applies. The value is exactly what the lines
        earn, against an opponent's best reply if there is one. Better lines may exist.
        """
        self.policy.model.guard.check()
        found = rule_of_thumb(self.policy, checks.whole("lines", lines, 0))
        steps = self.policy.mdp.steps
        return RuleOfThumb(
            self, found.lines, found.value, lambda: self._game.following(found.policy(), steps)
        )


class RuleOfThumb:
    """What `Plan.rule_of_thumb` returns: its `lines`, their `value`, and their `game`."""

    def __init__(
        self, plan: Plan, lines: list[str], value: Number, game: Callable[[], Game]
    ) -> None:
        self._plan, self._game = plan, game
        self.lines, self.value = lines, value

    def __repr__(self) -> str:
        lines = [f"  {line}" for line in self.lines or ["there is nothing to decide"]]
        gets, best = f"{decimal(self.value)} ({short(self.value)})", decimal(self._plan.value)
        worth = f"It gets {gets}. Best play gets {best}."
        return "\n".join([f"Rule of thumb for {self._plan.aim}:", *lines, worth])

    @functools.cached_property
    def game(self) -> Game:
        """The game played by these lines, and by an opponent's best reply to them."""
        return self._game()


Player = Callable[[Decision], Option] | Plan | Policy | Option
"""What may make a decision: a function, a plan, or in a dict, one option."""


def _read_policy(
    policy: Player | Mapping[str, Player],
) -> tuple[Policy, list[Player], tuple[str, ...]]:
    """What `following` is given as one policy, with its players and the decisions that it names."""
    if isinstance(policy, Plan | Policy) or callable(policy):
        return _as_policy(policy), [policy], ()
    if isinstance(policy, Mapping) and all(isinstance(name, str) for name in policy):
        whole = ByName({name: _as_policy(player) for name, player in policy.items()})
        return whole, list(policy.values()), tuple(policy)
    raise TypeError(
        "policy must be a function of a decision, a plan, or a dict of decision names to "
        f"either, not {brief(policy)}"
    )


def _as_policy(player: Player) -> Policy:
    if isinstance(player, Plan):
        return player.policy
    if isinstance(player, Policy):
        return player
    return ByFunction(player if callable(player) else lambda _: player)
