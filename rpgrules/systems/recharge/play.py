"""One turn, in the order of the clauses in docs/systems/recharge.md."""

from rpgrules import Table

from .baseline import Character, Move, make, react
from .rules import DODGE, Rules

Offers = dict[str, dict[str, int]]
"""For each state, the turns that `die_after` allows, and the die that each leaves to roll."""


def state_of(die: int) -> str:
    """The state of a character who has this die to roll. A die of 0 is ready."""
    return f"Depleted (d{die})" if die else "ready"


def die_after(moves: list[Move], die: int, rules: Rules) -> int | None:
    """The die to roll after these moves, or None if they are not allowed."""
    used = dodged = False
    for move in moves:
        if move.die:
            if die or (dodged and not rules.ability_after_dodge):  # Clauses 3 and 6
                return None
            die, used = move.die, True  # Clauses 2 and 5
        elif move.name == DODGE:
            dodged = True
            if rules.dodge_clears and (rules.dodge_after_ability or not used):  # Clauses 6 and 7
                die = 0
    return die


def turn(character: Character, offers: Offers, rules: Rules, state: str, table: Table) -> str:
    """The character's moves, the recharge roll, and then a reaction if they are ready for one."""
    choice = table.choose("turn", list(offers[state]))
    make(character.turns[choice], table)
    die = offers[state][choice]
    if die and not table.check(f"d{die}", rules.target):  # Clauses 4 and 5
        return state_of(die)
    return state_of(react(character, table))  # Clause 8: its die waits for the next turn's roll
