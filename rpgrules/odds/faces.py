"""Faces with symbols on them, and ways of saying which faces are meant."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeAlias

from rpgrules.common import checks, slips
from rpgrules.common.exact import Number, canonical, is_number

Outcome: TypeAlias = Any
"""A face, card or result: any hashable value that a user chooses."""
Test = Callable[[Outcome], object]
"""Only the truth of its answer is used."""


@functools.total_ordering
class Icons:
    """The symbols on a face. They add up by name, and one that is absent reads 0.

    >>> both = Icons(success=1) + Icons(success=1, threat=2)
    >>> both, both.threat, both.triumph
    (Icons(success=2, threat=2), 2, 0)
    """

    __slots__ = ("_counts",)
    _counts: tuple[tuple[str, int], ...]

    def __init__(self, /, **counts: int) -> None:
        clean = ((name, checks.whole(name, count)) for name, count in sorted(counts.items()))
        self._counts = tuple(pair for pair in clean if pair[1])

    def __getattr__(self, name: str) -> int:
        if name.startswith("_"):
            raise AttributeError(name)
        return dict(self._counts).get(name, 0)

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
    listed = [canonical(face) for face in _listed(faces)]
    if isinstance(faces, tuple):  # which may be one card, such as (10, "spades")
        listed.append(faces)
    return lambda face: face in listed


def _listed(faces: object) -> Iterable[Outcome]:
    return faces if isinstance(faces, Iterable) and not isinstance(faces, str) else [faces]


def doubt_faces(faces: object, known: Collection[Outcome]) -> None:
    """Warn of faces that can only be a slip, such as "1" for 1."""
    if not isinstance(faces, str | list | set):
        return
    for face in _listed(faces):
        if not isinstance(face, str) or face in known:
            continue
        if meant := slips.likely_meant(face, known):
            slips.warn(f"{face!r} is not among the faces. Did you mean {meant[0]!r}?")
        elif any(map(str.isdigit, face)) and all(map(is_number, known)):
            slips.warn(
                f"{face!r} is not among the faces, which are numbers. Give a list, such as "
                "[5, 6], or a test, such as lambda face: face >= 5."
            )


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
    try:
        answer = bool(test(huge := _Huge()))
    except (TypeError, AttributeError):
        raise TypeError(
            "A test of exploding dice may only compare the face with numbers, as in "
            "lambda face: face >= 8. For any other, use capped(n) first"
        ) from None
    return huge.bound, answer
