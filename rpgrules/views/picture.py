"""A layout drawn by matplotlib, with no pyplot and no global style, so any thread can do it."""

import functools
import io
from collections.abc import Callable
from typing import Any

import numpy
from IPython.core.getipython import get_ipython
from IPython.display import display
from IPython.lib.pretty import RepresentationPrinter
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import AutoLocator, FuncFormatter
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform
from PIL import Image

from rpgrules.views.layout import Layout
from rpgrules.views.layout.axes import RIGHT, Axis, write_tick
from rpgrules.views.layout.lettering import FONT, LINE, text_width, wrapped
from rpgrules.views.layout.marks import Pen
from rpgrules.views.view import SAVED, TextRows, View

Keywords = dict[str, Any]
"""For matplotlib, which gives each keyword a type of its own."""

_DPI, _EDGE, _GAP = 100, 8, 12
_POINTS = 72 / _DPI  # in a pixel
_GREY = "#555555"
_ASIAN = "\u2e80"  # where the East Asian scripts begin
_WIDE_FONTS = (
    *("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Hiragino Sans"),
    *("Arial Unicode MS", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
)


@functools.cache
def _families() -> list[str]:
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]


def _plain(**more: object) -> Keywords:
    """The look of text that is not read as mathematics, and may be in an East Asian script."""
    font = {"fontfamily": _families(), "size": FONT * _POINTS}
    return {"parse_math": False, "usetex": False, **font, **more}


def _moved(ax: Axes, transform: Transform, right: float, up: float) -> Transform:
    """A transform that puts things so many pixels away."""
    return transform + ScaledTranslation(right / _DPI, up / _DPI, ax.figure.dpi_scale_trans)


def _tall(text: str) -> int:
    return LINE * (text.count("\n") + 1) if text else 0


def _stroke(pen: Pen) -> Keywords:
    marker = "" if pen.marker is None else "os^Dv<>"[pen.marker % 7]
    dashes = (0, [length / 2 for length in pen.dashes]) if pen.dashes else "-"
    return {"color": pen.colour, "marker": marker, "ms": 4, "ls": dashes}


def draw(ax: Axes, chart: Layout, title: str) -> None:
    """Draw all of a chart that belongs to its axes."""
    for bar in chart.bars:
        ax.add_patch(Rectangle((bar.x, bar.y), bar.width, bar.height, fc=bar.colour, lw=0))
    for boxes, edge in (chart.cells, 0.5), (chart.gauges, 0):
        if boxes:
            shapes = [Rectangle((box.x, box.y), box.width, box.height) for box in boxes]
            colours = [box.colour for box in boxes]
            ax.add_collection(PatchCollection(shapes, fc=colours, ec="white", lw=edge))
    for line in chart.lines:
        style = f"steps-{line.steps}" if line.steps else "default"
        ys = numpy.where(numpy.isfinite(line.ys), line.ys, numpy.nan)
        ax.plot(line.xs, ys, drawstyle=style, **_stroke(line.pen))
    for whisker in chart.whiskers:
        ax.add_collection(LineCollection([[*zip(*whisker, strict=True)]], color="black", lw=1))
    for label in chart.labels:
        nudge = {"on": (0, 0), "above": (0, LINE / 2 + 1), "after": (4, 0)}[label.place]
        look = _plain(
            transform=_moved(ax, ax.transData, *nudge),
            ha="left" if label.place == "after" else "center",
            va="center" if "\n" in label.text else "center_baseline",
            color=label.colour or None,
        )
        ax.text(label.x, label.y, label.text, **look)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    _draw_axis(ax, "x", chart.x, chart.room)
    _draw_axis(ax, "y", chart.y, max(chart.height, 120))
    # Not every East Asian font has a bold face.
    bold = {"weight": "bold", "fontfamily": "DejaVu Sans"} if max(title + " ") < _ASIAN else {}
    title = wrapped(title, 0.74 * (chart.width - chart.left))
    ax.set_title(title, loc="left", y=1.0, **_plain(size=10, **bold))


def _draw_axis(ax: Axes, name: str, axis: Axis, room: float) -> None:
    side = ax.xaxis if name == "x" else ax.yaxis
    side.set_ticks(list(axis.ticks), list(axis.ticks.values()), **_plain())
    (ax.set_xlim if name == "x" else ax.set_ylim)(axis.low, axis.high)
    side.set_label_text(wrapped(axis.label, room), **_plain())
    side.set_tick_params(length=2, pad=2, labelsize=FONT * _POINTS)
    unit = axis.unit
    is_ruled = name == "y" and unit is not None
    side.grid(**({"color": "#dddddd"} if is_ruled else {"visible": False}))
    if unit is not None:  # a number line follows if a user gives it other limits
        side.set_major_formatter(FuncFormatter(lambda at, _: write_tick(at, unit)))
        ax.callbacks.connect(f"{name}lim_changed", lambda _: side.set_major_locator(AutoLocator()))


