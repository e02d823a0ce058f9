"""A notebook as a web page: its prose and saved outputs, and a program for each explorer."""

import ast
import re
from collections.abc import Collection, Iterator
from html import escape
from typing import Any

import mistune
import slicing
from latex2mathml.converter import convert

from rpgrules.app_pages import needs_code

SAVED_CLASS = "rpg-saved"  # of the note above a saved explorer
WAITING = "A saved picture. Its controls appear when Python is ready."


class Prose(mistune.HTMLRenderer):
    """Markdown whose links lead to the site's `pages`, from the one called `name`."""

    def __init__(self, name: str, pages: Collection[str]) -> None:
        super().__init__(escape=False)
        self.name, self.pages = name, pages

    def heading(self, text: str, level: int, **_: Any) -> str:
        anchor = re.sub(r"<.*?>", "", text).replace(" ", "-").lower()  # as Jupyter makes it
        return f'<h{level} data-anchor="{anchor}">{text}</h{level}>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, _, anchor = url.partition("#")
        page = file.removesuffix(".ipynb") or self.name
        if page in self.pages:
            return super().link(text, f"#reports/{page}/{anchor}".rstrip("/"))
        if "://" in url:
            return super().link(text, url)
        if file.endswith(".ipynb"):
            return f'<a href="notebooks/{escape(file)}" download>{text}</a>'
        return text

    def inline_math(self, text: str) -> str:
        return convert(text)

    def block_math(self, text: str) -> str:
        return convert(text, display="block")


def _output(output: Any, markdown: mistune.Markdown) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    text = escape(data.get("text/plain", ""))
    if "image/png" in data:
        return f'<img alt="{text}" src="data:image/png;base64,{data["image/png"]}">'
    if "text/html" in data:
        html = re.sub(r"<style.*?</style>", "", data["text/html"], flags=re.DOTALL)
        return "" if SAVED_CLASS in html else html
    if "text/markdown" in data:
        return str(markdown(data["text/markdown"]))
    if "text/latex" in data:
        return convert(data["text/latex"].strip("$"))
    return f"<pre>{text}</pre>" if text.strip() else ""


def _is_explorer(cell: Any) -> bool:
    return any(SAVED_CLASS in each.get("data", {}).get("text/html", "") for each in cell.outputs)


def _title(call: ast.stmt) -> str:
    """What an explorer's settings are kept under, in browsers and links: its title, as written."""
    titles = [x for x in ast.walk(call) if isinstance(x, ast.keyword) and x.arg == "title"]
    if titles:
        return ast.unparse(titles[0].value).strip("'\"")
    return re.sub(r"^\w+\(|[,)].*", "", ast.unparse(call))  # its function, which gives the title


def _cells(notebook: Any, markdown: mistune.Markdown) -> Iterator[str]:
    code: list[ast.stmt] = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            code += slicing.statements(cell.source)
        if needs_code(cell):
            continue
        if cell.cell_type == "markdown":
            yield str(markdown(cell.source))
        shown = [html for each in cell.get("outputs", ()) if (html := _output(each, markdown))]
        picture = shown.pop() if shown and _is_explorer(cell) else None
        yield from (f'<div class="card saved" tabindex="0">{html}</div>' for html in shown)
        if picture:
            program = escape(slicing.program(code[:-1], code[-1]))
            yield (
                f'<figure class="card" data-title="{escape(_title(code[-1]))}" '
                f'data-code="{program}"><figcaption>{WAITING}</figcaption>{picture}</figure>'
            )


def as_html(notebook: Any, name: str, pages: Collection[str]) -> str:
    """The page of the notebook `name`.ipynb. Links to other `pages` stay on the site."""
    markdown = mistune.create_markdown(renderer=Prose(name, pages), plugins=["table", "math"])
    offer = f'<a class="download" href="notebooks/{name}.ipynb" download>Download the notebook</a>'
    return "\n".join([offer, *_cells(notebook, markdown)])
