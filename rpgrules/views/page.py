"""An explorer as one file, whose controls look up answers that were worked out in advance."""

import base64
import gzip
import itertools
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from html import escape

from rpgrules.common.limits import TooLarge
from rpgrules.common.progress import progress
from rpgrules.views import markup, screen
from rpgrules.views.arranging import arrange
from rpgrules.views.bench import Bench, State
from rpgrules.views.controls import Panel
from rpgrules.views.data import SHOWINGS
from rpgrules.views.layout import WIDTH
from rpgrules.views.scale import Scale
from rpgrules.views.view import View

MOST_SETTINGS = 5_000
_MOST_BYTES = 100_000_000
_WIDTHS = WIDTH, 300  # a layout serves from its width upwards; the second is for phones
_BATCH = 20  # settings that are packed, and unpacked, together
_BODY = (
    ":root { color-scheme: light dark } "
    "body { font: 14px system-ui, sans-serif; max-width: 1100px; margin: 0 auto; padding: 12px }"
)


def described(state: State) -> dict[str, object]:
    """A state as the script holds it."""
    pins = list(map(dict, state.pins))
    return {
        "values": dict(state.positions),
        "pins": pins,
        "showing": state.showing,
        "style": state.style,
    }


def offers(view: View) -> dict[str, object]:
    """What the selectors can offer for a view."""
    return {"hasTails": view.data.has_tails, "styles": view.styles}


def build(bench: Bench, state: State, fixed: Collection[str], ticked: bool = False) -> bytes:
    """The page, which opens at `state`. If `ticked`, the reader fixes controls by tick box."""
    panel, now = bench.panel, dict(state.positions)
    places = {key: control.places() for key, control in panel.controls.items() if key not in fixed}
    places = {key: each for key, each in places.items() if len(each) > 1}
    _check_size(panel, {key: len(each) for key, each in places.items()}, ticked)
    reader = Bench(bench.function, panel, bench.look, plain=True)
    scales = [Scale.roomy() for _ in _WIDTHS]
    settings = [
        replace(state, positions=tuple((now | dict(zip(places, each, strict=True))).items()))
        for each in itertools.product(*places.values())
    ]
    answers = (
        _answers(reader, each, scales) for each in progress(settings, "Working out the page")
    )
    store = {
        "start": described(state),
        "places": [[key, list(each)] for key, each in places.items()],
        "batch": _BATCH,
        "widths": _WIDTHS,
        "batches": list(_packed(answers)),
    }
    still = [key for key in panel.controls if key not in places]
    title = escape(bench.look.title or "Odds")
    # No "<" is left in the data, so nothing in it can end its element.
    data = json.dumps(store).replace("<", "\\u003c")
    return (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<style>{_BODY}\n{screen.CSS}</style>\n<main class="rpg-explorer">'
        f'<div class="rpg-form">{screen.controls(panel, still)}{screen.tools()}</div>'
        f'<div class="rpg-screen">{_opening(reader, state)}</div></main>\n'
        "<p><small>Worked out in advance with rpgrules.</small></p>\n"
        f'<script>({screen.SCRIPT})(document.querySelector("main"), {data})</script></html>\n'
    ).encode()


def _check_size(panel: Panel, counts: dict[str, int], ticked: bool) -> None:
    """Refuse too many settings, and name the controls that bring them down most."""
    if (total := math.prod(counts.values())) <= MOST_SETTINGS:
        return
    left, keys = total, []
    for key in sorted(counts, key=counts.__getitem__, reverse=True):
        if left > MOST_SETTINGS:
            left //= counts[key]
            keys.append(key)
    labels = ", ".join(panel.controls[key].label for key in keys)
    names = [key.rpartition(".")[2] for key in keys]
    remedy = f"Untick {labels}" if ticked else f"Fix {labels} with save(path, fixed={names})"
    raise TooLarge(
        f"These controls have {total:,} settings, and a web page holds {MOST_SETTINGS:,}. "
        f"{remedy}, which leaves {left:,}."
    )


def _opening(bench: Bench, state: State) -> str:
    """What shows before the script has run."""
    try:
        view = bench.view(state)
        body = markup.answer(view, arrange(view, WIDTH, Scale.roomy()))
    except Exception as error:
        body = screen.problem(bench.explain(error))
    return screen.answer(body, {})


def _answers(bench: Bench, state: State, scales: list[Scale]) -> dict[str, object]:
    """One setting in each way of reading it: a chart for each width, then the table."""
    try:
        usual = bench.view(replace(state, showing="exactly", style=""))
        parts: dict[str, int] = {}
        views: dict[str, list[int]] = {}
        for showing in SHOWINGS if usual.data.has_tails else SHOWINGS[:1]:
            shown, charts = bench.view(replace(state, showing=showing, style="")), {}
            for style in usual.styles or [""]:
                view = shown.in_style(style)
                if view.look.percent not in charts:
                    layouts = map(arrange, itertools.repeat(view), _WIDTHS, scales)
                    charts[view.look.percent] = [markup.figure(view, chart) for chart in layouts]
                texts = [*charts[view.look.percent], markup.numbers(view)]
                views[f"{showing} {style}"] = [parts.setdefault(x, len(parts)) for x in texts]
    except Exception as error:
        return {"problem": screen.problem(bench.explain(error))}
    return offers(usual) | {"parts": list(parts), "views": views}


def _packed(answers: Iterator[dict[str, object]]) -> Iterator[str]:
    size = 0
    while batch := list(itertools.islice(answers, _BATCH)):
        packed = base64.b64encode(gzip.compress(json.dumps(batch).encode(), 6, mtime=0)).decode()
        if (size := size + len(packed)) > _MOST_BYTES:
            raise TooLarge(f"The web page would pass {_MOST_BYTES // 10**6} MB. Fix more controls.")
        yield packed