def add_legend(ax: Axes, chart: Layout, width: float, **where: Any) -> Legend:
    """The legend, in as many columns as fit in `width`."""
    texts = [wrapped(text, width - 50) for text, _ in chart.keys]
    marks = [
        Patch(color=pen.colour) if pen.dash is None else Line2D([], [], **_stroke(pen))
        for _, pen in chart.keys
    ]
    columns = max(int(width // (max(map(text_width, texts)) + 46)), 1)
    font = {"family": _families(), "size": FONT * _POINTS}
    where |= {"handlelength": 2.2, "handletextpad": 0.4, "columnspacing": 1, "alignment": "left"}
    # The texts go in afterwards, or one that starts with an underscore would be left out.
    legend = ax.legend(marks, ["."] * len(texts), ncols=columns, prop=font, **where)
    for shown, text in zip(legend.texts, texts, strict=True):
        shown.set(text=text, **_plain())
    if chart.legend:
        legend.set_title(wrapped(chart.legend, width - 10))
        legend.get_title().set(**_plain())
    return legend


def add_note(ax: Axes, text: str, left: float, down: float) -> None:
    """Small print, so many pixels left of and under the axes."""
    offset = -left * _POINTS, -down * _POINTS
    look = _plain(va="top", color=_GREY, annotation_clip=False)
    ax.annotate(text, (0, 0), offset, "axes fraction", "offset points", **look)


class Picture(Figure):
    """A chart on a page of its own: settings above, legend and notes below, and maybe a table."""

    def __init__(self, view: View, chart: Layout, table: bool = False) -> None:
        super().__init__(dpi=_DPI, facecolor="white")
        self._agg = FigureCanvasAgg(self)
        inches = Affine2D().scale(1 / _DPI, -1 / _DPI) + self.dpi_scale_trans
        self._from_top_left = inches + ScaledTranslation(0, 1, self.transFigure)  # type: ignore[arg-type]
        self.chart = ax = ChartAxes(self, (0, 0, 1, 1), facecolor="white")
        draw(self.add_axes(ax), chart, view.title)
        left = _EDGE + _tall(ax.get_ylabel()) + 4 + chart.left
        wide, high = chart.room, max(chart.height, text_width(ax.get_ylabel()))
        room = left + wide - _EDGE
        above = "\n".join(wrapped(line, room) for line in [view.settings, *view.readings] if line)
        self._write(_EDGE, _EDGE, above, color=_GREY, va="top")
        top = _EDGE + _tall(above) + 1.3 * _tall(ax.get_title("left")) + 14
        down: float = chart.bottom + _tall(ax.get_xlabel()) + 12
        if chart.keys:
            under = _moved(ax, ax.transAxes, _EDGE - left, -down)
            place = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": under}
            legend = add_legend(ax, chart, room, frameon=False, borderaxespad=0, **place)
            down += legend.get_window_extent(self._agg.get_renderer()).height  # type: ignore[no-untyped-call]
        for note in (wrapped(note, room) for note in chart.notes):
            add_note(ax, note, left - _EDGE, down)
            down += _tall(note) + 2
        width, height = left + wide + RIGHT, top + high + down + _EDGE
        if table:
            width, height = self._add_table(view.table(SAVED), width, height)
        self.set_size_inches(width / _DPI, height / _DPI)
        ax.set_position((left / width, 1 - (top + high) / height, wide / width, high / height))

    def _write(self, x: float, y: float, text: str, **look: object) -> None:
        if text:
            self.text(x, y, text, **_plain(transform=self._from_top_left, **look))

    def _add_table(self, rows: TextRows, width: float, height: float) -> tuple[float, float]:
        """Put a table beside the chart or, if it is wide, below. Returns the picture's size."""
        body = [max(map(text_width, column)) for column in zip(*rows[1:], strict=True)]
        rooms = [max(w, 80 if i else 130) for i, w in enumerate(body)]
        heading = [wrapped(text, w, False) for text, w in zip(rows[0], rooms, strict=True)]
        widths = [max(w, text_width(text)) + _GAP for text, w in zip(heading, body, strict=True)]
        left, y = (width, float(_EDGE)) if sum(widths) < 400 else (_EDGE, height)
        stripe: Keywords = {"fc": "#dde3ea", "zorder": 0, "transform": self._from_top_left}
        for i, row in enumerate([heading, *rows[1:]]):
            deep = max(LINE, *map(_tall, row)) + 1
            if i % 2 == 0:
                self.add_artist(Rectangle((left, y), sum(widths) + 4, deep, **stripe))
            for right, cell in zip(numpy.cumsum(widths), row, strict=True):
                self._write(left + right, y + deep - 4, cell, ha="right", va="baseline")
            y += deep
        return max(width, left + sum(widths) + 2 * _EDGE), max(height, y + _EDGE)

    def png(self) -> bytes:
        """The picture at screen size, in few colours to keep notebooks small."""
        self._agg.draw()  # type: ignore[no-untyped-call]
        pixels, out = numpy.asarray(self._agg.buffer_rgba()), io.BytesIO()  # type: ignore[no-untyped-call]
        image = Image.fromarray(pixels).convert("RGB")
        image.quantize(256, Image.Quantize.FASTOCTREE).save(out, "png")
        return out.getvalue()


class ChartAxes(Axes):
    """Axes that show their picture in a notebook."""

    _shown = False
    _numbers: Callable[[], str] = str

    def show_after_cell(self, numbers: Callable[[], str]) -> None:
        """Have the chart shown even if it is not its cell's last line, as pyplot would.

        Its `numbers` are saved with it, as the text that nbval checks.
        """
        self._numbers = numbers
        shell = get_ipython()
        if shell is None:
            return

        def show() -> None:
            shell.events.unregister("post_execute", show)
            if not self._shown:
                display(self)

        shell.events.register("post_execute", show)

    def _repr_png_(self) -> bytes:
        assert isinstance(self.figure, Picture)
        self._shown = True
        return self.figure.png()

    def _repr_pretty_(self, printer: RepresentationPrinter, cycle: bool) -> None:
        printer.text(f"{self!r}\n{self._numbers()}")

    def __repr__(self) -> str:
        return f"<Chart: {' '.join(self.get_title(loc='left').split())}>"
