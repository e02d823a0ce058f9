"""Faces with symbols on them, and ways of saying which faces are meant."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeAlias

from rpgrules.common import checks
from rpgrules.common.exact import Number, canonical, is_number
from rpgrules.common.reachable_variables import applied
from rpgrules.common.spelling import likely_meant

Outcome: TypeAlias = Any
"""A face, card or result: any hashable value that a user chooses."""
Test = Callable[[Outcome], object]
"""Only the truth of its answer is used."""


@functools.total_ordering
class Icons:
    """The symbols on a face. They add up by name, and one that is absent reads 0.

    Raises AttributeError for a name that no face has, if it looks like a slip for one that is here.

    >>> both = Icons(success=1) + Icons(success=1, threat=2)
    >>> both, both.threat, both.triumph
    (Icons(success=2, threat=2), 2, 0)
    """

    __slots__ = ("_counts",)
    _counts: tuple[tuple[str, int], ...]
    _named: ClassVar[set[str]] = set()
    """Every symbol that has been put on a face, and so is no slip for another."""

    def __init__(self, /, **counts: int) -> None:
        clean = ((name, checks.whole(name, count)) for name, count in sorted(counts.items()))
        self._counts = tuple(pair for pair in clean if pair[1])
        self._named.update(counts)

    def __getattr__(self, name: str) -> int:
        if name.startswith("_"):
            raise AttributeError(name)
        counts = dict(self._counts)
        for meant in () if name in self._named else likely_meant(name, counts):
            raise AttributeError(
                f"No face has the symbol {name!r}. Did you mean {meant!r}? If it is written as "
                f"you meant, name it on some face, even as Icons({name}=0)"
            )
        return counts.get(name, 0)

    def __add__(self, other: object) -> Icons:
        if not isinstance(other, Icons):
            return self if is_number(other) and other == 0 else NotImplemented
        counts, both = dict(self._counts), Icons()
        for name, count in other._counts:
            counts[name] = counts.get(name, 0) + count
        both._counts = tuple(sorted(pair for pair in counts.items() if pair[1]))
        return both

    def __mul__(self, times: int) -> Icons:
        return Icons(**{name: count * times for name, count in self._counts})

    def __neg__(self) -> Icons:
        return self * -1

    def __sub__(self, other: Icons) -> Icons:
        return self + -other

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Icons) and self._counts == other._counts

    def __lt__(self, other: Icons) -> bool:
        return self._counts < other._counts if isinstance(other, Icons) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._counts)

    def __repr__(self) -> str:
        return f"Icons({', '.join(f'{name}={count}' for name, count in self._counts)})"


def ordered(faces: Iterable[Outcome]) -> list[Outcome]:
    """Lowest first. Faces that have no order go by how they print."""
    faces = list(faces)
    try:
        return sorted(faces)
    except TypeError:
        return sorted(faces, key=lambda face: (0, face) if is_number(face) else (1, repr(face)))


def as_test(faces: object) -> Test:
    """A test, from a test, some faces or one face."""
    if callable(faces):
        return faces
    if isinstance(faces, range):
        return lambda face: face in faces
    listed = [canonical(face) for face in each_face(faces)]
    if isinstance(faces, tuple):  # which may be one card, such as (10, "spades")
        listed.append(faces)
    return lambda face: face in listed


def each_face(faces: object) -> Iterable[Outcome]:
    """Some faces, from some or from one."""
    return faces if isinstance(faces, Iterable) and not isinstance(faces, str) else [faces]


class _Huge:
    """Stands for every large number at once, and notes the highest that it is compared with."""

    def __init__(self) -> None:
        self.bound = 0

    def _note(self, other: Number) -> None:
        self.bound = max(self.bound, math.floor(other))

    def __gt__(self, other: object) -> bool:
        if not is_number(other):
            return NotImplemented
        self._note(other)
        return True

    def __lt__(self, other: object) -> bool:
        if not is_number(other):
            return NotImplemented
        self._note(other)
        return False

    __ge__, __le__, __eq__ = __gt__, __lt__, __lt__


def far_end(test: Test) -> tuple[int, bool]:
    """A number above which a test always gives the same answer, and that answer."""
    huge = _Huge()
    try:
        answer = bool(*applied(test, [huge]))
    except (TypeError, AttributeError):
        raise TypeError(
            "A test of exploding dice may only compare the face with numbers, as in "
            "lambda face: face >= 8. For any other, use capped(n) first"
        ) from None
    return huge.bound, answer
