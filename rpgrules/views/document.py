"""A page as a list of blocks, written out as HTML, Markdown or text."""

import os
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import NamedTuple

from rpgrules.common.exact import Number, canonical
from rpgrules.common.text import html_table, markdown, markdown_table, text_table
from rpgrules.odds.faces import Outcome
from rpgrules.views import markup
from rpgrules.views.data import Look
from rpgrules.views.layout import WIDTH, Scale, arrange
from rpgrules.views.results import read
from rpgrules.views.view import SAVED, view_of

_LAYOUTS = {"narrow": 300, "broad": WIDTH}  # pixels; the style sheet shows the one that fits


class Heading(NamedTuple):
    text: str
    level: int = 3

    def html(self) -> str:
        return f"<h{self.level}>{escape(self.text)}</h{self.level}>"

    def markdown(self) -> str:
        return f"{'#' * self.level} {markdown(self.text)}"

    def plain(self) -> str:
        return f"{self.text}\n{'-' * min(len(self.text), 88)}"


class Paragraph(NamedTuple):
    text: str
    lead: str = ""
    """The opening words, in bold."""
    kind: str = ""
    """Its classes in HTML."""
    more: Sequence[str] = ()
    """Further sentences, each on a line of its own."""

    def html(self) -> str:
        lead = self.lead and f"<strong>{escape(self.lead)}</strong> "
        more = "".join(f"<br><span>{escape(line)}</span>" for line in self.more)
        return f'<p class="{self.kind}">{lead}{escape(self.text)}{more}</p>'

    def markdown(self) -> str:
        lead = self.lead and f"**{markdown(self.lead)}** "
        return lead + "\n\n".join(map(markdown, [self.text, *self.more]))

    def plain(self) -> str:
        lines = [f"{self.lead} {self.text}".strip(), *self.more]
        return "\n".join(textwrap.fill(line, 88) for line in lines)


class Items(NamedTuple):
    lines: Sequence[str]

    def html(self) -> str:
        return f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in self.lines)}</ul>"

    def markdown(self) -> str:
        return "\n".join(f"- {markdown(line)}" for line in self.lines)

    def plain(self) -> str:
        return "\n".join(textwrap.fill(f"- {x}", 88, subsequent_indent="  ") for x in self.lines)


class TextTable(NamedTuple):
    rows: Sequence[Sequence[str]]
    """The heading first."""

    def html(self) -> str:
        return f'<div class="rpg-wide">{html_table(self.rows)}</div>'

    def markdown(self) -> str:
        return markdown_table(self.rows)

    def plain(self) -> str:
        return text_table(self.rows)


class Chart:
    """Any result that `plot` takes. Where there is no picture, it is a table of its numbers.

    `intervals` gives the 95% interval of each named bar, or point of a curve, that is an estimate.
    """

    def __init__(
        self,
        result: object,
        look: Look | None = None,
        intervals: Mapping[Outcome, tuple[Number, Number]] | None = None,
    ) -> None:
        look = replace(look or Look(), compact=True)
        data = read(result, look.heat)
        if intervals:
            if len(data.series) > 1:
                raise ValueError("Intervals go with one set of bars, or one curve")
            ends = {canonical(x): interval for x, interval in intervals.items()}
            data = replace(data, series=[replace(data.series[0], intervals=ends)])
        self.view = view_of(data, look)

    def html(self) -> str:
        pictures = "".join(
            f'<div class="rpg-{name}" style="display:none" aria-hidden="true">'
            f"{markup.figure(self.view, arrange(self.view, width, Scale()))}</div>"
            for name, width in _LAYOUTS.items()
        )
        numbers = "".join(block.html() for block in self._numbers())
        return f'<div class="rpg-figure">{pictures}<div class="rpg-spoken">{numbers}</div></div>'

    def markdown(self) -> str:
        return "\n\n".join(block.markdown() for block in self._numbers())

    def plain(self) -> str:
        return "\n".join(block.plain() for block in self._numbers())

    def _numbers(self) -> list[Paragraph | TextTable]:
        view = self.view
        above = filter(None, [view.look.title, *view.readings, view.quantity])
        table = TextTable(view.table(SAVED, summary=False))
        return [*map(Paragraph, above), table, *map(Paragraph, view.notes)]


class Verbatim(NamedTuple):
    text: str

    def html(self) -> str:
        return f"<details><summary>Show it</summary><pre>{escape(self.text)}</pre></details>"

    def markdown(self) -> str:
        return textwrap.indent(self.text, "    ")  # a fence could be closed by the text itself

    def plain(self) -> str:
        return self.text


Block = Heading | Paragraph | Items | TextTable | Chart | Verbatim


class Document(ABC):
    """What shows as a page in a notebook, prints as text, and saves as one file."""

    @abstractmethod
    def _write(self) -> list[Block]:
        """The page, starting with its title."""

    @cached_property
    def _blocks(self) -> list[Block]:
        return self._write()

    @property
    def heading(self) -> str:
        """The page's title."""
        return next(block.text for block in self._blocks if isinstance(block, Heading))

    def as_text(self) -> str:
        return "\n\n".join(block.plain() for block in self._blocks)

    def as_markdown(self) -> str:
        return "\n\n".join(block.markdown() for block in self._blocks)

    def as_html(self) -> str:
        """The page as an element that fits any width, and is styled by `markup.STYLE`."""
        body = "\n".join(block.html() for block in self._blocks)
        # The last two classes stop MathJax from typesetting whatever lies between dollar signs.
        return f'<div class="rpg-page tex2jax_ignore mathjax_ignore">{body}</div>'

    def as_file(self) -> str:
        """The page as a whole HTML file that needs nothing else."""
        return (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.heading)}</title>"
            "<style>:root { color-scheme: light dark; font-family: system-ui, sans-serif; } "
            "body { max-width: 46em; margin: 1em auto; padding: 0 1em; }</style>"
            f"<body>{self._repr_html_()}</body></html>"
        )

    def __repr__(self) -> str:
        return self.as_text()

    def _repr_html_(self) -> str:
        return f"<style>{markup.STYLE}</style>{self.as_html()}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one ".html" file that needs nothing else, or as ".md" for a forum."""
        writers = {".md": self.as_markdown, ".html": self.as_file, ".htm": self.as_file}
        write = writers.get(Path(path).suffix.lower())
        if write is None:
            raise ValueError(f"save needs a name that ends in .html or .md, not {path!r}")
        Path(path).expanduser().write_text(write() + "\n", encoding="utf-8")
