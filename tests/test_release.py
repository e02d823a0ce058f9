"""Every call that was released keeps working.

`released.json` is what `surface()` gave at the release. Add to it at each release, and never take
from it.
"""

import json
from pathlib import Path

import pytest
from surface import surface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))


def accepts(now, before):
    """Whether every call that fitted the arguments `before` means the same to those `now`."""
    by_place = [each for each in before if not each.startswith("*")]
    added = [each for each in now if each not in before]
    return (
        now[: len(by_place)] == by_place
        and set(before) <= set(now)
        and all("=" in each or each.startswith("**") for each in added)
    )


def test_every_released_name_and_argument_is_still_there():
    now = surface()
    assert [name for name in RELEASED if name not in now] == []
    changed = {
        name: now[name]
        for name, before in RELEASED.items()
        if before is not None and not accepts(now[name] or [], before)
    }
    assert changed == {}


@pytest.mark.parametrize(
    ("now", "fine"),
    [
        (["a", "b=1", "c=2", "*,k=0", "*,new=1"], True),
        (["a", "c=2", "b=1", "*,k=0"], False),
        (["a", "b=2", "*,k=0"], False),
        (["renamed", "b=1", "*,k=0"], False),
        (["a", "b=1"], False),
        (["a", "b=1", "*,k=0", "*,needed"], False),
    ],
)
def test_what_counts_as_a_break(now, fine):
    assert accepts(now, ["a", "b=1", "*,k=0"]) == fine
