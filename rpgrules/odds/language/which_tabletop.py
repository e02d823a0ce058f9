"""Which tabletop's reading of some notation to go by, or why there is no telling."""

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator

from rpgrules.odds.language.evaluation import check_cost
from rpgrules.odds.language.parser import Ambiguous, Parser
from rpgrules.odds.language.scanner import cleaned
from rpgrules.odds.language.tabletops import AVRAE, RULEBOOK, TOOLS, X_AND_DIGIT, Pitfall, advice_on
from rpgrules.odds.language.tree import all_dice
from rpgrules.odds.language.wording import in_words, listed

_LONGEST = 500  # letters: several times any macro's dice, and few enough to parse at once
_SUPERSCRIPT = Pitfall("⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹", "([²³¹⁰-⁹])", r"'\1' is not part of dice notation")
_REPEAT = Pitfall(
    "#",
    r"^\s*\d+\s*#\s*\d*[dD][\d%fF]",
    "# starts a note, and repeats nothing. Give the roll on its own",
)
_AMBIGUOUS = (
    Pitfall(
        "k< k>",
        r"k\s*[<>]",
        "k before a comparison may keep one die, or all that pass. Write kh1 to keep one",
    ),
    Pitfall(
        "< >",
        r"(?<!ms)([<>])(?!=)",
        r"\1 may or may not include the number. Write \1= to include it",
    ),
    Pitfall(
        "r",
        r"(?<=[\d%f!])r(?![roa])",
        "r may reroll once, or until it is another face. Write ro for once, or rr",
    ),
    Pitfall(
        "cs",
        r"(?<![\d)\]])1?d(?:\d+|%)(?!\d*[!x]cs>=)[^-+*/,(){}]*?cs",
        "cs on one die may count a success, or only mark a critical. For the roll, leave it out",
    ),
    Pitfall(
        f"xd {X_AND_DIGIT}",
        r"(\d*d[\d%f][\w!]*?)\s*(?<!ma)x\s*(\d*d\d+|\d++(?![a-z=]))",
        r"x may multiply or explode. Write \1*\2 to multiply, or ! to explode",
    ),
    Pitfall(
        "d44 d66 d88",
        r"d(([468])\2+)(?!\d)",
        r"d\1 may be one die, or a d\2 for each digit. Write d(\1) for one die, and for digits, "
        r"add dice as in d\2*10+d\2",
    ),
    Pitfall(
        "!< !> p< p> x< x> e< e> o< o>",
        r"(?:!p?|[xe]o?)\s*[<>]=\s*\d+d\d",
        "the comparison may say which faces explode, or test one roll against another. Put each "
        "roll in brackets, or write a drop as dl",
    ),
    Pitfall(
        "!=",
        "!=",
        "!= may explode on a face, or test that totals differ. Write !6 to explode on a 6",
    ),
)


@contextlib.contextmanager
def parsed(notation: object, tabletop: str | None) -> Iterator[Parser]:
    """The notation as a tabletop reads it. With None, it must mean one thing everywhere.

    An error in reading it, or in working it out meanwhile, is a ValueError that names it.
    """
    if hasattr(notation, "at_least"):
        raise ValueError("notation must be text, not a distribution, which needs no dice(...)")
    if not isinstance(notation, str):
        raise ValueError(
            f"notation must be text, not {notation!r}. Write it like d20, 2d6+3 or 4d6kh3"
        )
    if len(notation) > _LONGEST:
        raise ValueError(f"notation must be at most {_LONGEST} characters long")
    try:
        reading = _read(notation, tabletop)
        check_cost(repr(notation), reading.tree)
        yield reading
    except Ambiguous as cause:
        raise ValueError(f"{notation!r} can mean more than one thing: {cause}") from None
    except (ValueError, TypeError) as cause:
        raise ValueError(f"Cannot read the dice {notation!r}: {cause}") from None


@functools.lru_cache(maxsize=256)  # a step asks again on every run
def _read(notation: str, tabletop: str | None) -> Parser:
    advice = advice_on(cleaned(notation, AVRAE), [_SUPERSCRIPT]) or advice_on(notation, [_REPEAT])
    if advice:
        raise ValueError(advice)
    if "!r" in notation and re.match(rf"\s*{AVRAE.command}(?![a-z])", notation):
        if tabletop not in (None, "avrae"):
            raise ValueError('!r is Avrae\'s command. Set the tabletop to "avrae", or leave !r out')
        tabletop = "avrae"
    return _agreed(notation) if tabletop is None else Parser(notation, TOOLS[tabletop])


def _agreed(notation: str) -> Parser:
    first = "the tools differ"
    try:
        _check_patterns(cleaned(notation, RULEBOOK))
        book = Parser(notation, RULEBOOK)
    except Ambiguous as cause:
        raise Ambiguous(f"{cause}{_choice(notation)}") from None
    except ValueError as cause:
        voters = list(_readings(notation, TOOLS).values())
        if not voters:
            raise
        # Without a chat command, "4d6 keep 3" was typed, and its words are no mere note.
        if any(each.note for each in voters) and not notation.lstrip().startswith("/"):
            hint = f"{cause}{'' if str(cause).endswith('?') else '.'} A note goes after #"
            raise ValueError(hint + _choice(notation)) from None
    else:
        # The tools differ only in their modifiers. Avrae also has its own k3, d%, division and
        # tests, but on those the rulebooks all agree.
        if "{" not in notation and not any(each.modifiers for each in all_dice(book.tree)):
            return book
        voters = [book, *_readings(notation, ["roll20", "foundry"]).values()]
        if all(each.tree != book.tree for each in voters[1:]):
            first = f"as it is written, {in_words(book.tree)}"
    if any(each.tree != voters[0].tree for each in voters):
        raise Ambiguous(first + _choice(notation))
    return voters[0]


def _readings(notation: str, tools: Iterable[str]) -> dict[str, Parser]:
    """How each of these tools reads the notation, if it can."""
    readings = {}
    for name in tools:
        with contextlib.suppress(ValueError):
            readings[name] = Parser(notation, TOOLS[name])
    return readings


def _check_patterns(text: str) -> None:
    advice = advice_on(text, _AMBIGUOUS)
    if advice:
        raise Ambiguous(advice)
    ends = "d" not in text and re.fullmatch(r"\s*(\d+)\s*-\s*(\d+).*", text, re.S)
    low, high = map(int, ends.groups()) if ends else (0, 0)
    if low < high:
        raise Ambiguous(
            "the dash may subtract, or give a range. For a range, name the dice, such as 2d6 for "
            f"2-12, or d{high - low + 1}{low - 1:+} for equal chances"
        )


def _choice(notation: str) -> str:
    """What each tool would roll, and how to pick one."""
    readings = _readings(notation, TOOLS)
    if not readings:
        return ""
    tools: dict[str, list[str]] = {}
    for name, parser in readings.items():
        tools.setdefault(in_words(parser.tree), []).append(name.title())
    each = (f"On {listed(names, 'and')}: {words}" for words, names in tools.items())
    choices = listed([f'"{name}"' for name in readings], "or")
    return ". ".join(["", *each, f"To read it as a tool does, set the tabletop to {choices}"])
