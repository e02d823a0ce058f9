"""A view as HTML, with its chart as inline SVG.

Places are percentages and text keeps its size, so a chart is sharp at any width from its layout's
own upwards. It takes the page's text colour, and each mark has a `<title>` for hovering.
"""

import itertools
import math
from html import escape
from importlib import resources

from rpgrules.common.text import html_table
from rpgrules.views.layout import Layout
from rpgrules.views.layout.axes import RIGHT
from rpgrules.views.layout.lettering import FONT, LINE
from rpgrules.views.layout.marks import Box, Label, Pen, Polyline, Whisker
from rpgrules.views.view import LIVE, View

_TOP = 8
_MARKERS = (  # as `picture` draws them: circle, square, triangle, diamond, and three more triangles
    *("M-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0", "M-3-3h6v6h-6z", "M0-4l4 7h-8z"),
    *("M0-4l4 4-4 4-4-4z", "M0 4l4-7h-8z", "M-4 0l7 4v-8z", "M4 0l-7 4v-8z"),
)


def asset(*paths: str) -> str:
    """The text of style sheets or scripts in this folder, one after another."""
    folder = resources.files("rpgrules.views")
    return "".join(folder.joinpath(path).read_text(encoding="utf-8") for path in paths)


def html_file(title: str, style: str, body: str) -> str:
    """A web page that needs nothing else, and follows the reader's light or dark theme."""
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        "<style>:root { color-scheme: light dark; font-family: system-ui, sans-serif }\n"
        f"{style}</style>\n<body>{body}</body></html>"
    )


def element(tag: str, kind: str, text: str) -> str:
    """An element of a class that holds plain text, or nothing if there is no text."""
    return f'<{tag} class="rpg-{kind}">{escape(text)}</{tag}>' if text else ""


def answer(view: View, chart: Layout) -> str:
    """The chart beside its numbers."""
    return figure(view, chart) + numbers(view)


def figure(view: View, chart: Layout) -> str:
    """The chart, with its title, settings, legend and notes as text that wraps."""
    keys = "".join(f"<li>{swatch(pen)}<span>{escape(text)}</span></li>" for text, pen in chart.keys)
    legend = f'<ul class="rpg-legend">{element("li", "legend-title", chart.legend)}{keys}</ul>'
    parts = [
        element("div", "title", view.look.title if view.look.compact else view.title),
        element("div", "settings", view.settings),
        *(element("div", "reading", words) for words in view.readings),
        *(element("div", "left-out", why) for why in view.data.left_out),
        element("div", "ylabel", chart.y.label),
        plot(chart, view.title),
        element("div", "xlabel", chart.x.label),
        legend if keys else "",
        *(element("div", "note", note) for note in chart.notes if note not in view.data.left_out),
    ]
    return f'<div class="rpg-chart">{"".join(parts)}</div>'


def numbers(view: View) -> str:
    kinds = "rpg-numbers rpg-glance" if view.summary else "rpg-numbers"
    kinds += " rpg-words" if view.data.has_words else ""
    table = html_table(view.table(LIVE))
    return f'<div class="{kinds}" role="region" aria-label="Numbers" tabindex="0">{table}</div>'


def _stroke(pen: Pen) -> str:
    dashes = " ".join(map(str, pen.dashes)) or "none"
    return f'fill="none" stroke="{pen.colour}" stroke-width="2" stroke-dasharray="{dashes}"'


def _marker(pen: Pen, x: str, y: str) -> str:
    if pen.marker is None:
        return ""
    shape = f'<path d="{_MARKERS[pen.marker % len(_MARKERS)]}" fill="{pen.colour}"/>'
    return f'<svg x="{x}" y="{y}" overflow="visible">{shape}</svg>'


def swatch(pen: Pen) -> str:
    if pen.dash is None:
        shape = f'<rect x="12" width="14" height="12" fill="{pen.colour}"/>'
    else:
        shape = f'<path d="M0 6h26" {_stroke(pen)}/>{_marker(pen, "13", "6")}'
    return f'<svg width="26" height="12" aria-hidden="true">{shape}</svg>'


def height(chart: Layout) -> int:
    """The pixels that `plot` takes."""
    return _TOP + chart.height + chart.bottom


def plot(chart: Layout, title: str) -> str:
    """The marks and the axes alone, as SVG."""
    marks = [
        _axes(chart),
        *(_box(chart, box, "bar") for box in chart.bars),
        *(_box(chart, box, "cell") for box in chart.cells),
        *(_box(chart, box, "gauge") for box in chart.gauges),
        *(_line(chart, line) for line in chart.lines),
        *(_whisker(chart, whisker) for whisker in chart.whiskers),
        *(_label(chart, label) for label in chart.labels),
        *(_box(chart, box, "spot") for box in chart.spots),
    ]
    return (
        f'<svg class="rpg-plot" width="100%" height="{height(chart)}" font-size="{FONT}" '
        f'fill="currentColor" role="img" aria-label="Chart: {escape(title)}">{"".join(marks)}</svg>'
    )


