"""A side's safest plan, by the simplex method in exact arithmetic. It needs no scipy.

    maximise worth[0], where for each sequence t of the opponent's
    worth[t] = sum(payoffs[s, t] * plan[s]) + the least worth at each of their choices after t

Of the safest plans it takes one that does best against random play, so none of its options is
one that another beats outright.
"""

from typing import TypeAlias

from flint import fmpq

from rpgrules.common.limits import check_work
from rpgrules.solve.secrets.sequence_form import ONE, ZERO, SequenceForm

Linear: TypeAlias = dict[int, fmpq]
"""A sum of multiples of variables. Variable 0 is always 1, and no multiple is 0."""

_UPDATE = 500  # basic operations to change one small number of the tableau
_STALLED = 30  # pivots that gain nothing, after which Bland's rule makes sure of an end
_REMEDY = "Install scipy if it is missing, give the game exact=False, or keep fewer secrets"


def add_to(row: Linear, other: Linear, times: fmpq) -> None:
    for variable, x in other.items():
        total = row.get(variable, ZERO) + x * times
        if total:
            row[variable] = total
        else:
            row.pop(variable, None)


def safest_plan(form: SequenceForm) -> list[fmpq]:
    """Variable s is the chance of a sequence, and -t is the slack in one of the opponent's."""
    rows, aims = _tableau(form)
    stalled = work = 0
    while True:
        entering = _entering(aims, stalled > _STALLED)
        if entering is None:
            chances = (rows.get(s, {}).get(0, ZERO) for s in range(1, form.sides[0].size))
            return [ONE, *chances]
        users = {basic: row for basic, row in rows.items() if entering in row}
        step, leaving = min(
            (-row.get(0, ZERO) / row[entering], basic)
            for basic, row in users.items()
            if row[entering] < 0
        )
        stalled = 0 if step else stalled + 1
        old = users.pop(leaving)
        scale = -1 / old.pop(entering)
        new = {variable: x * scale for variable, x in old.items()} | {leaving: -scale}
        for row in (*users.values(), *(aim for aim in aims if entering in aim)):
            add_to(row, new, row.pop(entering))
        del rows[leaving]
        rows[entering] = new
        work += _UPDATE * len(users) * len(new) * (1 + scale.height_bits() // 128)
        check_work("Finding an exact mix of options", work, _REMEDY)


def _tableau(form: SequenceForm) -> tuple[dict[int, Linear], tuple[Linear, Linear]]:
    """The rows and the two aims, at the plan of first options and the best reply to that."""
    ours, theirs = form.sides
    rows: dict[int, Linear] = {}
    plan: list[Linear] = [{s: ONE} for s in range(ours.size)]
    for parent, (first, *others), _ in reversed(ours.choices):
        rows[first] = plan[first] = plan[parent] | dict.fromkeys(others, -ONE)
    worths: list[Linear] = [{} for _ in range(theirs.size)]
    for (s, t), payoff in form.payoffs.items():
        add_to(worths[t], plan[s], payoff)
    for parent, branches, _ in theirs.choices:
        reply = min(branches, key=lambda t: worths[t].get(0, ZERO))
        least = worths[reply] | {-reply: -ONE}
        add_to(worths[parent], least, ONE)
        for t in branches:
            if t != reply:
                add_to(rows.setdefault(-t, worths[t]), least, -ONE)
    against_random: Linear = {}
    for s, gain in enumerate(form.gains(theirs.plan(theirs.evenly))):
        add_to(against_random, plan[s], gain)
    return rows, (worths[0], against_random)


def _entering(aims: tuple[Linear, Linear], by_bland: bool) -> int | None:
    """A variable that helps the first aim, or that helps the second at no cost to the first."""
    first, second = aims
    gains = {variable: x for variable, x in first.items() if variable and x > 0}
    gains = gains or {v: x for v, x in second.items() if v and x > 0 and v not in first}
    return min(gains, default=None) if by_bland else max(gains, key=gains.__getitem__, default=None)
