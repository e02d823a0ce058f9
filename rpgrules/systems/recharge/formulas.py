"""Closed forms for one ability, used whenever it is ready. The tests hold them to the game."""

import sympy

from rpgrules import Odds, checks
from rpgrules.common.exact import Number, is_formula, ratio
from rpgrules.common.limits import check_size
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.waiting import Waiting
from rpgrules.systems.recharge.rules import Rules


def recharge_chance(die: Number, rules: Rules = Rules()) -> Number:
    """The chance that one roll ends Depleted.

    A symbol for `die` gives the formula, which holds for dice that can reach the target.
    """
    die = checks.whole_or_symbol("die", die, 1)
    faces = die - checks.instance("rules", rules, Rules).target + 1
    return ratio(faces if is_formula(die) else max(faces, 0), die)


def downtime(die: Number, rules: Rules = Rules()) -> Odds:
    """Whole turns lost after a use: 0, 1, 2 and so on, with no cut-off."""
    return Waiting(recharge_chance(die, rules))


def uses(die: Number, turns: int, rules: Rules = Rules()) -> Distribution:
    """Uses in a fight, for a character who starts ready, never holds back and never dodges.

    Every turn ends with a roll of the same die, so each turn after the first has a use with the
    recharge chance, whatever happened before.
    """
    p = recharge_chance(die, rules)
    rolls = checks.whole("turns", turns, 0) - 1
    if rolls < 0:
        return Distribution({0: 1})
    hit, faces = sympy.fraction(p)
    check_size("So long a fight", turns, turns * (64 if is_formula(p) else int(faces).bit_length()))
    return Distribution(
        {
            1 + k: sympy.binomial(rolls, k) * hit**k * (faces - hit) ** (rolls - k)
            for k in range(rolls + 1)
        }
    )
