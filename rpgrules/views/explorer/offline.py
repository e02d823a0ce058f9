"""An explorer as one file, whose controls look up answers that were worked out in advance."""

import base64
import gzip
import itertools
import json
import math
from collections.abc import Collection, Iterator
from dataclasses import asdict, replace

from rpgrules.common.limits import TooLarge
from rpgrules.common.progress import progress
from rpgrules.views import markup
from rpgrules.views.data import SHOWINGS
from rpgrules.views.explorer.answers import Answers, Page, as_html, offers
from rpgrules.views.explorer.controls import Panel
from rpgrules.views.explorer.problems import alert, explain
from rpgrules.views.explorer.state import Json, ReaderState, form
from rpgrules.views.layout import WIDTH, Scale, arrange

MOST_SETTINGS = 5_000
_MOST_BYTES = 100_000_000
_WIDTHS = WIDTH, 300  # a layout serves from its width upwards; the second is for phones
_BATCH = 20  # settings that are packed, and unpacked, together
_BODY = "body { font-size: 14px; max-width: 1100px; margin: 0 auto; padding: 12px }"


def build(
    answers: Answers, state: ReaderState, fixed: Collection[str], plain: bool, ticked: bool = False
) -> str:
    """The page, which opens at `state`.

    A refusal is in `plain` words or not, and if `ticked`, says to fix controls by tick box.
    """
    panel = answers.panel
    places = {key: control.places for key, control in panel.controls.items() if key not in fixed}
    places = {key: each for key, each in places.items() if len(each) > 1}
    _check_size(panel, {key: len(each) for key, each in places.items()}, ticked)
    states = [
        replace(state, values=state.values | dict(zip(places, each, strict=True)))
        for each in itertools.product(*places.values())
    ]
    store = {
        "places": [[key, list(each)] for key, each in places.items()],
        "batch": _BATCH,
        "widths": _WIDTHS,
        "batches": list(_packed(_entries(answers, states, plain))),
    }
    try:
        first = as_html(answers.view(state, plain=True), WIDTH, Scale.roomy())
    except Exception as error:
        first = alert(explain(error, panel, plain=True))
    opening = form(panel, state) | {
        "only": list(places),
        "reply": {"state": asdict(state), "html": first},
    }
    # No "<" is left in the data, so nothing in it can end its element.
    data = f"{json.dumps(opening)}, {json.dumps(store)}".replace("<", "\\u003c")
    script = markup.asset("explorer/explorer.js", "explorer/offline.js")
    return markup.html_file(
        answers.look.title or "Odds",
        _BODY + markup.asset("markup.css", "explorer/explorer.css"),
        f'<main class="rpg-explorer"><div class="rpg-answer">{first}</div></main>\n'
        "<p><small>Worked out in advance with rpgrules.</small></p>\n"
        f'<script type="module">{script}\nopenPage({data})</script>',
    )


def _check_size(panel: Panel, counts: dict[str, int], ticked: bool) -> None:
    """Refuse too many settings, and name the controls that bring them down most."""
    total = math.prod(counts.values())
    if total <= MOST_SETTINGS:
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


def _entries(answers: Answers, states: list[ReaderState], plain: bool) -> Iterator[Json]:
    """What the page holds for each state. Raises ValueError if that is only ever an error."""
    scales = [Scale.roomy() for _ in _WIDTHS]
    causes = []
    for state in progress(states, "Working out the page"):
        try:
            yield _entry(answers, state, scales)
        except Exception as error:
            causes.append(explain(error, answers.panel, plain))
            yield {"html": alert(explain(error, answers.panel, plain=True))}
    if len(causes) == len(states):
        raise ValueError(
            "The page was not written, since every answer in it would be an error. The first, "
            f"for {answers.panel.describe(states[0].values) or 'its only setting'}:\n{causes[0]}"
        )


def _entry(answers: Answers, state: ReaderState, scales: list[Scale]) -> Json:
    """One state in each way of reading it: a chart for each width, then the table."""
    parts: dict[str, int] = {}
    views: dict[str, list[int]] = {}
    for showing in SHOWINGS:
        shown = answers.view(replace(state, showing=showing, style=""), plain=True)
        if isinstance(shown, Page):
            return {"offers": offers(shown), "html": as_html(shown, WIDTH, scales[0])}
        charts = {}
        for style in shown.styles or [""]:
            view = replace(shown, wanted_style=style)
            if view.in_percent not in charts:
                layouts = map(arrange, itertools.repeat(view), _WIDTHS, scales)
                charts[view.in_percent] = [markup.figure(view, chart) for chart in layouts]
            texts = [*charts[view.in_percent], markup.numbers(view)]
            views[f"{showing} {style}"] = [parts.setdefault(x, len(parts)) for x in texts]
        if not shown.data.has_tails:
            break
    return {"offers": offers(shown), "parts": list(parts), "views": views}


def _packed(entries: Iterator[Json]) -> Iterator[str]:
    size = 0
    for batch in iter(lambda: list(itertools.islice(entries, _BATCH)), []):
        packed = base64.b64encode(gzip.compress(json.dumps(batch).encode(), 6, mtime=0)).decode()
        size += len(packed)
        if size > _MOST_BYTES:
            raise TooLarge(f"The web page would pass {_MOST_BYTES // 10**6} MB. Fix more controls.")
        yield packed
