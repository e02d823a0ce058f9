"""A place in the text of a roll: what comes next, and errors that say where.

A plain roll is read with no regular expression, since compiling one takes longer than most rolls
take to work out.
"""

import difflib
import itertools
import re
import string
import unicodedata
from collections.abc import Collection, Iterable
from typing import NoReturn

from rpgrules.odds.language.tabletops import RULEBOOK, Tabletop

LABEL = r"\[(?!\[)(?<!\[\[)[^\[\]]*\]"
"""A pattern for a label such as [fire], which an inline roll such as [[d6]] is not."""
DIGITS, LETTERS = tuple(string.digits), tuple(string.ascii_lowercase)

_SIGNS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"×": "*", "÷": "/", "≥": ">=", "≤": "<="}
)
_WORDS = {  # what people type for a modifier, as the start of a word
    "keep": "kh", "drop": "dl", "high": "kh", "low": "kl", "reroll": "ro", "explod": "!",
}  # fmt: skip


def cleaned(notation: str, tabletop: Tabletop) -> str:
    """Notation with spaces in place of its command, its labels and its notes."""
    if tabletop.forgiving:
        notation = unicodedata.normalize("NFKC", notation).translate(_SIGNS).lower()
    if not notation.lstrip().startswith(("/", "!")) and set(notation).isdisjoint("[]#\\&"):
        return notation
    command = rf"(?:^|(?<=\[\[))\s*{tabletop.command}(?![a-z])"
    ignored = re.compile(f"{command}|{LABEL}|{tabletop.ignored}", re.S)
    return ignored.sub(lambda match: " " * len(match[0]), notation)


def leading(characters: Collection[str], text: str) -> str:
    """The run of these characters that some text starts with."""
    return "".join(itertools.takewhile(characters.__contains__, text))


def longest(spellings: Iterable[str], text: str) -> str:
    """The longest of these that some text starts with, or ""."""
    return max(filter(text.startswith, spellings), key=len, default="")


def after_all(spellings: Collection[str], text: str) -> str:
    """What is left of some text, after as many of these as it starts with."""
    spelling = longest(spellings, text)
    return after_all(spellings, text.removeprefix(spelling)) if spelling else text


class Scanner:
    """Spaces are skipped, except that no tool allows one `inside` dice or their modifiers."""

    def __init__(self, notation: str, tabletop: Tabletop) -> None:
        self.notation, self.text, self.at = notation, cleaned(notation, tabletop), 0
        self._allows_spaces = tabletop is RULEBOOK

    @property
    def rest(self) -> str:
        """All that has not been taken."""
        return self.text[self.at :]

    def ahead(self, inside: bool = False) -> str:
        """The text from what comes next."""
        is_tight = inside and not self._allows_spaces
        return self.rest if is_tight else self.rest.lstrip(string.whitespace)

    def take(self, *spellings: str, inside: bool = False) -> str:
        """Move past the longest of these that comes next, and give it; or ""."""
        ahead = self.ahead(inside)
        spelling = longest(spellings, ahead)
        if spelling:
            self.at = len(self.text) - len(ahead) + len(spelling)
        return spelling

    def take_digits(self, inside: bool = False) -> str:
        return self.take(leading(DIGITS, self.ahead(inside)), inside=inside)

    def fail(self, cause: str, known: Collection[str] = ()) -> NoReturn:
        """Refuse, with the place, and the nearest of the `known` spellings."""
        rest = self.rest.lstrip()
        place = len(self.text) - len(rest)
        before = self.notation[:place].strip()[-20:]
        where = f"after {before!r}" if before else "at the start"
        near = " or ".join(map(repr, _nearest(leading(LETTERS, rest.lower()), known)))
        hint = f". Did you mean {near}?" if near else ""
        raise ValueError(f"{where} (character {place + 1}), {cause}{hint}")


def _nearest(typed: str, known: Collection[str]) -> list[str]:
    """The spellings that some letters may be a slip for."""
    for word, spelling in _WORDS.items():
        if typed.startswith(word) and spelling in known:
            return [spelling]
    names = [name for name in known if len(name) > 1]
    swapped = [name for name in names if sorted(name) == sorted(typed)]
    # Half of the letters must match, as one does in a modifier of two. Any two pairs that share a
    # letter pass that, so the first letter must be right as well.
    alike = [name for name in names if name[:1] == typed[:1]]
    return swapped[:1] or sorted(difflib.get_close_matches(typed, alike, n=2, cutoff=0.5))
