"""Advice laid out by one or two facts of the situation."""

import difflib
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from rpgrules.advice.cells import AdviceCell, word
from rpgrules.advice.decisions import AdviceRow
from rpgrules.common.exact import canonical, is_number
from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief, text_table

Field: TypeAlias = str | Callable[..., Any]
"""The name of a fact, or a function whose arguments are named after facts."""
Where: TypeAlias = Mapping[str, Any] | Callable[..., Any] | None
Names: TypeAlias = Mapping[Any, Any] | Callable[[Any], Any] | None

_SEVERAL = (list, range, set)  # a tuple is one value, as a state's field may be
_MOST_LISTED = 8  # values in a message


@dataclass(frozen=True, repr=False)
class AdviceGrid:
    """What `Plan.grid` returns. `grid[x, y]` is a cell, or `grid[x]` if it has one row."""

    across: str
    down: str
    rows: dict[Any, dict[Any, AdviceCell | None]]
    """Every row has every column, in order."""

    def __getitem__(self, place: Any) -> AdviceCell | None:
        x, y = (place, "") if list(self.rows) == [""] else place
        return self.rows[y][x]

    def __repr__(self) -> str:
        corner = " / ".join(filter(None, (self.down, self.across)))
        heading = [corner, *(brief(x, str) for x in next(iter(self.rows.values())))]
        body = [
            [brief(y, str), *(repr(cell) if cell else "" for cell in row.values())]
            for y, row in self.rows.items()
        ]
        return text_table([heading, *body])


def grid(
    rows: Iterable[AdviceRow],
    across: Field,
    down: Field | None = None,
    *,
    where: Where = None,
    names: Names = None,
    blank: str = "",
    aim: str = "",
    fixed: Mapping[str, Any] | None = None,
) -> AdviceGrid:
    """The rows' advice in a grid. `Plan.grid` documents the arguments."""
    rows = list(rows)
    if not rows:
        raise ValueError("This plan meets no decision, so it has no advice to chart")
    known = list(dict.fromkeys(name for row in rows for name in row.facts))
    x_of, y_of = _Reader(across, known), _Reader((lambda: "") if down is None else down, known)
    wanted = {**(fixed or {}), **(where if isinstance(where, Mapping) else {})}
    wanted = {_fact_named(name, known): value for name, value in wanted.items()}
    keeps = _Reader(where if callable(where) else lambda: True, known)

    places: dict[tuple[Any, Any], list[AdviceRow]] = {}
    for row in _with_facts(rows, wanted):
        if all(reader.fits(row.facts) for reader in (x_of, y_of, keeps)) and keeps(row.facts):
            places.setdefault((x_of(row.facts), y_of(row.facts)), []).append(row)
    if not places:
        needed = dict.fromkeys([*x_of.facts, *y_of.facts, *keeps.facts, *wanted])
        passes = " and passes `where`" if callable(where) else ""
        raise ValueError(f"No decision has all of the fields {_listed(needed)}{passes}")

    name = _namer(names)
    cells = {place: _cell(group, name, aim) for place, group in places.items()}
    xs = _in_order([x for x, _ in cells], wanted.get(x_of.name))
    ys = _in_order([y for _, y in cells], wanted.get(y_of.name))
    empty = AdviceCell((blank,)) if blank else None
    filled = {y: {x: cells.get((x, y), empty) for x in xs} for y in ys}
    return AdviceGrid(x_of.title, y_of.title, filled)


class _Reader:
    """Gets a field's value from a row's facts."""

    def __init__(self, field: Field, known: list[str]) -> None:
        self._function: Callable[..., Any]
        if isinstance(field, str):
            self.name = self.title = _fact_named(field, known)
            self.facts = [self.name]
            self._function = lambda value: value
        elif callable(field):
            arguments = inspect.signature(field).parameters.values()
            self.name, self.title = "", getattr(field, "__name__", "").replace("<lambda>", "")
            self.facts = [_fact_named(x.name, known) for x in arguments if x.default is x.empty]
            self._function = field
        else:
            raise TypeError(
                f"A grid goes by the name of a field, or a function of fields, not {brief(field)}. "
                f"The fields are {_listed(known)}. To fix one, write where={{name: value}}"
            )

    def fits(self, facts: Mapping[str, object]) -> bool:
        return all(name in facts for name in self.facts)

    def __call__(self, facts: Mapping[str, object]) -> Any:
        return _plain(self._function(*(facts[name] for name in self.facts)))


def _plain(value: object) -> Any:
    """A value that can be looked up, and is the same however its number was typed."""
    return canonical(key_of(value))


