"""How each tabletop's notation differs from the others', as data for one grammar.

Roll20's is from its Dice Reference, Foundry's from its `Die`, `DiceTerm` and `PoolTerm` classes,
and Avrae's from its roller, the `d20` package. What those leave open is refused.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rpgrules.common import checks
from rpgrules.odds.language.tree import CLAMPS, EXPLOSIONS, KEEPS, REROLLS, SCORES

Kinds = tuple[str, ...]

TABLETOPS = {"Rulebook": None, "Roll20": "roll20", "Foundry": "foundry", "Avrae": "avrae"}
"""What `dice` takes as its `tabletop`, by the label that a selector shows."""


class Pitfall(NamedTuple):
    """A way of writing that is refused."""

    signs: str
    """Between spaces, pieces of which any match holds one, spaces aside.

    They are looked for first, since compiling the pattern takes longer than most rolls.
    """
    pattern: str
    advice: str
    """It may name the pattern's groups."""


def advice_on(text: str, pitfalls: Iterable[Pitfall]) -> str:
    """The advice of the first pitfall that some text falls into, or ""."""
    squeezed = "".join(text.split())
    for signs, pattern, advice in pitfalls:
        match = any(sign in squeezed for sign in signs.split()) and re.search(pattern, text)
        if match:
            return match.expand(advice)
    return ""


@dataclass(frozen=True, eq=False)
class Tabletop:
    """One way of reading notation."""

    name: str
    command: str
    """A pattern for the chat command that can come first."""
    modifiers: Mapping[str, str]
    """The kind that each spelling stands for."""
    bare: tuple[str, ...]
    """The spellings that need no number."""
    face_tests: Mapping[str, str]
    """What each comparison in a modifier means."""
    total_tests: Mapping[str, str] = field(default_factory=dict)
    """What each comparison of two totals means."""
    counts: bool = False
    """Whether a comparison straight after dice counts those that pass."""
    together: Kinds = ()
    """Two of one of these in a row act as one, on the faces of both."""
    order: tuple[Kinds, ...] = ()
    """The order in which modifiers act, if it is not as they are written."""
    never: tuple[tuple[Kinds, Kinds], ...] = ()
    """Earlier and later kinds that cannot be worked out on the same dice."""
    refused: tuple[Pitfall, ...] = ()
    """What the tool does not read as anyone would mean it."""
    runs_together: bool = True
    """Whether a modifier can have a number when it comes straight after one that has none."""
    capped: bool = False
    """Whether a number before a comparison limits the rerolls or explosions, as in r1=1."""
    dice: Mapping[str, range] = field(default_factory=dict)
    """The faces of the dice that have a letter for their sides."""
    computed: bool = True
    """Whether brackets and inline rolls can give the number of dice, or their sides."""
    products: tuple[str, ...] = ("*", "/", "%")
    functions: tuple[str, ...] = ()
    group: str = "{}"
    each_die: bool = False
    """Whether a group of one roll is its separate dice, and not its total."""
    ignored: str = "#.*"
    """A pattern for notes, besides [labels]."""
    trailing_notes: bool = False
    """Whether any words after the roll are a note."""
    forgiving: bool = True
    """Whether capital letters and a typesetter's signs will do."""
    advantage: bool = False
    """Whether the word adv or dis doubles a leading d20."""
    whole: bool = False
    """Whether the total is cut to a whole number."""


def _same(*spellings: str) -> dict[str, str]:
    return {spelling: spelling for spelling in spellings}


_KEEPS = _same(*KEEPS) | {"k": "kh", "d": "dl"}
_BANGS = {"!": "explode", "!!": "compound", "!p": "penetrate"}
_XS = {"x": "explode", "xo": "once"}
_TESTS = _same(">=", "<=", ">", "<", "=")
_FATE = range(-1, 2)
_ROUNDING = ("floor", "ceil", "round", "abs")
X_AND_DIGIT = "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9"
_SAME_DICE = r"[^-+*/%(){}, ]*?"

RULEBOOK = Tabletop(
    name="dice notation",
    command=r"/(?:gm?|b|s|p)?r(?:oll)?",
    modifiers=_KEEPS
    | _BANGS
    | _XS
    | _same(*REROLLS, *CLAMPS)
    | {"ph": "dh", "pl": "dl", "mi": "min", "ma": "max", "e": "explode", "!o": "once"}
    | {"cs": "count", "f": "fail", "df": "deduct"},
    bare=("k", *KEEPS, "ph", "pl", *REROLLS, *_BANGS, *_XS, "e", "!o", "cs", "f"),
    face_tests=_TESTS | {"==": "="},
    total_tests=_TESTS | {"==": "="},
    counts=True,
    together=(*REROLLS, "explode"),
    refused=(
        Pitfall(X_AND_DIGIT, r"x\d+=", "only Foundry limits explosions"),
        Pitfall("}cs", r"\{[^,]*\}cs", "only Foundry has {}cs"),
    ),
    dice={"%": range(1, 101), "f": _FATE},
    products=("*", "/", "x"),
    functions=(*_ROUNDING, *CLAMPS),
    each_die=True,
)

