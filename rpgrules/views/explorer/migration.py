"""What the app of version 0.1 left in a browser's localStorage, in today's form.

Its key was the JSON of [path, title, starting state, the text of the whole form], and its value
a state with no version. There a selector stood at an index, so what was chosen can be told only
from the form's text, in which labels run together: "ClassFighterWizardClericLevel".
"""

import functools
import itertools
import json
import re
from collections.abc import Iterable, Sequence

from rpgrules.views.explorer.controls import Control, Panel
from rpgrules.views.explorer.state import VERSION, Json


def migrate(entries: Iterable[Sequence[str]], title: str, panel: Panel) -> Json | None:
    """An explorer's state, from the (key, value) entries of its page. None if it had none."""
    best, most_alike = None, 0.0
    for key, value in entries:
        _, its_title, start, form = json.loads(key)
        then, now = start["values"].keys(), panel.controls.keys()
        alike = len(then & now) / len(then | now) if its_title == title and then else 0
        if alike > most_alike:  # explorers that share a title differ in their controls
            best, most_alike = (json.loads(value), form), alike
    if best is None:
        return None
    state, form = best
    selectors = {key: control for key, control in panel.controls.items() if control.options}
    listed = {key: _options_then(control, form) for key, control in selectors.items()}

    def by_label(values: Json) -> Json:
        return {key: listed[key].get(at) if key in listed else at for key, at in values.items()}

    pins = [by_label(pin) for pin in state["pins"]]
    return {**state, "version": VERSION, "values": by_label(state["values"]), "pins": pins}


def _options_then(control: Control, form: str) -> dict[int, str]:
    """A selector's options by their old index: the longest run of its options in the form's text.

    Where "12" may be "1" and "2", the reading that best keeps today's order is taken.
    """
    options = control.options

    def merit(run: tuple[int, ...]) -> tuple[int, int, int]:
        out_of_order = sum(a >= b for a, b in itertools.pairwise(run))
        return sum(len(options[i]) for i in run), -out_of_order, -len(run)

    @functools.cache
    def runs(at: int) -> list[tuple[int, ...]]:
        """The best run for each option that the text has at this place."""
        fits = [i for i, option in enumerate(options) if option and form.startswith(option, at)]
        return [
            max([(i,), *((i, *rest) for rest in runs(at + len(options[i])))], key=merit)
            for i in fits
        ]

    for at in reversed(range(len(form))):  # from the end, so that no call goes deep
        runs(at)
    label_ends = [found.end() for found in re.finditer(re.escape(control.label), form)]
    found = [run for at in label_ends or range(len(form)) for run in runs(at)]
    return {old: options[i] for old, i in enumerate(max(found, key=merit, default=()))}
