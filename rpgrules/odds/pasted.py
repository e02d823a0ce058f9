"""Several rolls at once, as a person types or pastes them into a box."""

import re

from rpgrules.common.limits import TooLarge
from rpgrules.odds.base import Odds
from rpgrules.odds.language.scanner import LABEL
from rpgrules.odds.language.tabletops import tabletop_named
from rpgrules.odds.notation import dice

_MOST_ROLLS = 12  # more than a chart can tell apart
_LONGEST = 10_000
_LABEL_WIDTH = 40  # letters, which fit a legend on a phone
_COMMAND = r"[/!][a-z]*r(?:oll)?\s"
_A_ROLL = rf"\s*(?:{_COMMAND}|\[\[|(?:[a-z]*[({{])*\d*d[\d%f(])"
# A semicolon stays inside a label, and inside a note unless a roll comes after it.
_PIECE = re.compile(rf"(?:{LABEL}|#(?:[^;]|;(?!{_A_ROLL}))*|[^;])+", re.I)
_INLINE = re.compile(rf"\[\[(?:[^\[\]]|{LABEL}|\[\[[^\[\]]*\]\])*+\]\]")


def rolls(text: str, tabletop: str | None = None) -> dict[str, Odds | Exception]:
    """The odds of each roll in some text, by a short label, ready for `plot` or `explore`.

    Rolls go on lines of their own or between semicolons, and `tabletop` is as for `dice`. A roll
    that is refused has its error in place of odds, so that the others can still be charted. Raises
    ValueError if there is no roll, or more than 12.

    >>> {label: odds.mean() for label, odds in rolls("2d6 # sword; /r 1d12").items()}
    {'2d6 # sword': 7, '1d12': 13/2}
    """
    tabletop = tabletop_named(tabletop)
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise ValueError(f"The rolls must be text of at most {_LONGEST:,} characters")
    pieces = [piece.strip() for line in text.splitlines() for piece in _PIECE.findall(line)]
    typed = dict.fromkeys(roll for piece in pieces for roll in _rolls_in(piece))
    if not typed:
        raise ValueError("Type a roll in the box, such as 3d6, and press Enter")
    if len(typed) > _MOST_ROLLS:
        raise ValueError(f"There are {len(typed)} rolls here. Give {_MOST_ROLLS} at most")
    found: dict[str, Odds | Exception] = {}
    for roll in typed:
        label = _label(roll)
        if label in found:
            label = f"{label} (roll {len(found) + 1})"
        try:
            found[label] = dice(roll, tabletop)
        except (ValueError, TooLarge) as error:
            found[label] = error
    return found


def _rolls_in(piece: str) -> list[str]:
    """None in a mere note, the [[inline rolls]] of a line of chat, or else the piece itself."""
    if not piece or piece.startswith("#"):
        return []
    inline = [] if re.match(_A_ROLL, piece, re.I) else _INLINE.findall(piece)
    is_chat = re.search("[a-z]{2}", _INLINE.sub("", piece).partition("#")[0], re.I)
    return inline if inline and is_chat else [piece]


def _label(roll: str) -> str:
    """The roll without its command. A long one loses its middle, since notes come last."""
    label = " ".join(re.sub(f"^{_COMMAND}", "", roll, flags=re.I).split())
    half = _LABEL_WIDTH // 2
    return label if len(label) <= _LABEL_WIDTH else f"{label[:half]}...{label[3 - half :]}"
