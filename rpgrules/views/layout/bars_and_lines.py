"""The layout of bars and lines."""

import bisect
import itertools
import math

from rpgrules.advice import AdviceCell
from rpgrules.common.text import decimal, percent
from rpgrules.views.data import DataSeries, Value, size
from rpgrules.views.layout.axes import RIGHT, Axis, Scale, across, margin, number_line
from rpgrules.views.layout.lettering import LINE, fitted, text_width, wrapped
from rpgrules.views.layout.marks import Box, Label, Layout, Pen, Polyline, Whisker, nth_colour
from rpgrules.views.view import View

_HEIGHT, _COMPACT_HEIGHT = 260, 170
_MOST_BARS, _MOST_MARKERS, _MOST_SPOTS, _MOST_NAMES = 90, 40, 300, 60
_FEW_OUTCOMES = 3  # up to this many, the gaps between a roll's outcomes are no regular step
_HEADROOM = 1.08  # for a figure over the tallest bar


def lay_out(view: View, width: int, scale: Scale) -> Layout:
    data, look = view.data, view.look
    ends = [end for each in data.series for x in each.intervals for end in each.interval(x) or ()]
    ys = filter(math.isfinite, map(size, [*data.ys, *ends]))
    low, high = scale.values(f"y {look.showing}", ys, bool(look.percent))
    if look.compact and look.percent and not data.numeric:
        high = max(high, 1)  # so that a bar is as long as its chance on every chart of a page
    y = number_line(
        look.ylabel,
        low,
        low + (high - low) * _HEADROOM,
        6 if look.compact else 9,
        _unit(view),
        False,
    )
    y = y._replace(rules=True)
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


def caption(y: Value, view: View) -> str:
    """A value in as few characters as will do."""
    if y is None or isinstance(y, AdviceCell):
        return str(y or "")
    if view.look.percent and math.isfinite(size(y)):
        return f"{size(y):.0%}" if 0.01 <= abs(size(y)) <= 0.99 else percent(y)
    return decimal(y, 3)


def tip(view: View, x: object, series: list[DataSeries]) -> str:
    """What hovering shows: the values at one x."""

    usual = view.in_style("percent" if view.look.percent else "decimal")
    lines = [
        f"{each.label or view.look.ylabel}: {usual.write_point(each, x)}"
        for each in series
        if each.points.get(x) is not None
    ]
    return "\n".join([f"{view.look.xlabel} {view.data.x_names[x]}".strip(), *lines]).strip()


def _unit(view: View) -> str:
    return "%" if view.look.percent else ""


def _bar(y: Value) -> float:
    return size(y) if math.isfinite(size(y)) else 0.0


def _on_a_number_line(view: View, width: int, room: float, y: Axis, scale: Scale) -> Layout:
    data, showing, count = view.data, view.look.showing, len(view.data.series)
    places = list(map(size, data.xs))
    gaps = [b - a for a, b in itertools.pairwise(places)]
    gap = min(filter(None, gaps), default=max(1.0, abs(places[0]) / 1e6))
    even = max(gaps, default=gap) < 1.5 * gap
    edge = 0.6 * gap if data.is_odds or not gaps else min(0.6 * gap, (places[-1] - places[0]) / 25)
    low, high = places[0] - edge, places[-1] + edge
    # Room to spare reads as no chance there, which is true only of exact chances with no tail.
    is_whole = data.is_odds and showing == "exactly" and not any(s.beyond for s in data.series)
    spare = gap * int(scale.room * (high - low) / gap) if is_whole else 0
    floor = -edge if places[0] >= 0 else -math.inf
    low, high = scale.hold(f"x {showing}", (low, high), (max(low - spare, floor), high + spare))
    whole = all(isinstance(x, int) for x in data.xs)
    x_axis = across(view.look.xlabel, low, high, room, "", whole)
    chart = Layout(width, _COMPACT_HEIGHT if view.look.compact else _HEIGHT, x_axis, y)
    for each in data.series:
        intervals = ((size(x), each.interval(x)) for x in each.intervals)
        chart.whiskers += [Whisker((at, at), ends) for at, ends in intervals if ends]
    few = count <= 2 and len(places) * count <= _MOST_BARS
    if data.is_odds and few and (showing == "exactly" or (count == 1 and even)):
        wide = max(0.8 * gap / count, 1.5 * (high - low) / room)
        _add_bars(chart, view, places, wide)
        return chart
    steps = "" if even else {"at least": "pre", "at most": "post"}.get(showing, "")
    for i, each in enumerate(data.series):
        points = [
            (at, size(each.points[x]))
            for x, at in zip(data.xs, places, strict=True)
            if x in each.points
        ]
        marked = len(places) <= _MOST_MARKERS or len(points) == 1
        if data.is_odds and showing == "exactly":
            step = _own_step([at for at, chance in points if chance], gap)
            points = _down_to_zero(_on_own_steps(points, step), step)
            marked = len(points) <= _MOST_MARKERS
        covers = any(each.points == other.points for other in data.series[:i])
        pen = Pen(nth_colour(i), each.dash or int(covers), i if marked and not covers else None)
        chart.lines.append(Polyline([x for x, _ in points], [y for _, y in points], pen, steps))
    stride = math.ceil(len(places) / _MOST_SPOTS)
    for x, at in zip(data.xs[::stride], places[::stride], strict=True):
        wide = max(gap * stride, 4 * (high - low) / room)
        chart.spots.append(
            Box(at - wide / 2, y.low, wide, y.high - y.low, "", tip(view, x, data.series))
        )
    return chart


