"""What happens at 0 hit points in plain 5E: death saves."""

from dataclasses import dataclass
from typing import NamedTuple

from rpgrules import End, Game, Table, checks
from rpgrules.systems.fate_marks.marked import act_or_drink
from rpgrules.systems.fate_marks.rules import Rules


class PlainHero(NamedTuple):
    """A character in a fight under death saves."""

    hp: int
    successes: int = 0
    failures: int = 0
    potions: int = 0
    temporary: int = 0

    @property
    def conscious(self) -> bool:
        return self.hp > 0

    @property
    def marks(self) -> int:
        return 0


@dataclass(frozen=True)
class Plain:
    """The rule for one character, with the same methods as `marked.Marked`."""

    most_hp: int
    rules: Rules

    def dead(self, hero: PlainHero) -> bool:
        return hero.failures >= self.rules.failures

    doomed = dead

    def stable(self, hero: PlainHero) -> bool:
        return hero.successes >= self.rules.successes

    def new_turn(self, hero: PlainHero) -> PlainHero:
        return hero

    new_round = new_turn

    def _failed(self, hero: PlainHero, failures: int) -> PlainHero:
        return hero._replace(hp=0, failures=min(hero.failures + failures, self.rules.failures))

    def struck(self, hero: PlainHero, table: Table, left_over: int, critical: bool) -> PlainHero:
        """A blow takes the hero to 0, or finds them there, with some damage `left_over`."""
        if left_over >= self.most_hp:
            table.note("Massive damage")
            return self._failed(hero, self.rules.failures)
        if hero.hp:
            return hero._replace(hp=0)
        if self.stable(hero):  # the count starts afresh
            hero = hero._replace(successes=0)
        critical = critical or self.rules.point_blank
        return self._failed(hero, self.rules.critical_failures if critical else 1)

    def dropped(self, hero: PlainHero, table: Table, attacks_left: int) -> PlainHero:
        return hero

    def healed(self, hero: PlainHero, amount: int) -> PlainHero:
        return hero._replace(hp=min(hero.hp + amount, self.most_hp), successes=0, failures=0)

    def death_save(self, hero: PlainHero, table: Table) -> PlainHero:
        roll = table.roll("d20")
        if roll == 20:
            return self.healed(hero, self.rules.revival_hp)
        if roll < self.rules.death_save_dc:
            return self._failed(hero, self.rules.fumble_failures if roll == 1 else 1)
        hero = hero._replace(successes=hero.successes + 1)
        return hero._replace(failures=0) if self.stable(hero) else hero

    def turn(self, hero: PlainHero, table: Table) -> tuple[PlainHero, bool]:
        """The save opens the hero's turn, so a natural 20 leaves time to act."""
        if not hero.hp and not self.stable(hero):
            hero = self.death_save(hero, table)
        return act_or_drink(self, hero, table) if hero.hp else (hero, False)


def death_saves(rules: Rules = Rules()) -> Game:
    """Death saves with no help and no harm. It ends "dead", "stable" or "revived"."""
    checks.instance("rules", rules, Rules)
    rule = Plain(rules.revival_hp, rules)

    def death_save(hero: PlainHero, table: Table) -> PlainHero | End:
        hero = rule.death_save(hero, table)
        if hero.hp:
            return End("revived")
        if rule.dead(hero):
            return End("dead")
        return End("stable") if rule.stable(hero) else hero

    return Game(death_save, start=PlainHero(hp=0))
