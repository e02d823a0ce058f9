"""What users call to make a die, a roll or a pool, from notation or from faces."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from rpgrules.common import checks
from rpgrules.common.exact import is_number
from rpgrules.common.limits import check_size, limits
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution, as_roll, from_bare
from rpgrules.odds.faces import Outcome
from rpgrules.odds.language.evaluation import odds_of, single_dice
from rpgrules.odds.language.parser import Ambiguous
from rpgrules.odds.language.tabletops import tabletop_named
from rpgrules.odds.language.tree import Apply, Dice
from rpgrules.odds.language.which_tabletop import parsed
from rpgrules.odds.language.wording import in_words
from rpgrules.odds.pools import DicePool, Pool


def d(sides: int | Iterable[Outcome]) -> Distribution:
    """One fair die, with so many sides or with these faces. Raises ValueError if it has none.

    >>> (d(20) + 5).mean()
    31/2
    """
    if isinstance(sides, Iterable) and not isinstance(sides, str | Mapping):
        faces = list(itertools.islice(sides, limits.dice + 1))
        check_size("This die", len(faces))
        if not faces:
            raise ValueError("A die needs at least one face")
        return Distribution._of((face, 1) for face in faces)
    sides = checks.whole("sides", sides, 1)
    check_size("This die", sides)
    return _die(sides)


@functools.lru_cache(maxsize=32)  # a step asks again on every run, for far fewer kinds than this
def _die(sides: int) -> Distribution:
    die = Distribution._of((face, 1) for face in range(1, sides + 1))
    die._notation = f"d{sides}"
    return die


def dice(notation: str, tabletop: str | None = None) -> Any:
    """The exact odds of a roll: a `Distribution`, or an endless one if a die explodes.

    With a `tabletop` of "roll20", "foundry" or "avrae", the notation is read as that tool reads it.
    Raises ValueError if it cannot be read, or if there is no tabletop and the tools differ on it.

    >>> dice("2d6+3").at_least(10)
    7/12
    >>> dice("d6!").mean()
    21/5
    >>> dice("5d10>8", tabletop="roll20").reading
    'Roll 5 dice of 10 sides, count those that show 8 or more.'
    """
    tabletop = tabletop_named(tabletop)
    with parsed(notation, tabletop) as reading:
        total, words = from_bare(odds_of(reading.tree)), in_words(reading.tree)
    note = f' "{reading.note}" is only a note.' if reading.note else ""
    total._notation, total._tabletop = notation.strip(), tabletop
    total._reading = f"{words[0].upper()}{words[1:]}.{note}"
    return total


def pool(*rolls: object, tabletop: str | None = None) -> Pool:
    """Dice to look at together. A whole number says how many of what follows.

    "4d6" is four dice. After a number, or with any keeping, a roll is one die that shows its total.
    `tabletop` is as for `dice`. Raises ValueError for a sum such as "d8+d6", which may be either.

    >>> pool("d8", 2, "d6").highest().at_least(6)
    163/288
    """
    is_plain = {str, int}.issuperset(map(type, rolls))
    return (_kept_pool if is_plain else _pool)(rolls, tabletop_named(tabletop))


def _pool(rolls: tuple[object, ...], tabletop: str | None) -> Pool:
    members: list[tuple[Odds, int]] = []
    left = iter(rolls)
    for roll in left:
        if isinstance(roll, str):
            members += _dice_in(roll, tabletop)
            continue
        count = 1
        if is_number(roll):
            count, roll = checks.whole("the number of dice", roll, 0), next(left, None)
            if roll is None or is_number(roll):
                raise ValueError(f'Each number must be followed by dice, as in pool({count}, "d6")')
        if isinstance(roll, DicePool):
            members += [(die, n * count) for die, n in roll._dice.items()]
        else:
            die = dice(roll, tabletop) if isinstance(roll, str) else as_roll(roll)
            members.append((die, count))
    return DicePool(members)


_kept_pool = functools.lru_cache(maxsize=256)(_pool)  # a step may make its pool on every run


def _dice_in(notation: str, tabletop: str | None) -> list[tuple[Odds, int]]:
    with parsed(notation, tabletop) as reading:
        tree = reading.tree
        if isinstance(tree, Apply) and tree.name == "+":
            raise Ambiguous(
                f"a sum may be one die of the pool, or several. Write pool(1, {notation!r}) for "
                'one that shows its total, or give each kind on its own, as in pool("d8", "d6")'
            )
        match tree:
            case Dice(int(count), faces, ()) if faces[0] == 1:
                return [(d(faces[-1]), count)]  # which knows its name
        return [(from_bare(die), n) for die, n in single_dice(tree) or [(odds_of(tree), 1)]]
