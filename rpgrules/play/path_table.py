"""The ways through one step, as a table to check a rule against."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rpgrules.common.exact import canonical, ratio
from rpgrules.model.graph import ways
from rpgrules.model.guard import Guard
from rpgrules.model.rule_model import RuleModel
from rpgrules.rule.counters import bare
from rpgrules.rule.requests import added_up
from rpgrules.rule.words import Rule, State, Taken
from rpgrules.solve.subrules import MergingWalker

if TYPE_CHECKING:
    import pandas


def paths(rule: Rule, state: State, guard: Guard) -> pandas.DataFrame:
    """A row for each way through the step. A chance counts the choices on its way as made."""
    import pandas

    walker, rows = MergingWalker(rule), []
    RuleModel(walker, state, guard).reach(1, choices=True)  # for its checks
    texts: list[str] = []
    with guard.running():
        walker.walk(state, lambda: texts.append(", ".join(map(str, walker.trail))))
    chances, _ = ways(walker.openings, len(texts))
    runs = zip(texts, chances, walker.results, walker.calls, strict=True)
    for text, (_, top, bottom), result, calls in runs:
        sums = added_up(state, calls, exact=False).items()
        tallies = {name: canonical(n) for name, n in sums if not isinstance(name, Taken)}
        rows.append(([text, ratio(top, bottom), bare(result)], tallies))
    names = list(dict.fromkeys(name for _, tallies in rows for name in tallies))
    cells = [[*row, *(tallies.get(name, 0) for name in names)] for row, tallies in rows]
    return pandas.DataFrame(cells, columns=["path", "chance", "next", *names])
