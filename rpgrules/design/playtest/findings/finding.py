"""What a playtest has to say: a flaw, or a remark that may not be one."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from rpgrules.rule.words import Taken

KINDS = {
    "exploit": "a loop that pays the goal without limit",
    "stall": "play that never ends",
    "never happens": "a tally or a goal that never happens",
    "sure thing": "a result that the dice cannot change",
    "too easy": "a goal that is too easy",
    "too hard": "a goal that is too hard",
    "no risk": "a check that cannot fail",
    "no chance": "a check that cannot succeed",
    "burst": "an opening burst",
    "dominant option": "an option that is always right",
    "useless option": "an option that is never needed",
    "empty choice": "a choice that makes no difference",
}
"""Most serious first."""
FOREGONE = "never happens", "sure thing"
DIFFICULTY = "too easy", "too hard"
SURE_CHECKS = "no risk", "no chance"
OF_AN_OPTION = "dominant option", "useless option"
UNBALANCED = "unbalanced"
"""The lead of a finding about a choice that is made once."""


@dataclasses.dataclass(repr=False, eq=False)
class Finding:
    """One flaw. Its `subject` is a tally, an ending, a decision, a (decision, option), or None."""

    kind: str
    subject: Any
    claim: str
    """The flaw in a few words: what its `name` is said to be, or with no name, a whole clause."""
    what: str
    """What happens, and its size."""
    to_try: str | Callable[[], str]
    """Its `remedy`. A function puts off a solve that the search for a fix can do without."""
    name: str = ""
    """Its subject in words. Findings with the same claim can then share a sentence."""
    size: float = 0
    """What is at stake in an option, in the goal's terms."""
    lead: str = ""
    """Its name on the page, if that is not its kind."""
    fix: dict[str, Any] | None = None
    """With `vary`, the nearest setting under which it goes, and no new finding comes."""

    @property
    def gist(self) -> str:
        return f"{self.name} is {self.claim}" if self.name else self.claim

    @property
    def option(self) -> Taken | None:
        """The option that it is about, if any."""
        return Taken(*self.subject) if self.kind in OF_AN_OPTION else None

    @functools.cached_property
    def remedy(self) -> str:
        """What to try, in words. They are worked out when the page first reads them."""
        return self.to_try if isinstance(self.to_try, str) else self.to_try()

    @property
    def text(self) -> str:
        """What happens, its size, and what to try."""
        return f"{self.what} {self.remedy}"

    @property
    def key(self) -> tuple[str, Any]:
        """What it has in common with the same finding on another version."""
        return self.kind, self.subject

    def __repr__(self) -> str:
        return f"{self.kind}: {self.text}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and (self.what, self.key) == (other.what, other.key)

    def __hash__(self) -> int:
        return hash(self.key)


class Remark(NamedTuple):
    """Something that an expert would point out, though the rule may be meant that way."""

    lead: str
    what: str
    remedy: str = ""
    gist: str = ""
    """A few words for the page's opening, if it belongs there."""
    sound: bool = False
    """Whether it is good news."""
