"""What happens at 0 hit points in plain 5E: death saves."""

from dataclasses import dataclass

from rpgrules import Table

from .pieces import PlainHero
from .play import act_or_drink
from .rules import Rules


@dataclass(frozen=True)
class Plain:
    """Death saves for one character. It takes the place of `play.Marked` in the same fight."""

    most_hp: int
    rules: Rules

    def dead(self, hero: PlainHero) -> bool:
        return hero.failures >= self.rules.failures

    doomed = dead

    def stable(self, hero: PlainHero) -> bool:
        return hero.successes >= self.rules.successes

    def struck(self, hero: PlainHero, table: Table, left_over: int, critical: bool) -> PlainHero:
        """Clause 28: a blow takes the hero to 0, or finds them there."""
        if left_over >= self.most_hp:
            table.note("Massive damage")
            return self.failed(hero, self.rules.failures)
        if hero.hp:
            return hero._replace(hp=0)
        if self.stable(hero):  # the count starts afresh
            hero = hero._replace(successes=0)
        critical = critical or self.rules.point_blank
        return self.failed(hero, self.rules.critical_failures if critical else 1)

    def dropped(self, hero: PlainHero, table: Table, attacks_left: int) -> PlainHero:
        return hero

    def turn(self, hero: PlainHero, table: Table) -> tuple[PlainHero, bool]:
        """The save opens the hero's turn, so a natural 20 leaves time to act."""
        if not hero.hp and not self.stable(hero):
            hero = self.death_save(hero, table)
        return act_or_drink(self, hero, table) if hero.hp else (hero, False)

    def death_save(self, hero: PlainHero, table: Table) -> PlainHero:
        roll = table.roll("d20")  # Clause 27
        if roll == 20:
            return self.healed(hero, self.rules.revival_hp)
        if roll < self.rules.death_save_dc:
            return self.failed(hero, self.rules.fumble_failures if roll == 1 else 1)
        hero = hero._replace(successes=hero.successes + 1)
        return hero._replace(failures=0) if self.stable(hero) else hero

    def failed(self, hero: PlainHero, failures: int) -> PlainHero:
        return hero._replace(hp=0, failures=min(hero.failures + failures, self.rules.failures))

    def new_turn(self, hero: PlainHero, new_round: bool = False) -> PlainHero:
        return hero

    def healed(self, hero: PlainHero, amount: int) -> PlainHero:
        return hero._replace(hp=min(hero.hp + amount, self.most_hp), successes=0, failures=0)
