"""From a view to its layout: what is drawn where, for one width."""

from rpgrules.views.layout import bars_and_lines, heat_maps
from rpgrules.views.layout.axes import Scale
from rpgrules.views.layout.marks import WIDTH, Layout
from rpgrules.views.view import View

__all__ = ["WIDTH", "Layout", "Scale", "arrange"]


def arrange(view: View, width: int, scale: Scale) -> Layout:
    """The chart of a view, at least `width` pixels wide."""
    chart = (heat_maps.lay_out if view.look.heat else bars_and_lines.lay_out)(view, width, scale)
    chart.notes += view.notes
    return chart
