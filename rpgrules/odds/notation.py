"""Rolls and pools from the notation of Roll20, Foundry and Avrae."""

import contextlib
import copy
import functools
import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.common import checks, slips
from rpgrules.common.exact import is_number
from rpgrules.common.limits import check_size
from rpgrules.odds import modifiers, uniform
from rpgrules.odds.composing import as_roll, combine
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.endless import Endless
from rpgrules.odds.pools import DicePool, Pool
from rpgrules.odds.syntax import COMPARISONS, KEEPS, Apply, Dice, Group, Modifier, Node, Parser
from rpgrules.odds.wording import in_words

_EXAMPLES = "Write it like d20, 2d6+3, 4d6kh3, 2d6! or 5d10>=8"
_LONGEST = 500
_parsed = functools.lru_cache(maxsize=256)(Parser)


def dice(notation: str) -> Any:
    """The exact odds of a roll: a `Distribution`, or an endless one if a die explodes.

    >>> dice("2d6+3").at_least(10)
    7/12
    >>> dice("d6!").mean()
    21/5
    >>> dice("5d10>=8").reading
    'Roll 5 dice of 10 sides, count those that show 8 or more.'
    """
    with _reading(notation) as tree:
        total, words = copy.copy(_odds(tree)), in_words(tree)
    total._notation, total._reading = notation.strip(), f"{words[0].upper()}{words[1:]}."
    return total


def pool(*rolls: Any) -> Pool:
    """Dice to look at together. A whole number says how many of what follows.

    "4d6" is four dice. After a number, or with any keeping or arithmetic, a roll is one die that
    shows its total.

    >>> pool("d8", 2, "d6").highest().at_least(6)
    163/288
    """
    members, count = [], None
    for roll in rolls:
        if is_number(roll):
            if count is not None:
                raise ValueError(f'Each number must be followed by dice, as in pool({count}, "d6")')
            count = checks.whole("the number of dice", roll, 0)
            continue
        if isinstance(roll, DicePool):
            members += [(die, n * (1 if count is None else count)) for die, n in roll._dice.items()]
        elif isinstance(roll, str) and count is None:
            with _reading(roll) as tree:
                members += (
                    _apart(tree) if isinstance(tree, Dice) and _apart(tree) else [(_odds(tree), 1)]
                )
            if isinstance(tree, Apply) and tree.name == "+":
                slips.warn(
                    f"{roll!r} is one die of this pool, showing its total, as pool(1, {roll!r}) "
                    "says. For separate dice, give each kind on its own."
                )
        else:
            members.append((as_roll(roll), 1 if count is None else count))
        count = None
    if count is not None:
        raise ValueError(f'Each number must be followed by dice, as in pool({count}, "d6")')
    return DicePool(members)


@contextlib.contextmanager
def _reading(notation: str) -> Iterator[Node]:
    """The tree of some notation. A `ValueError` in working it out is told as that notation's."""
    if not isinstance(notation, str):
        raise ValueError(f"notation must be text, not {notation!r}. {_EXAMPLES}")
    if len(notation) > _LONGEST:
        raise ValueError(f"notation must be at most {_LONGEST} characters long")
    try:
        parser = _parsed(notation)
        costs = [*_costs(parser.tree), (0, 0)]
        check_size(repr(notation), *(sum(each) for each in zip(*costs, strict=True)))
        yield parser.tree
    except (ValueError, TypeError) as cause:
        ending = "" if str(cause).endswith("?") else "."
        raise ValueError(
            f"Cannot read the dice {notation!r}: {cause}{ending} {_EXAMPLES}"
        ) from None
    for doubt in [*parser.doubts, *_as_a_range(parser.tree)]:
        slips.warn(f"In {notation.strip()!r}, {doubt[0].lower()}{doubt[1:]}")


def _as_a_range(tree: Node) -> Iterator[str]:
    match tree:
        case Apply("+", (int(low), Apply("-", (int(high),)), *_)) if low < high and not [
            *_costs(tree)
        ]:
            yield (
                "the dash is read as a subtraction, with no dice: for a range, name the dice, such "
                f"as 2d6 for 2-12, or d{high - low + 1}{low - 1:+} for equal chances."
            )


def _costs(node: Node) -> Iterator[tuple[int, int]]:
    """For each group of dice, about how many outcomes and bits it takes."""
    if isinstance(node, Dice):
        count, sides = (
            node.number if isinstance(node.number, int) else 1,
            node.faces[-1] - node.faces[0] + 1,
        )
        kept = min([count, *(m.number for m in node.modifiers if m.kind in ("kh", "kl"))])
        counted = any(m.kind == "count" for m in node.modifiers)
        yield (
            (count + sides, count * sides.bit_length())
            if counted
            else uniform.effort(count, sides, kept)
        )
        yield from _costs(node.number)
    elif not isinstance(node, int):
        for part in node.items if isinstance(node, Group) else node.arguments:
            yield from _costs(part)


