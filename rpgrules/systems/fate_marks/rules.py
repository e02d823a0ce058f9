"""The rule's numbers, and the parts of it that need no fight."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from rpgrules import End, Game, Odds, Table, checks
from rpgrules.systems.settings import Rulebook, fix, ruling, switch, whole, word


@dataclass(frozen=True)
class Rules(Rulebook):
    """Every number and switch. The defaults are the published rule, and our rulings on it."""

    drop_dc: int = whole(10, "DC on dropping to 0", slider=range(5, 26))
    damage_dc: int = whole(15, "DC when hurt at 0", slider=range(5, 26))
    action_dc: int = whole(15, "DC for acting or moving at 0", slider=range(5, 26))
    wake_dc: int = whole(15, "DC to wake", slider=range(5, 26))
    constitution_per_mark: int = whole(2, "Constitution per mark of the limit", 1)
    fatal_excess: int = whole(1, "Marks past the limit that kill", 1, 5)
    marks_per_turn: int = whole(1, "Most marks in a turn", 1)
    instant_death_marks: int = whole(1, "Marks for an outright death")
    speed: int = whole(5, "Speed at 0, in feet", slider=range(0, 31, 5))
    attacks: int = whole(1, "Attacks at 0")
    on_dropping: str = word(
        "player's choice", "On dropping to 0", ["player's choice", "conscious", "incapacitated"]
    )
    one_mark_per_round: bool = ruling(switch(False, "One mark per round, not per turn"))
    acts_on_waking: bool = ruling(switch(False, "Can act on the turn of waking"))
    mark_replaces_instant_death: bool = ruling(switch(False, "A mark replaces outright death"))
    fade_every: int = ruling(whole(0, "Levels for a mark to fade (0: never)"))
    natural_one_fails: bool = fix(switch(False, "A natural 1 always fails"))

    # The base game.
    potion_dice: int = whole(2, "Potion: dice", 1, 10)
    potion_sides: int = whole(4, "Potion: sides", 1, 12)
    potion_bonus: int = whole(2, "Potion: bonus", 0, 20)
    death_save_dc: int = whole(10, "Death save DC", 2, 20)
    successes: int = whole(3, "Death saves that stabilise", 1, 10)
    failures: int = whole(3, "Failed death saves that kill", 1, 10)
    fumble_failures: int = whole(2, "Failures for a natural 1", 1)
    critical_failures: int = whole(2, "Failures for a critical hit", 1)
    point_blank: bool = ruling(switch(False, "Any hit on the dying fails as a critical does"))
    revival_hp: int = whole(1, "Hit points for a natural 20", 1)

    @functools.cached_property
    def potion(self) -> str:
        """What a potion of healing restores, in dice notation."""
        return f"{self.potion_dice}d{self.potion_sides}+{self.potion_bonus}"


def mark_limit(constitution: int, rules: Rules = Rules()) -> int:
    """Clause 9: the most marks that a character can live with."""
    checks.instance("rules", rules, Rules)
    return -(-checks.whole("constitution", constitution, 1, 30) // rules.constitution_per_mark)


def fatal_marks(constitution: int, rules: Rules) -> int:
    """Clause 11: the number of marks that kills."""
    return mark_limit(constitution, rules) + rules.fatal_excess


def check_marks(marks: int, constitution: int, rules: Rules) -> int:
    """A number of marks that a living character can have."""
    return checks.whole("marks", marks, 0, fatal_marks(constitution, rules) - 1)


def can_be_revived(constitution: int, marks: int, rules: Rules = Rules()) -> bool:
    """Clause 10: whether magic can bring back a character who died with this many marks."""
    return checks.whole("marks", marks, 0) < mark_limit(constitution, rules)


def saves(table: Table, save: int, dc: int, rules: Rules) -> bool:
    """Roll a Constitution save."""
    return table.check(f"d20{save:+}", max(dc, save + 2) if rules.natural_one_fails else dc)


def lifespan(constitution: int, save: int, rules: Rules = Rules(), *, marks: int = 0) -> Odds:
    """Drops to 0 from so many `marks` on, the fatal one included, if nothing else gives a mark.

    Each drop has damage to spare, so each calls for the save. There is no cut-off, and the mean is
    `oo` when the save cannot fail.
    """
    fatal, save = fatal_marks(constitution, rules), checks.whole("save", save)

    def drop(marks: int, table: Table) -> int | End:
        marks += not saves(table, save, rules.drop_dc, rules)
        return End("dead") if marks == fatal else marks

    return Game(drop, start=check_marks(marks, constitution, rules)).length()


class Aftermath(NamedTuple):
    """What an outright death leaves. `fate` is "alive", "revivable" or "dead"."""

    marks: int
    fate: str


def instant_death(constitution: int, marks: int = 0, rules: Rules = Rules()) -> Aftermath:
    """Clauses 7 and 18: being drowned, crushed or beheaded gives a mark with no save."""
    marks = check_marks(marks, constitution, rules) + rules.instant_death_marks
    if rules.mark_replaces_instant_death and marks < fatal_marks(constitution, rules):
        return Aftermath(marks, "alive")
    return Aftermath(marks, "revivable" if can_be_revived(constitution, marks, rules) else "dead")


def restrictions(rules: Rules = Rules()) -> dict[str, str]:
    """Clause 2: what is left of a turn for a character who stays conscious at 0 hit points."""
    checks.instance("rules", rules, Rules)
    return {
        "Speed": f"{rules.speed} feet",
        "Action and bonus action": "only one of the two",
        "Attacks": f"{rules.attacks} at most",
        "Reactions": "none",
        "Concentration": "ends, and cannot begin",
    }


def deed_dc(deed: str, rules: Rules = Rules()) -> int | None:
    """Clause 6: the DC of the save for doing this at 0 hit points, or None if it is safe."""
    safe = ("free action", "healing potion")
    deed = checks.word("deed", deed, ("action", "bonus action", "move", *safe))
    return None if deed in safe else checks.instance("rules", rules, Rules).action_dc


def at_zero(creature: str, named: bool = False) -> str:
    """Clause 12: what 0 hit points mean for a creature. The DM may have `named` it for marks."""
    kinds = ["player character", "living creature", "construct", "animated object", "undead"]
    creature = checks.word("creature", creature, kinds)
    if checks.flag("named", named) or creature == "player character":
        return "uses Fate Marks"
    if creature == "living creature":
        return "unconscious; dies in a few rounds without healing; can be revived"
    return "dies at once"
