import itertools

import sympy

from rpgrules import d
from rpgrules.systems.tactical_points import overextension_chance


def test_the_formula_is_a_d20_check():
    debt, skill = sympy.symbols("debt skill")
    formula = overextension_chance(debt, skill)
    for owed, bonus in itertools.product(range(1, 8), range(-1, 30, 3)):
        assert formula.subs({debt: owed, skill: bonus}) == (d(20) + bonus).at_least(10 + 4 * owed)