def _apart(node: Node) -> list[tuple[Any, int]]:
    """The single dice of plain dice or of a sum of them, each showing its total; or else none."""
    if isinstance(node, Apply) and node.name == "+":
        parts = list(map(_apart, node.arguments))
        return [each for part in parts for each in part] if all(parts) else []
    if not isinstance(node, Dice) or not isinstance(node.number, int):
        return []
    if any(each.kind in (*KEEPS, "count") for each in node.modifiers):
        return []
    return [(modifiers.total(1, node.faces, node.modifiers), node.number)]


class _Share(NamedTuple):
    """A roll over a whole number. Endless rolls have whole outcomes, so they are divided last."""

    odds: Any
    over: int = 1


def _odds(node: Node) -> Any:
    odds, over = _share(node)
    if over > 1 and isinstance(odds, Endless):
        raise ValueError("divided exploding dice must be rounded, as in floor(2d6!/2)")
    return odds / over if over > 1 else odds


def _share(node: Node) -> _Share:
    if isinstance(node, int):
        return _Share(Distribution({node: 1}))
    if isinstance(node, Dice):
        counts = _odds(node.number)
        for count in counts if isinstance(counts, Distribution) else [None]:
            checks.whole("the number of dice", count, 0)
        if len(counts) > 1:
            check_size("This roll", len(counts) ** 2 * 20 * (node.faces[-1] + 9), max(counts) * 3)
        total = functools.partial(modifiers.total, faces=node.faces, modifiers=node.modifiers)
        return _Share(combine(total, counts) if len(counts) > 1 else total(*counts))
    if isinstance(node, Group):
        return _Share(_group(node))
    if node.name in ("*", "/"):
        return _product(node)
    shares = list(map(_share, node.arguments))
    over = math.lcm(*(share.over for share in shares))
    first, *others = rolls = [x * (over // n) if over > n else x for x, n in shares]
    if node.name in COMPARISONS:
        return _Share(_compared(first - others[0], Modifier("count", 0, node.name)))
    if node.name in ("floor", "ceil", "round"):
        halves = {"floor": 0, "ceil": 2 * over - 1, "round": over}[node.name]
        return _Share((first * 2 + halves) // (2 * over) if over > 1 else first)
    if node.name in ("min", "max"):
        both = DicePool((roll, 1) for roll in rolls)
        return _Share(both.highest() if node.name == "max" else both.lowest(), over)
    if node.name == "+":
        return _Share(functools.reduce(operator.add, rolls), over)
    return _Share(abs(first) if node.name == "abs" else -first, over)


def _compared(difference: Any, test: Modifier) -> Distribution:
    chances = difference.at_most(-1), difference.chance(0), difference.at_least(1)
    p = sum(chance for sign, chance in enumerate(chances, -1) if test.test(sign))
    return Distribution({1: p, 0: 1 - p})


def _product(node: Apply) -> _Share:
    (a, a_over), (b, b_over) = map(_share, node.arguments)
    if node.name == "/":
        if [*_costs(node.arguments[1])]:
            raise ValueError(
                "nothing can be divided by dice. For a loss such as 0/1d6, ask each side"
            )
        if (divisor := Fraction(next(iter(b)), b_over)) == 0:
            raise ValueError("it divides by 0")
        b, b_over = Distribution({(1 / divisor).numerator: 1}), (1 / divisor).denominator
    return _Share(a * b, a_over * b_over)


def _group(node: Group) -> Any:
    only, *others = node.items
    if not others and isinstance(only, Dice) and not any(m.kind == "count" for m in only.modifiers):
        return _odds(only._replace(modifiers=only.modifiers + node.modifiers))
    if not node.modifiers:
        return functools.reduce(operator.add, map(_odds, node.items))
    members = [] if others else _apart(only)
    if members and any(m.kind in ("explode", "once") for x in only.arguments for m in x.modifiers):  # type: ignore[union-attr]
        raise ValueError("in a group that adds dice, explode them with !!")
    if not others and not members and _several(only):
        raise ValueError("a group of one must hold only dice. To test its total, use ( ) for { }")
    return modifiers.of_pool(
        DicePool(members or ((_odds(x), 1) for x in node.items)), node.modifiers
    )


def _several(node: Node) -> bool:
    """Whether more than one die is rolled."""
    if isinstance(node, Dice):
        return node.number != 1
    parts = (
        () if isinstance(node, int) else node.items if isinstance(node, Group) else node.arguments
    )
    return any(map(_several, parts)) or len([*_costs(node)]) > 1
