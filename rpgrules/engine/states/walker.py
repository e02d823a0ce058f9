"""Finds every way through one step, by running it again with other answers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.text import brief
from rpgrules.engine.rule import PURE, Resolved, Rule, RuleError, State, Table, fault, name_of
from rpgrules.engine.states.requests import Fork, Reader, describe, listed


@dataclass(slots=True, init=False)
class Frame:
    """One request on the way through a step, and the answer that it is getting.

    The way so far has the chance `top / bottom`, with every choice counted as certain. Each
    option of a real choice opens a numbered branch; the step starts in branch 0.
    """

    kind: str
    request: Any
    fork: Fork
    seen: dict[str, Any]
    index: int
    answer: Any
    above: Any
    top: Any
    bottom: int
    branch: int

    def __str__(self) -> str:
        return describe(self.kind, self.request, self.answer)


_ROOT = Frame()
_ROOT.top, _ROOT.bottom, _ROOT.branch = 1, 1, 0


class Merger(Protocol):
    """What works out sub-rules. That takes a graph and a solver, which are built on the walker."""

    def fork(self, rule: Rule, start: State) -> Fork | None:
        """How a sub-rule can come out, as `Resolved` answers, or None if it has choices."""

    def forget(self) -> None:
        """Drop what has been worked out."""


class Walker(Table):
    """A table that answers from a trail of frames, and counts through the trails like an odometer.

    After each run, `trail` and `tallies` describe it. After the last, `choices` holds each real
    choice as (the branch it is in, its first option's branch, one past its last option's).
    """

    __slots__ = ("_ahead", "_merger", "_reader", "_rule", "choices", "tallies", "trail")

    def __init__(self, rule: Rule, merger: Merger, exact: bool = False) -> None:
        self._rule, self._merger, self._reader = rule, merger, Reader(exact)
        self._ahead: Iterator[Frame] = iter(())
        self.trail: list[Frame] = []
        self.choices: list[tuple[int, int, int]] = []
        self.tallies: tuple[Any, ...] = ()
        """Names and amounts, by turns."""

    def runs(self, state: Any) -> Iterator[tuple[Any, Frame]]:
        """For every way through the step, what it returned and its last frame."""
        rule, self._reader.state = self._rule, state
        trail = self.trail = []
        self.choices = []
        for _ in range(limits.paths):
            ahead = self._ahead = iter(trail)
            self.tallies = ()
            try:
                result = rule(state, self)
            except (RuleError, TooLarge):
                raise
            except Exception as error:
                way = "".join(f", {frame}" for frame in trail)
                error.add_note(f"The rule was in state {brief(state)}{way}.")
                raise
            for frame in ahead:
                self._changed(frame, "nothing")
            yield result, trail[-1] if trail else _ROOT
            while trail:
                frame = trail[-1]
                answers, weights, _ = frame.fork
                index = frame.index = frame.index + 1
                if index < len(answers):
                    frame.answer = answers[index]
                    if weights:
                        frame.top = frame.above * weights[index]
                    else:
                        frame.branch += 1
                    break
                trail.pop()
            else:
                return
        raise self._too_many()

    def _too_many(self) -> TooLarge:
        return limits.refusal(
            "paths",
            f"In state {brief(self._reader.state)}, the step has too many ways through it",
            'Roll several dice as one ("3d6") or as a pool (pool("7d6")), use table.check, or '
            "split the step in two",
        )

    def _open(self, kind: str, request: Any, fork: Fork) -> Frame:
        trail = self.trail
        if len(trail) >= limits.depth:
            raise limits.refusal(
                "depth",
                f"In state {brief(self._reader.state)}, the step keeps on rolling",
                'Make each round of a loop its own step, or use exploding dice ("d6!")',
            )
        if len(fork.answers) > limits.paths:
            raise self._too_many()
        last, frame = trail[-1] if trail else _ROOT, Frame()
        answers, weights, total = frame.fork = fork
        frame.kind, frame.request, frame.index, frame.answer = kind, request, 0, answers[0]
        frame.above, frame.bottom, frame.branch = last.top, last.bottom * total, last.branch
        frame.top = last.top * weights[0] if weights else last.top
        trail.append(frame)
        return frame

    def _ask(self, frame: Frame | None, kind: str, request: Any) -> Any:
        """The answer to a request that is new, or is not the very object that it was before."""
        fork = self._reader.fork(kind, request)
        if frame is None:
            frame = self._open(kind, request, fork)
        elif frame.kind != kind or frame.fork != fork:
            self._changed(frame, _call(kind, request))
        return frame.answer

    def _changed(self, frame: Frame, now: str) -> NoReturn:
        remedy = PURE
        if frame.kind == "choose" and " at 0x" in now:
            remedy += ". Functions or objects on offer must be made once, outside the step"
        raise fault(
            self._reader.state,
            f"the step changes its requests between runs: it asked for "
            f"{_call(frame.kind, frame.request)}, and at the same point next time for {now}",
            remedy,
        )

    def roll(self, dice: Any) -> Any:
        frame = next(self._ahead, None)
        if frame is not None and frame.request is dice:
            return frame.answer
        return self._ask(frame, "roll", dice)

    def check(self, dice: Any, target: Any) -> Any:
        frame = next(self._ahead, None)
        if frame is not None and frame.request == (dice, target):
            return frame.answer
        return self._ask(frame, "check", (dice, target))

    def chance(self, p: Any) -> Any:
        frame = next(self._ahead, None)
        if frame is not None and (frame.request is p or frame.request == p):
            return frame.answer
        return self._ask(frame, "chance", p)

    def choose(self, name: str, options: Iterable[Any], **seen: Any) -> Any:
        options = listed(self._reader.state, name, options)
        frame = next(self._ahead, None)
        if frame is None:
            frame = self._open("choose", (name, options), Fork(options, (), 1))
            frame.seen = seen
            if len(options) > 1:
                first = self.choices[-1][2] if self.choices else 1
                self.choices.append((frame.branch, first, first + len(options)))
                frame.branch = first
        elif frame.request != (name, options):
            self._changed(frame, _call("choose", (name, options)))
        return frame.answer

    def _at_once(self, rule: Rule, start: State) -> Resolved | None:
        ahead, tallies, depth = self._ahead, self.tallies, len(self.trail)
        self._ahead = iter(())
        fork = self._merger.fork(rule, start)
        if self.tallies is not tallies or len(self.trail) != depth:
            cause = f"the sub-rule {name_of(rule)} uses the table of the step around it"
            raise fault(self._reader.state, cause, "Use the table that is its own second argument")
        self._ahead = ahead
        if fork is None:
            return None
        frame = next(ahead, None) or self._open("resolve", name_of(rule), fork)
        if frame.fork is not fork and frame.fork != fork:
            self._changed(frame, _call("resolve", name_of(rule)))
        outcome: Resolved = frame.answer
        return outcome

    def tally(self, name: str, amount: Any = 1) -> None:
        self.tallies += (name, amount)


def _call(kind: str, request: Any) -> str:
    return f"{kind}{brief(request)}" if kind in ("check", "choose") else f"{kind}({brief(request)})"