def _as_argument(fact: str) -> str:
    """The name as Python can spell it: marks_seen for "marks (seen)"."""
    return re.sub(r"\W+", "_", fact).strip("_")


def _fact_named(name: str, known: list[str]) -> str:
    if name in known:
        return name
    for fact in known:
        if _as_argument(fact) == _as_argument(name):
            return fact
    close = difflib.get_close_matches(name.lower(), known, 1)
    hint = "".join(f"Did you mean {fact!r}? " for fact in close)
    fields = ", ".join(map(repr, known))
    raise ValueError(f"The plan's decisions have no field {name!r}. {hint}They have {fields}")


def _listed(values: Collection[object]) -> str:
    shown = [brief(value) for value in list(values)[:_MOST_LISTED]]
    return ", ".join(shown) + (" and more" if len(values) > _MOST_LISTED else "")


def _with_facts(rows: list[AdviceRow], wanted: Mapping[str, Any]) -> list[AdviceRow]:
    """The rows in which each fact has its wanted value, or one of them."""
    asked = []
    for name, value in wanted.items():
        if inspect.isfunction(value):
            test = f"where=lambda {_as_argument(name)}: ..."
            raise TypeError(f"{name} takes a value, a list or a range. For a test, write {test}")
        accepted = set(map(_plain, [value, *value] if isinstance(value, _SEVERAL) else [value]))
        having = [(_plain(row.facts[name]), row) for row in rows if name in row.facts]
        _refuse_misspelt(name, accepted, {fact for fact, _ in having})
        rows = [row for fact, row in having if fact in accepted]
        asked.append(f"{name}={brief(value)}")
        if not rows:
            there = _in_order([fact for fact, _ in having])
            instead = f"{name} is one of {_listed(there)}" if there else f"they have no {name}"
            raise ValueError(
                f"No decision has {' and '.join(asked)}: {instead}. "
                "With everywhere=True, a grid also has the decisions that only other play leads to"
            )
    return rows


def _refuse_misspelt(name: str, accepted: set[Any], there: set[Any]) -> None:
    """A word that never comes up is let through, unless it is nearly one that does."""
    others = [fact for fact in there - accepted if isinstance(fact, str)]
    for typed in accepted - there:
        close = difflib.get_close_matches(typed, others, 1, 0.8) if isinstance(typed, str) else []
        if close:
            raise ValueError(f"No decision has {name}={typed!r}. Did you mean {close[0]!r}?")


def _in_order(values: list[Any], asked: object = None) -> list[Any]:
    """An axis: as it was `asked` for, or else with numbers rising and words as they come."""
    if isinstance(asked, list | range):
        return list(dict.fromkeys([*map(_plain, asked), *values]))
    values = list(dict.fromkeys(values))
    return sorted(values) if all(map(is_number, values)) else values


def _namer(names: Names) -> Callable[[Any], str]:
    if names is None:
        return word
    if isinstance(names, Mapping):
        return lambda option: word(names.get(option, option))
    if callable(names):
        return lambda option: word(names(option))
    raise TypeError(f"names must be a dict of option to word, or a function, not {brief(names)}")


def _cell(group: list[AdviceRow], name: Callable[[Any], str], aim: str) -> AdviceCell:
    """What is best in all the decisions of one cell."""
    cells = [AdviceCell.of(row.advice, name, aim) for row in group]
    shared = AdviceCell.shared(cells)
    if shared is None:
        raise ValueError(_disagreement([row.facts for row in group], cells))
    return shared


def _disagreement(situations: list[dict[str, object]], cells: list[AdviceCell]) -> str:
    """Two decisions of one cell that are as alike as can be, but want different things."""
    first, cell = min(zip(situations, cells, strict=True), key=lambda pair: pair[1].is_tie)

    def differences(other: dict[str, object]) -> list[str]:
        return [name for name in first | other if repr(first.get(name)) != repr(other.get(name))]

    pairs = list(zip(situations, cells, strict=True))
    rivals = [(facts, each) for facts, each in pairs if not AdviceCell.shared([cell, each])]
    rivals = rivals or [(facts, each) for facts, each in pairs if each.best != cell.best]
    other, rival = min(rivals, key=lambda pair: len(differences(pair[0])))
    names = differences(other)
    ours, theirs = (
        ", ".join(f"{_as_argument(name)}={brief(facts[name])}" for name in names if name in facts)
        for facts in (first, other)
    )
    return (
        f"A cell of this grid stands for decisions that disagree: '{cell}' is best at "
        f"{ours or 'one'}, and '{rival}' at {theirs or 'another'}. Put {_listed(names)} on an "
        f"axis, or keep to one case by adding {ours or theirs}"
    )
