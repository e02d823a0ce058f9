"""The fight and death saves as games, with their arguments checked."""

from collections.abc import Mapping
from typing import cast

from rpgrules import Distribution, End, Game, Number, Odds, Table, checks, dice, limits

from .baseline import Plain
from .pieces import AtZero, H, Hero, PlainHero, Scene
from .play import Marked, fight_round
from .rules import Rules, check_marks, fatal_marks

Damage = str | int | Odds | Mapping[int, Number]


def fight(
    hp: int,
    constitution: int,
    save: int,
    damage: Damage,
    hit: Number,
    enemies: int = 1,
    attacks: int = 1,
    marks: int = 0,
    potions: int = 0,
    finish_off: bool | str = False,
    rules: Rules = Rules(),
    *,
    temporary: int = 0,
    start: str = "unhurt",
    critical: Number = 0,
    critical_damage: Damage | None = None,
    rescue: Number = 0,
    mark_price: Number | None = None,
    death_price: Number | None = None,
    blow_by_blow: bool = False,
) -> Game:
    """A fight under Fate Marks. A step is a round; it ends "dead" and tallies "actions", "marks".

    Enemies leave an incapacitated hero alone unless `finish_off` is True, or "choose" to leave it
    open. `start` is "unhurt", or "conscious" or "incapacitated" at 0 hit points. `critical` is the
    chance of a critical hit, which is part of `hit`. `rescue` is the chance that an ally gives a
    hero at 0 a potion. A `mark_price` or a `death_price`, in actions, adds the tally "net actions".
    `blow_by_blow` merges no attacks: the odds are the same, and `paths` lists every die.
    """
    hp, temporary, potions = _supplies(hp, temporary, potions)
    rule = Marked(hp, checks.whole("save", save), fatal_marks(constitution, rules), rules)
    start = checks.word("start", start, ["unhurt", "conscious", "incapacitated"])
    marks = check_marks(marks, constitution, rules)
    hero = Hero(hp if start == "unhurt" else 0, marks, start != "incapacitated", potions, temporary)
    given = {"mark_price": mark_price, "death_price": death_price}
    prices = {name: checks.number(name, n, 0) for name, n in given.items() if n is not None}
    foes = damage, hit, enemies, attacks, finish_off, critical, critical_damage, rescue
    scene = read_scene(2 * hp + temporary, *foes, blow_by_blow)
    return _game(rule, scene, hero, prices)


def plain_fight(
    hp: int,
    damage: Damage,
    hit: Number,
    enemies: int = 1,
    attacks: int = 1,
    potions: int = 0,
    finish_off: bool | str = False,
    rules: Rules = Rules(),
    *,
    temporary: int = 0,
    critical: Number = 0,
    critical_damage: Damage | None = None,
    rescue: Number = 0,
    blow_by_blow: bool = False,
) -> Game:
    """The same fight as `fight`, under death saves and massive damage."""
    hp, temporary, potions = _supplies(hp, temporary, potions)
    rule = Plain(hp, checks.instance("rules", rules, Rules))
    foes = damage, hit, enemies, attacks, finish_off, critical, critical_damage, rescue
    scene = read_scene(2 * hp + temporary, *foes, blow_by_blow)
    return _game(rule, scene, PlainHero(hp, potions=potions, temporary=temporary), prices={})


def death_saves(rules: Rules = Rules()) -> Game:
    """Death saves with no help and no harm. It ends "dead", "stable" or "revived"."""
    rule = Plain(checks.instance("rules", rules, Rules).revival_hp, rules)

    def death_save(hero: PlainHero, table: Table) -> PlainHero | End:
        hero = rule.death_save(hero, table)
        if hero.hp or rule.dead(hero):
            return End("revived" if hero.hp else "dead")
        return End("stable") if rule.stable(hero) else hero

    return Game(death_save, start=PlainHero(hp=0))


def _game(rule: AtZero[H], scene: Scene, start: H, prices: dict[str, Number]) -> Game:
    """The fight, which is refused at once if its rounds have far too many rolls between them."""
    life, attacks = start.hp + start.temporary, scene.all_attacks
    sizes = {*scene.damage, *scene.critical_damage}
    starts = (life + attacks) * (start.potions + 1)
    rolls = (min(life, (attacks - 1) * max(sizes)) + 1) * attacks * len(sizes)

    def step(hero: H, table: Table) -> H | End:
        if starts * rolls > limits.transitions and not scene.blow_by_blow:
            cause = f"A round of {attacks} attacks on {life} hit points takes too many rolls"
            fewer = "Use fewer hit points, attacks, dice or potions"
            raise limits.refusal("transitions", cause, f"{fewer}, play with blow_by_blow=True")
        return fight_round(rule, scene, prices, hero, table)

    return Game(step, start)


def read_damage(name: str, damage: Damage, enough: int) -> Distribution:
    """Dice as whole points of damage. All from `enough` up do the same, so dice may explode."""
    try:
        if isinstance(damage, str):
            damage = dice(damage)
        elif not isinstance(damage, Odds):
            damage = Distribution(dict(damage.items()) if hasattr(damage, "items") else {damage: 1})
        finite = damage if isinstance(damage, Distribution) else damage.capped(enough)
        return cast(Distribution, finite).map(lambda n: max(checks.whole("each outcome", n), 0))
    except (TypeError, ValueError) as error:
        raise ValueError(f'{name} must be dice such as "1d8+2", or a number: {error}') from None


def read_scene(
    enough: int,
    damage: Damage,
    hit: Number,
    enemies: int,
    attacks: int,
    finish_off: bool | str,
    critical: Number,
    critical_damage: Damage | None,
    rescue: Number,
    blow_by_blow: bool = False,
) -> Scene:
    """The scene that the arguments of `fight` describe. `enough` is as in `read_damage`."""
    hit, critical = checks.probability("hit", hit), checks.probability("critical", critical)
    if (hit - critical).is_negative:
        raise ValueError(f"critical must be from 0 to the chance of a hit, {hit}, not {critical}")
    if finish_off not in (False, True) and str(finish_off).casefold() != "choose":
        raise ValueError(f"finish_off must be True, False or 'choose', not {finish_off!r}")
    heavy = damage if critical_damage is None else critical_damage
    return Scene(
        read_damage("damage", damage, enough),
        read_damage("critical_damage", heavy, enough),
        hit,
        critical / hit if critical != 0 else 0,
        checks.whole("enemies", enemies, 0, 20),
        checks.whole("attacks", attacks, 0, 10),
        "choose" if isinstance(finish_off, str) else bool(finish_off),
        checks.probability("rescue", rescue),
        checks.flag("blow_by_blow", blow_by_blow),
    )


def _supplies(hp: int, temporary: int, potions: int) -> tuple[int, int, int]:
    hp, temporary = checks.whole("hp", hp, 1, 1000), checks.whole("temporary", temporary, 0, 1000)
    return hp, temporary, checks.whole("potions", potions, 0, 20)
