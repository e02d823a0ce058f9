"""Dice notation, read into a tree as one tabletop reads it. It is parsed, never evaluated.

test     sum [comparison sum]
sum      product (+|- product)*
product  signed (*|/|//|%|x signed)*
signed   [+|-] (number | dice | function(test, ...) | (test) | [[test]] | {test, ...} modifiers)
dice     [number | (test)] d (number | (test) | % | F) modifiers
"""

import re
from fractions import Fraction

from rpgrules.common import checks
from rpgrules.common.exact import unrounded
from rpgrules.odds.language.evaluation import constant
from rpgrules.odds.language.scanner import DIGITS, LETTERS, Scanner, after_all, leading, longest
from rpgrules.odds.language.tabletops import RULEBOOK, Tabletop, advice_on
from rpgrules.odds.language.tree import (
    CLAMPS,
    EXPLOSIONS,
    KEEPS,
    REROLLS,
    SCORES,
    Apply,
    Dice,
    Group,
    Modifier,
    Node,
    all_dice,
    has,
)
from rpgrules.odds.language.wording import modifier_in_words

_DEEPEST = 30  # brackets or factors: past any real roll, and well within Python's recursion limit
_MOST_MODIFIERS = 10  # real rolls have three or four, and each can multiply the work
_COMPARING = ("<", ">", "=")


class Ambiguous(ValueError):
    """Notation that can mean two things. The message says how to write each."""


