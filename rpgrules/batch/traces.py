"""A plain run of a step, repeated on lanes. The two must do the same."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpgrules.batch import forms
from rpgrules.batch.forms import Form
from rpgrules.batch.lanes import Doubt, Lane, Terms, Trace, pin_within, shown, term_of
from rpgrules.batch.plain_runs import Ask, ListeningTable, PlainRun
from rpgrules.rule.requests import Fork
from rpgrules.rule.words import State

Ints = NDArray[np.int64]

ROOM = 2**30
"""The numbers of a state that lanes can stand for are smaller than this."""


class Faces:
    """A fork's answers as arrays. Those with the same form go the same way through the tree."""

    def __init__(self, fork: Fork) -> None:
        self.fork = fork
        places: dict[Form, int] = {}
        found: list[list[int]] = [[] for _ in fork.answers]
        if fork.weights:
            each = map(forms.split, fork.answers, found)
            kinds = [places.setdefault(form, len(places)) for form in each]
        else:  # an option may be anything, so each has its own way
            kinds = list(range(len(found)))
        self.forms, self.kinds = list(places), np.array(kinds)
        width = max(map(len, found))
        self.numbers = np.array([row + [0] * (width - len(row)) for row in found], np.int64).T
        self.size = int(abs(self.numbers).max(initial=0))


class Leaf(NamedTuple):
    """How a way through a step ends."""

    form: Form
    terms: list[int]
    tallies: list[tuple[str, int]]
    """Each call of `tally`, with the term for its amount."""


class TracedRun(ListeningTable):
    """Repeats a plain run on lanes. All that it keeps comes from the plain run, and holds none."""

    def __init__(self, plain: PlainRun, terms: Terms, faces: Callable[[Fork], Faces]) -> None:
        self.trace, self._plain, self._faces = Trace(terms), plain, faces
        self._script, self._answered = iter(plain.asked), 0
        found: list[int] = []
        form = forms.split(plain.state, found)
        super().__init__(forms.build(form, iter(self._lanes(found, ROOM, "column"))), plain.merge)

    def _lanes(self, values: Iterable[int], size: int, *source: Any) -> list[Lane]:
        terms = self.trace.terms
        return [
            Lane(self.trace, terms.place(*source, place), value, size)
            for place, value in enumerate(values)
        ]

    def _ask(self, kind: str, request: Any) -> Any:
        plain_kind, plain_request, ask, place = next(self._script)
        _require(kind == plain_kind)
        if kind == "choose" and ask:
            name, options, known = request
            pin_within((name, options))
            _require((name, options, {k: shown(x) for k, x in known.items()}) == plain_request)
            terms = {label: term_of(x, self.trace.terms) for label, x in known.items()}
            self._answer(ask._replace(known=terms), place)
            return options[place]
        if request is not plain_request:
            pin_within(request)
            _require(
                request[1] == plain_request[1] if kind == "resolve" else request == plain_request
            )
        if ask is None:
            return None
        faces = self._faces(ask.fork)
        lanes = self._lanes(faces.numbers[:, place].tolist(), faces.size, "face", self._answered)
        self._answer(ask, int(faces.kinds[place]))
        return forms.build(faces.forms[faces.kinds[place]], iter(lanes))

    def _answer(self, ask: Ask, way: int) -> None:
        self.trace.events.append((ask, way))
        self._answered += 1

    def leaf(self, result: State, plain_result: State) -> Leaf:
        """How the run ended, if that is as the plain one did."""
        found: list[Any] = []
        plain_found: list[int] = []
        form, plain_form = forms.split(result, found), forms.split(plain_result, plain_found)
        pin_within([*forms.constants(form), *(name for name, _ in self.tallies)])
        _require(form == plain_form and list(map(shown, found)) == plain_found)
        _require(next(self._script, None) is None)
        terms, tallies = self.trace.terms, []
        for (name, amount), plain in zip(self.tallies, self._plain.tallies, strict=True):
            if type(amount) is not Lane:
                pin_within(amount)
            _require((name, shown(amount)) == plain and amount.__class__ is type(plain[1]))
            tallies.append((plain[0], term_of(amount if type(amount) is Lane else plain[1], terms)))
        return Leaf(plain_form, [term_of(number, terms) for number in found], tallies)


def _require(agreed: object) -> None:
    if not agreed:
        raise Doubt
