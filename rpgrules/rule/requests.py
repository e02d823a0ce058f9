"""The reading of what a rule asks of its table."""

import functools
import itertools
from abc import abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from rpgrules.common import checks
from rpgrules.common.exact import canonical, check_exact, fraction, is_formula, is_number
from rpgrules.common.limits import TooLarge, limits
from rpgrules.common.text import brief
from rpgrules.odds import notation
from rpgrules.odds.base import Odds
from rpgrules.odds.distribution import Distribution
from rpgrules.odds.pools import Pool
from rpgrules.rule.words import Added, Bands, Table, fault


class Fork(NamedTuple):
    """The answers that a request can get, with their weights out of `total`."""

    answers: tuple[Any, ...]
    weights: tuple[Any, ...]
    total: int


class AskingTable(Table):
    """A table that answers all three kinds of request for dice in one method."""

    __slots__ = ()

    @abstractmethod
    def _ask(self, kind: str, request: Any) -> Any:
        """The answer to a request, in the form that `Reader.fork` takes."""

    def roll(self, dice: Any) -> Any:
        return self._ask("roll", dice)

    def check(self, dice: Any, target: Any) -> Any:
        return self._ask("check", (dice, target))

    def chance(self, p: Any) -> Any:
        return self._ask("chance", p)


class Reader:
    """Turns requests into forks, once each. `state` is named in its errors.

    Where the answers are to be `exact`, it refuses a chance that is already rounded.
    """

    def __init__(self, exact: bool = False) -> None:
        self.state: Any = None
        self._exact = exact
        self._odds: dict[str, Odds] = {}
        self._forks: dict[Any, tuple[Fork, Any]] = {}

    def odds(self, dice: Any) -> Odds:
        if isinstance(dice, str):
            if dice not in self._odds:
                self._odds[dice] = notation.dice(dice)
            return self._odds[dice]
        if isinstance(dice, Odds):
            return dice
        if isinstance(dice, Pool):
            return dice.map(tuple)
        if isinstance(dice, Bands):
            reach = [1, *map(self.total(dice.roll).at_least, dice.targets), 0]
            return Distribution({n: a - b for n, (a, b) in enumerate(itertools.pairwise(reach))})
        if hasattr(dice, "items"):
            return Distribution(dice if self._exact else {x: canonical(w) for x, w in dice.items()})
        raise fault(
            self.state,
            f"the step rolls {dice!r}, which is not dice",
            'Give notation such as "d6", a Distribution, or a dict of outcome to weight',
        )

    def total(self, dice: Any) -> Odds:
        """The odds of a roll that is to be compared with a target."""
        if isinstance(dice, Pool):
            cause = "the step compares a whole pool with a target"
            raise fault(self.state, cause, "Use its highest(), sum() or count(faces)")
        return self.odds(dice)

    def fork(self, kind: str, request: Any) -> Fork:
        """The fork for a "roll" of dice, a "check" of (dice, target), or a "chance" p."""
        # Equal dice can have faces of different classes, so dice are known by identity. Keeping
        # the request keeps its identity from being used again.
        key = kind, id(request) if isinstance(request, Distribution) else request
        try:
            return self._forks[key][0]
        except KeyError:
            self._forks[key] = (fork := self._read(kind, request)), request
            return fork
        except TypeError:  # a dict of weights cannot be a key
            return self._read(kind, request)

    def _read(self, kind: str, request: Any) -> Fork:
        if len(self._forks) > 1_000:  # a rule can make new dice on every run
            self._forks.clear()
        if kind == "roll":
            return self.faces(self.odds(request))
        if kind == "check":
            checks.number("target", request[1])
            request = self.total(request[0]).at_least(request[1])
        if self._exact:
            _check_exact(self.state, "A chance", request)
        try:
            p = checks.probability("p", request)
        except ValueError:
            raise fault(
                self.state,
                f"the step asks for a chance of {request!r}",
                "A chance lies from 0 to 1: write 55% as 0.55",
            ) from None
        if is_formula(p):
            return Fork((True, False), (p, 1 - p), 1)
        if p.q == 1:
            return Fork((bool(p.p),), (1,), 1)
        return Fork((True, False), (p.p, p.q - p.p), p.q)

    def faces(self, odds: Odds) -> Fork:
        if not isinstance(odds, Distribution):
            raise fault(
                self.state,
                "the step rolls dice that have no last outcome",
                "Use table.check or table.band, or roll dice(...).capped(n) if all results "
                "from n up do the same",
            )
        if type(odds._total) is int:
            return Fork(tuple(odds), tuple(odds._weights.values()), odds._total)
        if odds._rounded():
            for chance in odds.values() if self._exact else ():
                _check_exact(self.state, "A chance", chance)
            return self.faces(Distribution({x: canonical(p) for x, p in odds.items()}))
        return Fork(tuple(odds), tuple(odds.values()), 1)

    def check_throwable(self, fork: Fork) -> None:
        """Refuse to pick at random from chances that are formulas."""
        if not all(type(weight) is int for weight in fork.weights):
            cause = "the chances hold symbols, so no dice can be thrown"
            raise fault(self.state, cause, "Give the symbols values")

    def too_deep(self) -> TooLarge:
        """The error for a step that asks more often than `limits.depth`."""
        return limits.refusal(
            "depth",
            f"In state {brief(self.state)}, the step keeps on rolling",
            'Make each round of a loop its own step, or use exploding dice ("d6!")',
        )


