"""The modules of `odds` stand in one order, and each imports only those before it."""

import ast
import re
from pathlib import Path

import pytest

from rpgrules import odds
from rpgrules.odds import language

PACKAGES = [odds, language]


def order(package):
    """The modules that a package's docstring lists."""
    return re.findall(
        r"\w+", " ".join(re.findall(r"^    (\w+(?:, \w+)*)  ", package.__doc__, re.M))
    )


def modules(package):
    """The files of each module or folder in a package."""
    folder = Path(package.__file__).parent
    return {
        path.stem: [path] if path.is_file() else list(path.glob("*.py"))
        for path in folder.glob("[a-z]*")
    }


def imported(path):
    """The dotted names that a module imports anywhere: in a function, or only for its types."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_the_package_lists_every_module(package):
    assert sorted(order(package)) == sorted(modules(package))


@pytest.mark.parametrize(
    ("package", "module"), [(package, module) for package in PACKAGES for module in order(package)]
)
def test_imports_point_one_way(package, module):
    names = [name for path in modules(package)[module] for name in imported(path)]
    home = f"{package.__name__}."
    siblings = {name.removeprefix(home).split(".")[0] for name in names if name.startswith(home)}
    assert siblings <= set(order(package)[: order(package).index(module) + 1])
    assert "importlib" not in {name.split(".")[0] for name in names}


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_hands_nothing_to_its_modules(package):
    assert len(ast.parse(Path(package.__file__).read_text(encoding="utf-8")).body) == 1