def _x(chart: Layout, x: float) -> float:
    """A place on the x axis, as a percentage of the width."""
    left, right = 100 * chart.left / chart.width, 100 * (chart.width - RIGHT) / chart.width
    return left + (right - left) * (x - chart.x.low) / (chart.x.high - chart.x.low)


def _y(chart: Layout, y: float) -> float:
    """A place on the y axis, in pixels down."""
    return _TOP + chart.height * (chart.y.high - y) / (chart.y.high - chart.y.low)


def _axes(chart: Layout) -> str:
    left, floor = _x(chart, chart.x.low), _TOP + chart.height
    ends = f'x1="{left:.2f}%" x2="{_x(chart, chart.x.high):.2f}%"'
    parts = [f'<line class="rpg-axis" {ends} y1="{floor}" y2="{floor}"/>']
    for at, text in chart.y.ticks.items():
        y = _y(chart, at)
        if chart.y.unit is not None:
            parts.append(f'<line class="rpg-rule" {ends} y1="{y:.1f}" y2="{y:.1f}"/>')
        parts.append(_text(text, left, -6, y, "end"))
    for at, text in chart.x.ticks.items():
        middle = floor + 4 + LINE * (text.count("\n") + 1) / 2
        parts.append(_text(text, _x(chart, at), 0, middle, "middle"))
    return "".join(parts)


def _box(chart: Layout, box: Box, kind: str) -> str:
    left, right = sorted((_x(chart, box.x), _x(chart, box.x + box.width)))
    top, bottom = sorted((_y(chart, box.y), _y(chart, box.y + box.height)))
    return (
        f'<rect class="rpg-{kind}" x="{left:.2f}%" y="{top:.1f}" width="{right - left:.2f}%" '
        f'height="{bottom - top:.1f}" fill="{box.colour or "transparent"}">'
        f"<title>{escape(box.tip)}</title></rect>"
    )


def _line(chart: Layout, line: Polyline) -> str:
    points = [(_x(chart, x), _y(chart, y)) for x, y in zip(line.xs, line.ys, strict=True)]
    form = {"": "L{0:.2f} {1:.1f}", "pre": "V{1:.1f}H{0:.2f}", "post": "H{0:.2f}V{1:.1f}"}
    path = markers = ""
    width = chart.width
    for drawn, run in itertools.groupby(points, lambda point: math.isfinite(point[1])):
        for i, (x, y) in enumerate(run if drawn else ()):
            path += (form[line.steps] if i else "M{0:.2f} {1:.1f}").format(x * width / 100, y)
            markers += _marker(line.pen, f"{x:.2f}%", f"{y:.1f}")
    return (  # a path takes no percentages, so it is stretched, and its stroke is not
        f'<svg viewBox="0 0 {width} {height(chart)}" preserveAspectRatio="none">'
        f'<path class="rpg-line" d="{path}" {_stroke(line.pen)} '
        f'vector-effect="non-scaling-stroke"/></svg>{markers}'
    )


def _whisker(chart: Layout, whisker: Whisker) -> str:
    left, right = (_x(chart, x) for x in whisker.xs)
    bottom, top = (_y(chart, y) for y in whisker.ys)
    return (
        f'<line class="rpg-whisker" x1="{left:.2f}%" x2="{right:.2f}%" y1="{bottom:.1f}" '
        f'y2="{top:.1f}" stroke="currentColor" stroke-width="2"/>'
    )


def _label(chart: Layout, label: Label) -> str:
    y = _y(chart, label.y) - (LINE / 2 + 1 if label.place == "above" else 0)
    nudge, anchor = (4, "start") if label.place == "after" else (0, "middle")
    return _text(label.text, _x(chart, label.x), nudge, y, anchor, label.colour)


def _text(text: str, x: float, nudge: int, middle: float, anchor: str, colour: str = "") -> str:
    lines = text.split("\n")
    first = middle - LINE * (len(lines) - 1) / 2 + FONT * 0.35
    spans = " ".join(
        f'<tspan x="{x:.2f}%" dx="{nudge}" y="{first + LINE * i:.1f}">{escape(line)}</tspan>'
        for i, line in enumerate(lines)
    )
    return f'<text text-anchor="{anchor}" fill="{colour or "currentColor"}">{spans}</text>'
