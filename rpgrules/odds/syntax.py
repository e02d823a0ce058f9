"""Dice notation, read into a tree. It is parsed, never evaluated.

test     sum [comparison sum]
sum      product (+|- product)*
product  signed (*|/|x signed)*
signed   [+|-] (number | dice | function(test, ...) | (test) | {test, ...} modifiers)
dice     [number | (test)] d (number | % | F) modifiers
"""

import difflib
import operator
import re
import unicodedata
from collections.abc import Callable, Collection
from typing import NamedTuple, NoReturn, TypeAlias

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq
}  # fmt: skip
FUNCTIONS = ("floor", "ceil", "round", "abs", "min", "max")
_DEEPEST = 30  # brackets or factors: past any real roll, and well within Python's recursion limit
_MOST_MODIFIERS = 10  # real rolls have three or four, and each can multiply the work
_SMALLEST_DIE = 4  # so a d1, d2 or d3 after a number is a drop, and no more dice
_SIGNS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"×": "*", "÷": "/", "≥": ">=", "≤": "<="}
)
_IGNORED = re.compile(
    r"^\s*[/!](?:gm?|b|s|p)?r(?:oll)?(?![a-z])|\[(?!\[)(?<!\[\[)[^\[\]]*\]|#.*", re.S
)
_COMPARISON = "(>=|<=|==|>|<|=)"
_MODIFIERS = {  # a longer spelling comes before any that it starts with
    "kh": "kh", "kl": "kl", "k": "kh", "dh": "dh", "dl": "dl", "ph": "dh", "pl": "dl",
    "df": "fail", "d": "dl", "rr": "rr", "ro": "ro", "r": "rr", "!!": "compound", "!p": "penetrate",
    "!o": "once", "!": "explode", "xo": "once", "x": "explode", "e": "explode", "min": "min",
    "mi": "min", "max": "max", "ma": "max", "cs": "count", "f": "fail",
}  # fmt: skip
_MODIFIER = "|".join(map(re.escape, _MODIFIERS))
_WORDS = {  # what people type for them, as the start of a word or as a single letter
    "keep": "kh", "drop": "dl", "high": "kh", "low": "kl", "h": "kh", "l": "kl", "reroll": "ro",
    "explod": "!", "adv": "2d20kh1", "dis": "2d20kl1",
}  # fmt: skip
KEEPS = ("kh", "kl", "dh", "dl")
EXPLOSIONS = ("explode", "once", "penetrate", "compound")


class Modifier(NamedTuple):
    """`number` is how many to keep or drop, or else what a face is held to by `comparison`."""

    kind: str
    number: int
    comparison: str = "="

    def test(self, face: int) -> bool:
        return COMPARISONS[self.comparison](face, self.number)


class Dice(NamedTuple):
    number: "Node"
    faces: range
    modifiers: tuple[Modifier, ...]


class Group(NamedTuple):
    items: tuple["Node", ...]
    modifiers: tuple[Modifier, ...]


class Apply(NamedTuple):
    """An operator, a comparison or a function, on its arguments."""

    name: str
    arguments: tuple["Node", ...]


Node: TypeAlias = int | Dice | Group | Apply


