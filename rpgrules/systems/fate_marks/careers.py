"""A career: level after level of fights and hazards, with the marks carried along."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from sympy import Rational

from rpgrules import Distribution, End, Game, Number, Table, checks
from rpgrules.systems.settings import Checked, switch, whole

from .baseline import Plain
from .games import read_damage, read_scene
from .pieces import AtZero, H, Hero, PlainHero, Scene
from .play import Marked
from .policies import fight_on, lie_down
from .rules import Rules, fatal_marks, instant_death
from .shortcut import toll


def _level(level: int) -> int:
    return checks.whole("level", level, 1, 20)


@dataclass(frozen=True)
class Character(Checked):
    """What decides a character's hit points and Constitution save. The default is a cleric."""

    hit_die: int = whole(8, "Hit die", 4, 12, slider=range(6, 13, 2))
    constitution: int = whole(14, "Constitution", 1, 30, slider=range(8, 21))
    proficient: bool = switch(False, "Proficient in Constitution saves")
    fights_on: bool = switch(False, "Fights on at 0 hit points")

    @property
    def modifier(self) -> int:
        return (self.constitution - 10) // 2

    def hp(self, level: int) -> int:
        """The whole hit die at level 1, and then its average, rounded up."""
        later = _level(level) - 1
        first, each = self.hit_die + self.modifier, self.hit_die // 2 + 1 + self.modifier
        return max(first, 1) + later * max(each, 1)

    def save(self, level: int) -> int:
        """The bonus to Constitution saves."""
        proficiency = 2 + (_level(level) - 1) // 4
        return self.modifier + self.proficient * proficiency


@dataclass(frozen=True)
class Campaign(Checked):
    """What one character meets. These are the model's assumptions, and no part of either rule.

    For other monsters or traps, override `damage` or `trap_damage` in a subclass.
    """

    levels: int = whole(20, "Last level", 1, 20)
    fights: int = whole(6, "Fights per level", 0, 30, slider=range(13))
    rounds: int = whole(4, "Rounds per fight", 1, 10, slider=range(2, 6))
    enemies: int = whole(1, "Enemies on this character", 1, 6, slider=range(1, 3))
    attacks: int = whole(1, "Attacks per enemy", 1, 4, slider=range(1, 3))
    hit: int = whole(40, "Chance to be hit (%)", 5, 100, slider=range(25, 80, 5))
    finish_off: bool = switch(False, "Enemies attack the fallen")
    rescue: int = whole(50, "Healed at 0, per round (%)", 0, 100, range(0, 101, 25))
    traps: int = whole(1, "Traps per level", 0, 30, slider=range(4))
    outright: int = whole(0, "Outright death, per level (%)", 0, 100, slider=range(11))
    revival: int = whole(0, "The dead are raised (%)", 0, 100, range(0, 101, 25))
    revival_level: int = whole(5, "Raising starts at level", 1, 20)

    def damage(self, level: int, critical: bool = False) -> str:
        """An enemy's hit: a goblin's at level 1, and nearly 2 points more with each level."""
        count = (_level(level) + 1) // 2
        return f"{2 * count if critical else count}d6+{2 if level % 2 else 4}"

    def trap_damage(self, level: int) -> str:
        """A trap or a fall, which meets the character at full hit points and never misses."""
        return f"{_level(level)}d8"


class Veteran(NamedTuple):
    """A character at the start of a level."""

    level: int
    marks: int


_toll = functools.lru_cache(maxsize=4000)(toll)
_scene = functools.lru_cache(maxsize=1000)(read_scene)
_damage = functools.lru_cache(maxsize=1000)(read_damage)


