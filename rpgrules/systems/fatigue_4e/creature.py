"""One hero or monster: what a point, a turn and a rest do to it."""

import functools
from typing import NamedTuple

from rpgrules import Number, Table
from rpgrules.systems.fatigue_4e.rules import Rules, action_cost


class Fatigue(NamedTuple):
    """How worn out a creature is."""

    points: int
    fatigued: bool


class Creature:
    """It is Fatigued at `threshold` points and unconscious at `limit`.

    A `save_chance`, which may be a symbol, takes the place of the d20.
    """

    def __init__(
        self,
        threshold: int,
        limit: int,
        rules: Rules,
        save_bonus: int = 0,
        save_chance: Number | None = None,
    ) -> None:
        self.threshold, self.limit, self.rules = threshold, limit, rules
        self._save_target, self._save_chance = rules.save_target - save_bonus, save_chance
        # The engine runs a turn once for each way through it, so these are asked again and again.
        self._act = functools.cache(self._find_act)
        self._extras = functools.cache(self._find_extras)

    def is_down(self, now: Fatigue) -> bool:
        return now.points >= self.limit

    def gain(self, now: Fatigue, amount: int) -> Fatigue:
        """After gaining points, from any source."""
        points = min(now.points + amount, self.limit)
        tires = amount > 0 and points >= self.threshold
        if self.rules.only_crossing_fatigues and now.points >= self.threshold:
            tires = False
        return Fatigue(points, now.fatigued or tires)

    def _find_act(self, now: Fatigue, extra: bool) -> Fatigue | None:
        """After a standard action, or None if it is not on offer."""
        cost = action_cost("standard", extra=extra, fatigued=now.fatigued, rules=self.rules)
        after = self.gain(now, cost)
        if self.is_down(now) or (self.is_down(after) and not self.rules.allow_collapse):
            return None
        return after

    def _find_extras(self, now: Fatigue) -> tuple[list[Fatigue], tuple[int, ...], int]:
        """The fatigue after 0, 1, 2... extra actions; those counts; and the most that are safe.

        The counts go from most to none, so that best play acts sooner when that costs nothing.
        """
        ladder = [now]
        while after := self._act(ladder[-1], True):
            ladder.append(after)
        if self.rules.most_extra_actions:
            del ladder[self.rules.most_extra_actions + 1 :]
        safe = sum(not (after.fatigued or self.is_down(after)) for after in ladder[1:])
        return ladder, tuple(reversed(range(len(ladder)))), safe

    def turn(self, start: Fatigue, table: Table) -> Fatigue:
        """The usual standard action or none, then any extra ones, then the save."""
        usual = self._act(start, False)
        takes = table.choose("standard action", ("take", "skip") if usual else ("skip",)) == "take"
        ladder, counts, safe = self._extras(usual if takes else start)
        extras = table.choose("extra actions", counts, safe=safe)
        now: Fatigue = ladder[extras]

        exposed = (takes and start.fatigued) or (extras > 0 and ladder[extras - 1].fatigued)
        table.tally("actions", takes + extras)
        table.tally("turns begun Fatigued", int(start.fatigued))
        table.tally("turns granting combat advantage", int(exposed))

        if self.is_down(now) or not now.fatigued:
            return now
        if not start.fatigued:
            table.note("becomes Fatigued, with no save this turn")
        elif self.rules.every_point_blocks_save and now.points > start.points:
            table.note("gained a point, so no save this turn")
        elif self._saves(table):
            table.note("no longer Fatigued")
            return Fatigue(now.points, False)
        return now

    def _saves(self, table: Table) -> bool:
        if self._save_chance is None:
            return table.check("d20", self._save_target)
        return table.chance(self._save_chance)

    def relief(self, points: int, rested: int, extended: bool) -> int:
        """The points that a rest removes, when the day's rests have removed `rested` so far."""
        rules = self.rules
        night = rules.extended_rest_thresholds * self.threshold
        allowance = rules.rest_cap_thresholds * self.threshold - rested
        return min(points, night if extended else rules.short_rest_relief, allowance)

    def spend_surges(self, points: int, spare: int, table: Table) -> tuple[int, int]:
        """The points and the spare surges left, once the player has traded one for the other."""
        each = self.rules.surge_relief
        useful = min(spare, (points + each - 1) // each)
        spent = table.choose("surges to spend", tuple(range(useful, -1, -1))) if useful else 0
        return max(points - spent * each, 0), spare - spent
