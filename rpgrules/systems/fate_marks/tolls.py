"""What a whole fight costs a hero with a fixed tactic, quickly enough for twenty levels of them.

Nothing that matters to a career happens above 0 hit points. So this game skips from one fall to
the next, and its states never hold a veteran's many possible hit points. Its odds are exactly
those of `fight` and `plain_fight` with the same tactic.
"""

import functools
from collections.abc import Callable
from typing import Any

import sympy

from rpgrules import Decision, Distribution, End, Game, Table
from rpgrules.systems.fate_marks.fights import Moment, Scene


def _size(left_over: int, most_hp: int) -> int:
    """Both rules only ask whether left-over damage is none, some or massive."""
    return most_hp if left_over >= most_hp else min(left_over, 1)


@functools.lru_cache(maxsize=1000)
def _blows(scene: Scene) -> Distribution:
    """One attack, as its damage and whether it is critical."""
    weights: dict[tuple[int, bool], Any] = {(0, False): 1 - scene.hit}
    for critical, chance, damage in (
        (False, scene.hit - scene.critical, scene.damage),
        (True, scene.critical, scene.critical_damage),
    ):
        for points, share in damage.items():
            weights[points, critical] = weights.get((points, critical), 0) + chance * share
    return Distribution(weights)


@functools.lru_cache(maxsize=5000)
def _next_fall(blow: Distribution, hp: int, most_hp: int, attacks: int) -> Distribution:
    """Which of the next attacks takes `hp` to 0, and the size of what is left over.

    A hero who stands through them all falls to the one after, which never comes.
    """
    weights: dict[tuple[int, int], Any] = {}
    standing, taken = sympy.S.One, Distribution({0: 1})
    for number in range(1, attacks + 1):
        taken += blow
        results = taken.map(lambda total: -1 if total < hp else _size(total - hp, most_hp))
        weights |= {(number, size): standing * p for size, p in results.items() if size >= 0}
        if (standing := standing * results.chance(-1)) == 0:
            break
        taken = taken.given(lambda total: total < hp)
    return Distribution(weights | {(attacks + 1, 0): standing})


def toll(
    rule: Any, hero: Any, scene: Scene, rounds: int, tactic: Callable[[Decision], str]
) -> Distribution:
    """The marks that a fight leaves, and whether it kills. Friends tend a survivor after it."""
    each_round = scene.enemies * scene.attacks
    in_all = rounds * each_round
    blow = _blows(scene).map(lambda blow: blow[0])
    blow_at_zero = _blows(scene).map(lambda blow: (_size(blow[0], rule.most_hp), blow[1]))

    def step(now: Moment, table: Table) -> Moment | End:
        """The next attack that matters, and the hero's turn if that comes straight after."""
        hero, made = now
        if hero.hp:
            later, left_over = table.roll(_next_fall(blow, hero.hp, rule.most_hp, in_all - made))
            if (made := made + later) > in_all:
                return End((hero.marks, False))
            hero = rule.struck(hero, table, left_over, False)
            hero = rule.dropped(hero, table, -made % each_round)
        else:
            if not scene.spares(hero):
                damage, critical = table.roll(blow_at_zero)
                hero = rule.struck(hero, table, damage, critical) if damage else hero
            made += 1
        if made % scene.attacks == 0:
            hero = rule.new_turn(hero)
        if made % each_round == 0 and not rule.doomed(hero):
            hero = rule.new_round(rule.turn(scene.help(rule, hero, table), table)[0])
        if rule.doomed(hero) or made == in_all:
            return End((hero.marks, rule.doomed(hero)))
        return Moment(hero, made)

    return Game(step, Moment(hero, 0)).following(tactic).endings()
