"""The bare odds of a tree of notation."""

import functools
import math
import operator
from fractions import Fraction
from typing import NamedTuple

from rpgrules.common import checks
from rpgrules.common.exact import Number, canonical
from rpgrules.common.limits import check_size
from rpgrules.odds import uniform
from rpgrules.odds.arithmetic import (
    BareOdds,
    FaceWeights,
    added,
    gathered,
    mapped,
    multiplied,
    paired,
    settled,
)
from rpgrules.odds.keeping import kept_sum
from rpgrules.odds.language import modifiers
from rpgrules.odds.language.tree import (
    COMPARISONS,
    KEEPS,
    SCORES,
    Apply,
    Dice,
    Group,
    Node,
    all_dice,
    has,
)
from rpgrules.odds.series import Series, either, only, refuse_endless

# A rolled number of dice makes one sum for each number. These bound the terms and bits of them all.
_TERMS_PER_SIDE, _SPARE_SIDES, _BITS_PER_DIE = 20, 9, 3


def check_cost(what: str, tree: Node) -> None:
    """Refuse at once a roll that is far too big."""
    costs = list(map(_cost, all_dice(tree)))
    check_size(what, sum(outcomes for outcomes, _ in costs), sum(bits for _, bits in costs))


def _cost(node: Dice) -> tuple[int, int]:
    """About how many outcomes, of how many bits, some dice take to work out."""
    count = node.number if isinstance(node.number, int) else 1
    sides = node.faces[-1] - node.faces[0] + 1  # len() fails on a range that is long enough
    if has(node.modifiers, "count"):
        return count + sides, count * sides.bit_length()
    kept = min([count, *(m.number for m in node.modifiers if m.kind in ("kh", "kl"))])
    return uniform.effort(count, sides, kept)


