from fractions import Fraction

import icepool
import numpy
import pytest
import sympy
from sympy import Rational

from rpgrules import Distribution, TooLarge, d, dice


def test_answers_are_sympy_rationals():
    attack = dice("2d6+3")
    answers = [attack.at_least(10), attack.at_most(5), attack.chance(99), attack.variance()]
    assert answers == [Rational(7, 12), Rational(1, 36), 0, Rational(35, 6)]
    assert all(isinstance(answer, Rational) for answer in answers)


def test_a_float_means_the_decimal_typed():
    odds = Distribution({"hit": 0.55, "miss": numpy.float64(0.45)})
    assert odds == {"hit": Rational(11, 20), "miss": Rational(9, 20)}
    assert (d(2) * 0.1).chance(Fraction(1, 5)) == Rational(1, 2)
    assert d(20).quantile(0.55) == 11


def test_it_is_an_immutable_hashable_mapping():
    odds = Distribution({2: 2, 1: 2, 3: 0})
    assert list(odds) == [1, 2]
    assert {odds: "coin"}[d(2)] == "coin"
    with pytest.raises(TypeError):
        odds[1] = 0


def test_icepool_dice_are_weights():
    assert Distribution(3 @ icepool.d6) == dice("3d6")


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a // b,
        lambda a, b: a % b,
        lambda a, b: abs(10 - 2 * a + -b),
        lambda a, b: 12 // a + b**2,
        lambda a, b: a * 1000000000 + b,
    ],
)
def test_arithmetic_matches_icepool(formula):
    assert formula(d(8), d(6)) == Distribution(formula(icepool.d8, icepool.d6))


def test_division_is_exact():
    assert (d(3) / 3).mean() == Rational(2, 3)


def test_map_given_and_quantile():
    assert d(6).map(lambda x: x > 4).chance(True) == Rational(1, 3)
    assert d(6).given(lambda x: x > 4).mean() == Rational(11, 2)
    assert [d(6).quantile(q) for q in (0, 0.5, 0.51, 1)] == [1, 3, 4, 6]


def test_symbolic_weights_give_formulas():
    p = sympy.Symbol("p")
    coin = Distribution({0: 1 - p, 1: p})
    assert (coin + coin).mean() == 2 * p


def test_conversions():
    assert d(6).to_scipy().mean() == pytest.approx(3.5)
    assert d(2).to_frame().values.tolist() == [[n, Rational(1, 2), "50.00%"] for n in (1, 2)]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Distribution({}), "at least one outcome"),
        (lambda: Distribution({1: -1}), "weight of 1 must be a number, 0 or more"),
        (lambda: Distribution({1: float("nan")}), "weight of 1"),
        (lambda: d(0), "sides must be a whole number, 1 or more"),
        (lambda: d(2.5), "sides"),
        (lambda: d(6).quantile(50), "q must be a number from 0 to 1"),
        (lambda: d(6).given(lambda x: x > 6), "holds for none"),
    ],
)
def test_nonsense_is_named(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_words_have_no_mean():
    with pytest.raises(TypeError, match="'hit' is not"):
        Distribution({"hit": 1}).mean()


def test_a_huge_product_is_refused():
    with pytest.raises(TooLarge):
        d(5000) * d(5000)


def test_display_has_percentages_and_fractions_and_keeps_text():
    odds = Distribution({"<b>x</b>": 1, "y": 2})
    assert "33.33%" in repr(odds) and "1/3" in repr(odds)
    assert "&lt;b&gt;x" in odds._repr_html_()


def test_display_copes_with_more_digits_than_python_prints():
    odds = Distribution({0: 1, 1: 7**6000})
    assert "(5071 digits)" in repr(odds) and ">99.99%" in repr(odds)
    assert len(str(odds[0])) == 5073 and "approx" in odds[0]._repr_latex_()
    assert {odds[0]} == {Rational(1, 7**6000 + 1)}


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        (lambda: d(20) >= 10, "table.roll"),
        (lambda: max(d(6), d(8)), "table.roll"),
        (lambda: d(20).at_least(d(20)), "table.roll"),
        (lambda: d(6).chance(lambda face: face > 4), r"map\(test\)"),
        (lambda: dice("d6!") / 2, "capped"),
        (lambda: d(6) ** d(100) ** d(100), "dice limit"),
    ],
)
def test_a_likely_slip_gets_a_hint(slip, hint):
    with pytest.raises((TypeError, ValueError, TooLarge), match=hint):
        slip()
