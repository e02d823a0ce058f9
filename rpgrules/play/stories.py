"""Single playthroughs, from random or from scripted dice."""

import bisect
import dataclasses
import itertools
import random
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NoReturn

import sympy

from rpgrules.advice.decisions import how_often
from rpgrules.common.exact import Number, canonical, is_number
from rpgrules.common.limits import limits
from rpgrules.common.outcomes import key_of
from rpgrules.common.text import brief
from rpgrules.model.policy import place_of
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.faces import ordered
from rpgrules.odds.pools import Pool
from rpgrules.rule.counters import bare
from rpgrules.rule.requests import AskingTable, Fork, Reader, amount_of, describe, listed
from rpgrules.rule.states import Inspector
from rpgrules.rule.words import Bands, Decision, End, Rule, fault


@dataclasses.dataclass(frozen=True, repr=False)
class Story:
    """One playthrough. It prints step by step."""

    states: list[Any]
    """The start, then the state after each step."""
    lines: list[list[str]]
    """What happened in each step."""
    tallies: dict[str, Number]

    @property
    def result(self) -> Any:
        """The result of the `End`, or None if the story stopped before one."""
        return self.states[-1].result if type(self.states[-1]) is End else None

    def __repr__(self) -> str:
        return "\n".join(self.told(brief))

    def told(self, name: Callable[[Any], str]) -> list[str]:
        """Its lines, with this `name` for each state."""
        text = []
        for number, (state, lines) in enumerate(zip(self.states, self.lines, strict=False), 1):
            text += [f"Step {number}, from {name(state)}", *(f"  {line}" for line in lines)]
        last = self.states[-1]
        text.append(f"The end: {last.result}" if type(last) is End else f"Now at {name(last)}")
        text += [f"Total {tally}: {amount}" for tally, amount in self.tallies.items()]
        return text


class Narrator(AskingTable):
    """Plays a rule once and writes down what happens. A subclass supplies the dice and choices."""

    def __init__(self) -> None:
        self._reader, self._asked = Reader(), 0
        self._lines: list[str] = []
        self._tallies: dict[str, Any] = {}

    @abstractmethod
    def _draw(self, kind: str, request: Any, fork: Fork) -> Any:
        """The outcome of a roll, the total or the result of a check, or that of a chance."""

    @abstractmethod
    def _pick(self, decision: Decision) -> tuple[int, str]:
        """The place of the option taken, and a remark on it."""

    def tell(self, rule: Rule, start: Any, done: Callable[[int], bool]) -> Story:
        """Play to an `End`, or until `done(steps so far)`."""
        states, inspector = [start], Inspector(start)
        lines: list[list[str]] = []
        while type(states[-1]) is not End and not done(len(lines)):
            if len(lines) >= limits.steps:
                raise limits.refusal("steps", "The playthrough has not ended", "Give it steps")
            state = self._reader.state = states[-1]
            self._lines, self._asked = [], 0
            states.append(rule(state, self))
            inspector.check(state, states[-1])
            lines.append(self._lines)
        return Story(
            list(map(bare, states)),
            lines,
            {name: canonical(n) for name, n in self._tallies.items()},
        )

    def _count(self) -> None:
        self._asked += 1
        if self._asked > limits.depth:
            raise self._reader.too_deep()

    def _ask(self, kind: str, request: Any) -> Any:
        self._count()
        fork = self._reader.fork(kind, request)
        if kind == "chance" and len(fork.answers) == 1:
            return fork.answers[0]
        if isinstance(request, Bands):
            return self._band(request, fork)
        answer, shown = self._draw(kind, request, fork), ""
        if kind == "check" and not isinstance(answer, bool):
            answer, shown = bool(answer >= canonical(request[1])), f" (rolled {answer})"
        self._lines.append(describe(kind, request, answer) + shown)
        return answer

    def _band(self, bands: Bands, fork: Fork) -> int:
        total = self._total(bands)
        reached = self._draw("roll", bands, fork) if total is None else bands.reached(total)
        shown = "" if total is None else f" (rolled {total})"
        self._lines.append(describe("roll", bands, f"reaches {reached}") + shown)
        return int(reached)

    def _total(self, bands: Bands) -> Any:
        """The total behind a band, or None where there is no need for one."""
        return None

    def choose(self, name: str, options: Iterable[Any], **seen: Any) -> Any:
        self._count()
        state = self._reader.state
        options = listed(state, name, options)
        place, remark = self._pick(Decision(name, options, state, seen)) if options[1:] else (0, "")
        self._lines.append(describe("choose", (name,), options[place]) + remark)
        return options[place]

    def _mixed(self, name: str, options: tuple[Any, ...], dice: Any) -> int:
        self._count()
        key = self._draw("roll", dice, self._reader.fork("roll", dice))
        place, chance = list(map(key_of, options)).index(key), dict(dice.items())[key]
        remark = f" ({how_often(chance)})" if chance != 1 else ""
        self._lines.append(describe("choose", (name,), options[place]) + remark)
        return place

    def tally(self, name: str, amount: Any = 1) -> None:
        if type(amount) is not int:
            amount = amount_of(self._reader.state, name, amount, exact=False)
        self._tallies[name] = self._tallies.get(name, 0) + amount
        if amount:
            self._lines.append(f"{name} +{amount}" if amount > 0 else f"{name} {amount}")

    def note(self, text: object) -> None:
        self._lines.append(str(text))