class Parser:
    """`tree` is the notation, and `doubts` the places where tools and books read it otherwise."""

    def __init__(self, notation: str) -> None:
        self.doubts: dict[str, None] = {}
        self._notation, self._at, self._depth = notation, 0, 0
        if odd := re.search(r"[²³¹⁰-⁹]", notation):
            raise ValueError(f"{odd[0]!r} is not part of dice notation")
        if re.match(r"\s*\d+\s*#\s*\d*[dD][\d%fF]", notation):
            raise ValueError("# starts a note, and repeats nothing. Give the roll on its own")
        # Each letter keeps its place in what was typed, for pointing at it.
        clean = (unicodedata.normalize("NFKC", c).translate(_SIGNS).lower() for c in notation)
        letters = [(letter, place) for place, text in enumerate(clean) for letter in text]
        text = _IGNORED.sub(lambda m: " " * len(m[0]), "".join(letter for letter, _ in letters))
        text = text.replace("[[", "( ").replace("]]", " )")
        if gap := re.search(r"(\d+)\s+(\d+)", text):
            raise ValueError(f"a + or - is missing between {gap[1]} and {gap[2]}")
        self._places = [at for (_, at), c in zip(letters, text, strict=True) if not c.isspace()]
        self._text = "".join(text.split())
        if not self._text:
            raise ValueError("it is empty")
        self.tree = self._test()
        if self._ahead(","):
            self._fail("a comma starts a second roll, but each must be given on its own")
        if rest := self._text[self._at :]:
            self._fail(f"{rest!r} is not part of dice notation", _MODIFIERS)

    def _fail(self, cause: str, known: Collection[str] = ()) -> NoReturn:
        """Refuse, with the place, and the nearest of the `known` spellings."""
        place = self._places[self._at] if self._at < len(self._text) else len(self._notation)
        word = re.match("[a-z]*", self._text[self._at :])
        near = " or ".join(map(repr, _nearest(word[0], known))) if word and known else ""
        where = f"after {self._notation[:place].strip()[-20:]!r}" if place else "at the start"
        hint = f". Did you mean {near}?" if near else ""
        raise ValueError(f"{where} (character {place + 1}), {cause}{hint}")

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern, re.ASCII).match(self._text, self._at):
            self._at = match.end()
        return match

    def _test(self) -> Node:
        if (depth := self._depth) > _DEEPEST:
            self._fail(f"the brackets are more than {_DEEPEST} deep")
        self._depth += 1
        self._leads = True  # whether a comparison straight after dice can be about them alone
        tree = self._sum()
        if comparison := self._comparison():
            self._leads = False
            tree = Apply(comparison, (tree, self._sum()))
        self._depth, self._leads = depth, False
        return tree

    def _comparison(self) -> str:
        if not (match := self._take(_COMPARISON)):
            return ""
        if match[0] in "<>":
            self.doubts[
                f"{match[0]} is read strictly, but Roll20 includes the number: write {match[0]}= "
                "for that."
            ] = None
        return match[0].replace("==", "=")

    def _sum(self) -> Node:
        terms = [self._product()]
        while sign := self._take("[+-]"):
            term = self._product()
            terms.append(term if sign[0] == "+" else Apply("-", (term,)))
        return Apply("+", tuple(terms)) if terms[1:] else terms[0]

    def _product(self) -> Node:
        tree = self._signed()
        for _ in range(_DEEPEST):
            if not (sign := self._take("[*/x]")):
                return tree
            tree = Apply("/" if sign[0] == "/" else "*", (tree, self._signed()))
        self._fail(f"more than {_DEEPEST} numbers are multiplied together")

    def _signed(self) -> Node:
        signs = self._take("[+-]{0,3}")
        tree = self._atom()
        self._leads &= isinstance(tree, Dice) and any(m.kind == "count" for m in tree.modifiers)
        return Apply("-", (tree,)) if signs and signs[0].count("-") % 2 else tree

    def _list(self, closer: str) -> tuple[Node, ...]:
        items = [self._test()]
        while self._take(","):
            items.append(self._test())
        if not self._take(re.escape(closer)):
            self._fail(f"a {closer} is missing", _MODIFIERS)
        return tuple(items)

    def _atom(self) -> Node:
        count: Node | None = None
        if function := self._take(f"({'|'.join(FUNCTIONS)})\\("):
            arguments = self._list(")")
            if (len(arguments) > 1) != (function[1] in ("min", "max")):
                self._fail(f"{function[1]} takes {'one roll' if arguments[1:] else 'two or more'}")
            return Apply(function[1], arguments)
        if self._take(r"\{"):
            return Group(self._list("}"), self._modifiers(None))
        if self._take(r"\("):
            count, *others = self._list(")")
            if others:
                self._fail("a list needs max(...), min(...) or {...}")
        elif re.match(r"\d*\.\d", self._text[self._at :]):
            self._fail("there is neither a whole number nor a die. For a half, write /2")
        elif number := self._take(r"\d+"):
            count = int(number[0])
        if self._take("d(?![a-eg-z])"):
            return self._dice(1 if count is None else count)
        if count is None:
            if self._at == len(self._text):
                self._fail(f"a number or a die is missing after a {self._text[-1]}")
            self._fail("there is neither a whole number nor a die", FUNCTIONS)
        return count

    def _dice(self, count: Node) -> Dice:
        if not (kind := self._take(r"\d+|%|f")):
            self._fail("a die has no number of sides")
        faces = range(-1, 2) if kind[0] == "f" else range(1, int(kind[0].replace("%", "100")) + 1)
        if count == 0 or not faces:
            self._fail("it rolls no dice" if faces else "a die needs at least 1 side")
        if re.fullmatch(r"([468])\1+", sides := kind[0]):
            places = "".join(f"d{sides[0]}*{10**n}+" for n in range(len(sides) - 1, 0, -1))
            self.doubts[
                f"d{sides} is read as one die with {sides} sides: for a d{sides[0]} for each "
                f"digit, write {places}d{sides[0]}. In Python, d({sides}) gives no warning."
            ] = None
        return Dice(count, faces, self._modifiers(faces, count))

    def _modifiers(self, faces: range | None, count: Node = 0) -> tuple[Modifier, ...]:
        """Those of dice with these faces, or with None, of a group."""
        found: list[Modifier] = []
        while modifier := self._modifier(faces, count) or self._count(faces, count, found):
            if len(found) == _MOST_MODIFIERS:
                self._fail(f"a roll takes {_MOST_MODIFIERS} modifiers at most")
            if found and found[-1].kind == "count" and modifier.kind != "fail":
                self._fail(
                    "only f, for failures, can follow the counting of successes. Count last, "
                    "as in 5d10!cs>=8"
                )
            if modifier.kind == "fail" and not (found and found[-1].kind == "count"):
                self._fail(
                    "failures are taken off successes, so count those first, as in 6d10>=6f1"
                )
            if found and found[-1].kind == "fail":
                self._fail("nothing can follow the counting of failures")
            if found and found[-1].kind == modifier.kind == "rr":
                self.doubts[
                    "Rerolls are made one after the other, so the second can bring back a face of "
                    "the first: to bar both, write one, such as rr<=2."
                ] = None
            found.append(modifier)
        return tuple(found)

    def _ahead(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern, re.ASCII).match(self._text, self._at)

    def _opposed(self, count: Node) -> bool:
        """Whether a comparison with more dice comes next, as in d6!>d6!."""
        if not (match := self._ahead(r"[<>]=?\(*(\d*)d(\d+|%|f)")):
            return False
        target, sides = match.groups()
        if "(" in match[0] or not target or not sides.isdigit():
            return not (target and sides == "f" and "(" not in match[0])  # df counts failures
        if isinstance(count, int) and int(sides) >= count:  # too many to be dropped
            return True
        if int(sides) >= _SMALLEST_DIE:
            self.doubts[
                f"{match[0]} is read as the faces that explode, and then {sides} dice to drop: to "
                f"compare with a roll of {target}d{sides}, put each side in brackets."
            ] = None
        return False

    def _modifier(self, faces: range | None, count: Node) -> Modifier | None:
        start = self._at
        if self._ahead(f"(?=[a-z])(?:{_MODIFIER})++[a-z]"):  # a word that only starts like one
            return None
        if not (match := self._take(_MODIFIER)):
            return None
        kind = _MODIFIERS[match[0]]
        plain = kind in (*KEEPS, "min", "max")  # these take a number, and never a comparison
        if match[0] == "k" and self._ahead("[<>]"):
            self.doubts[
                "k is read as keeping the highest die, which is then compared, but Avrae keeps "
                "every die that passes: write kh1 to keep one."
            ] = None
        opposed = bool(faces) and kind in EXPLOSIONS and self._opposed(count)
        comparison = "" if plain or opposed else self._comparison()
        number = self._take(r"-?\d+" if comparison else r"\d+")
        if match[0] == "x" and not comparison:
            no_face = not faces or (number and int(number[0]) not in faces)
            if no_face or self._ahead(r"\("):
                self._at = start  # it multiplies
                return None
        if not faces and kind not in (*KEEPS, "count", "fail"):
            self._at = start
            self._fail("a group can only be kept from, dropped from or counted")
        if comparison and not number:
            self._fail(
                f"a plain number is missing for {match[0]}{comparison}. To compare two rolls, put "
                "each in brackets"
            )
        if not number and (kind in ("min", "max") or match[0] == "d" or (not faces and not plain)):
            self._fail(f"a number is missing for {match[0]}")
        usual = faces[-1] if faces and kind in (*EXPLOSIONS, "count") else 1
        modifier = Modifier(kind, int(number[0]) if number else usual, comparison or "=")
        if match[0] == "r":
            self.doubts[
                "r is read as rerolling until it is another face, as rr does, but Foundry rerolls "
                "once: write ro for that."
            ] = None
        if match[0] == "x" and number and not comparison:
            self.doubts[
                f"x{number[0]} is read as exploding on a {number[0]}, but older books mean times "
                f"{number[0]}: write *{number[0]} for that."
            ] = None
        if faces and kind in EXPLOSIONS and not any(map(modifier.test, _edges(faces, modifier))):
            self._at = start
            self._fail(
                "no face explodes. To compare the total, write it like (2d6!)>=10, and to count "
                "the dice, like {5d6!!}>=8"
            )
        return modifier

    def _count(self, faces: range | None, count: Node, found: list[Modifier]) -> Modifier | None:
        """A bare comparison, if it is about each die. Otherwise it is about the total."""
        start = self._at
        if any(each.kind == "count" for each in found) or not (comparison := self._comparison()):
            return None
        if number := self._take(r"-?\d+(?![\d.]|d[\d%])"):
            modifier = Modifier("count", int(number[0]), comparison)
            if faces is None or self._text.startswith(("f", "df"), self._at):
                return modifier
            endless = any(each.kind == "compound" for each in found) and modifier.number > 0
            within = modifier.number in faces and any(map(modifier.test, _edges(faces, modifier)))
            if (within or endless) and self._leads:
                if count == 1 and self._text.startswith(("+", "-"), self._at):
                    self.doubts[
                        "What follows the target is added to the count of successes: to add it to "
                        "the target, put them both in brackets."
                    ] = None
                return modifier
            if within:
                self.doubts[
                    f"{comparison}{number[0]} is read as a test of the whole total: to count the "
                    f"last dice that pass it, write cs{comparison}{number[0]}."
                ] = None
        self._at = start
        return None


def _edges(faces: range, modifier: Modifier) -> list[int]:
    """A few faces, one of which passes the modifier's test if any face does."""
    return [face for face in (faces[0], faces[-1], modifier.number) if face in faces]


def _nearest(typed: str, known: Collection[str]) -> list[str]:
    """The spellings that some letters may be a slip for."""
    if known is _MODIFIERS:
        for word, spelling in _WORDS.items():
            if typed == word or (len(word) > 1 and typed.startswith(word)):
                return [spelling]
    names = [name for name in known if len(name) > 1]
    if swapped := [name for name in names if sorted(name) == sorted(typed)]:
        return swapped[:1]
    # Half of the letters must match, as one does in a modifier of two. Any two pairs that share a
    # letter pass that, so the first letter must be right as well.
    alike = [name for name in names if name[:1] == typed[:1]]
    return sorted(difflib.get_close_matches(typed, alike, n=2, cutoff=0.5))
