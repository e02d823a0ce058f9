"""What a roll means, whichever tabletop's notation it was written in."""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
    "!=": operator.ne,
    "parity": lambda face, remainder: face % 2 == remainder,
}

# The kinds of modifier. `wording` says what each does.
KEEPS = ("kh", "kl", "dh", "dl")
REROLLS = ("ro", "rr")
EXPLOSIONS = ("explode", "once", "penetrate", "compound")
CLAMPS = ("min", "max")
SCORES = ("count", "fail", "deduct", "miss", "negate", "only", "without")


class Modifier(NamedTuple):
    """One thing that is done to some dice."""

    kind: str
    number: int = 0
    """How many to keep or drop, or the face to raise or lower them to."""
    faces: tuple[tuple[str, int], ...] = ()
    """It acts on a face that passes any of these comparisons."""
    most: int | None = None
    """How many times it may reroll or explode in the whole roll."""

    @property
    def test(self) -> Callable[[int], bool]:
        """A plain function, which `applied` knows for the package's own, and so never watches."""
        return lambda face: any(COMPARISONS[name](face, number) for name, number in self.faces)


class Dice(NamedTuple):
    number: "Node"
    faces: range
    modifiers: tuple[Modifier, ...] = ()


class Group(NamedTuple):
    """Rolls whose totals are kept or counted, or with `each_die`, one sum whose dice are."""

    items: tuple["Node", ...]
    modifiers: tuple[Modifier, ...]
    each_die: bool = False


class Apply(NamedTuple):
    """An operator, a comparison or a function, on its arguments."""

    name: str
    arguments: tuple["Node", ...]


Node: TypeAlias = int | Dice | Group | Apply


def all_dice(node: Node) -> list[Dice]:
    """The dice anywhere in a tree, and in their own numbers."""
    if isinstance(node, int):
        return []
    if isinstance(node, Dice):
        return [node, *all_dice(node.number)]
    parts = node.items if isinstance(node, Group) else node.arguments
    return [each for part in parts for each in all_dice(part)]


def has(modifiers: Iterable[Modifier], *kinds: str) -> bool:
    """Whether any of the modifiers is of one of these kinds."""
    return any(modifier.kind in kinds for modifier in modifiers)
