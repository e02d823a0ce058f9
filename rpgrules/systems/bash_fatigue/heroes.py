"""A character sheet: its threshold, its Agility penalty, and what rest does to it."""

from dataclasses import dataclass, replace
from functools import cached_property

from rpgrules import checks
from rpgrules.systems import settings

from .rules import Rules

_ARMORS = ("none", "light", "medium", "heavy")


@dataclass(frozen=True)
class Character(settings.Checked):
    """All on a hero's sheet that bears on fatigue.

    >>> Character(armor="heavy", long_term=2).threshold
    5
    """

    armor: str = settings.word("none", "Armor", _ARMORS)
    familiarity: int = settings.whole(0, "Armor Familiarity", high=3)
    long_term: int = settings.whole(0, "Long-term fatigue")
    ongoing: int = settings.whole(0, "Ongoing effects")
    peak_condition: bool = settings.switch(False, "Peak Condition")
    out_of_shape: bool = settings.switch(False, "Out of Shape")
    quick_recovery: bool = settings.switch(False, "Quick Recovery")
    short_term: int = settings.whole(0, "Short-term fatigue")
    rules: Rules = Rules()

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.instance("rules", self.rules, Rules)
        if self.peak_condition and self.out_of_shape:
            raise ValueError("peak_condition and out_of_shape cannot both be True")

    @cached_property
    def threshold(self) -> int:
        """Clauses 3, 4 and 5: what the dice must reach to pass a fatigue check."""
        rules = self.rules
        base = rules.base_fatigue
        base += rules.peak_condition * self.peak_condition + rules.out_of_shape * self.out_of_shape
        armor = self._by_armor(rules.light_armor, rules.medium_armor, rules.heavy_armor)
        if self.familiarity:
            armor = max(armor - rules.familiarity_relief, 0)
        return base + armor + self.long_term + self.ongoing + self.short_term

    @property
    def agility_penalty(self) -> int:
        """Clause 6: what the armor takes off the dice of an Agility roll."""
        rules = self.rules
        needed = self._by_armor(rules.light_class, rules.medium_class, rules.heavy_class)
        return max(needed - self.familiarity, 0) * rules.agility_penalty

    def _by_armor(self, light: int, medium: int, heavy: int) -> int:
        return (0, light, medium, heavy)[_ARMORS.index(self.armor)]

    def rested(self, panels: int = 0, hours: int = 0) -> "Character":
        """Clause 12: the hero after rest. An hour also clears whatever panels can."""
        rules = self.rules
        short = checks.whole("panels", panels, 0) * rules.panel_recovery
        long = checks.whole("hours", hours, 0) * rules.hour_recovery
        if hours and rules.panel_recovery:
            short = self.short_term
        return replace(
            self,
            short_term=after_rest(self, self.short_term, short),
            long_term=after_rest(self, self.long_term, long),
        )

    def restored(self, short_term: int = 0, long_term: int = 0) -> "Character":
        """Clause 13: the hero after a power takes off fatigue, with no gain for Quick Recovery."""
        return replace(
            self,
            short_term=max(self.short_term - checks.whole("short_term", short_term, 0), 0),
            long_term=max(self.long_term - checks.whole("long_term", long_term, 0), 0),
        )


def after_rest(sheet: Character, fatigue: int, recovery: int) -> int:
    """Clauses 12 and 13: what is left of either fatigue after rest that removes `recovery`."""
    return max(fatigue - recovery * (sheet.rules.quick_recovery if sheet.quick_recovery else 1), 0)
