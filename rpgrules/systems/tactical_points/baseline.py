"""The baseline: plain 4E, where a power works once an encounter or once a day."""

from typing import NamedTuple

from rpgrules import Number, Table

from .powers import BASIC, Power, after_rest, one_more, strongest_first


class Used(NamedTuple):
    uses: tuple[int, ...]


def combat_round(powers: tuple[Power, ...], basic: Number, state: Used, table: Table) -> Used:
    ready = {powers[n].name: n for n in strongest_first(powers) if not state.uses[n]}
    action = table.choose("action", [*ready, BASIC])
    if action == BASIC:
        table.tally("value", basic)
        return state
    power = powers[ready[action]]
    table.tally("value", power.value)
    table.tally("powers")
    return Used(one_more(state.uses, ready[action])) if power.repeats_per else state


def short_rest(powers: tuple[Power, ...], state: Used, table: Table) -> Used:
    return Used(after_rest(powers, state.uses))
