"""The modules of `odds` stand in one order, and each imports only those before it."""

import ast
import re
from pathlib import Path

import pytest

from rpgrules import odds

MODULES = {path.stem: path for path in Path(odds.__file__).parent.glob("[a-z]*.py")}
ORDER = re.findall(r"\w+", " ".join(re.findall(r"^    (\w+(?:, \w+)*)  ", odds.__doc__, re.M)))


def imported(path):
    """The dotted names that a module imports anywhere: in a function, or only for its types."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_package_lists_every_module():
    assert sorted(ORDER) == sorted(MODULES)


@pytest.mark.parametrize("module", sorted(MODULES))
def test_imports_point_one_way(module):
    names = [name.split(".") for name in imported(MODULES[module])]
    siblings = {name[2] for name in names if name[:2] == ["rpgrules", "odds"]}
    assert siblings <= set(ORDER[: ORDER.index(module)])
    assert "importlib" not in {name[0] for name in names}
