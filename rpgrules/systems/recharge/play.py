"""One turn, in the order of the clauses in docs/systems/recharge.md."""

from rpgrules import Table

from .baseline import Character, Move, make, react
from .rules import DODGE, Rules

READY = "ready"  # the other states name the die to roll, as in "Depleted (d4)"


def die_after(moves: list[Move], die: int, rules: Rules) -> int | None:
    """The die to roll after these moves: 0 if ready, or None if they are not allowed."""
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


def turn(character: Character, rules: Rules, state: str, table: Table) -> str:
    """The character's moves, the recharge roll, and then a reaction if they are ready for one."""
    die = 0 if state == READY else int(state.removeprefix("Depleted (d").removesuffix(")"))
    after = {name: die_after(moves, die, rules) for name, moves in character.turns.items()}
    choice = table.choose("turn", [name for name in after if after[name] is not None])
    make(character.turns[choice], table)
    roll = after[choice]
    if not roll or table.check(f"d{roll}", rules.target):  # Clauses 4 and 5
        roll = react(character, table)  # Clause 8: its die waits for the next turn's roll
    return f"Depleted (d{roll})" if roll else READY
