"""A page as a list of blocks, written out as HTML, Markdown or text."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from pathlib import Path
from textwrap import fill, indent

from rpgrules.common.exact import Number, canonical
from rpgrules.common.text import html_table, markdown, markdown_table, text_table
from rpgrules.odds.faces import Outcome
from rpgrules.views import markup
from rpgrules.views.data import Look
from rpgrules.views.layout import WIDTH, Scale, arrange
from rpgrules.views.result_to_data import read
from rpgrules.views.view import SAVED, view_of

_LINE = 88  # letters of plain text
_LAYOUTS = {"narrow": 300, "broad": WIDTH}  # pixels; the style sheet shows the one that fits


class Block:
    """A part of a page, written in each of three ways. A user's text stays text in all of them."""

    html: str
    markdown: str
    plain: str


class Heading(Block):
    def __init__(self, text: str, level: int = 3) -> None:
        self.text = text
        self.html = f"<h{level}>{escape(text)}</h{level}>"
        self.markdown = f"{'#' * level} {markdown(text)}"
        self.plain = f"{text}\n{'-' * min(len(text), _LINE)}"


class Paragraph(Block):
    """`lead` opens it in bold, `kind` is its classes in HTML, and each of `more` gets a line."""

    def __init__(self, text: str, lead: str = "", kind: str = "", more: Sequence[str] = ()) -> None:
        strong = lead and f"<strong>{escape(lead)}</strong> "
        spans = "".join(f"<br><span>{escape(line)}</span>" for line in more)
        self.html = f'<p class="{kind}">{strong}{escape(text)}{spans}</p>'
        bold = lead and f"**{markdown(lead)}** "
        self.markdown = bold + "\n\n".join(map(markdown, [text, *more]))
        self.plain = "\n".join(fill(line, _LINE) for line in [f"{lead} {text}".strip(), *more])


class Items(Block):
    def __init__(self, lines: Sequence[str]) -> None:
        self.html = f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>"
        self.markdown = "\n".join(f"- {markdown(line)}" for line in lines)
        self.plain = "\n".join(fill(f"- {line}", _LINE, subsequent_indent="  ") for line in lines)


class TextTable(Block):
    """The first of its `rows` is the heading."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self.rows = rows
        self.html = f'<div class="rpg-wide">{html_table(rows)}</div>'
        self.markdown = markdown_table(rows)
        self.plain = text_table(rows)


class Verbatim(Block):
    def __init__(self, text: str) -> None:
        self.html = f"<details><summary>Show it</summary><pre>{escape(text)}</pre></details>"
        self.markdown = indent(text, "    ")  # a fence could be closed by the text itself
        self.plain = text


class Chart(Block):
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
        self.view = view = view_of(data, look)
        above = filter(None, [look.title, *view.preamble])
        table = TextTable(view.table(SAVED, summary=False))
        self._numbers = [*map(Paragraph, above), table, *map(Paragraph, view.notes)]
        self.markdown = "\n\n".join(block.markdown for block in self._numbers)
        self.plain = "\n".join(block.plain for block in self._numbers)

    @cached_property
    def html(self) -> str:  # type: ignore[override]
        """Laid out only if it is asked for."""
        pictures = "".join(
            f'<div class="rpg-{name}" style="display:none" aria-hidden="true">'
            f"{markup.figure(self.view, arrange(self.view, width, Scale()))}</div>"
            for name, width in _LAYOUTS.items()
        )
        numbers = "".join(block.html for block in self._numbers)
        return f'<div class="rpg-figure">{pictures}<div class="rpg-spoken">{numbers}</div></div>'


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
        return "\n\n".join(block.plain for block in self._blocks)

    def as_markdown(self) -> str:
        return "\n\n".join(block.markdown for block in self._blocks)

    def as_html(self) -> str:
        """The page as an element that fits any width, and is styled by markup.css."""
        body = "\n".join(block.html for block in self._blocks)
        # The last two classes stop MathJax from typesetting whatever lies between dollar signs.
        return f'<div class="rpg-page tex2jax_ignore mathjax_ignore">{body}</div>'

    def as_file(self) -> str:
        """The page as a whole HTML file that needs nothing else."""
        style = "body { max-width: 46em; margin: 1em auto; padding: 0 1em }"
        return markup.html_file(self.heading, style, self._repr_html_())

    def __repr__(self) -> str:
        return self.as_text()

    def _repr_html_(self) -> str:
        return f"<style>{markup.asset('markup.css')}</style>{self.as_html()}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one ".html" file that needs nothing else, or as ".md" for a forum."""
        writers = {".md": self.as_markdown, ".html": self.as_file, ".htm": self.as_file}
        write = writers.get(Path(path).suffix.lower())
        if write is None:
            raise ValueError(f"save needs a name that ends in .html or .md, not {path!r}")
        Path(path).expanduser().write_text(write() + "\n", encoding="utf-8")
