"""Powers and stunts, and what they cost."""

from dataclasses import KW_ONLY, dataclass

from rpgrules import Number, checks
from rpgrules.systems.settings import Checked, switch, whole, word

from .rules import Rules

BASIC, CHANNEL = "basic attack", "channel mana"
KINDS = ("at-will", "encounter", "daily")
TIERS = ("heroic", "paragon", "epic")
SKILLS = {
    "arcane": "Arcana",
    "divine": "Religion",
    "primal": "Endurance",
    "strength": "Athletics",
    "dexterity": "Acrobatics",
}
_SOURCES = ("martial", "arcane", "divine", "primal")
_ABILITIES = ("strength", "constitution", "dexterity", "intelligence", "wisdom", "charisma")


@dataclass(frozen=True)
class Power(Checked):
    """`value` is what one use is worth on average, misses included, in any unit such as damage.

    The keyword fields matter only to the choice of skill and to feats. A power with no `targets`
    is not an attack.
    """

    name: str
    kind: str
    tier: str
    value: Number
    _: KW_ONLY
    source: str = word("martial", "Power source", _SOURCES)
    ability: str = word("strength", "Primary ability", _ABILITIES)
    targets: int = whole(1, "Targets attacked")
    healing: bool = switch(False, "Has the healing keyword")
    aids: bool = switch(False, "Gives an ally a bonus")
    affects_others: bool = switch(False, "Affects anyone else in another way")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.name, str) or not self.name.strip():
            raise ValueError(f"name must be some text, not {self.name!r}")
        checks.settle(
            self,
            name=self.name.strip(),
            kind=checks.word("kind", self.kind, KINDS),
            tier=checks.word("tier", self.tier, TIERS),
            value=checks.number("value", self.value, 0),
        )
        if self.source == "martial":
            checks.word("ability of a martial power", self.ability, ("strength", "dexterity"))

    @property
    def skill(self) -> str:
        """The skill that is rolled to overextend (Clause 9)."""
        return SKILLS[self.ability if self.source == "martial" else self.source]

    @property
    def repeats_per(self) -> str | None:
        """How long a use raises the cost: an "encounter", a "day", or not at all (Clause 23)."""
        return {"encounter": "encounter", "daily": "day"}.get(self.kind)


@dataclass(frozen=True)
class Stunt(Power):
    """An improvised action, as strong as a power of this `kind` and `tier`.

    Its `source` only picks the skill. `always_new` stands for a player who never runs out of ideas.
    """

    _: KW_ONLY
    always_new: bool = switch(False, "A different stunt every time")

    @property
    def repeats_per(self) -> str | None:
        return None if self.always_new else "encounter"


def counts_a_failure(power: Power, rules: Rules) -> bool:
    """Whether a failed try raises the cost of the next, as a use does (Clauses 14 and 18)."""
    return bool(power.repeats_per) and (isinstance(power, Stunt) or rules.failure_counts_as_use)


def cost(power: Power, uses: int = 0, rules: Rules = Rules()) -> int:
    """The TP for a power or stunt after some earlier `uses`.

    >>> [cost(Power("Sweep", "encounter", "paragon", 20), uses) for uses in range(3)]
    [3, 5, 7]
    """
    checks.instance("rules", rules, Rules)
    if not isinstance(power, Power):
        raise TypeError(f"power must be a Power or a Stunt, not {power!r}")
    uses = checks.whole("uses", uses, 0)
    repeats = uses if power.repeats_per else 0
    field = "at_will_cost" if power.kind == "at-will" else f"{power.kind}_{power.tier}"
    base: int = getattr(rules, field)  # Clauses 1 and 21
    if isinstance(power, Stunt):  # Clause 14
        return base + rules.stunt_cost + repeats * rules.stunt_repeat_cost
    return base + repeats * rules.repeat_cost  # Clause 2


def strongest_first(powers: tuple[Power, ...]) -> list[int]:
    return sorted(range(len(powers)), key=lambda place: -powers[place].value)


def after_rest(powers: tuple[Power, ...], uses: tuple[int, ...]) -> tuple[int, ...]:
    """The uses that still count after a short rest."""
    pairs = zip(powers, uses, strict=True)
    return tuple(n if power.repeats_per == "day" else 0 for power, n in pairs)


def one_more(uses: tuple[int, ...], place: int) -> tuple[int, ...]:
    return (*uses[:place], uses[place] + 1, *uses[place + 1 :])