def odds_of(node: Node) -> BareOdds:
    """Raises ValueError or TypeError for a roll that cannot be worked out."""
    odds, over = _share(node)
    if over == 1:
        return odds
    if isinstance(odds, Series):
        raise ValueError("divided exploding dice must be rounded: put floor( ) round them")
    return mapped(lambda n: Fraction(n, over) if n % over else n // over, odds)


def constant(node: Node) -> Number:
    """The value of a tree that holds no dice."""
    odds = odds_of(node)
    assert not isinstance(odds, Series)
    return canonical(*odds)


def single_dice(node: Node) -> list[tuple[BareOdds, int]]:
    """The single dice of plain dice or of a sum of them, each showing its total; or else none."""
    if isinstance(node, Apply) and node.name == "+":
        parts = list(map(single_dice, node.arguments))
        return [each for part in parts for each in part] if all(parts) else []
    if not isinstance(node, Dice) or not isinstance(node.number, int):
        return []
    if has(node.modifiers, *KEEPS, *SCORES) or any(each.most for each in node.modifiers):
        return []
    return [(odds_of(node._replace(number=1)), node.number)]


class _Share(NamedTuple):
    """A roll of whole numbers, over a whole number. It is a `Series` only if it is endless."""

    odds: BareOdds
    over: int = 1


def _share(node: Node) -> _Share:
    if isinstance(node, int):
        return _Share({node: 1})
    if isinstance(node, Dice):
        return _Share(settled(_total(node)))
    if isinstance(node, Group):
        odds = settled(_group(node))
        if isinstance(odds, Series):
            return _Share(odds)
        over = math.lcm(*(total.denominator for total in odds))
        return _Share(mapped(lambda total: int(total * over), odds), over)
    if node.name in ("*", "/"):
        return _product(node)
    shares = list(map(_share, node.arguments))
    over = math.lcm(*(share.over for share in shares))
    rolls = [multiplied(x, {over // n: 1}) if over > n else x for x, n in shares]
    match node.name, rolls:
        case "+" | "inline", _:
            return _Share(functools.reduce(added, rolls), over)
        case "-", [roll]:
            return _Share(multiplied(roll, {-1: 1}), over)
        case "abs", [roll]:
            return _Share(abs(roll) if isinstance(roll, Series) else mapped(abs, roll), over)
        case "min" | "max", _:
            place = 0 if node.name == "min" else len(rolls) - 1
            return _Share(kept_sum([(roll, 1) for roll in rolls], place, place + 1), over)
        case "%", [a, b]:
            return _Share(_remainder(a, b), over)
        case _, [a, b]:
            return _Share(_compared(added(a, multiplied(b, {-1: 1})), node.name))
    return _Share(_rounded(rolls[0], over, node.name))


def _total(node: Dice) -> Series:
    if isinstance(node.number, int):
        return modifiers.total(node.number, node.faces, node.modifiers)
    counts = odds_of(node.number)
    if isinstance(counts, Series):
        if has(node.modifiers, *KEEPS) or any(each.most for each in node.modifiers):
            raise ValueError("dice cannot be kept, dropped or limited if their number explodes")
        return counts.of_rolls(modifiers.total(1, node.faces, node.modifiers).cancelled())
    for count in sorted(counts):
        checks.whole("the number of dice", canonical(count), 0)
    if len(counts) > 1:
        terms = len(counts) ** 2 * _TERMS_PER_SIDE * (node.faces[-1] + _SPARE_SIDES)
        check_size("This roll", terms, max(counts) * _BITS_PER_DIE)
    cases = (modifiers.total(n, node.faces, node.modifiers).weighted(w) for n, w in counts.items())
    return either(cases).normalised()


def _product(node: Apply) -> _Share:
    (a, a_over), (b, b_over) = map(_share, node.arguments)
    if node.name == "/":
        if all_dice(node.arguments[1]) or isinstance(b, Series):
            raise ValueError(
                "nothing can be divided by dice. For a loss such as 0/1d6, ask each side"
            )
        (divisor,) = b
        if divisor == 0:
            raise ValueError("it divides by 0")
        factor = Fraction(b_over, divisor)
        b, b_over = {factor.numerator: 1}, factor.denominator
    return _Share(multiplied(a, b), a_over * b_over)


def _remainder(a: BareOdds, b: BareOdds) -> FaceWeights:
    if isinstance(a, Series) or isinstance(b, Series):
        refuse_endless("A remainder")
    if min(a) < 0 or min(b) <= 0:
        raise ValueError("% needs a number that is 0 or more, and then one above 0")
    return gathered(paired(operator.mod, a, b))


def _compared(difference: BareOdds, comparison: str) -> FaceWeights:
    if isinstance(difference, Series):  # only its sign matters
        below, up_to = difference.at_most(-1), difference.at_most(0)
        difference = (only(-1, below) + only(0, up_to - below) + only(1, 1 - up_to)).weights()
    return mapped(lambda n: int(COMPARISONS[comparison](n, 0)), difference)


def _rounded(odds: BareOdds, over: int, rounding: str) -> BareOdds:
    """A roll divided by `over`. Each rounding is a floor after a lift, but a cut is towards 0."""
    lift = {"floor": 0, "ceil": over - 1, "round": over // 2, "cut": 0}[rounding]
    if not isinstance(odds, Series):
        return mapped(
            lambda n: -(-n // over) if rounding == "cut" and n < 0 else (n + lift) // over, odds
        )
    if rounding == "cut" and (odds.low is None or odds.low < 0):
        refuse_endless("Cutting off fractions")
    return settled(odds.shifted(lift).floored(over)) if over > 1 else odds


def _group(node: Group) -> BareOdds:
    if not node.each_die:
        return modifiers.of_totals([(odds_of(item), 1) for item in node.items], node.modifiers)
    (only,) = node.items
    terms = only.arguments if isinstance(only, Apply) and only.name == "+" else (only,)
    rolled = tuple(term for term in terms if all_dice(term))
    bonus = sum(constant(term) for term in terms if not all_dice(term))
    if bonus and has(node.modifiers, *KEEPS):
        raise ValueError("a number cannot be kept or dropped with dice. Add it after the group")
    # A bonus goes to each die, which comes to the same as lowering each target.
    bonus = checks.whole("what is added to each die", bonus)
    tests = tuple(
        each._replace(faces=tuple((comparison, n - bonus) for comparison, n in each.faces))
        for each in node.modifiers
    )
    first, *others = rolled
    if isinstance(first, Dice) and not others and not has(first.modifiers, *SCORES):
        return _total(first._replace(modifiers=first.modifiers + tests))
    members = single_dice(Apply("+", rolled))
    if not members:
        raise ValueError("a group of one must only add plain dice and numbers")
    if any(has(each.modifiers, *modifiers.ADDS_DICE) for each in all_dice(only)):
        raise ValueError("in a group that adds dice, explode them with !!")
    return modifiers.of_totals([(die, n) for die, n in members if n], tests)
