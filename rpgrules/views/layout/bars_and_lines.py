"""The layout of bars and lines."""

import bisect
import itertools
import math

from rpgrules.views.data import Value, size
from rpgrules.views.layout.axes import RIGHT, Axis, Scale, across, margin, number_line
from rpgrules.views.layout.lettering import LINE, fitted, text_width, wrapped
from rpgrules.views.layout.marks import Box, Label, Layout, Pen, Polyline, Whisker, nth_colour
from rpgrules.views.view import View, write_point

_HEIGHT, _COMPACT_HEIGHT = 260, 170
_MOST_BARS, _MOST_MARKERS, _MOST_SPOTS, _MOST_NAMES = 90, 40, 300, 60
_FEW_OUTCOMES = 3  # up to this many, the gaps between a roll's outcomes are no regular step
_HEADROOM = 1.08  # for a figure over the tallest bar


def lay_out(view: View, width: int, scale: Scale) -> Layout:
    data, look = view.data, view.look
    ends = [end for each in data.series for x in each.intervals for end in each.interval(x) or ()]
    ys = filter(math.isfinite, map(size, [*data.ys, *ends]))
    low, high = scale.values(f"y {look.showing}", ys, view.in_percent)
    if look.compact and view.in_percent and not data.numeric:
        high = max(high, 1)  # so that a bar is as long as its chance on every chart of a page
    top, ticks = low + (high - low) * _HEADROOM, 6 if look.compact else 9
    y = number_line(look.ylabel, low, top, ticks, view.unit)
    room = width - margin(y) - RIGHT
    if data.numeric:
        chart = _on_a_number_line(view, width, room, y, scale)
    else:
        upright = None if look.compact or ends else _upright(view, width, room, y)
        chart = upright or _sideways(view, width, low, high)
    if len(data.series) > 1 or data.series[0].label:
        pens = [line.pen for line in chart.lines] or map(Pen, map(nth_colour, itertools.count()))
        chart.keys = [(each.label, pen) for each, pen in zip(data.series, pens, strict=False)]
        chart.legend = look.legend
    return chart


def _bar(y: Value) -> float:
    return size(y) if math.isfinite(size(y)) else 0.0


def _on_a_number_line(view: View, width: int, room: float, y: Axis, scale: Scale) -> Layout:
    """Bars for one or two small distributions, and lines for all else."""
    data, showing, count = view.data, view.look.showing, len(view.data.series)
    places = list(map(size, data.xs))
    gaps = [b - a for a, b in itertools.pairwise(places)]
    gap = min(filter(None, gaps), default=max(1.0, abs(places[0]) / 1e6))
    even = max(gaps, default=gap) < 1.5 * gap
    low, high = _x_span(view, places, gap, scale)
    x = across(view.look.xlabel, low, high, room, whole=all(isinstance(n, int) for n in data.xs))
    chart = Layout(width, _COMPACT_HEIGHT if view.look.compact else _HEIGHT, x, y)
    for each in data.series:
        intervals = ((size(at), each.interval(at)) for at in each.intervals)
        chart.whiskers += [Whisker((at, at), ends) for at, ends in intervals if ends]
    few = count <= 2 and len(places) * count <= _MOST_BARS
    if data.is_odds and few and (showing == "exactly" or (count == 1 and even)):
        _add_bars(chart, view, places, max(0.8 * gap / count, 1.5 * (high - low) / room))
    else:
        steps = "" if even else {"at least": "pre", "at most": "post"}.get(showing, "")
        _add_lines(chart, view, gap, steps)
    return chart


def _x_span(view: View, places: list[float], gap: float, scale: Scale) -> tuple[float, float]:
    """The ends of an axis that holds these places, which lie at least `gap` apart."""
    data, showing, reach = view.data, view.look.showing, places[-1] - places[0]
    edge = 0.6 * gap if data.is_odds or len(places) == 1 else min(0.6 * gap, reach / 25)
    low, high = places[0] - edge, places[-1] + edge
    # Room to spare reads as no chance there, which is true only of exact chances with no tail.
    is_whole = data.is_odds and showing == "exactly" and not any(s.beyond for s in data.series)
    spare = gap * int(scale.room * (high - low) / gap) if is_whole else 0
    floor = -edge if places[0] >= 0 else -math.inf
    return scale.hold(f"x {showing}", (low, high), (max(low - spare, floor), high + spare))


def _add_lines(chart: Layout, view: View, gap: float, steps: str) -> None:
    """A line for each series, and places to hover over. One that covers another is dashed."""
    data = view.data
    for i, each in enumerate(data.series):
        points = [(size(x), size(each.points[x])) for x in data.xs if x in each.points]
        marked = len(data.xs) <= _MOST_MARKERS or len(points) == 1
        if data.is_odds and view.look.showing == "exactly":
            points = _with_zeros(points, gap)
            marked = len(points) <= _MOST_MARKERS
        covers = any(each.points == other.points for other in data.series[:i])
        pen = Pen(nth_colour(i), each.dash or int(covers), i if marked and not covers else None)
        chart.lines.append(Polyline([x for x, _ in points], [y for _, y in points], pen, steps))
    stride = math.ceil(len(data.xs) / _MOST_SPOTS)
    wide = max(gap * stride, 4 * (chart.x.high - chart.x.low) / chart.room)
    for x in data.xs[::stride]:
        corner, tall = (size(x) - wide / 2, chart.y.low), chart.y.high - chart.y.low
        chart.spots.append(Box(*corner, wide, tall, "", view.tip(x, data.series)))