def _dangers(
    level: int, character: Character, campaign: Campaign, rule: AtZero[H], hero: H
) -> list[Distribution]:
    """The toll of each fight and trap of a level."""
    enough, tactic = 2 * hero.hp, fight_on if character.fights_on else lie_down
    foes = Rational(campaign.hit, 100), campaign.enemies, campaign.attacks, campaign.finish_off
    critical = Rational(1, 20), campaign.damage(level, critical=True)
    scene = _scene(enough, campaign.damage(level), *foes, *critical, Rational(campaign.rescue, 100))
    fall = _damage("trap_damage", campaign.trap_damage(level), enough)
    fights = [_toll(rule, hero, scene, campaign.rounds, tactic) for _ in range(campaign.fights)]
    return fights + [_toll(rule, hero, Scene(fall, fall), 1, lie_down)] * campaign.traps


def career(
    character: Character = Character(),
    campaign: Campaign = Campaign(),
    rules: Rules = Rules(),
    *,
    plain: bool = False,
) -> Game:
    """A career under Fate Marks, or with `plain` the same career under death saves.

    A step is a level: its fights and traps, each met at full hit points, then the chance of an
    outright death. It ends "dead" (for good) or, one step after the last level, "retired". The
    tally "marks" counts marks gained.
    """
    checks.instance("character", character, Character)
    checks.instance("campaign", campaign, Campaign)
    plain, fatal = checks.flag("plain", plain), fatal_marks(character.constitution, rules)
    outright = Rational(campaign.outright, 100)

    def raised(level: int) -> Number:
        return Rational(campaign.revival, 100) if level >= campaign.revival_level else 0

    @functools.cache
    def marks_gained(level: int) -> Distribution:
        # The tactic takes no notice of old marks, so every fight can be worked out from none.
        hp, total = character.hp(level), Distribution({0: 1})
        rule = Marked(hp, character.save(level), fatal, rules)
        for danger in _dangers(level, character, campaign, rule, Hero(hp)):
            total = (total + danger.map(lambda toll: toll[0])).capped(fatal)
        return total

    def marked_level(now: Veteran, table: Table) -> Veteran | End:
        marks, fate = min(now.marks + table.roll(marks_gained(now.level)), fatal), "alive"
        if marks < fatal and table.chance(outright):
            table.note("An outright death")
            marks, fate = instant_death(character.constitution, marks, rules)
        table.tally("marks", min(marks, fatal) - now.marks)
        if fate == "revivable" and table.chance(raised(now.level)):
            fate = "alive"
        if fate != "alive" or marks >= fatal:
            return End("dead")
        fades = rules.fade_every and now.level % rules.fade_every == 0  # Clause 20
        return Veteran(now.level + 1, max(marks - 1, 0) if fades else marks)

    @functools.cache
    def plain_fate(level: int) -> Distribution:
        hp, lives = character.hp(level), Rational(1)
        dangers = _dangers(level, character, campaign, Plain(hp, rules), PlainHero(hp))
        for death in [*(danger.chance((0, True)) for danger in dangers), outright]:
            lives *= 1 - death * (1 - raised(level))
        return Distribution({"alive": lives, "dead": 1 - lives})

    def level(now: Veteran, table: Table) -> Veteran | End:
        if now.level > campaign.levels:
            return End("retired")
        if not plain:
            return marked_level(now, table)
        dies = table.roll(plain_fate(now.level)) == "dead"
        return End("dead") if dies else Veteran(now.level + 1, 0)

    return Game(level, start=Veteran(level=1, marks=0), tallies=("marks",))


def risk_by_level(
    character: Character = Character(),
    campaign: Campaign = Campaign(),
    rules: Rules = Rules(),
    *,
    plain: bool = False,
    cumulative: bool = False,
) -> dict[int, Number]:
    """For each level, the chance that a character who starts it dies for good in it.

    With `cumulative`, the chance that a new character is dead by its end.
    """
    cumulative = checks.flag("cumulative", cumulative)
    last_level = career(character, campaign, rules, plain=plain).length()
    risks, alive = {}, Rational(1)
    for level in range(1, campaign.levels + 1):
        if alive == 0 and not cumulative:
            break
        before, alive = alive, last_level.at_least(level + 1)
        risks[level] = 1 - (alive if cumulative else alive / before)
    return risks
