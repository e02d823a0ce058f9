"""The line between an explorer and `explorer.js`, made of plain widgets.

The script writes each request into a hidden text box, and reads replies from hidden HTML widgets.
So it needs no extension beyond ipywidgets, version 7 or 8.
"""

import json
import threading
from collections.abc import Callable, Mapping
from html import escape
from typing import TypedDict

import ipywidgets
import traitlets

from rpgrules.common.progress import reporting
from rpgrules.views.controls import Position

_PULSE = 0.3  # seconds between signs of life, while a request is worked on


class Request(TypedDict, total=False):
    """What the script sends. One that only says where the reader is has just `id` and `near`."""

    id: str
    near: str | None
    """The key of the control that the reader is at."""
    values: dict[str, Position]
    pins: list[dict[str, Position]]
    showing: str
    style: str
    width: int
    open: bool
    """Whether the Export panel, with its code, is open."""
    want: str
    """The kind of file to send, or "reset"."""
    fixed: list[str]
    """The controls that a saved page leaves where they are."""


class _Requests(ipywidgets.Textarea):
    value = traitlets.Unicode().tag(sync=True, echo_update=False)


class Wire:
    """`answer(request)` deals with each request, and returns a last reply, if it has one."""

    def __init__(self, answer: Callable[[Request], dict[str, str] | None]) -> None:
        self._answer = answer
        self.requests = _Requests(layout={"display": "none"}).add_class("rpg-requests")
        self.replies = ipywidgets.HTML(layout={"display": "none"}).add_class("rpg-replies")
        self.previews = ipywidgets.HTML(layout={"display": "none"}).add_class("rpg-previews")
        self.requests.observe(self._receive, "value")

    def preview(self, state: Mapping[str, object], body: str) -> None:
        """Send an answer before it is asked for, so that the browser can show it at once."""
        self.previews.value = escape(json.dumps({"state": state, "body": body}))

    def withdraw_previews(self) -> None:
        self.previews.value = ""

    def _receive(self, change: traitlets.Bunch) -> None:
        request, finished = json.loads(change.new), threading.Event()
        news: dict[str, object] = {"id": request["id"], "pulse": 0}

        def pulse() -> None:
            beats = 0
            while not finished.wait(_PULSE):
                beats += 1
                news["pulse"] = beats
                self.replies.value = escape(json.dumps(news))

        (pulsing := threading.Thread(target=pulse, daemon=True)).start()
        try:
            with reporting(lambda *progress: news.update(progress=progress), _PULSE / 2):
                last = self._answer(request)
        except Exception as error:
            last = {"refusal": str(error)}
        except KeyboardInterrupt:
            last = {"refusal": "The work was interrupted."}
        finally:
            finished.set()
            pulsing.join()
        if last is not None:
            self.replies.value = escape(json.dumps({"id": request["id"], "done": True, **last}))
