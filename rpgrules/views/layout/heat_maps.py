"""The layout of a grid, of advice or of numbers: a row for each series, a column for each x."""

import math
import string

from rpgrules.advice import AdviceCell
from rpgrules.common.text import decimal
from rpgrules.views.data import Value, size
from rpgrules.views.layout.axes import RIGHT, Axis, Scale, margin, number_line
from rpgrules.views.layout.lettering import LINE, fitted, text_width, wrapped
from rpgrules.views.layout.marks import Box, Label, Layout, Pen, nth_colour
from rpgrules.views.view import View

# From dark blue to yellow, rising evenly in lightness, so that it reads in grey too.
_RAMP = (0, 34, 78), (67, 78, 108), (125, 124, 120), (188, 174, 108), (254, 232, 56)
_TALLEST = 720  # pixels; a grid with more rows than fit has no text in its cells
_SHORT = 6  # characters in a column's name, up to which some names can be left out
_TIE = "#E2E2E2"  # no option's colour, and lighter than any of them in grey
_MIX = "#F3E9C6"
_MOST_TIES = 4  # sets of tied options that a legend names
_GAUGE = 4  # pixels: the thickness of the bar that shows how much a choice matters


def lay_out(view: View, width: int, scale: Scale) -> Layout:
    data, look = view.data, view.look
    xs, series = data.xs, data.series
    rows = [wrapped(each.label, 0.33 * width) for each in series]
    y = Axis(look.legend, len(rows) - 0.5, -0.5, {float(j): row for j, row in enumerate(rows)})
    column = (width - margin(y) - RIGHT) / len(xs)
    values = [[each.points.get(x) for x in xs] for each in series]
    paints, keys = (_words if data.has_words else _numbers)(view, column - 4, scale)
    lines = max(text.count("\n") + 1 for text in [*rows, *(text for _, text in paints.values())])
    leads = [size(y.gains[0]) for y in data.ys if isinstance(y, AdviceCell) and y.gains]
    full = max((lead for lead in leads if 0 < lead < math.inf), default=math.inf)
    under = _GAUGE + 2 if leads else 0
    row = max(lines * LINE + 6 + under, min(44, 260 // len(rows)))
    crowded = row * len(rows) > _TALLEST and not data.has_words
    if crowded:
        stride = math.ceil(row * len(rows) / _TALLEST)
        y = y._replace(ticks=dict(list(y.ticks.items())[stride // 2 :: stride]))
    ticks, notes = _columns(list(data.x_names.values()), column)
    x_axis = Axis(look.xlabel, -0.5, len(xs) - 0.5, ticks)
    if leads:
        notes.append(
            "The bar in a cell shows how much the choice matters: the longer, the more. "
            f"A full bar is a gain of {decimal(full, 2) if math.isfinite(full) else 'no limit'}."
        )
    height = _TALLEST if crowded else row * len(rows)
    chart = Layout(width, height, x_axis, y, legend=view.quantity, keys=keys, notes=notes)
    for j, each in enumerate(series):
        for i, value in enumerate(values[j]):
            colour, text = paints.get(value, ("", ""))
            if colour:
                chart.cells.append(Box(i - 0.5, j - 0.5, 1, 1, colour, view.tip(xs[i], [each])))
            if text and not crowded:
                chart.labels.append(Label(i, j - under / 2 / row, text, "on", _ink(colour)))
            if isinstance(value, AdviceCell) and value.gains:
                gain = size(value.gains[0])
                share = 1 if gain >= full else gain / full
                top, wide = j + 0.5 - (under + 1) / row, max(0.84 * share, min(1 / column, 0.1))
                chart.gauges.append(Box(i - 0.42, top, wide, _GAUGE / row, _ink(colour), ""))
    return chart


Paints = tuple[dict[Value, tuple[str, str]], list[tuple[str, Pen]]]
"""The colour and the text of a cell by its value, and the legend."""


def _words(view: View, room: float, scale: Scale) -> Paints:
    """Words that do not fit a cell are shortened to initials or letters, which the legend gives."""
    cells = [y for y in view.data.ys if isinstance(y, AdviceCell)]
    ties = [cell for cell in cells if cell.is_tie]
    mixes = [cell for cell in cells if cell.chances]
    several = {*ties, *mixes}
    words = {y: view.caption(y) for y in view.data.ys if y not in several}
    numbers = scale.numbered(set(words.values()))
    initials = ["".join(part[0] for part in word.split()).upper() for word in numbers]
    letters = [string.ascii_uppercase[n % 26] + "'" * (n // 26) for n in numbers.values()]
    whole = fitted(list(numbers), room)
    unique = fitted(initials, room) if len(set(initials)) == len(initials) else None
    short = whole or unique or fitted(letters, room + 3) or [""] * len(numbers)
    paint = {word: (nth_colour(numbers[word]), x) for word, x in zip(numbers, short, strict=True)}
    keys = [
        (f"{text}: {word}" if text and not whole else word, Pen(colour))
        for word, (colour, text) in paint.items()
    ]
    paints = {y: paint[word] for y, word in words.items()}
    if ties:
        options = list(dict.fromkeys(cell.best for cell in ties))
        marks, key = _ties(options, room)
        paints |= {cell: (_TIE, marks[options.index(cell.best)]) for cell in ties}
        keys.append((key, Pen(_TIE)))
    if mixes:
        marks, mix_keys = _mixes(mixes, room)
        paints |= {cell: (_MIX, mark) for cell, mark in zip(mixes, marks, strict=True)}
        keys += [(key, Pen(_MIX)) for key in mix_keys]
    return paints, keys


def _mixes(cells: list[AdviceCell], room: float) -> tuple[list[str], list[str]]:
    """The text in the cells of mixed play, and their keys: each mix is numbered if none fits."""
    shares = [
        [f"{x} {float(p):.0%}" for x, p in zip(cell.best, cell.chances, strict=True)]
        for cell in cells
    ]
    texts = [fitted(lines, room, 2) for lines in shares]
    if all(texts):
        return ["\n".join(lines or []) for lines in texts], ["a mix"]
    numbers = {words: n for n, words in enumerate(dict.fromkeys(map(str, cells)), 1)}
    marks = [f"M{numbers[str(cell)]}" for cell in cells]
    keys = [f"M{n}: {words}" for words, n in numbers.items()]
    return fitted(marks, room + 3) or [""] * len(cells), keys


def _ties(ties: list[tuple[str, ...]], room: float) -> tuple[list[str], str]:
    """The text in the cells of each tie, and one key, which names those that no cell can."""
    named = [" or ".join(options) for options in ties]
    whole = [fitted([f"tie: {x}"], room) if len(ties) > 1 else None for x in named]
    unnamed = sorted(x for x, lines in zip(named, whole, strict=True) if not lines)
    key = f"tie: {'; '.join(unnamed)}" if 0 < len(unnamed) <= _MOST_TIES else "tie"
    if text_width("tie") <= room:
        return [lines[0] if lines else "tie" for lines in whole], key
    if text_width("=") <= room + 3:
        return ["="] * len(ties), f"= {key}"
    return [""] * len(ties), key


def _numbers(view: View, room: float, scale: Scale) -> Paints:
    ys = {y: size(y) for y in view.data.ys}
    finite = list(filter(math.isfinite, ys.values()))
    low, high = scale.values(f"shade {view.look.showing}", finite, view.in_percent)

    def shade(value: float) -> str:
        if not math.isfinite(value):
            return ""
        part, way = divmod(min((value - low) / (high - low), 0.9999) * (len(_RAMP) - 1), 1)
        ends = zip(_RAMP[int(part)], _RAMP[int(part) + 1], strict=True)
        return "#" + "".join(f"{round(a + (b - a) * way):02X}" for a, b in ends)

    texts = {y: view.caption(y) for y in ys}
    fits = max(map(text_width, texts.values()), default=0) <= room + 2
    ticks = number_line("", low, high, 6, view.unit, all(y.is_integer() for y in finite)).ticks
    keys = [(text, Pen(shade(at))) for at, text in ticks.items()]
    return {y: (shade(value), texts[y] * fits) for y, value in ys.items()}, keys


def _columns(names: list[str], room: float) -> tuple[dict[float, str], list[str]]:
    """The columns' names where they fit; else some of them; else numbers, with a note."""
    ticks, notes = fitted(names, room - 4), []
    if ticks is None:
        if max(map(len, names)) > _SHORT:
            notes = ["Columns: " + "; ".join(f"{i} = {name}" for i, name in enumerate(names, 1))]
            names = [str(i) for i, _ in enumerate(names, 1)]
        ticks = names
    widest = max(map(text_width, ticks))
    stride, overhang = math.ceil((widest + 4) / room), (widest / 2 - RIGHT) / room
    inside = (i for i in range(0, len(ticks), stride) if i + 0.5 + overhang < len(ticks))
    return {float(i): ticks[i] for i in inside}, notes


def _ink(colour: str) -> str:
    """Black or white, whichever reads better on a colour."""
    if not colour:
        return ""
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 3 * red + 6 * green + blue > 1300 else "#FFFFFF"
