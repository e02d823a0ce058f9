"""Advice in a few words, as one cell of a table or a chart has it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from rpgrules.advice.decisions import Advice, mix_in_words
from rpgrules.common.exact import Number
from rpgrules.common.text import brief, decimal, natural

_TIE = "tie: "


def word(option: object) -> str:
    """An option as a chart names it."""
    if isinstance(option, bool):
        return "yes" if option else "no"
    return option if isinstance(option, str) else brief(option, str)


@dataclass(frozen=True, repr=False)
class AdviceCell:
    """What to do in one situation, or in several that share a cell."""

    best: tuple[str, ...]
    """The best options, in alphabetical order, which favours none."""
    gains: tuple[Number, ...] = ()
    """The least and the most by which it beats the next option; none if there is no other."""
    chances: tuple[Number, ...] = ()
    """How often to take each of the best, where best play mixes them."""
    aim: str = ""
    """What the plan plays for, and so what a gain is measured in."""

    @classmethod
    def of(cls, advice: Advice, name: Callable[[Any], str] = word, aim: str = "") -> Self:
        """One decision's cell. Options that get the same `name` count as one."""
        mix: Counter[str] = Counter()
        for option, chance in advice.chances.items():
            if chance:
                mix[name(option)] += chance
        best = tuple(sorted(mix or set(map(name, advice.best)), key=natural))
        if len(best) > 1:
            return cls(best, chances=tuple(mix[each] for each in best if mix), aim=aim)
        top = advice.values[advice.best[0]]
        others = [x for x in advice.values.keys() - advice.stalling if name(x) not in best]
        leads = [abs(top - advice.values[x]) for x in others if advice.values[x] != top]
        return cls(best, (min(leads), min(leads)) if leads else (), aim=aim)

    @classmethod
    def from_words(cls, words: str) -> Self:
        """The cell that a table's text stands for. Only a tie is told from other text."""
        is_tie = words.startswith(_TIE) and " or " in words
        return cls(tuple(words.removeprefix(_TIE).split(" or ")) if is_tie else (words,))

    @classmethod
    def shared(cls, cells: Sequence[Self]) -> Self | None:
        """What is best in every one of these cells, or None if nothing is."""
        first = cells[0]
        if any(cell.chances for cell in cells):
            return first if all(cell == first for cell in cells) else None
        best = tuple(x for x in first.best if all(x in cell.best for cell in cells))
        if not best:
            return None
        gains = [gain for cell in cells for gain in cell.gains]
        if gains and any(cell.is_tie for cell in cells):
            gains.append(0)
        return replace(first, best=best, gains=(min(gains), max(gains)) if gains else ())

    @property
    def is_tie(self) -> bool:
        return len(self.best) > 1 and not self.chances

    def __str__(self) -> str:
        if self.chances:
            return mix_in_words(zip(self.best, self.chances, strict=True))
        return _TIE + " or ".join(self.best) if self.is_tie else self.best[0]

    def __repr__(self) -> str:
        """Its words, and what it gains."""
        gain = " to ".join(dict.fromkeys(decimal(each, 2) for each in self.gains))
        return f"{self} (gains {gain})" if gain else str(self)
