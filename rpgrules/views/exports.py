"""A view as files: its numbers whole, its labels as plain text."""

import base64
import csv
import io
import re
from html import escape
from typing import Any

from rpgrules.odds.exact import is_number
from rpgrules.odds.text import decimal, digits
from rpgrules.views import tables
from rpgrules.views.data import Data, Look
from rpgrules.views.picture import Picture


def _inert(label: Any) -> str:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    text = str(label)
    return f"'{text}" if not is_number(label) and re.match(r"\s*[=+\-@]", text) else text


def as_csv(data: Data, look: Look) -> bytes:
    """Each series as a column of decimals and a column of exact fractions."""

    def cells(y: Any) -> list[str]:
        if y is None or isinstance(y, str):
            return [_inert(y or ""), ""]
        rounded = decimal(y, 12) if abs(y) > 1e300 else repr(float(y))
        return [rounded, "" if isinstance(y, float) else digits(y)]

    (across, *names), rows = tables.values(data, look)
    lines = [[_inert(across), *(_inert(n + end) for n in names for end in ("", " (exact)"))]]
    lines += [[_inert(x), *(cell for y in ys for cell in cells(y))] for x, ys in rows]
    if data.has_words:
        lines = [[line[0], *line[1::2]] for line in lines]
    out = io.StringIO()
    csv.writer(out).writerows(lines)
    return out.getvalue().encode("utf-8-sig")  # the mark tells Excel that this is UTF-8


def as_markdown(data: Data, look: Look, style: str) -> str:
    """The table as it is on screen, with nothing shortened."""
    heading, *rows = tables.table(data, look, style, whole=True)

    def line(row: list[str]) -> str:
        cells = (re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", " ".join(cell.split())) for cell in row)
        return f"| {' | '.join(cells)} |\n"

    return "".join(map(line, [heading, ["---:"] * len(heading), *rows]))


def pane(data: Data, look: Look, style: str, picture: Picture, code: str) -> str:
    """Download links and the code, as HTML. Each link holds its file, so it needs no server."""
    stem = re.sub(r"\W+", "-", look.title.lower()).strip("-")[:60] or "chart"
    files = {
        "CSV": ("csv", "text/csv", as_csv(data, look)),
        "Markdown": ("md", "text/markdown", as_markdown(data, look, style).encode()),
        "SVG": ("svg", "image/svg+xml", picture.file("svg")),
        "PNG": ("png", "image/png", picture.file("png")),
    }
    links = "".join(
        f'<a download="{stem}.{suffix}" '
        f'href="data:{kind};base64,{base64.b64encode(content).decode()}">{name}</a>'
        for name, (suffix, kind, content) in files.items()
    )
    copy = "const box = this.nextSibling; box.select(); navigator.clipboard.writeText(box.value)"
    return (
        f'<div class="rpg-export">Download {links}'
        f'<button class="jupyter-button" onclick="{copy}">Copy as code</button>'
        f'<textarea readonly aria-label="Code" rows="{min(code.count(chr(10)) + 2, 8)}">'
        f"{escape(code)}</textarea></div>"
    )
