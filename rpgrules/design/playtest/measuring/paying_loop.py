"""Traces the loop that makes a goal's best value endless."""

from rpgrules.common.exact import Number
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.model.transforms import Product
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.words import End, Option, State
from rpgrules.solve.best.lookup_policy import Moment, Tabled, entered
from rpgrules.solve.best.unbounded import Unbounded


def paying_loop(measured: MeasuredGame) -> tuple[Number, list[tuple[State, list[Option]]]] | None:
    """What play that has no limit pays in a step, and its states with the options taken there."""
    if not isinstance(measured, SolvedGame) or measured.mdp.model.has_secrets:
        return None
    endless, mdp = measured.endless, measured.mdp
    if not isinstance(endless, Unbounded) or not endless.loop:
        return None
    policy = Tabled(mdp, lambda _, state: endless.loop.get(state))

    def rate(circuit: Product) -> Number:
        odds = OddsQuestions(circuit, True)
        return sum(w * odds.rate(x) for x, w in mdp.goal.weights if not isinstance(x, End))

    def picked(state: int) -> list[Option]:
        picks = policy.picks(Moment(None, state))
        return [point.option(picks) for point in entered(policy.points(state), picks)]

    first = Product(mdp.model, policy, None, endless.state)
    closed = OddsQuestions(first, True).ask(lambda outlook: outlook.closed)
    circuits = (Product(mdp.model, policy, None, first.origin(part[0])) for part in closed)
    circuit = next(each for each in circuits if rate(each) * mdp.goal.sign > 0)
    states = map(circuit.origin, range(len(circuit.states)))
    return rate(circuit), [(policy.model.states[n], picked(n)) for n in states]
