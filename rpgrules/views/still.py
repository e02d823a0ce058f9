"""An explorer as it reads with no kernel: one picture of the chart and its numbers."""

import io

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from rpgrules.views.charts import draw
from rpgrules.views.data import Data, Look
from rpgrules.views.picture import Picture
from rpgrules.views.scale import Scale
from rpgrules.views.tables import Rows

_LINE, _MARGIN, _GAP = 15, 8, 12


def still(data: Data, look: Look, settings: list[str], rows: Rows) -> bytes:
    """A PNG with the settings above the chart, and the table beside or, if wide, below it."""
    figure, scale = Picture(), Scale()
    scale.cover(data)  # no slider moves here, so the axes fit these numbers alone
    draw(figure.new_axes(), data, look, scale)
    picture = Image.open(io.BytesIO(figure.png()))
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 12)
    widths = [max(map(font.getlength, column)) + _GAP for column in zip(*rows, strict=True)]
    top = _MARGIN + _LINE * len(settings)
    left, upper = (picture.width, top) if sum(widths) < 400 else (0, top + picture.height)
    width = max(picture.width, left + int(sum(widths)) + _MARGIN)
    height = max(top + picture.height, upper + _LINE * len(rows) + 2 * _MARGIN)
    page = Image.new("RGB", (width, height), "white")
    page.paste(picture, (0, top))
    pen = ImageDraw.Draw(page)
    for i, line in enumerate(settings):
        pen.text((_MARGIN, _MARGIN / 2 + _LINE * i), line, "#555555", font)
    for i, row in enumerate(rows):
        y = upper + _MARGIN + _LINE * i
        if i % 2 == 0:
            pen.rectangle((left, y, left + sum(widths) + 4, y + _LINE - 1), "#f0f0f0")
        for j, cell in enumerate(row):
            x = left + sum(widths[: j + 1]) - font.getlength(cell)
            pen.text((x, y), cell, "black", font)
    out = io.BytesIO()
    page.quantize(128, Image.Quantize.FASTOCTREE).save(out, "png")
    return out.getvalue()
