"""How much room text takes in a chart, and how it is wrapped to fit."""

import re
import unicodedata

FONT, LINE = 12, 15
"""The size of a chart's text, and of a line of it, in pixels."""


def text_width(text: str) -> float:
    """The pixels that the longest line takes in a wide font, such as DejaVu Sans."""

    def width(letter: str) -> float:
        if letter in "ijlI.,:;!|' ":
            return 0.33
        if letter in "frt()-/":
            return 0.42
        if letter in "mwMW%@" or unicodedata.east_asian_width(letter) in "WF":
            return 1.0
        return 0.84 if letter in "+<>=~" else 0.76 if letter.isupper() else 0.64

    return FONT * max(sum(map(width, line)) for line in text.split("\n"))


def wrapped(text: str, width: float, anywhere: bool = True) -> str:
    """Text in lines of this width. A word too long for a line is broken only if `anywhere`."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        too_long = anywhere and text_width(word.rstrip()) > width
        for piece in word if too_long else [word]:
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(" ".join(line.split()) for line in lines)


def fitted(texts: list[str], width: float, most_lines: int = 3) -> list[str] | None:
    """The texts wrapped to a width, or None if one would need a word broken, or too many lines."""
    fits = {text: wrapped(text, width, anywhere=False) for text in set(texts)}
    if all(text_width(fit) <= width and fit.count("\n") < most_lines for fit in fits.values()):
        return [fits[text] for text in texts]
    return None
