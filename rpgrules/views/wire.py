"""The line between an explorer and `explorer.js`, made of plain widgets.

The script writes each request into a hidden text box, and reads replies from hidden HTML widgets.
So it needs no extension beyond ipywidgets, version 7 or 8.
"""

import json
import threading
from collections.abc import Callable
from html import escape
from typing import Any

import ipywidgets
import traitlets

from rpgrules.common.progress import reporting

_PULSE = 0.3  # seconds between signs of life, while a request is worked on


class _Requests(ipywidgets.Textarea):
    value = traitlets.Unicode().tag(sync=True, echo_update=False)


class Wire:
    """`answer(request)` deals with each request, and returns a last reply, if it has one."""

    def __init__(self, answer: Callable[[dict[str, Any]], dict[str, str] | None]) -> None:
        self._answer = answer
        self.requests = _Requests(layout={"display": "none"}).add_class("rpg-requests")
        self.replies = ipywidgets.HTML(layout={"display": "none"}).add_class("rpg-replies")
        self.previews = ipywidgets.HTML(layout={"display": "none"}).add_class("rpg-previews")
        self.requests.observe(self._receive, "value")

    def preview(self, state: dict[str, Any], body: str) -> None:
        """Send an answer before it is asked for, so that the browser can show it at once."""
        self.previews.value = escape(json.dumps({"state": state, "body": body}))

    def withdraw_previews(self) -> None:
        self.previews.value = ""

    def _receive(self, change: Any) -> None:
        request, finished = json.loads(change.new), threading.Event()
        news: dict[str, Any] = {"id": request["id"], "pulse": 0}

        def pulse() -> None:
            while not finished.wait(_PULSE):
                news["pulse"] += 1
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
