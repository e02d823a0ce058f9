"""The rule's numbers and switches, and its small formulas."""

from dataclasses import dataclass

from rpgrules import checks
from rpgrules.systems import settings


@dataclass(frozen=True)
class Rules(settings.Rulebook):
    """The rule's numbers and switches. The defaults are the published rule."""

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
    fatigue_on_pass: int = settings.fix(
        settings.whole(0, "Fatigue for a passed check", slider=range(3))
    )
    free_powers_skip_check: bool = settings.ruling(
        settings.switch(False, "Free powers skip the check")
    )

    def cost(self, rank: int, reduction: int = 0) -> int:
        """Clause 9: the fatigue for failing at `rank`, with so many points of Fatigue Reduction.

        >>> [Rules().cost(rank, reduction=2) for rank in (1, 2, 3)]
        [0, 0, 1]
        """
        rank, reduction = checks.whole("rank", rank, 1), checks.whole("reduction", reduction, 0)
        return max(rank * self.cost_per_rank - reduction * self.reduction_per_point, 0)
