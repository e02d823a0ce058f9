"""Findings about play that does not end: a loop that pays, and a game that stalls."""

from collections.abc import Iterator

from rpgrules.common.exact import Number, canonical
from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import decimal
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import Finding
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM
from rpgrules.design.playtest.wording import chance, listing, quoted, sentence, state_name
from rpgrules.model.transforms import Product
from rpgrules.odds_questions import OddsQuestions
from rpgrules.rule.words import End, Option, State
from rpgrules.solve.best.lookup_policy import Moment, Tabled, entered
from rpgrules.solve.best.unbounded import Unbounded

_DITHERING = 1 / 4  # of games
_LOOP_SHOWN = 4  # states


def exploit(measured: MeasuredGame) -> Iterator[Finding]:
    found = _paying_loop(measured)
    if found is None:
        return
    (rate, loop), tally, steps = found, measured.goal.tally, []
    for state, options in loop[:_LOOP_SHOWN]:
        takes = " and ".join(dict.fromkeys(map(quoted, options)))
        steps.append(f"at {state_name(measured, state)}{takes and f', take {takes}'}")
    if len(loop) > _LOOP_SHOWN:
        steps.append(f"and {len(loop) - _LOOP_SHOWN} more")
    picks = dict.fromkeys(quoted(x) for _, options in loop for x in options)
    through = listing(picks, "or") if picks else "the loop"
    claim = f"a loop pays {quoted(tally) if tally else 'the score'} without limit"
    what = f"{claim}, at {decimal(canonical(rate))} a step on average: {'; '.join(steps)}"
    remedy = f"Make {through} use something up, or give it a risk that ends play."
    yield Finding("exploit", tally, claim, sentence(what), remedy)


def _paying_loop(measured: MeasuredGame) -> tuple[Number, list[tuple[State, list[Option]]]] | None:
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


def stall(measured: MeasuredGame) -> Iterator[Finding]:
    if measured.has_best:
        never = measured.outcomes().endings().get(NEVER)
        if not never or not never.beyond(measured.rare) or _may_be_dithering(measured, never):
            return
        what = f"{wording.with_best_play(measured)}, {chance(never)} of games "
        what += "had not ended when they were given up" if measured.runs else "never end"
        state = measured.outcomes().stuck() if isinstance(measured, SolvedGame) else None
        if state is not None:
            what += f": for one, play keeps coming back to {state_name(measured, state)}"
    elif _paying_loop(measured):
        return
    else:
        what = (
            f"play can go on for ever and keep changing {wording.measure(measured.goal)}, and the "
            "player cannot be sure to stop it. So it has no best value"
        )
    remedy = "Add a clock or a cost that forces an End, or give steps if it is meant to go on."
    yield Finding("stall", None, "play may never end", sentence(what), remedy)


def _may_be_dithering(measured: MeasuredGame, never: Figure) -> bool:
    """Learnt play may idle in a few lost games, where best play would not."""
    if not (measured.runs and measured.menus) or never.beyond(_DITHERING):
        return False
    at_random = measured.outcomes(RANDOM).endings().get(NEVER)
    return not (at_random and at_random.beyond(measured.rare))