ROLL20 = Tabletop(
    name="Roll20's notation",
    command=r"/(?:gm?)?r(?:oll)?",
    modifiers=_KEEPS
    | _BANGS
    | {"r": "rr", "ro": "ro", "f": "fail"}
    | {"cs": "colour", "cf": "colour", "s": "sort", "sa": "sort", "sd": "sort", "m": "sort"},
    bare=(*_BANGS, "r", "ro"),
    face_tests={">": ">=", "<": "<=", "=": "="},
    counts=True,
    together=REROLLS,
    order=((*REROLLS, *EXPLOSIONS), KEEPS, ("count",), ("fail",)),
    never=(
        (REROLLS, (*REROLLS, *EXPLOSIONS)),
        (EXPLOSIONS, (*REROLLS, *EXPLOSIONS)),
        (KEEPS, KEEPS),
    ),
    refused=(
        Pitfall("m", r"m[\w<>=]", "matches are not worked out"),
        Pitfall("rr", "rr", "Roll20 has r in place of rr"),
    ),
    dice={"f": _FATE},
    functions=_ROUNDING,
    each_die=True,
    ignored=r"#.*|\\.*|&\{tracker[^{}]*\}",
    trailing_notes=True,
)

FOUNDRY = Tabletop(
    name="Foundry's notation",
    command=r"/(?:gm|b|blind|s|self|p|public)?r(?:oll)?",
    modifiers=_KEEPS
    | _XS
    | _same(*CLAMPS, "rr", "even", "odd")
    | {"r": "ro", "cs": "count", "cf": "count", "df": "deduct", "sf": "negate", "ms": "margin"},
    bare=(*_KEEPS, *_XS, "r", "rr", "df"),
    face_tests=_TESTS,
    never=(  # it tests a raised die by its old face, and loses its place among dropped dice
        (CLAMPS, (*REROLLS, *EXPLOSIONS, *SCORES)),
        (("min",), ("min",)),
        (("max",), ("max",)),
        (KEEPS, ("ro", "once")),
    ),
    refused=(
        Pitfall(
            "df",
            rf"(?<![\da-z<>=}}])\d*df{_SAME_DICE}(?:x|m|cs|cf|df|sf|even|odd)",
            "Foundry only rerolls, keeps and drops Fate dice",
        ),
        Pitfall(
            "}",
            rf"\}}{_SAME_DICE}(?:df|sf|ms|even|odd)",
            "Foundry only keeps from a group, or counts it",
        ),
        Pitfall(
            "cf", rf"cf{_SAME_DICE}df", "df after cf is not worked out. Count successes with cs"
        ),
        Pitfall(
            "d0 dh0 dl0", r"(?<=[\d}])d[hl]?0+(?!\d)", "Foundry drops one die when told to drop 0"
        ),
    ),
    runs_together=False,
    capped=True,
    dice={"f": _FATE},
    functions=(*_ROUNDING, *CLAMPS),
    ignored=r"#[^\]]*|(?<=\]\])\{[^{}]*\}",
)

AVRAE = Tabletop(
    name="Avrae's notation",
    command=r"!r(?:oll)?",
    modifiers=_same("kh", "kl", *REROLLS)
    | {"k": "only", "p": "without", "ph": "dh", "pl": "dl"}
    | {"e": "explode", "ra": "extra", "mi": "min", "ma": "max"},
    bare=(),
    face_tests=_same(">", "<"),
    total_tests=_same(">=", "<=", ">", "<", "!=") | {"==": "="},
    together=(*REROLLS, "explode", "once", "only", "without"),
    never=((("kh", "kl"), ("kh", "kl", "only")), (("dh", "dl"), ("dh", "dl", "without"))),
    dice={"%": range(0, 100, 10)},
    computed=False,
    products=("*", "/", "//", "%"),
    group="()",
    trailing_notes=True,
    forgiving=False,
    advantage=True,
    whole=True,
)

TOOLS = {"roll20": ROLL20, "foundry": FOUNDRY, "avrae": AVRAE}


def tabletop_named(tabletop: str | None) -> str | None:
    """A tabletop's name as it is spelt here, from any letter case."""
    return None if tabletop is None else checks.word("tabletop", tabletop, TOOLS)
