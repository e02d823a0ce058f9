"""What a designer sets: the rule's numbers and switches, and a character's abilities."""

from dataclasses import dataclass

from rpgrules import Number, checks
from rpgrules.systems import settings

# The words in the games' options, which no ability may take for its name.
ATTACK, DODGE, NO_REACTION, THEN = "attack", "Dodge", "no reaction", ", then "

_MOST_SIDES = 1000


@dataclass(frozen=True)
class Rules(settings.Rulebook):
    """The defaults are the published rule, and one ruling: `dodge_after_ability`."""

    target: int = settings.whole(4, "Roll needed to recharge", low=1, slider=range(2, 7))
    dodge_clears: bool = settings.switch(True, "Dodge ends Depleted")
    dodge_after_ability: bool = settings.ruling(
        settings.switch(True, "Dodge works after an ability")
    )
    ability_after_dodge: bool = settings.switch(True, "An ability may follow Dodge")


@dataclass(frozen=True)
class Ability:
    """Clause 1: an encounter ability. `die` is a number of sides, and `value` a use's worth.

    `action` is "action", "bonus" or "reaction". An ability that rides on an attack or a spell is
    an action, and its value includes that attack.
    """

    name: str
    die: int
    value: Number
    action: str = "action"

    def __post_init__(self) -> None:
        name = self.name.strip() if isinstance(self.name, str) else ""
        if not name or name in (ATTACK, DODGE, NO_REACTION) or THEN in name:
            raise ValueError(
                f"name must be some text other than {ATTACK!r}, {DODGE!r} or {NO_REACTION!r}, "
                f"with no {THEN!r} in it, not {self.name!r}"
            )
        action = checks.word("action", self.action, ("action", "bonus", "bonus action", "reaction"))
        checks.settle(
            self,
            name=name,
            die=checks.whole("die", self.die, 1, _MOST_SIDES),
            value=checks.number("value", self.value),
            action=action.removesuffix(" action"),
        )