class Improviser(Narrator):
    """Random dice and choices from a private generator. It shows the total behind a check."""

    def __init__(self, seed: Any) -> None:
        super().__init__()
        self._random = random.Random(canonical(seed))

    def _throw(self, fork: Fork) -> Any:
        self._reader.check_throwable(fork)
        edges = list(itertools.accumulate(fork.weights))
        return fork.answers[bisect.bisect(edges, self._random.randrange(fork.total))]

    def _draw(self, kind: str, request: Any, fork: Fork) -> Any:
        if kind != "check":
            return self._throw(fork)
        total = self._total(Bands(request[0], ()))
        return True if total is sympy.oo else total

    def _total(self, bands: Bands) -> Any:
        odds = self._reader.odds(bands.roll)
        if isinstance(odds, Distribution):
            return self._throw(self._reader.fork("roll", odds))
        return odds.quantile(Fraction(2 * self._random.getrandbits(64) + 1, 2**65))

    def _pick(self, decision: Decision) -> tuple[int, str]:
        return self._random.randrange(len(decision.options)), " (picked at random)"


class Script(Narrator):
    """Dice and choices from two lists."""

    def __init__(self, rolls: Iterable[Any], choices: Iterable[Any]) -> None:
        super().__init__()
        choices = [choices] if isinstance(choices, str) else choices
        self._left = {"rolls": deque(rolls), "choices": deque(choices)}

    def spent(self) -> bool:
        return not any(self._left.values())

    def check_spent(self, last: Any) -> None:
        for name, left in self._left.items():
            if left:
                raise fault(
                    last, f"play is over, with the {name} {list(left)} left over", "Remove them"
                )

    def _next(self, name: str, purpose: str) -> Any:
        if not self._left[name]:
            cause = f"the scripted {name} have run out: one is missing for {purpose}"
            raise fault(self._reader.state, cause, f"Add it to the {name}")
        return self._left[name].popleft()

    def _draw(self, kind: str, request: Any, fork: Fork) -> Any:
        purpose = describe(kind, request, None).rpartition(":")[0]
        answer = canonical(self._next("rolls", purpose))
        if isinstance(request, Pool) and answer not in fork.answers:  # in any order, or one alone
            answer = tuple(ordered(answer)) if isinstance(answer, list | tuple) else answer
            answer = answer if answer in fork.answers or len(request) > 1 else (answer,)
        if kind == "check" and not isinstance(answer, bool):
            if is_number(answer) and self._reader.odds(request[0]).chance(answer) != 0:
                return answer
            remedy = "Script a total that these dice can make"
        elif answer in fork.answers:
            return fork.answers[fork.answers.index(answer)]
        else:
            shown = [*map(repr, fork.answers)]
            shown[10:-2] = ["..."] if len(shown) > 13 else shown[10:-2]
            remedy = f"Script one of {', '.join(shown)}"
        self._refuse(answer, purpose, remedy)

    def _refuse(self, roll: object, purpose: str, remedy: str) -> NoReturn:
        cause = f"the roll {roll!r} is impossible for {purpose}"
        raise fault(self._reader.state, cause, remedy)

    def _total(self, bands: Bands) -> Any:
        purpose = describe("roll", bands, None).rpartition(":")[0]
        total = canonical(self._next("rolls", purpose))
        if (
            is_number(total)
            and not isinstance(total, bool)
            and self._reader.odds(bands.roll).chance(total)
        ):
            return total
        self._refuse(total, purpose, "Script a total that these dice can make")

    def _pick(self, decision: Decision) -> tuple[int, str]:
        pick = self._next("choices", f"{decision.name!r}, among {list(decision.options)}")
        return place_of(pick, decision, "the script"), ""
