"""The best choice for a character who has just dropped to 0."""

import functools
from typing import Any

from rpgrules import Distribution, Game, Number, Table, checks

from .games import fight
from .play import ACT, FALL
from .rules import Rules, check_marks, fatal_marks


def advice(
    constitution: int,
    save: int,
    marks: int,
    *,
    mark_price: Any,
    death_price: Any,
    rounds: int = 2,
    enemies: int = 1,
    hit: Any = 0.5,
    finish_off: bool = False,
    rules: Rules = Rules(),
) -> str:
    """Whether to "fight on", "lie down" or, conscious but doing nothing this turn, "wait".

    The first of the `enemies` has just dropped the character, who now has `marks`. The others are
    yet to attack, the fight has `rounds` left with this one, and no healing comes. The prices are
    in actions, as in `fight`.
    """
    rounds = checks.whole("rounds", rounds, 1, 20)
    enemies = checks.whole("enemies", enemies, 1, 20)
    if checks.number("hit", hit, 0, 1) in (0, 1):
        raise ValueError(f"hit must be a number above 0 and below 1, not {hit!r}")
    prices = (
        checks.number("mark_price", mark_price, 0),
        checks.number("death_price", death_price, 0),
    )
    marks = check_marks(marks, constitution, rules)
    foes = enemies, checks.number("hit", hit), checks.flag("finish_off", finish_off)
    return _card(constitution, checks.whole("save", save), rounds, foes, prices, rules)[marks]


@functools.lru_cache(maxsize=256)
def _card(
    constitution: int,
    save: int,
    rounds: int,
    foes: tuple[int, Number, bool],
    prices: tuple[Number, Number],
    rules: Rules,
) -> list[str]:
    """The advice for each number of marks. One plan gives it all, as they share their futures."""
    (enemies, hit, finish_off), counts = foes, range(fatal_marks(constitution, rules))
    # One hit point and blows of 1: the drop calls for no save, and every later hit does.
    game = fight(
        *(1, constitution, save, 1, hit, enemies),
        finish_off=finish_off,
        rules=rules,
        mark_price=prices[0],
        death_price=prices[1],
        blow_by_blow=enemies <= 2,  # the same odds, and quicker while the blows are few
    )
    starts = Distribution({game.start._replace(marks=n): 1 for n in counts})

    def step(hero: Any, table: Table) -> Any:
        return table.roll(starts) if hero == "any marks" else game.step(hero, table)

    rows = Game(step, "any marks").best("net actions", rounds + 1).table().to_dict("records")
    now = [
        row for row in rows if (row["steps left"], row["marks"]) == (rounds, row["marks (seen)"])
    ]

    def verdict(marks: int) -> str:
        def best(seen: str, value: int) -> list[str]:
            return [x["best choice"] for x in now if (x["marks"], x.get(seen)) == (marks, value)]

        if rules.on_dropping == "incapacitated" or FALL in best("attacks_left", enemies - 1):
            return "lie down"
        return "fight on" if ACT in best("hp (seen)", 0) else "wait"

    return list(map(verdict, counts))
