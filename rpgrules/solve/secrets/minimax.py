"""Best play for both sides of one game in sequence form, confirmed by each side's best reply."""

import importlib.util
from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from rpgrules.solve.secrets.sequence_form import ONE, ZERO, Behaviour, SequenceForm
from rpgrules.solve.secrets.simplex import safest_plan

_LARGE = 150  # sequences of both sides; with fewer, the exact simplex method beats importing scipy
_TILTS = 1e-5, 0.0  # the first is nearly always too small to cost anything against best play
_CLOSE = fmpq(1, 10**10)  # share of the largest payoff by which rounded play may fall short
_SLIP = fmpq(1, 1000)


class Minimax(NamedTuple):
    """Two strategies, and the least and the most that the game's value can be, given them."""

    strategies: tuple[Behaviour, Behaviour]
    floor: fmpq
    ceiling: fmpq


def calls_for_scipy(size: int, large: int) -> bool:
    """A browser has no scipy, and there even what is `large` is worked in fractions."""
    return size >= large and importlib.util.find_spec("scipy") is not None


def minimax(form: SequenceForm, exact: bool) -> Minimax:
    """The floor and the ceiling are equal, unless a large game need not be `exact`."""
    ours, theirs = form.sides
    if not theirs.infosets:
        worths, picks = form.reply([ONE])
        return Minimax((ours.picking(picks), [ONE]), worths[0], worths[0])
    turned = form.turned()
    if not ours.infosets:
        worths, picks = turned.reply([ONE])
        return Minimax(([ONE], theirs.picking(picks)), -worths[0], -worths[0])
    room = ZERO if exact else _CLOSE * max(map(abs, form.payoffs.values()))
    offers = [_offers(form, turned, exact), _offers(turned, form, exact)]
    best = [next(each) for each in offers]
    side = 0
    while -best[1].assured - best[0].assured > room:  # each side's last offer is sure to be best
        offer = next(offers[side], best[side])
        best[side] = max(best[side], offer, key=lambda each: each.assured)
        side = 1 - side
    strategies = _completed(form, best[0], best[1]), _completed(turned, best[1], best[0])
    return Minimax(strategies, best[0].assured, -best[1].assured)


class _Offer(NamedTuple):
    plan: list[fmpq]
    assured: fmpq
    """What it earns against the best reply."""


def _offers(form: SequenceForm, turned: SequenceForm, exact: bool) -> Iterator[_Offer]:
    """Plans for the first side, which are ever more likely to be safest, and slower to find."""
    ours, theirs = form.sides

    def offer(plan: list[fmpq]) -> _Offer:
        return _Offer(plan, -turned.reply(plan)[0][0])

    if calls_for_scipy(ours.size + theirs.size, _LARGE):
        from rpgrules.solve.secrets.large_linear_program import LargeProgram

        for tilt in _TILTS:
            for weights in LargeProgram(form, tilt).plans(exact):
                yield offer(ours.plan(ours.in_proportion(weights, ours.evenly)))
    yield offer(safest_plan(form))


def _completed(form: SequenceForm, ours: _Offer, theirs: _Offer) -> Behaviour:
    """A plan as a strategy. Where it never goes, that replies to an opponent who seldom slips."""
    side, other = form.sides
    if all(ours.plan[parent] for parent, _, _ in side.choices):
        return side.in_proportion(ours.plan, side.evenly)
    pairs = zip(theirs.plan, other.plan(other.evenly), strict=True)
    _, picks = form.reply([best + _SLIP * random for best, random in pairs])
    return side.in_proportion(ours.plan, side.picking(picks))