def _with_zeros(points: list[tuple[float, float]], usual: float) -> list[tuple[float, float]]:
    """One roll's line, in a chart whose outcomes lie `usual` apart.

    It joins the roll's own steps, past other rolls' outcomes, and drops to 0 in any wider gap.
    """
    outcomes = [x for x, chance in points if chance]
    step = min(filter(None, (b - a for a, b in itertools.pairwise(outcomes))), default=usual)
    if len(outcomes) <= _FEW_OUTCOMES:
        step = min(step, max(usual, 1))
    line: list[tuple[float, float]] = []
    for x, chance in points:
        first, last = (bisect.bisect(outcomes, x + side * 0.999 * step) for side in (-1, 1))
        if not chance and first < last:
            continue
        if line and x - line[-1][0] > 1.5 * step:
            edge = min(step, (x - line[-1][0]) / 2)
            line += [(line[-1][0] + edge, 0.0), (x - edge, 0.0)]
        line.append((x, chance))
    return line


def _add_bars(chart: Layout, view: View, places: list[float], wide: float) -> None:
    series = view.data.series
    for i, each in enumerate(series):
        for x, at in zip(view.data.xs, places, strict=True):
            if each.points.get(x) is not None:
                left, height = at + (i - len(series) / 2) * wide, _bar(each.points[x])
                chart.bars.append(Box(left, 0, wide, height, nth_colour(i), view.tip(x, [each])))


def _upright(view: View, width: int, room: float, y: Axis) -> Layout | None:
    """Named bars, if there is room under each for its name."""
    xs, series = view.data.xs, view.data.series
    slot, wide = room / len(xs), 0.8 / len(series)
    names = fitted(list(view.data.x_names.values()), slot - 6)
    if names is None or wide * slot < 5:
        return None
    x = Axis(view.look.xlabel, -0.5, len(xs) - 0.5, {float(i): n for i, n in enumerate(names)})
    chart = Layout(width, _HEIGHT, x, y)
    _add_bars(chart, view, list(x.ticks), wide)
    ys = (each.points.get(x) for each in series for x in xs)
    texts = [view.caption(y) for y in ys if y is not None]
    if max(map(text_width, texts), default=0) <= (slot if len(series) == 1 else wide * slot) - 2:
        for bar, text in zip(chart.bars, texts, strict=True):
            chart.labels.append(Label(bar.x + wide / 2, max(bar.height, 0), text, "above"))
    return chart


def _sideways(view: View, width: int, low: float, high: float) -> Layout:
    """Named bars that lie under their names. The y axis counts pixels down from the top."""
    xs, series, room = view.data.xs, view.data.series, width - 2 * RIGHT - 10
    # In full, a figure needs a line of its own; in short, it fits at the end of its bar.
    in_full = view.look.compact or any(each.intervals for each in series)
    figures = 0 if in_full else max(text_width(view.caption(y)) for y in [*view.data.ys, None]) + 8
    high = low + (high - low) * room / (room - figures)
    bars, labels, whiskers, top = [], [], [], 0.0
    for x in xs[:_MOST_NAMES]:
        present = {i: each for i, each in enumerate(series) if each.points.get(x) is not None}
        name = view.data.x_names[x]
        if in_full:
            written = "; ".join(write_point(each, x, view.style) for each in present.values())
            name = ": ".join(filter(None, (name, written)))
        name = wrapped(name, room - 8)
        lines = name.count("\n") + 1
        labels.append(Label(low, top + 4 + lines * LINE / 2, name, "after"))
        top += 6 + lines * LINE
        for i, each in present.items():
            value, middle, ends = _bar(each.points[x]), top + LINE / 2 - 1, each.interval(x)
            bars.append(Box(0, top, value, LINE - 2, nth_colour(i), view.tip(x, [each])))
            if ends:
                whiskers.append(Whisker(ends, (middle, middle)))
            if not in_full:
                labels.append(Label(max(value, 0), middle, view.caption(each.points[x]), "after"))
            top += LINE
    x_axis = across(view.look.ylabel, low, high, room, view.unit)
    y_axis = Axis(view.look.xlabel, top + 4, 0, {})
    chart = Layout(width, int(top + 4), x_axis, y_axis, bars, whiskers=whiskers, labels=labels)
    if len(xs) > _MOST_NAMES:
        chart.notes.append(f"Only the first {_MOST_NAMES} of {len(xs):,} are drawn.")
    return chart
