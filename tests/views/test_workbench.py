"""Pinning, formats, exports and controls made from a dataclass."""

import base64
import csv
import dataclasses
import html
import io
import re
from xml.etree import ElementTree

import pytest
from sympy import Rational

from rpgrules import Distribution, d, dice, explore
from rpgrules.systems import recharge

AWKWARD = ["<b>x</b>", "$5 & $6", "=1+1", "удар", "a|b"]


@dataclasses.dataclass(frozen=True)
class HouseRules:
    attack_bonus: int = 2
    damage: str = "d4"
    brutal: bool = dataclasses.field(default=False, metadata={"label": "Brutal hits"})


def hit(rules):
    return dice(rules.damage) * (1 + rules.brutal) + rules.attack_bonus


def both(bonus):
    return {"small": d(4) + bonus, "large": d(6) + bonus}


def files(explorer):
    explorer._export.value = True
    found = re.findall(r'download="[^"]*\.(\w+)" href="[^,]*,([^"]*)"', explorer._files.value)
    return {suffix: base64.b64decode(content) for suffix, content in found}


def code(explorer):
    explorer._export.value = True
    return html.unescape(re.search(r"<textarea.*?>(.*)</textarea>", explorer._files.value, re.S)[1])


def labels(explorer):
    return explorer._rows(None)[0][1:]


def test_a_dataclass_gives_a_control_for_each_field():
    explorer = explore(hit, rules=HouseRules())
    descriptions = [widget.description for widget in explorer.controls.values()]
    assert descriptions == ["Attack bonus", "Damage", "Brutal hits"]
    explorer.controls["rules.damage"].value = " 2D6 "
    assert explorer._rows(None)[1] == ["mean", "9"]


def test_pins_are_labelled_by_what_differs_until_a_reset():
    explorer = explore(hit, rules=HouseRules)
    start = repr(explorer)
    explorer._pin.click()
    explorer.controls["rules.attack_bonus"].value = 3
    assert labels(explorer) == ["Attack bonus: 2", "Attack bonus: 3"]
    assert explorer._rows(None)[1] == ["mean", "4.5", "5.5"]
    explorer._format.value = "1 in N"
    explorer._reset.click()
    assert repr(explorer) == start and not explorer._pins


def test_pinned_numbers_become_named_bars():
    explorer = explore(lambda n: n * n, n=range(5))
    explorer._pin.click()
    explorer.controls["n"].value = 4
    assert explorer._rows(None)[1:] == [["N: 2", "4"], ["N: 4", "16"]]


@pytest.mark.parametrize(
    ("style", "shown"), [("percent", "2.78%"), ("exact fraction", "1/36"), ("1 in N", "1 in 36")]
)
def test_formats(style, shown):
    explorer = explore(dice, notation="2d6")
    explorer._format.value = style
    assert explorer._rows(None)[4] == ["2", shown]


def test_a_long_fraction_is_short_on_screen_and_whole_in_exports():
    explorer = explore(lambda: {1: Rational(1, 10**5000)})
    explorer._format.value = "exact fraction"
    assert "(5001 digits)" in explorer._numbers.value
    assert all(b"1/1" + b"0" * 5000 in files(explorer)[kind] for kind in ("csv", "md"))


def test_awkward_labels_stay_text():
    explorer = explore(lambda: Distribution(dict.fromkeys(AWKWARD, 1)), title="<i>$1 $2</i>")
    assert "<b>" not in explorer._numbers.value and "&lt;b&gt;x" in explorer._numbers.value
    exported = files(explorer)
    rows = list(csv.reader(io.StringIO(exported["csv"].decode("utf-8-sig"))))
    assert sorted(rows[1:]) == sorted([x.replace("=", "'="), "0.2", "1/5"] for x in AWKWARD)
    for escaped in (r"| \<b\>x\</b\> |", r"| \$5 \& \$6 |", r"| a\|b |", "| удар |"):
        assert escaped in exported["md"].decode()
    assert {*AWKWARD, "<i>$1 $2</i>"} <= set(ElementTree.fromstring(exported["svg"]).itertext())
    assert exported["png"].startswith(b"\x89PNG") and "<i>" not in explorer._files.value


@pytest.mark.parametrize(
    ("make", "key", "position"),
    [
        (
            lambda: explore(recharge.uses, die=[4, 6], turns=3, rules=recharge.Rules),
            "rules.target",
            3,
        ),
        (lambda: explore(hit, rules=HouseRules(), showing="at least"), "rules.brutal", True),
        (lambda: explore(both, bonus=range(3)), "bonus", 2),
        (lambda: explore(lambda die, n: die + n, die=d(4), n=[Rational(1, 2), 1]), "n", 1),
    ],
)
@pytest.mark.parametrize("pinned", [False, True])
def test_the_copied_code_draws_the_same_chart(make, key, position, pinned):
    def drawn(ax):
        heights = [bar.get_height() for bar in ax.patches]
        return ax.get_ylabel(), heights, [list(line.get_ydata()) for line in ax.lines]

    explorer = make()
    if pinned:
        explorer._pin.click()
    explorer.controls[key].value = position
    namespace = dict(globals())
    exec(code(explorer).replace("\nplot(", "\nax = plot("), namespace)
    assert drawn(namespace["ax"]) == drawn(explorer._axes)
