"""One fight, round by round, against the same enemies under either rule."""

import functools
from typing import Any, NamedTuple

from rpgrules import Distribution, End, Game, Table, checks, limits
from rpgrules.systems.fate_marks.marked import Hero, Marked
from rpgrules.systems.fate_marks.plain import Plain, PlainHero
from rpgrules.systems.fate_marks.rules import Rules, check_marks, fatal_marks
from rpgrules.systems.fate_marks.scenes import Scene, read_scene

_MOST_HP = 1000


class Moment(NamedTuple):
    """A point in the enemies' part of a round."""

    hero: Any
    made: int
    """Attacks made so far."""

    def __str__(self) -> str:
        return f"{self.hero}, after attack {self.made}"


def _hurt(rule: Any, hero: Any, table: Table, damage: int, critical: bool) -> Any:
    if absorbed := min(damage, hero.temporary):
        hero, damage = hero._replace(temporary=hero.temporary - absorbed), damage - absorbed
    if not damage or damage < hero.hp:
        return hero._replace(hp=hero.hp - damage)
    table.note(f"At 0 hit points, with {damage - hero.hp} damage left over")
    return rule.struck(hero, table, damage - hero.hp, critical)


def _check_size(hero: Any, scene: Scene, attacks: int) -> None:
    """Refuse at once a fight whose rounds have far too many rolls between them."""
    life, sizes = hero.hp + hero.temporary, {*scene.damage, *scene.critical_damage}
    starts = (life + attacks) * (hero.potions + 1)
    rolls = (min(life, (attacks - 1) * max(sizes)) + 1) * attacks * len(sizes)
    if starts * rolls > limits.transitions:
        raise limits.refusal(
            "transitions",
            f"Following {life} hit points through {attacks} attacks a round takes too many rolls",
            "Use fewer hit points, attacks, dice or potions, simulate with blow_by_blow=True",
        )


def _game(rule: Any, scene: Scene, start: Any, blow_by_blow: bool, prices: Any = None) -> Game:
    """`rule` is a `Marked` or a `Plain`, and `start` its kind of hero."""
    in_all = scene.enemies * scene.attacks

    def attack(now: Moment, table: Table) -> Moment:
        hero = now.hero if now.made % scene.attacks else rule.new_turn(now.hero)
        enemy = now.made // scene.attacks + 1
        damage, critical = scene.blow(table)
        table.note(f"Enemy {enemy} hits for {damage}" if damage else f"Enemy {enemy} does no harm")
        return Moment(_hurt(rule, hero, table, damage, critical), now.made + 1)

    def over(now: Moment) -> bool:
        return now.made == in_all or scene.spares(now.hero) or rule.dead(now.hero)

    @functools.cache
    def one_attack(now: Moment) -> Distribution:
        return Game(attack, now).after(1)

    @functools.cache
    def attacks_at_once(first: Moment) -> Distribution:
        """The attacks up to the hero's next choice, as one roll.

        A mob's dice can fall in millions of ways, but leave the hero in only a few states.
        """
        _check_size(first.hero, scene, in_all)

        def step(now: Moment, table: Table) -> Moment | End:
            after = table.roll(one_attack(now))
            return End(after) if over(after) or (now.hero.hp and not after.hero.hp) else after

        return Game(step, first).endings()

    def fight_round(before: Any, table: Table) -> Any:
        now = Moment(before, 0)
        while not over(now):
            standing = now.hero.hp
            now = attack(now, table) if blow_by_blow else table.roll(attacks_at_once(now))
            if standing and not now.hero.hp:
                now = Moment(rule.dropped(now.hero, table, in_all - now.made), now.made)
        hero, last_turn, acted = now.hero, rule.doomed(now.hero), False
        if not rule.dead(hero):
            if scene.rescues(hero, table):
                table.note("An ally gives a potion")
                hero = rule.healed(hero, table.roll(rule.rules.potion))
            table.note("The hero's turn")
            hero, acted = rule.turn(rule.new_turn(hero), table)
        gained = hero.marks - before.marks
        table.tally("actions", int(acted))
        table.tally("marks", gained)
        if prices:
            fatal = rule.doomed(hero) and not rule.doomed(before)
            table.tally("net actions", acted - prices["mark"] * gained - prices["death"] * fatal)
        return End("dead") if last_turn or rule.dead(hero) else rule.new_round(hero)

    return Game(fight_round, start)


