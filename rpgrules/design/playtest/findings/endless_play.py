"""Findings about play that does not end: a loop that pays, and a game that stalls."""

from collections.abc import Iterator

from rpgrules.common.exact import canonical
from rpgrules.common.outcomes import NEVER
from rpgrules.common.text import decimal
from rpgrules.design.playtest import wording
from rpgrules.design.playtest.findings.finding import Finding
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.measured import MeasuredGame
from rpgrules.design.playtest.measuring.paying_loop import paying_loop
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM
from rpgrules.design.playtest.wording import chance, listing, quoted, sentence, state_name

_DITHERING = 1 / 4  # of games
_LOOP_SHOWN = 4  # states


def exploit(measured: MeasuredGame) -> Iterator[Finding]:
    found = paying_loop(measured)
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


def stall(measured: MeasuredGame) -> Iterator[Finding]:
    if measured.has_best:
        never = measured.outcomes().endings().get(NEVER)
        if not never or not never.beyond(measured.rare) or _may_be_dithering(measured, never):
            return
        what = f"{wording.with_best_play(measured)}, {chance(never)} of games "
        what += "had not ended when they were given up" if measured.is_sampled else "never end"
        state = measured.outcomes().stuck() if isinstance(measured, SolvedGame) else None
        if state is not None:
            what += f": for one, play keeps coming back to {state_name(measured, state)}"
    elif paying_loop(measured):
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
    if not (measured.is_sampled and measured.menus) or never.beyond(_DITHERING):
        return False
    at_random = measured.outcomes(RANDOM).endings().get(NEVER)
    return not (at_random and at_random.beyond(measured.rare))
