"""What a whole fight costs a hero with a fixed tactic, quickly enough for twenty levels of them.

Nothing that matters to a career happens above 0 hit points. So this game skips from one fall to
the next, and its states never hold a veteran's many possible hit points. Its odds are exactly
those of `fight` and `plain_fight` with the same tactic.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from rpgrules import Decision, Distribution, End, Game, Table, dice
from rpgrules.systems.fate_marks.scenes import Scene


def _size(left_over: int, most_hp: int) -> int:
    """Both rules only ask whether left-over damage is none, some or massive."""
    return most_hp if left_over >= most_hp else min(left_over, 1)


@functools.lru_cache(maxsize=1000)
def _blows(scene: Scene) -> Distribution:
    """The odds of `scene.blow`."""
    return Game(lambda _, table: scene.blow(table), start=(0, False)).after(1)


@functools.lru_cache(maxsize=1000)
def _next_fall(scene: Scene, hp: Distribution, most_hp: int, attacks: int) -> Distribution:
    """Which of the next attacks takes `hp` to 0, and the size of what is left over.

    A hero who stands through them all falls to the one after, which never comes.
    """
    weights: dict[tuple[int, int], Any] = {}
    blow, standing, past_zero = _blows(scene).map(lambda blow: blow[0]), sympy.S.One, -hp
    for number in range(1, attacks + 1):
        past_zero += blow
        sizes = past_zero.map(lambda points: -1 if points < 0 else _size(points, most_hp))
        weights |= {(number, size): standing * p for size, p in sizes.items() if size >= 0}
        if (standing := standing * sizes.chance(-1)) == 0:
            break
        past_zero = past_zero.given(lambda points: points < 0)
    return Distribution(weights | {(attacks + 1, 0): standing})


class _Beat(NamedTuple):
    hero: Any
    made: int = 0
    """Attacks made so far in the whole fight."""
    dosed: bool = False
    """Whether the hero stands on a potion, whose dice are left to `_next_fall`."""
    own_turn: bool = False


def toll(
    rule: Any, hero: Any, scene: Scene, rounds: int, tactic: Callable[[Decision], str]
) -> Distribution:
    """The marks that a fight leaves, and whether it kills. Friends tend a survivor after it."""
    each_round, most_hp = scene.enemies * scene.attacks, rule.most_hp
    in_all = rounds * each_round
    blow_at_zero = _blows(scene).map(lambda blow: (_size(blow[0], most_hp), blow[1]))

    @functools.cache
    def next_fall(hp: int, dosed: bool, attacks: int) -> Distribution:
        start = dice(rule.rules.potion).capped(most_hp) if dosed else Distribution({hp: 1})
        falls = _next_fall(scene, start, most_hp, in_all)
        return falls.map(lambda fall: fall if fall[0] <= attacks else (attacks + 1, 0))

    def attack(now: _Beat, table: Table) -> _Beat:
        """The next attack that matters."""
        hero, made = now.hero, now.made + 1
        if hero.hp:
            later, left_over = table.roll(next_fall(hero.hp, now.dosed, in_all - now.made))
            if (made := now.made + later) > in_all:
                return _Beat(hero, in_all)
            hero = rule.struck(hero, table, left_over, False)
            hero = rule.dropped(hero, table, -made % each_round)
        elif not scene.spares(hero):
            damage, critical = table.roll(blow_at_zero)
            hero = rule.struck(hero, table, damage, critical) if damage else hero
        hero = hero if made % scene.attacks else rule.new_turn(hero)
        return _Beat(hero, made, own_turn=made % each_round == 0)

    def own_turn(now: _Beat, table: Table) -> _Beat:
        dosed = scene.rescues(now.hero, table)
        hero, _ = rule.turn(rule.healed(now.hero, 1) if dosed else now.hero, table)
        return _Beat(rule.new_round(hero), now.made, dosed)

    def step(now: _Beat, table: Table) -> _Beat | End:
        now = (own_turn if now.own_turn else attack)(now, table)
        if rule.doomed(now.hero) or (now.made == in_all and not now.own_turn):
            return End((now.hero.marks, rule.doomed(now.hero)))
        return now

    return Game(step, _Beat(hero)).following(tactic).endings()
