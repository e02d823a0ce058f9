"""A fight turn by turn: under the shared cooldown, and under two rules of plain 5E."""

from collections.abc import Iterable
from typing import NamedTuple

from rpgrules import Game, Number, Table, checks
from rpgrules.systems.recharge.rules import (
    ATTACK,
    DODGE,
    NO_REACTION,
    THEN,
    Ability,
    Rules,
    check_abilities,
)

_READY = "ready"


class _Move(NamedTuple):
    """An action, a bonus action or a reaction. Only an ability has a die."""

    name: str
    value: Number
    die: int = 0


_Moves = tuple[_Move, ...]


class _Character:
    """All that a character could do in a turn, before any rule limits their abilities."""

    def __init__(
        self, abilities: Iterable[Ability], basic: Number, dodge: Number, trigger: Number
    ) -> None:
        self.abilities = check_abilities(abilities)
        self.trigger = checks.probability("trigger", trigger)
        attacking = _Move(ATTACK, checks.number("basic", basic))
        dodging = _Move(DODGE, checks.number("dodge", dodge))
        actions, bonuses = [attacking, *self._moves("action"), dodging], self._moves("bonus")
        turns: list[_Moves] = [(action,) for action in actions]
        turns += [(action, bonus) for action in actions for bonus in bonuses]
        turns += [(bonus, dodging) for bonus in bonuses]  # order matters only around a Dodge
        self.turns = {THEN.join(move.name for move in moves): moves for moves in turns}
        self.reactions = {move.name: move for move in self._moves("reaction")}

    def _moves(self, action: str) -> list[_Move]:
        return [_Move(a.name, a.value, a.die) for a in self.abilities if a.action == action]

    def take_turn(self, table: Table, allowed: Iterable[str]) -> str:
        """Choose one of the allowed turns, and score it."""
        choice: str = table.choose("turn", tuple(allowed))
        _score(table, self.turns[choice])
        return choice

    def react(self, table: Table) -> _Move | None:
        """The reaction ability used, if an opening comes and the player takes it."""
        if not (self.reactions and table.chance(self.trigger)):
            return None
        reaction = self.reactions.get(table.choose("reaction", (NO_REACTION, *self.reactions)))
        if reaction:
            _score(table, (reaction,))
        return reaction


def _abilities_in(moves: _Moves) -> int:
    return sum(move.die > 0 for move in moves)


def _score(table: Table, moves: _Moves) -> None:
    table.tally("value", sum(move.value for move in moves))
    table.tally("uses", _abilities_in(moves))


def _cooldown_after(moves: _Moves, die: int, rules: Rules) -> int | None:
    """The die to roll after these moves, or None if they are not allowed. A die of 0 is ready."""
    used = dodged = False
    for move in moves:
        if move.die:
            if die or (dodged and not rules.ability_after_dodge):
                return None
            die, used = move.die, True
        elif move.name == DODGE:
            dodged = True
            if rules.dodge_clears and (rules.dodge_after_ability or not used):
                die = 0
    return die


def _state(die: int) -> str:
    return f"Depleted (d{die})" if die else _READY


def encounter(
    abilities: Iterable[Ability],
    basic: Number = 0,
    dodge: Number = 0,
    trigger: Number = 0,
    rules: Rules = Rules(),
) -> Game:
    """A fight under the shared cooldown. A step is one turn, and the character starts ready.

    A plain attack is worth `basic` and a Dodge `dodge`. `trigger` is the chance that an opening
    for a reaction follows a turn. The states are "ready", "Depleted (d4)" and so on; the choices
    "turn" and "reaction"; the tallies "value" and "uses".

    >>> game = encounter([Ability("Quicken", 4, 8, "bonus")], basic=8, dodge=4)
    >>> game.replay(rolls=[3, 4], choices=["attack, then Quicken", "Dodge, then Quicken"]).states
    ['ready', 'Depleted (d4)', 'ready']
    """
    character, rules = (
        _Character(abilities, basic, dodge, trigger),
        checks.instance("rules", rules, Rules),
    )
    allowed = {  # by state: each turn on offer, and the die that it leaves to roll
        _state(die): {
            choice: after
            for choice, moves in character.turns.items()
            if (after := _cooldown_after(moves, die, rules)) is not None
        }
        for die in {0, *(ability.die for ability in character.abilities)}
    }

    def turn(state: str, table: Table) -> str:
        die = allowed[state][character.take_turn(table, allowed[state])]
        if die and not table.check(f"d{die}", rules.target):
            return _state(die)
        reaction = character.react(table)
        return _state(reaction.die) if reaction else _READY

    return Game(turn, start=_READY)


def superiority_dice(
    abilities: Iterable[Ability],
    basic: Number = 0,
    dodge: Number = 0,
    trigger: Number = 0,
    pool: int = 4,
) -> Game:
    """Plain 5E between two short rests: each use spends one of a Battle Master's `pool` of dice.

    The state is the dice left, and recharge dice play no part. The rest is as in `encounter`.

    >>> superiority_dice([Ability("Trip", 8, 19)], basic=15).best("value", steps=6).value
    106
    """
    character = _Character(abilities, basic, dodge, trigger)
    costs = {choice: _abilities_in(moves) for choice, moves in character.turns.items()}

    def turn(left: int, table: Table) -> int:
        left -= costs[character.take_turn(table, (c for c in costs if costs[c] <= left))]
        return left - 1 if left and character.react(table) else left

    return Game(turn, start=checks.whole("pool", pool, 0, 100))


def monster_recharge(lowest: int = 5) -> Game:
    """Plain 5E's "Recharge 5-6", for a monster that uses its ability whenever it can.

    A spent ability returns if a d6 at the start of the turn shows `lowest` or more. The states are
    "ready" and "spent", and the tally is "uses".

    >>> monster_recharge().expected("uses", steps=4)
    2
    """
    lowest = checks.whole("lowest", lowest, 1, 6)

    def turn(state: str, table: Table) -> str:
        if state == _READY or table.check("d6", lowest):
            table.tally("uses")
        return "spent"

    return Game(turn, start=_READY)