def fight(
    hp: int,
    constitution: int,
    save: int,
    damage: Any,
    hit: Any,
    enemies: int = 1,
    attacks: int = 1,
    marks: int = 0,
    potions: int = 0,
    finish_off: bool = False,
    rules: Rules = Rules(),
    *,
    temporary: int = 0,
    start: str = "unhurt",
    critical: Any = 0,
    critical_damage: Any = None,
    rescue: Any = 0,
    mark_price: Any = None,
    death_price: Any = None,
    blow_by_blow: bool = False,
) -> Game:
    """A fight under Fate Marks. A step is a round: every enemy's turn, then the hero's.

    It ends "dead", and tallies "actions" and "marks". Enemies leave an incapacitated hero alone
    unless they `finish_off`.

    `start` is "unhurt", or "conscious" or "incapacitated" at 0 hit points. `critical` is the chance
    that an attack is a critical hit, which is part of `hit` and deals `critical_damage`. `rescue`
    is the chance that an ally gives a hero at 0 a potion, just before the hero's turn.

    Give a `mark_price` or a `death_price`, in actions, and the tally "net actions" charges them.
    `blow_by_blow` rolls the enemies' dice one by one: the same odds, more slowly, and fuller
    stories.
    """
    hp, temporary, potions = _supplies(hp, temporary, potions)
    rule = Marked(hp, checks.whole("save", save), fatal_marks(constitution, rules), rules)
    start = checks.word("start", start, ["unhurt", "conscious", "incapacitated"])
    marks = check_marks(marks, constitution, rules)
    hero = Hero(hp if start == "unhurt" else 0, marks, start != "incapacitated", potions, temporary)
    foes = damage, hit, enemies, attacks, finish_off, critical, critical_damage, rescue
    prices = _prices(mark=mark_price, death=death_price)
    scene = read_scene(2 * hp + temporary, *foes)
    return _game(rule, scene, hero, checks.flag("blow_by_blow", blow_by_blow), prices)


def plain_fight(
    hp: int,
    damage: Any,
    hit: Any,
    enemies: int = 1,
    attacks: int = 1,
    potions: int = 0,
    finish_off: bool = False,
    rules: Rules = Rules(),
    *,
    temporary: int = 0,
    critical: Any = 0,
    critical_damage: Any = None,
    rescue: Any = 0,
    blow_by_blow: bool = False,
) -> Game:
    """The same fight as `fight`, under death saves and massive damage."""
    checks.instance("rules", rules, Rules)
    hp, temporary, potions = _supplies(hp, temporary, potions)
    hero = PlainHero(hp, potions=potions, temporary=temporary)
    foes = damage, hit, enemies, attacks, finish_off, critical, critical_damage, rescue
    scene = read_scene(2 * hp + temporary, *foes)
    return _game(Plain(hp, rules), scene, hero, checks.flag("blow_by_blow", blow_by_blow))


def _prices(**given: Any) -> dict[str, Any]:
    """No prices if none is given. Otherwise, one that is left out is 0."""
    if all(price is None for price in given.values()):
        return {}
    return {
        name: 0 if price is None else checks.number(f"{name}_price", price, 0)
        for name, price in given.items()
    }


def _supplies(hp: int, temporary: int, potions: int) -> tuple[int, int, int]:
    return (
        checks.whole("hp", hp, 1, _MOST_HP),
        checks.whole("temporary", temporary, 0, _MOST_HP),
        checks.whole("potions", potions, 0, 20),
    )
