"""The figure that a chart is drawn on: its style, its files, and showing it in a notebook."""

import functools
import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

WIDTH, HEIGHT, DPI = 600, 380, 100
_WIDE_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Arial Unicode MS")


@functools.cache
def fonts() -> list[str]:
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed)]


def style() -> AbstractContextManager[None]:
    """The settings to draw under: labels stay plain text, in SVG too."""
    return matplotlib.rc_context(
        {"text.parse_math": False, "svg.fonttype": "none", "font.family": fonts(), "font.size": 9}
    )


class Picture(Figure):
    """A figure that shows itself in a notebook."""

    def __init__(self) -> None:
        super().__init__(figsize=(WIDTH / DPI, HEIGHT / DPI), dpi=DPI, facecolor="white")
        self._agg = FigureCanvasAgg(self)

    def new_axes(self) -> "Chart":
        with style():
            axes = Chart(self, (0.11, 0.14, 0.86, 0.76), facecolor="white")
        self.add_axes(axes)
        return axes

    def png(self) -> bytes:
        """The picture at screen size, quickly."""
        with style():
            self._agg.draw()  # type: ignore[no-untyped-call]
        out = io.BytesIO()
        pixels = numpy.asarray(self._agg.buffer_rgba())  # type: ignore[no-untyped-call]
        Image.fromarray(pixels).convert("RGB").save(out, "png", compress_level=2)
        return out.getvalue()

    def file(self, kind: str) -> bytes:
        """The picture as an "svg" or "png" file, at print quality."""
        out = io.BytesIO()
        with style():
            self.savefig(out, format=kind, dpi=300, bbox_inches="tight")
        return out.getvalue()


class Chart(Axes):
    """Axes that show their figure in a notebook."""

    _shown = False
    _numbers: Callable[[], str] = str

    def show_after_cell(self, numbers: Callable[[], str]) -> None:
        """Have the chart shown even if it is not its cell's last line, as pyplot would.

        Its `numbers` are saved with it, as the text that nbval checks.
        """
        self._numbers = numbers
        if (shell := get_ipython()) is None:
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

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"{self!r}\n{self._numbers()}")

    def __repr__(self) -> str:
        return f"<Chart: {self.get_title(loc='left')}>"
