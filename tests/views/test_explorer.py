import dataclasses
import enum
import html
from fractions import Fraction

import ipywidgets
import pytest

from rpgrules import d, dice, explore


def roll(sides, bonus=1, double=False):
    return d(sides) * (1 + double) + bonus


def test_each_kind_of_value_gets_its_control():
    controls = explore(roll, sides=[4, 6], bonus=range(5), double=False).controls
    kinds = [ipywidgets.Dropdown, ipywidgets.IntSlider, ipywidgets.Checkbox]
    assert list(map(type, controls.values())) == kinds
    assert controls["bonus"].value == 1


def test_numbers_follow_the_slider_while_the_axes_hold_still():
    explorer = explore(roll, sides=range(2, 9), initial={"sides": 4})
    before = explorer._axes.axis(), bytes(explorer._image.value)
    explorer.controls["sides"].value = 8
    assert "12.50%" in repr(explorer) and "12.50%" in explorer._numbers.value
    assert explorer._axes.axis() == before[0] and explorer._image.value != before[1]


def test_switching_to_at_least():
    explorer = explore(roll, sides=4)
    explorer._showing.value = "at least"
    assert "75.00%" in repr(explorer)


def test_an_error_replaces_the_numbers_until_it_is_put_right():
    explorer = explore(roll, sides=range(5))
    explorer.controls["sides"].value = 0
    assert "sides must be" in explorer._numbers.value and "%" not in explorer._numbers.value
    explorer.controls["sides"].value = 4
    assert explorer.error is None and "25.00%" in explorer._numbers.value


def test_it_is_a_picture_and_numbers_without_a_kernel():
    bundle = explore(roll, sides=[4, 6])._repr_mimebundle_()
    assert bundle["image/png"] and "25.00%" in bundle["text/plain"]


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        ({"sides": [4], "bonsu": range(3)}, "bonsu"),
        ({"sides": []}, "at least one value"),
        ({"sides": [4], "initial": {"sides": 5}}, "not among its options"),
        ({"sides": [4], "labels": {"side": "Die"}}, "not a control"),
    ],
)
def test_controls_that_do_not_fit_are_named(controls, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        explore(roll, **controls)


def test_a_grid_and_its_table_lie_the_same_way():
    advice = {"tired": {1: "rest", 2: "rest"}, "fresh": {1: "act", 2: "rest"}}
    shown = repr(explore(lambda: advice, xlabel="Round", legend="Hero")).splitlines()
    assert [line.split() for line in shown] == [
        ["Hero", "/", "Round", "1", "2"],
        ["tired", "rest", "rest"],
        ["fresh", "act", "rest"],
    ]


class Mode(enum.Enum):
    CALM = 1
    WILD = 2


@dataclasses.dataclass(frozen=True)
class Odd:
    scale: float = 2
    share: Fraction = Fraction(1, 3)
    mode: Mode = Mode.CALM


def weighed(rules, die):
    return die.mean() * Fraction(rules.scale) * rules.share * rules.mode.value


def test_floats_fractions_enums_and_dice_get_controls_and_come_back_as_code():
    explorer = explore(weighed, rules=Odd(), die=[dice("d6!"), d(8)])
    assert [label for label, _ in explorer.controls["die"].options] == ["d6!", "d8"]
    for name, value in {"scale": 1.5, "share": 2, "mode": 1}.items():
        explorer.controls[f"rules.{name}"].value = value
    assert repr(explorer).endswith("8.4")  # 4.2 * 1.5 * 2/3 * 2
    explorer._export.value = True
    code = html.unescape(explorer._files.value).rpartition('">')[2].partition("</textarea>")[0]
    names = {"weighed": weighed, "Odd": Odd, "Mode": Mode}
    *imports, call = code.splitlines()
    exec("\n".join(imports), names)
    assert eval(call, names).patches[0].get_height() == 8.4


def test_a_grids_table_says_what_lies_past_an_endless_rolls_edge():
    heading, row = repr(explore(lambda: {"ace": dice("d4!")}, heat=True)).splitlines()
    assert heading.endswith("over 19") and row.endswith("0.10%")  # five 4s: 1 in 1024
