"""Finds every way through one step, by running it again with other answers."""

import contextlib
import random
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from rpgrules.batch.lanes import Doubt
from rpgrules.batch.plain_runs import PlainRun
from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.model.graph import Menu, Offer, Opening
from rpgrules.rule.observations import Event, Shown
from rpgrules.rule.requests import Fork, Reader, describe, dice_name, listed
from rpgrules.rule.words import PURE, Option, Rule, RuleError, State, Table, Taken, fault

CAN_SAMPLE = "As it is, playtest and simulate can sample it, unless it has secrets."
_NO_MORE = object()
_PROBE_AT = 10_000  # runs of one step

Calls = tuple[Any, ...]
"""What one run passed to `tally`: names and amounts, by turns."""


@dataclass(slots=True)
class Frame:
    """One request on the way through a step, and the answer that it is getting."""

    kind: str
    request: Any
    fork: Fork
    answer: Any
    later: Iterator[Any]
    """The answers still to try."""
    forced: tuple[Taken, int] | None = None
    """For a choice with one option: its tally, and its look."""

    def __str__(self) -> str:
        return describe(self.kind, self.request, self.answer)


class Walked(NamedTuple):
    """All the runs of one state's step."""

    results: list[State]
    openings: list[Opening]
    tallies: tuple[int, ...]
    """The model's number for what each run tallied."""
    seen: list[Mapping[str, Any]]
    """For each choice, in the order met."""
    work: int
    """What the runs cost in basic operations, each about a nanosecond."""


