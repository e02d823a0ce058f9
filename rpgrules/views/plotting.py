"""`plot`: charts fit for a rulebook."""

from matplotlib.axes import Axes

from rpgrules.views import picture
from rpgrules.views.data import Look
from rpgrules.views.layout import WIDTH, Scale, arrange
from rpgrules.views.layout.lettering import LINE, wrapped
from rpgrules.views.result_to_data import read
from rpgrules.views.view import view_of


def plot(
    result: object,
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
    """Chart a result, and return its matplotlib Axes.

    The result is a distribution, a number, a curve (a dict of x to number), a plan's `grid`, a
    DataFrame, or a dict of label to one of those. `legend` is the legend's title. `showing` is
    "exactly", "at least" or "at most". `percent` says that plain numbers are chances. `heat` draws
    a set of curves, or a distribution of pairs, as a heat map. `ax` is your own Axes to draw on.

    Raises TypeError for what cannot be charted, and ValueError if it is empty or too large.

    >>> from rpgrules import dice
    >>> plot({"sword": dice("2d6"), "axe": dice("d12")}, xlabel="Damage", showing="at least")
    <Chart: Chance of at least this by damage>
    """
    view = view_of(read(result, heat), Look(title, xlabel, ylabel, legend, showing, percent, heat))
    if ax is None:
        own = picture.Picture(view, arrange(view, WIDTH, Scale())).chart
        own.show_after_cell(lambda: view.text(summary=False))
        return own
    width = max(int(100 * ax.bbox.width / ax.figure.dpi), 200)
    chart = arrange(view, width + 50, Scale())
    picture.draw(ax, chart, view.title)
    if chart.keys:
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if chart.cells else {}
        picture.add_legend(ax, chart, 200, **beside)
    if chart.notes:
        picture.add_note(ax, wrapped(" ".join(chart.notes), width), 0, chart.bottom + LINE + 8)
    return ax
