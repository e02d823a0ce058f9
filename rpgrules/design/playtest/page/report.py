"""What `playtest` returns for one version of a rule, and the order of its page."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rpgrules.common.exact import Number
from rpgrules.design.playtest.findings.finding import Finding
from rpgrules.design.playtest.findings.verdict import Verdict
from rpgrules.design.playtest.fixes import Varied
from rpgrules.design.playtest.measuring.figures import Figure
from rpgrules.design.playtest.measuring.solved import SolvedGame
from rpgrules.design.playtest.measuring.ways_to_play import RANDOM, always, barring
from rpgrules.design.playtest.page import (
    findings_section,
    how_games_go,
    numbers_to_turn,
    options_section,
    summary,
)
from rpgrules.design.playtest.page.cannot_judge import cannot_judge
from rpgrules.design.playtest.page.terms import terms
from rpgrules.design.playtest.wording import quoted
from rpgrules.rule.words import name_of
from rpgrules.views.document import Block, Document, Heading

if TYPE_CHECKING:
    import pandas


class Report(Document):
    """It shows as a page, and its members hold the page's figures."""

    def __init__(
        self, verdict: Verdict, title: str, about: str, varied: Varied | None = None
    ) -> None:
        self._verdict, self._measured, self._varied = verdict, verdict.measured, varied
        self._title, self._about = title, about
        self.findings: list[Finding] = verdict.findings
        """Most serious first."""
        self.method: str = verdict.measured.method
        """How the figures were got: "exact", "floats" or "sampled"."""

    def _write(self) -> list[Block]:
        """The page's blocks. `Document` asks for them once, and makes them HTML, Markdown or text.

        A section that proves too large is left out.
        """
        verdict, name = self._verdict, name_of(self._measured.game.step)
        sections = {  # generators, which run in the loop below
            summary.OUTCOMES: how_games_go.outcomes(verdict),
            summary.SKILL: how_games_go.skill(self._measured),
            "The options": options_section.options(verdict),
            "How to play it": options_section.advice(verdict),
            "Which number to turn": numbers_to_turn.settings(self._measured, self._varied),
            "How one game began": how_games_go.story(self._measured),
        }
        body: list[Block] = []
        for heading, section in sections.items():  # first, as the rest says what was left out
            with verdict.unless_too_large(heading.lower()):
                written = list(section)
                if written:
                    body += [Heading(heading), *written]
        title = "Playtest" if name in ("step", "<lambda>") else f"Playtest of {quoted(name)}"
        return [
            *summary.top(self._title or title, self._about),
            summary.opening(verdict),
            terms({"": self._measured}),
            Heading("Findings"),
            *findings_section.findings(verdict, self._varied),
            *body,
            *cannot_judge([verdict]),
        ]

    @property
    def plan(self) -> Any:
        """Best play, or the best found, for `Game.following`. None if there is no best."""
        return self._measured.plan

    @property
    def within(self) -> Number:
        """The largest difference in the goal that counts as none."""
        return self._measured.within

    @functools.cached_property
    def skill(self) -> dict[str, Number]:
        """The goal under "best", "random" and "worst" play."""
        measured = self._measured
        if not measured.has_goal:
            return {}
        worst = measured.worst() if isinstance(measured, SolvedGame) else None
        figures = {"best": measured.figure(), "random": measured.figure(RANDOM), "worst": worst}
        return {name: _value(figure) for name, figure in figures.items()}

    @property
    def options(self) -> pandas.DataFrame:
        """How often each option is `taken`, and the best value `without` it, and if `always`."""
        taken, figure = self._measured.taken, self._measured.figure
        keys = (each.key for each in self._verdict.worths)
        rows = ([*key, taken(key), figure(barring(key)), figure(always(key))] for key in keys)
        return _frame(rows, ["decision", "option", "taken", "without", "always"])

    @property
    def settings(self) -> pandas.DataFrame:
        """For each value in `vary`, what `best` play gets, and the usual plan if it is `kept`."""
        settings = self._varied.settings if self._varied else []
        rows = ([each.name, each.label, each.best, each.kept] for each in settings)
        return _frame(rows, ["setting", "value", "best", "kept"])


def _value(cell: object) -> Any:
    return cell.value if isinstance(cell, Figure) else cell


def _frame(rows: Iterable[Sequence[object]], columns: Sequence[str]) -> pandas.DataFrame:
    from rpgrules.common.exact_frames import ExactFrame

    return ExactFrame([list(map(_value, x)) for x in rows], columns=list(columns), dtype=object)
