"""The best choice for a character who has just dropped to 0."""

from typing import Any

from rpgrules.odds import checks
from rpgrules.systems.fate_marks.fights import fight
from rpgrules.systems.fate_marks.marked import ACT, FALL
from rpgrules.systems.fate_marks.rules import Rules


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
    prices: dict[str, Any] = {
        "mark_price": checks.number("mark_price", mark_price, 0),
        "death_price": checks.number("death_price", death_price, 0),
    }
    # One hit point and blows of 1: the drop calls for no save, and every later hit does.
    game = fight(1, constitution, save, 1, hit, enemies, 1, marks, 0, finish_off, rules, **prices)
    rows = game.best("net actions", steps=rounds).table().to_dict("records")

    def best(seen: str, value: int) -> list[str]:
        now = (row for row in rows if (row["steps left"], row["marks (seen)"]) == (rounds, marks))
        return [row["best choice"] for row in now if row.get(seen) == value]

    if rules.on_dropping == "incapacitated" or FALL in best("attacks_left", enemies - 1):
        return "lie down"
    return "fight on" if ACT in best("hp (seen)", 0) else "wait"
