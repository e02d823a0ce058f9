"""The axes of a chart, wide enough for every result seen so far, so that they hold still."""

import math
import re
from dataclasses import dataclass, field, replace

from rpgrules.views.data import Data, Look

_CHANCE_WORDS = re.compile(r"^$|^value$|chance|odds|probab|risk|share|uptime", re.IGNORECASE)
_AMOUNT_WORDS = re.compile(r"\b(mean|average|expected)\b", re.IGNORECASE)


@dataclass
class Scale:
    """What the axes and colours must cover."""

    x_low: float = math.inf
    x_high: float = -math.inf
    y_low: float = 0.0
    y_high: float = 0.0
    fractional: bool = False
    """Whether any value was not a whole number."""
    names: dict[str, None] = field(default_factory=dict)
    """The x values that are words."""
    words: dict[str, None] = field(default_factory=dict)
    """The values that are words."""

    def cover(self, data: Data) -> None:
        """Widen to hold `data`."""
        xs = data.xs
        if data.numeric:
            self.x_low = min(self.x_low, float(xs[0]))
            self.x_high = max(self.x_high, float(xs[-1]))
        elif data.is_odds:
            self.names |= dict.fromkeys(map(str, xs))
        for y in data.ys:
            if isinstance(y, str):
                self.words[y] = None
            elif math.isfinite(height := float(y)):
                self.y_low, self.y_high = min(self.y_low, height), max(self.y_high, height)
                self.fractional |= not height.is_integer()

    def settle(self, look: Look, data: Data) -> Look:
        """`look` with everything that it leaves open decided."""
        ylabel = look.ylabel or data.ylabel
        percent = look.percent
        showing = look.showing if data.is_odds and data.numeric else "exactly"
        if data.is_odds:
            percent = True
            ylabel = ylabel or "Chance"
            ylabel += f" of {showing} this" if data.numeric else ""
        elif percent is None:
            fits = self.y_low >= 0 and self.y_high <= 1 and self.fractional
            fits = fits and (bool(ylabel) or not _AMOUNT_WORDS.search(look.title))
            percent = fits and bool(_CHANCE_WORDS.search(ylabel))
        return replace(
            look,
            xlabel=look.xlabel or data.xlabel or ("Outcome" if data.is_odds else ""),
            ylabel=ylabel or ("Chance" if percent else "Value"),
            legend=look.legend or data.legend,
            showing=showing,
            percent=percent,
            heat=look.heat or data.has_words,
        )
