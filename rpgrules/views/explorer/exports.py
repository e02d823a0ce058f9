"""A view as files. Each names its settings, keeps its numbers whole and its labels as text."""

import csv
import io
import re
import zlib
from dataclasses import replace
from html import escape

from rpgrules.advice import AdviceCell
from rpgrules.common.exact import is_number
from rpgrules.common.text import decimal, digits, markdown, markdown_table
from rpgrules.views import markup
from rpgrules.views.data import Value, size
from rpgrules.views.layout import Layout
from rpgrules.views.layout.lettering import FONT, LINE, wrapped
from rpgrules.views.view import View

_EDGE = 12
_GREY = 'fill="#555"'
_INK = (
    ".rpg-axis, .rpg-rule {stroke: black} .rpg-rule {opacity: 0.15} .rpg-cell {stroke: white} "
    ".rpg-line {vector-effect: none}"
)


def file_name(about: str, content: str, suffix: str) -> str:
    """A name that says what a file is `about`, and differs for each variant of it."""
    stem = re.sub(r"[\W_]+", "-", about.lower()).strip("-")
    mark = zlib.crc32(content.encode(errors="replace"))
    return f"{stem[:60].rstrip('-') or 'chart'}-{mark % 16**6:06x}.{suffix}"


def _inert(label: object) -> str:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    text = digits(label)
    return f"'{text}" if not is_number(label) and re.match(r"\s*[=+\-@]", text) else text


def as_csv(view: View) -> str:
    """Each series as a column of decimals and one of exact fractions, then what they are of.

    Advice has a column of words and, if it is a plan's, one of the least that each choice gains.
    """
    judged = any(isinstance(y, AdviceCell) and y.gains for y in view.data.ys)
    second = " (gain)" if judged else " (exact)"

    def cells(y: Value) -> list[str]:
        if isinstance(y, AdviceCell):
            unmeasured = "0" if y.is_tie else ""
            gain = cells(y.gains[0])[0] if y.gains else unmeasured
            return [_inert(str(y)), gain]
        if y is None or isinstance(y, str):
            return [_inert(y or ""), ""]
        rounded = repr(size(y)) if y == 0 or 1e-300 < abs(size(y)) < 1e300 else decimal(y, 12)
        return [rounded, "" if isinstance(y, float) else digits(y)]

    (across, *names), rows = view.values
    if view.data.has_tails and view.quantity and not view.look.heat:
        names = [f"{name}, {view.look.showing}" for name in names]
    lines = [[_inert(across), *(_inert(n + end) for n in names for end in ("", second))]]
    lines += [
        [_inert(x), *(cell for y in ys for cell in cells(y))] for x, ys in rows + view.summary
    ]
    if view.data.has_words and not judged:
        lines = [[line[0], *line[1::2]] for line in lines]
    about = [("Title", view.title), ("Settings", view.settings), ("Shows", view.look.ylabel)]
    for name, text in [*about, *(("Note", note) for note in (*view.readings, *view.notes))]:
        if text:
            lines.append([name, _inert(text), *[""] * len(lines[0][2:])])
    out = io.StringIO()
    csv.writer(out).writerows(lines)
    return "\ufeff" + out.getvalue()  # the mark tells Excel that this is UTF-8


def as_markdown(view: View) -> str:
    """The table as it is on screen, with nothing shortened."""
    above = [f"**{markdown(view.title)}**", *map(markdown, view.preamble)]
    table = markdown_table(view.table(whole=True))
    return "\n\n".join(filter(None, [*above, table, *map(markdown, view.notes)])) + "\n"


def as_svg(view: View, chart: Layout) -> str:
    """The chart as it is on screen, in black on white, with the table's first rows as notes."""
    sheet = _Sheet(chart.width)
    sheet.write(view.title, 'font-weight="bold"', room=0.85)
    sheet.write(view.settings, _GREY)
    for reading in view.readings:
        sheet.write(reading)
    sheet.write(chart.y.label)
    sheet.draw(replace(chart, spots=[]), view.title)
    sheet.write(chart.x.label, 'text-anchor="middle"', x=chart.width // 2)
    sheet.write(chart.legend if chart.keys else "")
    for text, pen in chart.keys:
        sheet.parts.append(f'<g transform="translate(0 {sheet.y + 3})">{markup.swatch(pen)}</g>')
        sheet.write(text, x=32, room=0.9)
    summary = view.table()[1:][: len(view.summary)]
    for column, series in enumerate(view.data.series if summary else (), 1):
        figures = ", ".join(f"{row[0]} {row[column]}" for row in summary)
        sheet.write(f"{series.label}: {figures}" if series.label else figures, _GREY)
    for note in chart.notes:
        sheet.write(note, _GREY)
    return sheet.file()


class _Sheet:
    """An SVG file, filled from the top down."""

    def __init__(self, width: int) -> None:
        self.width, self.y = width, 0
        self.parts: list[str] = []

    def write(self, text: str, look: str = "", x: int = 0, room: float = 1) -> None:
        """Text, wrapped to this share of the width."""
        for line in wrapped(text, room * self.width).splitlines():
            self.y += LINE + 1
            self.parts.append(f'<text x="{x}" y="{self.y - 3}" {look}>{escape(line)}</text>')

    def draw(self, chart: Layout, title: str) -> None:
        svg, height = markup.plot(chart, title), markup.height(chart)
        self.parts.append(f'<svg y="{self.y}" width="{self.width}" height="{height}">{svg}</svg>')
        self.y += height

    def file(self) -> str:
        size = f'width="{self.width + 2 * _EDGE}" height="{self.y + 2 * _EDGE}"'
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-size="{FONT}" color="black" '
            f'font-family="DejaVu Sans, Verdana, sans-serif"><style>{_INK}</style>'
            f'<rect {size} fill="white"/>'
            f'<g transform="translate({_EDGE} {_EDGE})">{"".join(self.parts)}</g></svg>\n'
        )
        return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", "", svg)  # XML forbids these
