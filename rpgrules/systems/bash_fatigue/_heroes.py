"""The rule's numbers, and what they make of a character sheet."""

from dataclasses import dataclass, replace

from rpgrules.odds import checks
from rpgrules.systems import settings

_ARMORS = ("none", "light", "medium", "heavy")


@dataclass(frozen=True)
class Rules(settings.Checked):
    """The rule's numbers and switches. The defaults are the published rule.

    `free_powers_skip_check` is a ruling. `fatigue_on_pass` above 0 is a change to the rule: a
    passed check then adds that much fatigue, but never more than the power costs.
    """

    base_fatigue: int = settings.whole(0, "Base fatigue", None, slider=range(7))
    peak_condition: int = settings.whole(-2, "Peak Condition", None, slider=range(-4, 1))
    out_of_shape: int = settings.whole(2, "Out of Shape")
    light_armor: int = settings.whole(1, "Light armor's fatigue")
    medium_armor: int = settings.whole(2, "Medium armor's fatigue")
    heavy_armor: int = settings.whole(3, "Heavy armor's fatigue")
    familiarity_relief: int = settings.whole(1, "Fatigue off for Armor Familiarity")
    light_class: int = settings.whole(1, "Familiarity to master light armor")
    medium_class: int = settings.whole(2, "Familiarity to master medium armor")
    heavy_class: int = settings.whole(3, "Familiarity to master heavy armor")
    agility_penalty: int = settings.whole(1, "Agility penalty per missing point")
    cost_per_rank: int = settings.whole(1, "Cost per rank", slider=range(4))
    reduction_per_point: int = settings.whole(1, "Fatigue Reduction per Power Point")
    hero_point_relief: int = settings.whole(1, "Fatigue off per Hero Point", 1)
    panel_recovery: int = settings.whole(1, "Recovery per panel of rest")
    hour_recovery: int = settings.whole(1, "Recovery per hour of rest")
    quick_recovery: int = settings.whole(2, "Quick Recovery multiplier", 1)
    fatigue_on_pass: int = settings.whole(0, "Fatigue for a passed check", slider=range(3))
    free_powers_skip_check: bool = settings.switch(False, "Free powers skip the check")

    def cost(self, rank: int, reduction: int = 0) -> int:
        """The fatigue for a failure at `rank`, with `reduction` Power Points of Fatigue Reduction.

        >>> [Rules().cost(rank, reduction=2) for rank in (1, 2, 3)]
        [0, 0, 1]
        """
        rank, reduction = checks.whole("rank", rank, 1), checks.whole("reduction", reduction, 0)
        return max(rank * self.cost_per_rank - reduction * self.reduction_per_point, 0)


def checked_rules(rules: Rules) -> Rules:
    """`rules`, if that is what they are."""
    if not isinstance(rules, Rules):
        raise TypeError(f"rules must be a bash_fatigue.Rules(...), not {rules!r}")
    return rules


def after_rest(fatigue: int, recovery: int, quick_recovery: bool, rules: Rules) -> int:
    """What is left of either kind of fatigue, after rest that usually removes `recovery`."""
    return max(fatigue - recovery * (rules.quick_recovery if quick_recovery else 1), 0)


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
        checked_rules(self.rules)
        if self.peak_condition and self.out_of_shape:
            raise ValueError("peak_condition and out_of_shape cannot both be True")

    @property
    def threshold(self) -> int:
        """What the dice must reach to pass a fatigue check."""
        rules = self.rules
        base = rules.base_fatigue
        base += rules.peak_condition * self.peak_condition + rules.out_of_shape * self.out_of_shape
        armor = self._by_armor(rules.light_armor, rules.medium_armor, rules.heavy_armor)
        if self.familiarity:
            armor = max(armor - rules.familiarity_relief, 0)
        return base + armor + self.long_term + self.ongoing + self.short_term

    @property
    def agility_penalty(self) -> int:
        """What the armor takes off the dice of an Agility roll."""
        rules = self.rules
        needed = self._by_armor(rules.light_class, rules.medium_class, rules.heavy_class)
        return max(needed - self.familiarity, 0) * rules.agility_penalty

    def _by_armor(self, light: int, medium: int, heavy: int) -> int:
        return (0, light, medium, heavy)[_ARMORS.index(self.armor)]

    def rested(self, panels: int = 0, hours: int = 0) -> "Character":
        """The hero after rest. Panels count for short-term fatigue only, hours for long-term."""
        rules, quick = self.rules, self.quick_recovery
        short = checks.whole("panels", panels, 0) * rules.panel_recovery
        long = checks.whole("hours", hours, 0) * rules.hour_recovery
        return replace(
            self,
            short_term=after_rest(self.short_term, short, quick, rules),
            long_term=after_rest(self.long_term, long, quick, rules),
        )

    def restored(self, short_term: int = 0, long_term: int = 0) -> "Character":
        """The hero after a power takes off some fatigue. Quick Recovery adds nothing to that."""
        return replace(
            self,
            short_term=max(self.short_term - checks.whole("short_term", short_term, 0), 0),
            long_term=max(self.long_term - checks.whole("long_term", long_term, 0), 0),
        )
