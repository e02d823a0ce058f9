"""Charts fit for a rulebook, drawn without pyplot."""

import itertools
import math
import textwrap
from typing import Any

import matplotlib
import numpy
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from rpgrules.odds.text import decimal, percent, text_table
from rpgrules.views import tables
from rpgrules.views.data import Data, Look, read
from rpgrules.views.picture import Chart, Picture, fonts, style
from rpgrules.views.scale import Scale

# Okabe and Ito's palette, which stays distinct with every common kind of colour blindness.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555", "#F0E442")
_MARKERS = "os^Dv<>PX"
_DASHES = ("-", "--", ":", "-.")
_MOST_BARS, _MOST_LABELLED_CELLS = 90, 130


def plot(
    result: Any,
    *,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "",
    legend: str = "",
    showing: str = "exactly",
    percent: bool | None = None,
    heat: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Chart a distribution, a number, a curve, a DataFrame, or a dict of label to one of those.

    `legend` is the legend's title. `showing` is "exactly", "at least" or "at most". `percent` says
    whether plain numbers are chances. `heat` draws a set of curves as a heat map.
    """
    look = Look(title, xlabel, ylabel, legend, showing, percent, heat)
    data, scale = read(result).shown(look.showing), Scale()
    scale.cover(data)
    chart = ax or Picture().new_axes()
    look = scale.settle(look, data)
    draw(chart, data, look, scale)
    if ax is None and isinstance(chart, Chart):
        chart.show_after_cell(lambda: text_table(tables.table(data, look, "percent", tables.SAVED)))
    return chart


def draw(ax: Axes, data: Data, look: Look, scale: Scale) -> None:
    """Draw `data`. On a `Chart` it replaces what was there, which is quicker than new axes."""
    ours = isinstance(ax, Chart)
    if ours:
        for artist in [*ax.lines, *ax.patches, *ax.collections, *ax.texts, ax.get_legend()]:
            if artist is not None:
                artist.remove()
        ax.containers.clear()
    with style():
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
        ax.set_xlabel(look.xlabel, labelpad=2)
        title = look.title or " by ".join(filter(None, (look.ylabel, look.xlabel.lower())))
        ax.set_title(textwrap.fill(title, 62), loc="left", fontsize=10.5, weight="bold", y=1.0)
        keys = (_heat if look.heat else _graph)(ax, data, look, scale)
        legend_title = "" if look.heat else look.legend
        texts = [textwrap.fill(label, 20) for label in keys]
        if keys:
            ax.legend(
                list(keys.values()),
                texts,
                title=textwrap.fill(legend_title, 18) or None,
                loc="upper left",
                bbox_to_anchor=(1, 1),
                frameon=False,
                fontsize=8,
                alignment="left",
                handlelength=1.4,
            )
        if ours:  # margins from the labels' lengths: measuring them would double the time
            lines = "\n".join([*texts, legend_title[:16]]).splitlines()
            right = 0.09 + 0.0108 * max(map(len, lines), default=0) if keys else 0.03
            rows = max(len(series.label) for series in data.series) if look.heat else 0
            left = max(0.125, 0.07 + 0.012 * min(rows, 24))
            ax.set_position((left, 0.17, 1 - left - right, 0.72))


def _height(y: Any) -> float:
    return math.nan if y is None or not math.isfinite(float(y)) else float(y)


def _caption(y: Any, look: Look) -> str:
    if y is None or isinstance(y, str):
        return y or ""
    if look.percent:
        return f"{float(y):.0%}" if 0.01 <= y <= 0.99 else percent(y)
    return decimal(y, 3)


def _name_ticks(axis: Any, names: list[str], width: int) -> None:
    room = min(max(map(len, names)), width) + 1 if axis.axis_name == "x" else 4
    stride = math.ceil(len(names) * max(room, 3) / 80)
    shown = [textwrap.fill(name, width, max_lines=3, placeholder="…") for name in names[::stride]]
    axis.set_ticks(range(0, len(names), stride), shown, parse_math=False, fontfamily=fonts())


def _graph(ax: Axes, data: Data, look: Look, scale: Scale) -> dict[str, Any]:
    """Bars or lines. Returns the legend's entries."""
    xs, count = data.xs, len(data.series)
    if data.numeric:
        place = {x: float(x) for x in xs}
        gap = min((b - a for a, b in itertools.pairwise(place.values())), default=1.0)
        ax.set_xlim(scale.x_low - 0.6 * gap, scale.x_high + 0.6 * gap)
        whole = all(isinstance(x, int) for x in xs)
        ax.xaxis.set_major_locator(MaxNLocator(12, integer=whole, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    else:
        names = list(scale.names | dict.fromkeys(map(str, xs)))
        index = {name: float(i) for i, name in enumerate(names)}
        place, gap = {x: index[str(x)] for x in xs}, 1.0
        ax.set_xlim(-0.6, len(names) - 0.4)
        _name_ticks(ax.xaxis, names, max(6, (66 if count == 1 else 50) // len(names)))
    few = count <= 2 and len(xs) * count <= _MOST_BARS
    bars = not data.numeric or (data.is_odds and few and (look.showing == "exactly" or count == 1))
    near_certain = look.showing != "exactly" or (look.percent and scale.y_high > 0.75)
    top = max(scale.y_high, 1) if near_certain else scale.y_high or 1
    keys = {}
    for i, series in enumerate(data.series):
        tone, age = series.kin or (i, 0)  # a pinned set keeps its colours, paler
        paint: Any = {"color": _COLOURS[tone % len(_COLOURS)], "alpha": 0.25 + 0.75 / (1 + 2 * age)}
        points = {x: series.points[x] for x in xs if x in series.points}
        across, heights = [place[x] for x in points], list(map(_height, points.values()))
        if bars:
            width = 0.8 * gap / count
            across = [x + (i - (count - 1) / 2) * width for x in across]
            keys[series.label] = ax.bar(across, heights, width, **paint)[0]
            if not data.numeric and len(xs) * count <= 15:
                for x, height, y in zip(
                    across, numpy.nan_to_num(heights), points.values(), strict=True
                ):
                    text = _caption(y, look)
                    turn = 90 * (count > 1 and len(text) * len(xs) * count > 48)
                    where: Any = {"ha": "center", "va": "bottom", "rotation": turn}
                    ax.text(x, max(height, 0) + top / 100, text, size=8, **where)
        else:
            marker = _MARKERS[tone % len(_MARKERS)] if len(xs) <= 40 else ""
            dash = age if series.kin else i // len(_COLOURS) if marker else i
            line = ax.plot(across, heights, marker=marker, ms=4, ls=_DASHES[dash % 4], **paint)
            keys[series.label] = line[0]
    ax.set_ylim(scale.y_low * 1.07, top * 1.07)
    ax.set_ylabel(look.ylabel)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(
        FuncFormatter(lambda y, _: f"{100 * y:g}%" if look.percent else f"{y:g}")
    )
    ax.grid(True, axis="y", color="#dddddd")
    edges = [
        f"{series.label} {edge}: {percent(chance)}".strip()
        for series in data.series
        for edge, chance in series.beyond.items()
    ]
    if edges:
        note = "Off the chart, " + "; ".join(edges)
        if len(note) > 95:
            most = max(sum(series.beyond.values()) for series in data.series)
            note = f"Up to {percent(most)} of each lies off the chart."
        ax.text(0, -0.158, note, transform=ax.transAxes, va="top", size=7, color="#555555")
    return keys if count > 1 or data.series[0].label else {}


def _heat(ax: Axes, data: Data, look: Look, scale: Scale) -> dict[str, Any]:
    """A grid with a row for each series. Returns the legend's entries."""
    xs, words = data.xs, sorted(scale.words)
    cells = [[series.points.get(x) for x in xs] for series in data.series]
    if data.has_words:
        colours: Any = ListedColormap([_COLOURS[i % len(_COLOURS)] for i in range(len(words))])
        low, high = -0.5, len(words) - 0.5
        values = [[words.index(y) if y in words else math.nan for y in row] for row in cells]
        samples = {word: float(i) for i, word in enumerate(words) if word in data.ys}
    else:
        colours, low, high = matplotlib.colormaps["cividis"], scale.y_low, scale.y_high or 1
        values = [list(map(_height, row)) for row in cells]
        ticks = MaxNLocator(6, integer=not scale.fractional, steps=[1, 2, 5, 10])
        marks = [float(y) for y in ticks.tick_values(low, high)[::-1] if low <= y <= high]
        samples = {_caption(y, look): y for y in marks}
    edges = numpy.arange(len(xs) + 1) - 0.5, numpy.arange(len(cells) + 1) - 0.5
    ax.pcolormesh(*edges, values, cmap=colours, vmin=low, vmax=high, ec="white", lw=0.5)
    ax.set(xlim=(-0.5, len(xs) - 0.5), ylim=(len(cells) - 0.5, -0.5), ylabel=look.legend)
    ax.grid(False)
    _name_ticks(ax.xaxis, list(map(str, xs)), max(4, 50 // len(xs)))
    _name_ticks(ax.yaxis, [series.label for series in data.series], 24)

    def shade(value: float) -> Any:
        return colours((value - low) / (high - low))

    captions = [[_caption(y, look) for y in row] for row in cells]
    longest = max(len(word) for row in captions for text in row for word in text.split(" "))
    if len(xs) * len(cells) <= _MOST_LABELLED_CELLS and longest * len(xs) <= 66:
        for j, i in itertools.product(range(len(cells)), range(len(xs))):
            light = math.isnan(values[j][i]) or numpy.dot(shade(values[j][i]), (3, 6, 1, 0)) > 5
            text = textwrap.fill(captions[j][i], 66 // len(xs))
            ax.text(i, j, text, ha="center", va="center", size=7, color="k" if light else "w")
    return {label: Patch(color=shade(value)) for label, value in samples.items()}