class Parser(Scanner):
    """`tree` is what the notation means, and `note` any words after it that mean nothing."""

    def __init__(self, notation: str, tabletop: Tabletop) -> None:
        super().__init__(notation, tabletop)
        self._tabletop, self._depth, self._divides = tabletop, 0, False
        self._leads = True  # whether a comparison straight after dice can only be about them
        self._advantage = self._take_advantage() if tabletop.advantage else None
        if not self.text.strip():
            raise ValueError("it is empty")
        self.tree = self._test()
        if tabletop.whole and self._divides:
            self.tree = Apply("cut", (self.tree,))
        advice = advice_on(self.text[: self.at], tabletop.refused)
        if advice:
            raise ValueError(advice)
        self.note = self._note()

    def _take_advantage(self) -> Modifier | None:
        word = re.search(r"(?<!\S)(adv|dis)(?!\S)", self.notation)
        if not word:
            return None
        self.text = f"{self.text[: word.start()]}   {self.text[word.end() :]}"
        return Modifier("kh" if word[0] == "adv" else "kl", 1)

    def _note(self) -> str:
        """The words after the roll, where the tabletop allows any."""
        rest, is_apart = self.rest.strip(), self.rest[:1].isspace()
        if not rest:
            return ""
        if rest[0] == ",":
            self.fail("a comma starts a second roll. Put a semicolon between rolls")
        if is_apart and rest[0].isdecimal():
            self.fail("a + or - is missing")
        if rest[0] in _COMPARING and not self._tabletop.total_tests:
            example = '5d10>8 or {1d20+5}>15, where > means "or more"'
            if not self._tabletop.counts:
                example = "5d10cs>=8 or {1d20+5}cs>=15"
            self.fail(f"this is no test in {self._tabletop.name}. Write one like {example}")
        first = rest[1:2] if rest[0] in "\"'(" else rest[0]
        is_words = is_apart and first.isalpha() and "[[" not in rest
        after = after_all([*self._tabletop.modifiers, "d"], rest)
        is_notation = after != rest and after.lstrip()[:1] in ("", *DIGITS, *_COMPARING)
        if not (self._tabletop.trailing_notes and is_words) or is_notation:
            known = () if is_notation else self._tabletop.modifiers
            self.fail(f"{rest!r} is not part of {self._tabletop.name}", known)
        return self.notation[-len(self.rest.lstrip()) :].strip()

    def _test(self) -> Node:
        if self._depth > _DEEPEST:
            self.fail(f"the brackets are more than {_DEEPEST} deep")
        self._depth += 1
        outer, self._leads = self._leads, True
        tree = self._sum()
        comparison = self.take(*self._tabletop.total_tests)
        if comparison:
            self._leads = False
            tree = Apply(self._tabletop.total_tests[comparison], (tree, self._sum()))
        self._depth, self._leads = self._depth - 1, outer
        return tree

    def _sum(self) -> Node:
        terms = [self._product()]
        while sign := self.take("+", "-"):
            term = self._product()
            terms.append(term if sign == "+" else Apply("-", (term,)))
        return Apply("+", tuple(terms)) if terms[1:] else terms[0]

    def _product(self) -> Node:
        tree = self._signed()
        for _ in range(_DEEPEST):
            sign = self.take(*self._tabletop.products)
            if not sign:
                return tree
            self._divides |= sign == "/"
            tree = Apply({"x": "*", "//": "/"}.get(sign, sign), (tree, self._signed()))
            if sign == "//":
                tree = Apply("floor", (tree,))
        self.fail(f"more than {_DEEPEST} numbers are multiplied together")

    def _signed(self) -> Node:
        signs = [self.take("+", "-") for _ in range(3)]
        tree = self._atom()
        self._advantage = None  # it is only for dice that come first
        self._leads &= isinstance(tree, Dice) and has(tree.modifiers, "count")
        return Apply("-", (tree,)) if signs.count("-") % 2 else tree

    def _list(self, closer: str) -> tuple[Node, ...]:
        items = [self._test()]
        while self.take(","):
            items.append(self._test())
        if not self.take(closer):
            self.fail(f"a {closer} is missing", self._tabletop.modifiers)
        return tuple(items)

    def _atom(self) -> Node:
        ahead = self.ahead()
        name = longest(self._tabletop.functions, ahead)
        if name and ahead.removeprefix(name).lstrip().startswith("("):
            return self._function(self.take(name))
        if self._tabletop.group == "{}" and self.take("{"):
            return self._group(self._list("}"))
        if _is_decimal(ahead):
            return self._decimal()
        number = self.take_digits()
        count = int(number) if number else self._brackets()
        if (count is None or number or self._tabletop.computed) and self._take_d(count is not None):
            return self._dice(1 if count is None else count)
        if count is not None:
            return count
        if re.match(r"[@?%]\{|@\w", ahead):
            self.fail("a sheet's value or a query is not known here. Type its number in its place")
        if re.match("[/!][a-z]", ahead):
            self.fail(f"this command is not read as {self._tabletop.name}. Give the roll alone")
        if not ahead.strip():
            self.fail("a number or a die is missing")
        self.fail("there is neither a number nor a die", self._tabletop.functions)

    def _take_d(self, inside: bool) -> bool:
        """The d of some dice, which does not start a word."""
        second = self.ahead(inside)[1:2]
        return (second == "f" or second not in LETTERS) and bool(self.take("d", inside=inside))

    def _function(self, name: str) -> Apply:
        self.take("(")
        arguments = self._list(")")
        if (len(arguments) > 1) != (name in CLAMPS):
            self.fail(f"{name} takes {'one roll' if arguments[1:] else 'two or more'}")
        return Apply(name, arguments)

    def _decimal(self) -> Apply:
        digits = self.take_digits() + self.take(".") + self.take_digits()
        value = unrounded(float(digits)) or Fraction(digits)  # f"d6*{1/3}" means a third
        if value.denominator.bit_count() > 1 and self._tabletop is not RULEBOOK:
            self.fail(f"the tool holds this decimal only roughly. Write it as {value}")
        self._divides = True
        return Apply("/", (value.numerator, value.denominator))

    def _brackets(self) -> Node | None:
        is_inline = self._tabletop.computed and self.take("[[")
        if not is_inline and not self.take("("):
            return None
        items = self._list("]]" if is_inline else ")")
        if not items[1:]:
            return Apply("inline", items) if is_inline else items[0]
        if self._tabletop.group != "()":
            self.fail("a list goes between { and }")
        return self._group(items)

    def _dice(self, count: Node) -> Node:
        faces = self._faces()
        if not faces and count != 0:
            self.fail("a die needs at least 1 side")
        dice = Dice(count, faces or range(1, 2))
        modifiers, margins = self._modifiers(dice)
        if self._advantage and dice == Dice(1, range(1, 21)):
            count, modifiers = 2, (self._advantage, *modifiers)
        tree: Node = Dice(count, dice.faces, modifiers)
        for margin in margins:
            comparison, target = margin.faces[0]
            first, second = (target, tree) if "<" in comparison else (tree, target)
            tree = Apply("+", (first, Apply("-", (second,))))
        return tree

    def _faces(self) -> range:
        sides = self.take_digits(inside=True) or self.take("%", "f", inside=True)
        if sides in ("%", "f"):
            if sides not in self._tabletop.dice:
                instead = "1d100" if sides == "%" else "1d3-2"
                self.fail(f"{self._tabletop.name} has no d{sides.upper()}. Write {instead}")
            return self._tabletop.dice[sides]
        if sides:
            return range(1, int(sides) + 1)
        computed = self._brackets() if self._tabletop.computed else None
        if computed is None:
            self.fail("a die has no number of sides")
        if all_dice(computed):
            self.fail("the sides of a die cannot themselves be rolled")
        return range(1, checks.whole("the number of sides", constant(computed)) + 1)

    def _group(self, items: tuple[Node, ...]) -> Node:
        only = items[0] if self._tabletop.each_die and not items[1:] else None
        dice = only if isinstance(only, Dice) and not has(only.modifiers, "count") else None
        leads, self._leads = self._leads, True  # the braces say which dice are meant
        modifiers, _ = self._modifiers(dice, group=True)
        self._leads = leads
        if not modifiers:
            return Apply("+" if items[1:] else "inline", items)
        if dice:
            return dice._replace(modifiers=dice.modifiers + modifiers)
        rolled = all_dice(only) if isinstance(only, Apply) and only.name != "inline" else []
        several = rolled[1:] or any(x.number != 1 or has(x.modifiers, *EXPLOSIONS) for x in rolled)
        if several and self._tabletop is RULEBOOK and has(modifiers, *SCORES):
            raise Ambiguous(
                "a test after { } may be of each die, or of the total. For the total, write ( ) "
                'for { }. For each die, write > for >= and set the tabletop to "roll20"'
            )
        return Group(items, modifiers, bool(several))

    def _modifiers(
        self, dice: Dice | None, group: bool = False
    ) -> tuple[tuple[Modifier, ...], list[Modifier]]:
        """Those that act on the dice, in the order that they act, and any margin of success."""
        found: list[Modifier] = []
        while modifier := self._modifier(None if group else dice, found) or self._count(
            dice, found
        ):
            if len(found) == _MOST_MODIFIERS:
                self.fail(f"a roll takes {_MOST_MODIFIERS} modifiers at most")
            found.append(modifier)
        acting = [each for each in found if each.kind not in ("colour", "sort", "margin")]
        order = self._tabletop.order
        acting.sort(key=lambda each: [each.kind not in kinds for kinds in order])
        merged: list[Modifier] = []
        for each in acting:
            if merged and merged[-1].kind == each.kind and each.kind in self._tabletop.together:
                merged[-1] = each._replace(faces=merged[-1].faces + each.faces)
            else:
                self._check_sequence(merged, each)
                merged.append(each)
        return tuple(merged), [each for each in found if each.kind == "margin"][-1:]

    def _check_sequence(self, earlier: list[Modifier], modifier: Modifier) -> None:
        kind, counted = modifier.kind, bool(earlier) and earlier[-1].kind == "count"
        if counted and kind in ("fail", "deduct", "miss"):
            return
        if kind in ("fail", "miss"):
            self.fail("failures are taken off successes, so count those first")
        for before in earlier:
            pairs = self._tabletop.never
            is_barred = any(before.kind in first and kind in second for first, second in pairs)
            if is_barred or before.kind in SCORES or modifier.most is not None:
                first, second = map(modifier_in_words, (before, modifier))
                raise ValueError(f"it cannot be worked out to {first} and then {second}")

    def _take_spelling(self, dice: Dice | None) -> str:
        """The letters of a modifier, unless they only start a word or multiply."""
        ahead, spellings = self.ahead(), self._tabletop.modifiers
        if ahead.startswith(LETTERS) and after_all(spellings, ahead).startswith(LETTERS):
            return ""
        is_x = ahead.startswith("x") and self._tabletop is RULEBOOK
        if is_x and (dice is None or ahead[1:].lstrip().startswith("(")):
            return ""
        return self.take(*spellings, inside=True)

    def _modifier(self, dice: Dice | None, earlier: list[Modifier]) -> Modifier | None:
        """The next modifier of these dice, or with None, of a group."""
        follows_bare = earlier and self.text[self.at - 1] in LETTERS
        spelling = self._take_spelling(dice)
        if not spelling:
            return None
        has_number = self.rest.startswith((*DIGITS, *_COMPARING))
        if follows_bare and has_number and not self._tabletop.runs_together:
            raise ValueError(
                "Foundry ignores the number after two modifiers that run together. Give the first "
                "one its own, as in 7d10x10cs>=8"
            )
        kind = self._tabletop.modifiers[spelling]
        if kind == "sort":
            return Modifier(kind)
        if kind in ("even", "odd"):
            return Modifier("count", faces=(("parity", int(kind == "odd")),))
        if dice is None and kind not in (*KEEPS, *SCORES):
            self.fail("a group can only be kept from, dropped from or counted")
        is_capped = self._tabletop.capped and kind in (*REROLLS, *EXPLOSIONS)
        cap = leading(DIGITS, self.rest)
        cap = self.take(cap) if is_capped and self.rest[len(cap) :].startswith(_COMPARING) else ""
        plain = kind in (*KEEPS, *CLAMPS)
        test = None if plain else self._comparison()
        number = "" if test else self.take_digits(inside=True)
        if not (test or number):
            number = self._usual_number(spelling, dice)
        if not (test or number):
            return Modifier("miss")
        if plain:
            return Modifier(kind, int(number))
        modifier = Modifier(
            kind, faces=(test or ("=", int(number)),), most=int(cap) if cap else None
        )
        if kind == "extra":
            modifier = modifier._replace(kind="once", most=1)
        if dice and modifier.kind in EXPLOSIONS and not _passes_any(dice.faces, modifier):
            self.fail(
                "no face explodes on that number. To test the total or count the dice, put "
                "brackets round the roll. To multiply, write *"
            )
        return modifier

    def _usual_number(self, spelling: str, dice: Dice | None) -> str:
        """The number that goes without saying, or "" for a df that takes off every miss."""
        kind = self._tabletop.modifiers[spelling]
        is_on_fate = dice and dice.faces[0] < 0 and kind in REROLLS
        needs_faces = dice is None and kind not in KEEPS
        is_compared = self.ahead().startswith(_COMPARING)
        if spelling not in self._tabletop.bare or is_on_fate or needs_faces or is_compared:
            is_contest = kind in (*EXPLOSIONS, *KEEPS) and self._tabletop is RULEBOOK
            if not (is_contest and spelling in self._tabletop.bare):
                self.fail(f"a plain number is missing for {spelling}")
        if kind == "deduct":
            return ""
        return str(dice.faces[-1]) if dice and kind in (*EXPLOSIONS, "count") else "1"

    def _comparison(self) -> tuple[str, int] | None:
        """A comparison of a face with a plain whole number."""
        start, tests = self.at, self._tabletop.face_tests
        comparison = self.take(*tests, inside=True)
        sign = self.take("-") if self._tabletop is RULEBOOK else ""
        if comparison and not _is_decimal(self.ahead()):
            digits = self.take_digits(inside=True)
            if digits:
                return tests[comparison], int(sign + digits)
        self.at = start
        return None

    def _count(self, dice: Dice | None, found: list[Modifier]) -> Modifier | None:
        """A bare comparison, if it counts the dice that pass. Otherwise it tests the total."""
        if not self._tabletop.counts or has(found, "count"):
            return None
        start = self.at
        test, ahead = self._comparison(), self.ahead()
        is_roll = ahead[:1] == "d" and ahead[1:2] in (*DIGITS, "%") and self._tabletop is RULEBOOK
        if test is None or is_roll:
            self.at = start
            return None
        modifier = Modifier("count", faces=(test,))
        if dice and self._tabletop is RULEBOOK and not ahead.startswith(("f", "df")):
            self._check_count(dice._replace(modifiers=(*dice.modifiers, *found)), modifier, start)
        return modifier

    def _check_count(self, dice: Dice, count: Modifier, start: int) -> None:
        """Refuse a count of dice that may as well be meant as a test of their total."""
        roll, test = self.text[:start].strip(), self.text[start : self.at].strip()
        if self._depth > 1:
            roll = re.split(r"[({,]", roll)[-1]
        kept = [each.number for each in dice.modifiers if each.kind in ("kh", "kl")]
        is_one = 1 in kept or (dice.number == 1 and not has(dice.modifiers, *EXPLOSIONS))
        is_face = count.faces[0][1] in dice.faces and _passes_any(dice.faces, count)
        if not self._leads or not (is_one or is_face or has(dice.modifiers, "compound")):
            why = "only the last dice" if not self._leads else "dice, and none can show that number"
            raise Ambiguous(
                f"{test} after dice counts {why}. To test the total, write ({roll}){test}"
            )
        if is_one and self.ahead().startswith(("+", "-", "*", "/")):
            raise Ambiguous(
                f"what follows {test} may change the target or the count. Put the target in "
                "brackets, as in d20>=(10+2), or the test, as in (d20>=10)+2"
            )


def _is_decimal(text: str) -> bool:
    """Whether some text starts with a number that has a decimal point."""
    after = text.removeprefix(leading(DIGITS, text))
    return after[:1] == "." and after[1:2] in DIGITS


def _passes_any(faces: range, modifier: Modifier) -> bool:
    """Whether a face passes the modifier's test. If any does, one of a few does."""
    few = (faces[0], faces[-1], *(number for _, number in modifier.faces))
    return any(modifier.test(face) for face in few if face in faces)
