"""All that a reader can change. As a dict, it is what is sent, stored and put in links."""

from dataclasses import asdict, dataclass, field
from typing import Any

from rpgrules.common.text import as_label
from rpgrules.views.data import SHOWINGS
from rpgrules.views.explorer.controls import Panel, Positions

VERSION = 2
"""Of `ReaderState`. A change to its fields needs a new number, and a step in `migration`."""
MOST_PINS = 5
Json = dict[str, Any]


@dataclass(frozen=True)
class ReaderState:
    """The controls, the settings that are pinned beside them, and how numbers are shown."""

    values: Positions
    pins: list[Positions] = field(default_factory=list)
    showing: str = "exactly"
    style: str = ""
    version: int = VERSION


def form(panel: Panel, start: ReaderState) -> Json:
    """What the script draws the controls from, and where Reset puts them."""
    controls = [
        control.described() | {"key": key, "group": as_label(key.rpartition(".")[0])}
        for key, control in panel.controls.items()
    ]
    return {"controls": controls, "showings": list(SHOWINGS), "start": asdict(start)}


def read_state(written: Any, panel: Panel, start: ReaderState) -> tuple[ReaderState, str]:
    """The state that was written, maybe for other controls, and a word on what no longer fits.

    A control that it does not mention stands as it does at the `start`.
    """
    match written:
        case {"version": version} if version != VERSION:
            raise ValueError("These settings are from another version, so they were not loaded.")
        case {"values": dict(values), "pins": [*pins]} if all(type(pin) is dict for pin in pins):
            showing, style = written.get("showing"), str(written.get("style", ""))
        case _:
            raise ValueError("These settings are damaged, so they were not loaded.")

    def read(values: Json) -> tuple[Positions, list[str]]:
        """Where the controls stand, and the labels of those that cannot stand where they did."""
        positions, lost = dict(start.values), []
        for key, control in panel.controls.items():
            position = control.find(values.get(key, positions[key]))
            if position is None:
                lost.append(control.label)
            else:
                positions[key] = position
        return positions, lost

    positions, lost = read(values)
    notices = [f"The saved {label} is no longer on offer, so it was reset." for label in lost]
    kept = []
    for pin, lost in map(read, pins[:MOST_PINS]):
        if lost:
            notices.append(f"A pin was dropped, since its {lost[0]} is no longer on offer.")
        elif pin not in kept:
            kept.append(pin)
    state = ReaderState(positions, kept, showing if showing in SHOWINGS else start.showing, style)
    return state, " ".join(dict.fromkeys(notices))
