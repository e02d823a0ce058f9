"""What happens at 0 hit points under Fate Marks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rpgrules import Decision, Table
from rpgrules.systems.fate_marks.rules import Rules, saves

STAY, FALL = "stay conscious", "fall incapacitated"
ACT, DRINK, WAIT = "act", "drink a potion", "wait"
WAKE, LIE = "try to wake", "lie still"


class Hero(NamedTuple):
    """A character in a fight under Fate Marks."""

    hp: int
    marks: int = 0
    conscious: bool = True
    potions: int = 0
    temporary: int = 0
    new_marks: int = 0
    """Marks gained in the turn that is being played. It is 0 between rounds."""


@dataclass(frozen=True)
class Marked:
    """The rule for one character. `plain.Plain` has the same methods, for death saves."""

    most_hp: int
    save: int
    fatal: int
    rules: Rules

    def _risk_a_mark(self, hero: Hero, table: Table, dc: int) -> Hero:
        if hero.new_marks >= self.rules.marks_per_turn or self.doomed(hero):
            return hero
        if saves(table, self.save, dc, self.rules):
            return hero
        table.note("The failed save leaves a mark")
        return hero._replace(marks=hero.marks + 1, new_marks=hero.new_marks + 1)

    def doomed(self, hero: Hero) -> bool:
        """Whether the hero dies when their next turn ends. No healing changes that."""
        return hero.marks >= self.fatal

    def dead(self, hero: Hero) -> bool:
        """No blow kills on the spot, however big it is."""
        return False

    def new_turn(self, hero: Hero) -> Hero:
        """Any creature's turn begins."""
        return hero if self.rules.one_mark_per_round else self.new_round(hero)

    def new_round(self, hero: Hero) -> Hero:
        return hero._replace(new_marks=0) if hero.new_marks else hero

    def struck(self, hero: Hero, table: Table, left_over: int, critical: bool) -> Hero:
        """A blow takes the hero to 0, or finds them there, with some damage `left_over`."""
        if left_over:
            dc = self.rules.drop_dc if hero.hp else self.rules.damage_dc
            hero = self._risk_a_mark(hero, table, dc)
        return hero._replace(hp=0)

    def dropped(self, hero: Hero, table: Table, attacks_left: int) -> Hero:
        """The hero has just reached 0, and knows how the save went."""
        told = {"conscious": (STAY,), "incapacitated": (FALL,)}
        options = told.get(self.rules.on_dropping, (STAY, FALL))
        pick = table.choose("on dropping", options, marks=hero.marks, attacks_left=attacks_left)
        return hero._replace(conscious=pick == STAY)

    def healed(self, hero: Hero, amount: int) -> Hero:
        return hero._replace(hp=min(hero.hp + amount, self.most_hp), conscious=True)

    def turn(self, hero: Hero, table: Table) -> tuple[Hero, bool]:
        """The hero after their own turn, and whether they acted."""
        rules = self.rules
        if not hero.conscious:
            if table.choose("when down", (WAKE, LIE), marks=hero.marks) == LIE:
                return hero, False
            hero = hero._replace(conscious=saves(table, self.save, rules.wake_dc, rules))
            if not (hero.conscious and rules.acts_on_waking):
                return hero, False
        hero, acted = act_or_drink(self, hero, table)
        if acted and not hero.hp:
            hero = self._risk_a_mark(hero, table, rules.action_dc)
        return hero, acted


def act_or_drink(rule: Any, hero: Any, table: Table) -> tuple[Any, bool]:
    """A conscious hero's choice under either rule: the hero after it, and whether they acted."""
    options = (ACT, DRINK, WAIT) if hero.potions else (ACT, WAIT)
    pick = table.choose("on your turn", options, hp=hero.hp, marks=hero.marks)
    if pick == DRINK:
        hero = rule.healed(hero._replace(potions=hero.potions - 1), table.roll(rule.rules.potion))
    return hero, pick == ACT


def _first(decision: Decision, *liked: str) -> str:
    return next((option for option in liked if option in decision.options), decision.options[0])


def fight_on(decision: Decision) -> str:
    """A policy for `following`: stay conscious, and act on every turn."""
    return _first(decision, STAY, WAKE, ACT)


def lie_down(decision: Decision) -> str:
    """A policy for `following`: act while above 0, and at 0 keep still until healed."""
    return _first(decision, FALL, LIE, ACT if decision.seen.get("hp") else WAIT)
