import pytest
from sympy import Rational, oo

from rpgrules import TooLarge, d, plot, sweep, tune
from rpgrules.systems import recharge, tactical_points


def test_sweep_is_tidy_and_exact():
    frame = sweep(tactical_points.overextension_chance, debt=range(7), skill=[9, 14])
    assert list(frame) == ["debt", "skill", "value"]
    assert frame.set_index(["debt", "skill"])["value"][2, 9] == Rational(3, 5)
    assert len(plot(frame).lines) == 2
    assert plot(frame).get_ylabel() == "Overextension chance"
    assert len(plot(frame, heat=True).collections) == 1


def test_sweep_spreads_a_distribution_over_rows_and_labels_a_dict():
    frame = sweep(d, sides={"coin": 2, "d3": 3})
    assert frame.values.tolist()[1:3] == [["coin", 2, Rational(1, 2)], ["d3", 1, Rational(1, 3)]]
    assert plot(frame).get_xlabel() == "Outcome"


def test_a_setting_may_be_called_value():
    assert sweep(lambda value: -value, value=[1]).values.tolist() == [[1, -1]]


def test_tune_puts_the_nearest_first_and_the_endless_last():
    found = tune(lambda die: recharge.downtime(die).mean(), target=1, die=range(3, 21))
    assert found.values.tolist()[0] == [6, 1, 0]
    assert found.values.tolist()[-1] == [3, oo, oo]


def test_tune_fits_a_curve():
    def curve(target, bonus):
        return {n: (d(20) + bonus).at_least(target + n) for n in range(5)}

    best = tune(curve, {0: 0.5, 4: 0.25}, target=[15], bonus=range(9)).iloc[0]
    assert (best.bonus, best.miss) == (3, Rational(1, 40))


@pytest.mark.parametrize("run", [sweep, lambda f, **grid: tune(f, target=1, **grid)])
def test_a_failure_names_its_setting(run):
    with pytest.raises(ZeroDivisionError, match="at a=2, b=2"):
        run(lambda a, b: 1 // (a - b), a=[1, 2], b=[2, 3])


def test_nonsense_is_refused():
    with pytest.raises(TooLarge, match="settings"):
        sweep(lambda a: a, a=range(10**12))
    with pytest.raises(TypeError, match="needs a target"):
        tune(d, sides=[4])
    with pytest.raises(TypeError, match=r"mean\(\)"):
        tune(d, target=3, sides=[4])
    with pytest.raises(TypeError, match="do not fit"):
        sweep(d, side=[4])