class Walker(Table):
    """A table that answers from a trail of frames, and counts through the trails like an odometer.

    It does as little as it can on each run, and leaves the chances to `graph.ways`.
    """

    __slots__ = (
        *("_ahead", "_looks", "_menus", "_reader", "_tallies", "exact"),
        *("calls", "openings", "results", "rolled", "rule", "seen", "sure", "trail"),
    )

    def __init__(self, rule: Rule, exact: bool = False) -> None:
        self.rule, self.exact, self._reader = rule, exact, Reader(exact)
        self._ahead: Iterator[Frame] = iter(())
        self._tallies: Calls = ()
        self._menus: dict[object, tuple[Menu, object]] = {}
        self._looks: dict[object, int] = {}
        self.trail: list[Frame] = []
        self.results: list[State] = []
        """What each run of the latest walk returned."""
        self.calls: list[Calls] = []
        self.openings: list[Opening] = []
        self.seen: list[Mapping[str, Any]] = []
        """For each choice of two or more options, in the order met."""
        self.rolled = False
        """Whether any walk has rolled dice, though they may have made no difference."""
        self.sure: dict[tuple[Any, Any], bool] = {}
        """The result of each check met that can go only one way, by its dice and target."""

    def for_rule(self, rule: Rule) -> "Walker":
        """A walker like this one, for another rule."""
        return Walker(rule, self.exact)

    def forget(self) -> None:
        """Drop whatever is kept from earlier runs, so that the next walk runs all of the rule."""

    def merged(self, rule: Rule, start: State) -> Fork | None:
        """How a sub-rule can come out, as `Resolved` answers, or None to play it through."""
        return None

    def walk(self, state: State, after_each: Callable[[], None] | None = None) -> None:
        """Run the step in every way that it can go."""
        rule, self._reader.state = self.rule, state
        trail = self.trail = []
        results = self.results = []
        calls = self.calls = []
        self.openings, self.seen, self._looks = [], [], {}
        for run in range(limits.paths):
            if run == _PROBE_AT and self._is_hopeless(state):
                break
            ahead = self._ahead = iter(trail)
            self._tallies = ()
            try:
                results.append(rule(state, self))
            except (RuleError, TooLarge):
                raise
            except Exception as error:
                way = "".join(f", {frame}" for frame in trail)
                error.add_note(f"The rule was in state {brief(state)}{way}.")
                raise
            for frame in ahead:
                self._changed(frame, "nothing")
            calls.append(self._tallies)
            if after_each:
                after_each()
            while trail:
                frame = trail[-1]
                answer = frame.answer = next(frame.later, _NO_MORE)
                if answer is not _NO_MORE:
                    break
                trail.pop()
            else:
                return
        raise self._too_many()

    def walk_counting_calls(self, state: State) -> int:
        """Walk, and say how many Python calls are usual in a run."""
        counts, before = [0], sys.gettrace()

        def called(*_: object) -> None:
            counts[-1] += 1

        def next_run() -> None:
            counts.append(-1)  # for the call of this function
            if len(counts) == 30:
                sys.settrace(before)

        sys.settrace(called)
        try:
            self.walk(state, next_run)
        finally:
            sys.settrace(before)
        return max(1, statistics.median_low(counts[: min(len(self.results), 29)]))

    def _is_hopeless(self, state: State) -> bool:
        """Whether a step is all but sure to have too many ways, by some that are taken at random.

        Of n ways, those with a chance below 1 / (50 n) come up at most once in 50 times.
        """
        dice, chances = random.Random(0), []
        with contextlib.suppress(Doubt, Exception):  # the walk will say what is wrong
            for _ in range(15):
                run = PlainRun(state, self.merged, self._reader, (), dice)
                self.rule(state, run)
                chances.append(run.chance_of_way())
            return statistics.median(chances) < 1 / (50 * limits.paths)
        return False

    def _too_many(self) -> TooLarge:
        return limits.refusal(
            "paths",
            f"In state {brief(self._reader.state)}, the step has too many ways through it",
            f"{CAN_SAMPLE} "
            "Give the game a list of turns, as in Game([heroes_turn, monsters_turn], start), so "
            'that their ways add up. Or roll several dice as one ("3d6") or as a pool '
            '(pool("7d6")), use table.check',
        )

    def _open(self, kind: str, request: Any, fork: Fork, offer: Offer | None = None) -> Frame:
        trail = self.trail
        if len(trail) >= limits.depth:
            raise self._reader.too_deep()
        answers, weights, total = fork
        if (count := len(answers)) > limits.paths:
            raise self._too_many()
        if count > 1:
            self.openings.append((len(self.results), weights, total, offer))
        later = iter(answers)
        frame = Frame(kind, request, fork, next(later), later)
        trail.append(frame)
        return frame

    def _ask(self, frame: Frame | None, kind: str, request: Any) -> Any:
        """The answer to a request that is new, or is not the very object that it was before."""
        fork = self._reader.fork(kind, request)
        if frame is None:
            frame = self._open(kind, request, fork)
            self.rolled = self.rolled or kind != "chance" or len(fork.answers) > 1
            if kind == "check" and len(fork.answers) == 1:
                self.sure[dice_name(request[0]), request[1]] = fork.answers[0]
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

    def choose(self, name: str, options: Iterable[Option], **seen: Any) -> Option:
        if type(options) is not tuple or not options:
            options = listed(self._reader.state, name, options)
        frame = next(self._ahead, None)
        if frame is None:
            frame = self._offer(name, options, seen)
        elif frame.request != (name, options):
            self._changed(frame, _call("choose", (name, options)))
        if frame.forced:
            self._tallies += (frame.forced[0], 1)
        return frame.answer

    def _offer(self, name: str, options: tuple[Option, ...], seen: Mapping[str, Any]) -> Frame:
        """The frame of a choice that this walk has not been to."""
        menu, likeness = self.menu(name, options, tuple(seen))
        fork = Fork(options, (), len(options))
        try:
            look = self._looks.setdefault((likeness, frozenset(seen.items())), len(self._looks))
        except TypeError:
            look = self._looks.setdefault((likeness, repr(sorted(seen.items()))), len(self._looks))
            seen = {  # the step may go on to change them
                word: x.copy() if isinstance(x, list | dict | set) else x
                for word, x in seen.items()
            }
        if len(options) == 1:
            frame = self._open("choose", (name, options), fork)
            frame.forced = Taken(name, key_of(options[0])), look
            return frame
        self.seen.append(seen)
        forced = tuple([(x.forced[0].decision, x.forced[1]) for x in self.trail if x.forced])
        return self._open("choose", (name, options), fork, Offer(menu, look, forced))

    def menu(
        self, name: str, options: tuple[Option, ...], keywords: tuple[str, ...]
    ) -> tuple[Menu, object]:
        """The one menu of these options, and what it shares with those in another order."""
        key: object = name, options, keywords, *map(type, options)
        try:
            return self._menus[key]
        except TypeError:
            key = name, repr(options), keywords
        except KeyError:
            pass
        likeness = name, frozenset(map(key_of, options))
        return self._menus.setdefault(key, (Menu(name, options, keywords), likeness))

    def _decided(self, name: str, option: Option) -> None:
        request, frame = (name, (option,)), next(self._ahead, None)
        if frame is None:
            self._open("choose", request, Fork((option,), (), 1))
        elif frame.request != request:
            self._changed(frame, _call("choose", request))

    def _shown(self, event: Event) -> None:
        self._tallies += (Shown.of(event, len(self._tallies)), 1)

    def tally(self, name: str, amount: Any = 1) -> None:
        self._tallies += (name, amount)


def _call(kind: str, request: Any) -> str:
    return f"{kind}{brief(request)}" if kind in ("check", "choose") else f"{kind}({brief(request)})"
