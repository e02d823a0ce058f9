"""Why there is no answer, for a reader who sees the code or for one who does not."""

import re
import traceback

from rpgrules.common.limits import TooLarge
from rpgrules.common.user_code import is_library
from rpgrules.rule.words import RuleError
from rpgrules.views.explorer.controls import Panel
from rpgrules.views.markup import element

_NONE = "No answer at these settings"
_CODE = re.compile(r"[a-z]{3}\((''|\))|[a-z]{4}=|[a-z]{2}[._][a-z]{2}|\bwith map\b")
"""A call, a keyword, a dotted or underscored name. Dice such as 1d(4+2) or 2d8x3=8 are none."""


def explain(error: BaseException, panel: Panel, plain: bool) -> str:
    """The cause, with the line of the user's own code, unless it is to be in `plain` words."""
    if isinstance(error, KeyboardInterrupt):
        return f"{_NONE}: the work was interrupted."
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [each for each in frames if not is_library(str(each[0].f_globals.get("__name__")))]
    last = traceback.StackSummary.extract(iter(own[-1:]))
    if not plain:
        lines = [f"{_NONE}. {type(error).__name__}: {error}", *getattr(error, "__notes__", ())]
        for frame in last:
            lines.append(f"In {frame.name}, line {frame.lineno}: {frame.line}".rstrip(": "))
        return "\n".join(lines)
    if isinstance(error, TooLarge):
        return f"{_NONE}: they are too large to work out exactly."
    cause = str(error) if isinstance(error, ValueError | RuleError) else ""
    is_users_own = own[-1:] == frames[-1:] and any(str(x.line).startswith("raise") for x in last)
    return f"{_NONE}. {cause if is_users_own else without_code(cause, panel)}".strip()


def without_code(message: str, panel: Panel) -> str:
    """A message of ours, with controls under their labels and each sentence cut short of Python."""
    labels = {key.rpartition(".")[2]: control.label for key, control in panel.controls.items()}
    message = re.sub(r"\b\w+_\w+\b(?!=)", lambda name: labels.get(name[0], name[0]), message)
    kept = []
    for sentence in re.split(r"(?<=[.?])\s+(?=[A-Z])", message):
        said = ""
        for clause in re.split(r"(?<=[:;])(?=\s)", sentence):
            if _CODE.search(re.sub(r"(?<!\w)(['\"]).*?\1", "''", clause)):  # quoted text is no code
                said = said and f"{said[:-1]}."
                break
            said += clause
        kept.append(said)
    return " ".join(filter(None, kept))


def alert(text: str) -> str:
    """An explanation as HTML, to stand in place of the chart."""
    return f'<div role="alert">{element("div", "error", text)}</div>'
