import pytest
import sympy

from rpgrules.systems.recharge import downtime, recharge_chance, uses


def test_a_symbol_gives_the_formula():
    n = sympy.Symbol("n")
    assert recharge_chance(n) == (n - 3) / n
    assert downtime(n).mean() == 3 / (n - 3)
    assert uses(n, 4).mean().subs(n, 8) == sympy.Rational(23, 8)


def test_a_die_too_small_never_recharges():
    assert downtime(3).mean() == sympy.oo
    assert uses(2, 5) == {1: 1}


@pytest.mark.parametrize(("die", "turns", "name"), [(0, 3, "die"), (6, -1, "turns")])
def test_nonsense_is_named(die, turns, name):
    with pytest.raises(ValueError, match=f"{name} must be a whole number"):
        uses(die, turns)