def _own_step(outcomes: list[float], usual: float) -> float:
    """How far apart one roll's outcomes lie, where those of the whole chart lie `usual` apart."""
    least = min(filter(None, (b - a for a, b in itertools.pairwise(outcomes))), default=usual)
    return least if len(outcomes) > _FEW_OUTCOMES else min(least, max(usual, 1))


def _on_own_steps(points: list[tuple[float, float]], step: float) -> list[tuple[float, float]]:
    """The points, less those that only another roll has, between this one's steps."""
    outcomes, near = [x for x, chance in points if chance], 0.999 * step

    def is_between(x: float) -> bool:
        return bisect.bisect(outcomes, x - near) < bisect.bisect(outcomes, x + near)

    return [(x, chance) for x, chance in points if chance or not is_between(x)]


def _down_to_zero(points: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    """The points, with no chance in the gaps between them, where a line would slope across."""
    filled = points[:1]
    for (before, _), (x, y) in itertools.pairwise(points):
        if x - before > 1.5 * gap:
            edge = min(gap, (x - before) / 2)
            filled += [(before + edge, 0.0), (x - edge, 0.0)]
        filled.append((x, y))
    return filled


def _add_bars(chart: Layout, view: View, places: list[float], wide: float) -> None:
    series = view.data.series
    for i, each in enumerate(series):
        for x, at in zip(view.data.xs, places, strict=True):
            if each.points.get(x) is not None:
                left, height = at + (i - len(series) / 2) * wide, _bar(each.points[x])
                chart.bars.append(Box(left, 0, wide, height, nth_colour(i), tip(view, x, [each])))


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
    texts = [caption(y, view) for y in ys if y is not None]
    if max(map(text_width, texts), default=0) <= (slot if len(series) == 1 else wide * slot) - 2:
        for bar, text in zip(chart.bars, texts, strict=True):
            chart.labels.append(Label(bar.x + wide / 2, max(bar.height, 0), text, "above"))
    return chart


def _sideways(view: View, width: int, low: float, high: float) -> Layout:
    """Named bars that lie under their names. The y axis counts pixels down from the top."""
    xs, series, room = view.data.xs, view.data.series, width - 2 * RIGHT - 10
    # In full, a figure needs a line of its own; in short, it fits at the end of its bar.
    in_full = view.look.compact or any(each.intervals for each in series)
    figures = 0 if in_full else max(text_width(caption(y, view)) for y in [*view.data.ys, None]) + 8
    high = low + (high - low) * room / (room - figures)
    bars, labels, whiskers, top = [], [], [], 0.0
    for x in xs[:_MOST_NAMES]:
        present = {i: each for i, each in enumerate(series) if each.points.get(x) is not None}
        name = view.data.x_names[x]
        if in_full:
            written = "; ".join(view.write_point(each, x) for each in present.values())
            name = ": ".join(filter(None, (name, written)))
        name = wrapped(name, room - 8)
        lines = name.count("\n") + 1
        labels.append(Label(low, top + 4 + lines * LINE / 2, name, "after"))
        top += 6 + lines * LINE
        for i, each in present.items():
            value, middle, ends = _bar(each.points[x]), top + LINE / 2 - 1, each.interval(x)
            bars.append(Box(0, top, value, LINE - 2, nth_colour(i), tip(view, x, [each])))
            if ends:
                whiskers.append(Whisker(ends, (middle, middle)))
            if not in_full:
                labels.append(Label(max(value, 0), middle, caption(each.points[x], view), "after"))
            top += LINE
    x_axis = across(view.look.ylabel, low, high, room, _unit(view), False)
    y_axis = Axis(view.look.xlabel, top + 4, 0, {})
    left_out = []
    if len(xs) > _MOST_NAMES:
        left_out.append(f"Only the first {_MOST_NAMES} of {len(xs):,} are drawn.")
    return Layout(
        width, int(top + 4), x_axis, y_axis, bars, whiskers=whiskers, labels=labels, notes=left_out
    )
