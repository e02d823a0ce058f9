"""How the package and its Binder set-up hang together."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

import rpgrules

ROOT = Path(__file__).parent.parent


def test_importing_loads_no_heavy_library():
    code = "import sys, rpgrules.systems; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "pandas", "ipywidgets", "scipy"} & set(loaded)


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