def _check_exact(state: Any, name: str, value: Any) -> None:
    try:
        check_exact(name, value)
    except ValueError as error:
        raise fault(
            state, f"{str(error)[0].lower()}{str(error)[1:]}", "Or use exact=False"
        ) from None


_numbers = functools.lru_cache(maxsize=16)(tuple)


def listed(state: Any, name: str, options: Any) -> tuple[Any, ...]:
    """The options of a choice, in an order that is the same on every run."""
    if type(options) is list and options:  # the usual case, quickly
        return tuple(options)
    if type(options) is range and not options[limits.paths :]:
        options = _numbers(options)  # listed once, not on each of the runs that it makes
    elif type(options) is not tuple:
        if isinstance(options, str) or not isinstance(options, Iterable):
            raise fault(state, f"the options of {name!r} are {options!r}", "Give a list of them")
        if isinstance(options, set | frozenset):
            options = sorted(options, key=repr)
        options = tuple(itertools.islice(options, limits.paths + 1))
    if not options:
        raise fault(
            state, f"the choice {name!r} has no options", 'Always offer one, such as "wait"'
        )
    return tuple(options)


def amount_of(state: Any, name: str, amount: Any, exact: bool) -> Fraction | int:
    """What one call of `tally` adds. Where answers are to be `exact`, it may not be rounded."""
    if not is_number(amount) or amount - amount != 0:
        raise fault(
            state,
            f"the step adds {brief(amount)} to the tally {name!r}",
            "Tally a plain number, and roll any dice first with table.roll",
        )
    if exact:
        _check_exact(state, f"An amount added to the tally {name!r}", amount)
    clean = amount if type(amount) is int else fraction(amount)
    if max(abs(clean.numerator), clean.denominator).bit_length() > 3 * limits.growth:
        cause = f"In state {brief(state)}, the tally {name!r} is given an enormous amount"
        raise limits.refusal("growth", cause, "Cap what keeps growing, or give steps")
    return clean.numerator if clean.denominator == 1 else clean


def added_up(state: Any, calls: tuple[Any, ...], exact: bool) -> Added:
    """One run's tallies by name, from their names and amounts by turns."""
    sums: dict[Any, Fraction | int] = {}
    for name, amount in zip(calls[::2], calls[1::2], strict=True):
        sums[name] = sums.get(name, 0) + amount_of(state, name, amount, exact)
    return sums


def dice_name(dice: Any) -> str:
    """Notation as it was typed. Other dice have no short name."""
    if isinstance(dice, Bands):
        return f"{dice_name(dice.roll)} against {', '.join(map(str, dice.targets))}"
    return str(dice) if isinstance(dice, str | Pool) else "roll"


def describe(kind: str, request: Any, answer: Any) -> str:
    """A request and its answer, in words."""
    shown = answer if isinstance(answer, str) else brief(answer, str)
    if kind == "roll":
        return f"{dice_name(request)}: {shown}"
    if kind == "resolve":
        return f"{request}: {answer and brief(answer.result, str)}"
    if kind == "check":
        return f"{dice_name(request[0])} against {request[1]}: {'pass' if answer else 'fail'}"
    if kind == "chance":
        return f"chance {request}: {'yes' if answer else 'no'}"
    return f"{request[0]}: {shown}"
