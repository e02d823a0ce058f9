"""The shape of the source: imports point one way, and a type's name has one meaning."""

import ast
import graphlib
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in (ROOT / "rpgrules").rglob("*.py")
    if "systems" not in path.parts
}
LAYERS = ["common", "odds", "advice", "rule", "batch", "model", "solve", "play"]
"""Each imports only itself and those before it."""
STAGES = ["arguments", "measuring", "findings", "fixes", "page"]


def imported(tree):
    """The modules that a module imports anywhere: in a function, or only for types, too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in inner)


def imported_by(package):
    inside = [tree for name, tree in TREES.items() if f"{name}.".startswith(f"rpgrules.{package}.")]
    assert inside
    return {name for tree in inside for name in imported(tree)}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    names = imported_by(layer)
    ours = {f"{name}.".split(".")[1] for name in names if name.startswith("rpgrules")}
    assert ours <= set(LAYERS[: LAYERS.index(layer) + 1])
    assert not {"matplotlib", "ipywidgets"} & {name.split(".")[0] for name in names}


@pytest.mark.parametrize("stage", STAGES[:-1])
def test_a_stage_of_the_playtest_uses_no_later_one(stage):
    later = tuple(f"rpgrules.design.playtest.{x}" for x in STAGES[STAGES.index(stage) + 1 :])
    assert [
        name for name in imported_by(f"design.playtest.{stage}") if name.startswith(later)
    ] == []


@pytest.mark.parametrize("stage", ["findings", "fixes", "page"])
def test_only_measuring_solves_a_playtests_game(stage):
    engine = "rpgrules.model.", "rpgrules.solve.", "rpgrules.batch."
    used = {name for name in imported_by(f"design.playtest.{stage}") if name.startswith(engine)}
    assert used <= {"rpgrules.solve.best.goals"}


def test_no_module_imports_itself_by_way_of_others():
    graph = {name: set(imported(tree)) & TREES.keys() for name, tree in TREES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(TREES)


def type_names(tree):
    for node in tree.body:
        target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
        name = node.name if isinstance(node, ast.ClassDef) else getattr(target, "id", "")
        if name[:1].isupper() and not name.isupper():
            yield name


def test_no_type_name_is_defined_twice():
    counts = Counter(name for tree in TREES.values() for name in type_names(tree))
    assert [name for name, count in counts.items() if count > 1] == []
