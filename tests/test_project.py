"""How the package and its Binder set-up hang together."""

import json
import re
import subprocess
import sys
import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import rpgrules

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_importing_loads_no_heavy_library():
    code = "import sys, rpgrules.systems; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "pandas", "ipywidgets", "scipy"} & set(loaded)


@pytest.mark.slow
def test_a_forecast_of_a_games_size_loads_no_numpy():
    code = (
        "import sys; from rpgrules.systems import fatigue_4e\n"
        "fatigue_4e.adventure(14, rounds=4, encounters=4, spare_surges=1, days=7).best('actions')\n"
        "print(*sys.modules)"
    )
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.slow
def test_exact_plans_need_neither_numpy_nor_scipy():
    code = (
        "import sys; sys.modules.update(numpy=None, scipy=None); from rpgrules import End, Game\n"
        "def walk(at, table):\n"
        "    at += table.choose('pace', [1]) * table.roll({1: 1, -1: 1})\n"
        "    return at if 0 < at < 100 else End(at)\n"
        "print(Game(walk, 25).best(ending=100).value)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "1/4"


def test_the_readme_rule_gives_the_figures_in_its_picture():
    readme, names = (ROOT / "README.md").read_text(encoding="utf-8"), {}
    rule, sliders = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    *setup, call = rule.splitlines()
    exec("\n".join([*setup, f"report = {call}", sliders]), names)

    def by_hand(spells, strain=0, left=6):
        """The best average damage, and its chance of burning out. A spell is (d6s, strain)."""
        if not left:
            return 0, 0
        plays = []
        for sixes, added in spells:
            safe = Fraction(20 - strain - added, 20)
            damage, burnt = by_hand(spells, strain + added, left - 1)
            plays.append((safe * (Fraction(7, 2) * sixes + damage), 1 - safe + safe * burnt))
        return max(plays)

    best, burnt = by_hand([(1, 0), (2, 2), (4, 3)])
    bolts, _ = by_hand([(2, 2)])
    assert names["report"].skill["best"] == names["damage"]().mean() == best
    assert [each.subject for each in names["report"].findings] == [("spell", "bolt")]
    page, caption = " ".join(repr(names["report"]).split()), re.search(r"!\[(.*?)\]", readme)[1]
    for figure in f"from {float(best):.2f} to {float(bolts):.2f}", f"{float(burnt):.2%}":
        assert figure in page and figure in caption


def test_the_docs_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_public_name_exists():
    assert all(hasattr(rpgrules, name) for name in rpgrules.__all__)


def test_binder_pins_every_dependency_at_an_allowed_version():
    pins = dict(pin.split("==") for pin in (ROOT / "binder/requirements.txt").read_text().split())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier


def test_binder_opens_on_the_start_page():
    layout = json.loads((ROOT / "binder/workspace.json").read_text())["data"]
    opened = layout[layout["layout-restorer:data"]["main"]["current"]]["data"]["path"]
    assert ROOT / opened == min((ROOT / "notebooks").glob("*.ipynb"))
