"""A page as a list of blocks of plain text, written out as HTML, Markdown or text."""

import os
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import NamedTuple

from rpgrules.common.text import html_table, markdown, markdown_table, text_table

# A notebook that has not been run yet loses this sheet, so the page must read well without it.
_STYLE = """
.rpg-page { max-width: 46em; line-height: 1.45; overflow-wrap: anywhere; }
div.rpg-page h2 { font-size: 1.5em; font-weight: bold; line-height: 1.2; margin: 0.3em 0; }
div.rpg-page h3 { font-size: 1.15em; font-weight: bold; line-height: 1.2; margin: 1.2em 0 0.3em; }
.rpg-page p, .rpg-page ul { margin: 0.5em 0; text-align: left; }
.rpg-page .rpg-flaw { border-left: 4px solid #D55E00; background: #D55E0014; padding: 0.4em 0.8em; }
.rpg-page .rpg-sound { border-color: #009E73; background: #009E7314; }
.rpg-page .rpg-wide { overflow-x: auto; }
.rpg-page .rpg-flaw span { display: inline-block; margin-top: 0.4em; }
.rpg-page .rpg-wide table { border-collapse: collapse; margin: 0.5em 0; table-layout: auto;
  font-size: 1em; }
.rpg-page .rpg-wide :is(th, td) { padding: 0.2em 0.5em; text-align: right; overflow-wrap: normal; }
.rpg-page .rpg-wide :is(th, td):first-child { text-align: left; }
.rpg-page thead { border-bottom: 1px solid #8888; }
.rpg-page table.rpg-bars { border-collapse: collapse; table-layout: auto; width: 100%;
  margin: 0.5em 0; font-size: 1em; }
.rpg-page table.rpg-bars tbody tr { background: none; }
.rpg-page .rpg-bars td { padding: 0.15em 0.7em 0.15em 0; text-align: left; overflow-wrap: normal; }
.rpg-page .rpg-bars td:first-child span { display: block; width: max-content; max-width: 9em; }
.rpg-page .rpg-bars td:nth-child(2) { text-align: right; white-space: nowrap; }
.rpg-page .rpg-bars td:last-child { width: 100%; padding: 0; print-color-adjust: exact; }
.rpg-page summary { cursor: pointer; }
.rpg-page details pre { white-space: pre-wrap; word-break: normal; font-size: 0.9em;
  margin: 0.5em 0; }
"""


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


class Grid(NamedTuple):
    rows: Sequence[Sequence[str]]
    """The heading first."""

    def html(self) -> str:
        return f'<div class="rpg-wide">{html_table(self.rows)}</div>'

    def markdown(self) -> str:
        return markdown_table(self.rows)

    def plain(self) -> str:
        return text_table(self.rows)


class Bars(NamedTuple):
    heading: tuple[str, str]
    rows: Sequence[tuple[str, str]]
    """Each bar's name and figure."""
    sizes: Sequence[float]
    """No bar is drawn unless all are from 0 to 1."""

    def html(self) -> str:
        if not all(0 <= size <= 1 for size in self.sizes):
            return self._grid().html()
        rows = (
            f"<tr><td><span>{escape(name)}</span></td><td>{escape(figure)}</td><td>"
            f'<div style="width:{size:.1%};height:0.9em;background-color:#0072B2"></div></td></tr>'
            for (name, figure), size in zip(self.rows, self.sizes, strict=True)
        )
        return f'<table class="rpg-bars">{"".join(rows)}</table>'

    def markdown(self) -> str:
        return self._grid().markdown()

    def plain(self) -> str:
        return self._grid().plain()

    def _grid(self) -> Grid:
        return Grid([self.heading, *self.rows])


class Verbatim(NamedTuple):
    text: str

    def html(self) -> str:
        return f"<details><summary>Show it</summary><pre>{escape(self.text)}</pre></details>"

    def markdown(self) -> str:
        return textwrap.indent(self.text, "    ")  # a fence could be closed by the text itself

    def plain(self) -> str:
        return self.text


Block = Heading | Paragraph | Items | Grid | Bars | Verbatim


class Document(ABC):
    """What shows as a page in a notebook, prints as text, and saves as one file."""

    @abstractmethod
    def _write(self) -> list[Block]:
        """The page, starting with its title."""

    @cached_property
    def _blocks(self) -> list[Block]:
        return self._write()

    def __repr__(self) -> str:
        return "\n\n".join(block.plain() for block in self._blocks)

    def _repr_html_(self) -> str:
        body = "\n".join(block.html() for block in self._blocks)
        # The last two classes stop MathJax from typesetting whatever lies between dollar signs.
        classes = "rpg-page tex2jax_ignore mathjax_ignore"
        return f'<style>{_STYLE}</style><div class="{classes}">{body}</div>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one ".html" file that needs nothing else, or as ".md" for a forum."""
        suffix = Path(path).suffix.lower()
        if suffix == ".md":
            text = "\n\n".join(block.markdown() for block in self._blocks)
        elif suffix in (".html", ".htm"):
            text = (
                '<!doctype html><html lang="en"><meta charset="utf-8">'
                '<meta name="viewport" content="width=device-width, initial-scale=1">'
                f"<title>{escape(self._blocks[0].plain().splitlines()[0])}</title>"
                "<style>:root { color-scheme: light dark; font-family: system-ui, sans-serif; } "
                "body { max-width: 46em; margin: 1em auto; padding: 0 1em; }</style>"
                f"<body>{self._repr_html_()}</body></html>"
            )
        else:
            raise ValueError(f"save needs a name that ends in .html or .md, not {path!r}")
        Path(path).expanduser().write_text(text + "\n", encoding="utf-8")
