"""Collects a notebook's charts, and holds a drawn chart to its own table."""

import itertools
import math
import re
from pathlib import Path

import nbformat
import pytest
from matplotlib.text import Text

import rpgrules
from rpgrules.views import plotting
from rpgrules.views.explorer.answers import Page
from rpgrules.views.layout import Scale, arrange
from rpgrules.views.picture import Picture

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted([*FOLDER.glob("*.ipynb"), *FOLDER.glob("solutions/*.ipynb")])


def run(path, monkeypatch):
    """A notebook's explorers, and the views that it plots."""
    explorers, plots = [], []

    def keeping(make, kept):
        return lambda *args, **kwargs: kept.append(make(*args, **kwargs)) or kept[-1]

    monkeypatch.setattr(rpgrules, "explore", keeping(rpgrules.explore, explorers))
    monkeypatch.setattr(plotting, "view_of", keeping(plotting.view_of, plots))
    namespace = {"__name__": "__main__", "display": repr}
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    return explorers, plots


def send(explorer, values=(), **changes):
    """Make a request as the script does, with the controls where they are but for `values`."""
    state = explorer.opening()["reply"]["state"]
    state |= {key: changes.pop(key) for key in ("pins", "showing", "style") if key in changes}
    state["values"].update(values)
    return explorer.answer({"id": "test", "width": 560, "state": state} | changes)


def number(cell):
    """A table's cell as it reads."""
    if not cell or cell == "endless":
        return math.nan
    return float(re.sub("[<>%,]", "", cell)) / (100 if "%" in cell else 1)


def same(drawn, cells):
    wanted = [n for n in map(number, cells) if not math.isnan(n)]
    drawn = [n for n in drawn if not math.isnan(n)]
    assert drawn == pytest.approx(wanted, rel=1e-3, abs=1.1e-4)


def check(view):
    """The marks are the table's numbers, the axes hold them, and every label can be read."""
    if isinstance(view, Page):
        return
    chart = arrange(view, 560, Scale())
    picture = Picture(view, chart, table=True)
    ax, (heading, *rows) = picture.chart, view.table(summary=False)
    edges = {edge for series in view.data.series for edge in series.beyond}
    if view.look.heat:
        cells = [
            (i, j, cell) for j, row in enumerate(rows) for i, cell in enumerate(row[1:]) if cell
        ]
        assert [(box.x + 0.5, box.y + 0.5) for box in chart.cells] == [cell[:2] for cell in cells]
        assert all(box.tip.endswith(cell[2]) for box, cell in zip(chart.cells, cells, strict=True))
        if view.data.has_words:
            check_advice(chart, [cell[2] for cell in cells])
    else:
        names, *columns = zip(*(row for row in rows if row[0] not in edges), strict=True)
        if ax.lines:
            for line, column in zip(ax.lines, columns, strict=True):
                at = dict(zip(*line.get_data(), strict=True))
                same(
                    [at.get(float(eval(x)), 0) for x, y in zip(names, column, strict=True) if y],
                    column,
                )
            low, high = ax.get_ylim()
            assert not any(y < low or y > high for line in ax.lines for y in line.get_ydata())
        else:
            sideways = chart.y.unit is None
            cells = itertools.chain(*(zip(*columns, strict=True) if sideways else columns))
            drawn = [bar.get_width() if sideways else bar.get_height() for bar in ax.patches]
            same(drawn, ["0" if cell == "endless" else cell for cell in cells])
            low, high = ax.get_xlim() if sideways else ax.get_ylim()
            assert low <= min(drawn) and max(drawn) <= high
        if len(columns) > 1:
            assert [" ".join(text.get_text().split()) for text in ax.get_legend().texts] == heading[
                1:
            ]
            assert len({pen.colour for _, pen in chart.keys}) == len(columns)
    assert misfits(picture) == []


def check_advice(chart, cells):
    """Each cell has its word's colour or that of a tie or a mix, and a bar as long as its gain."""
    keys = {pen.colour: text for text, pen in chart.keys}
    gains = []
    for box, cell in zip(chart.cells, cells, strict=True):
        word, gain = re.fullmatch(r"(.*?)(?: \(gains (\S+)(?: to \S+)?\))?", cell).groups()
        if word.startswith("tie: "):
            assert keys[box.colour].lstrip("= ").startswith("tie") and not gain
        elif re.search(r" times? in \d| of the time", word):
            assert re.match(r"a mix|M\d+: ", keys[box.colour]) and not gain
        else:
            assert keys[box.colour].rpartition(": ")[2] == word
        gains += [number(gain)] if gain else []
    longest = max((box.width for box in chart.gauges), default=1)
    shares = [box.width / longest for box in chart.gauges]
    assert shares == pytest.approx([gain / max(gains) for gain in gains], abs=0.12)


def misfits(figure):
    """The labels that leave a figure, or lie on another."""
    figure.canvas.draw()
    unused = {
        tick.label2 for ax in figure.axes for tick in ax.xaxis.majorTicks + ax.yaxis.majorTicks
    }
    texts = [
        x for x in figure.findobj(Text) if x.get_visible() and x.get_text() and x not in unused
    ]
    boxes = [(text.get_text(), text.get_window_extent().padded(-1.5)) for text in set(texts)]
    clipped = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return clipped + [
        (a, b) for (a, x), (b, y) in itertools.combinations(boxes, 2) if x.overlaps(y)
    ]
