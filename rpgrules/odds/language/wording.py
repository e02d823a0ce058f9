"""How notation was read, in words."""

from rpgrules.odds.language.tree import Apply, Dice, Group, Modifier, Node, has

_TESTS = {
    ">=": "{} or more",
    "<=": "{} or less",
    ">": "more than {}",
    "<": "less than {}",
    "=": "{}",
    "!=": "anything but {}",
}
_MODIFIERS = {
    "kh": "keep the highest {}",
    "kl": "keep the lowest {}",
    "dh": "drop the highest {}",
    "dl": "drop the lowest {}",
    "ro": "reroll once on {}",
    "rr": "reroll until it is not {}",
    "explode": "add another die on every {}",
    "once": "add another die, once only, on {}",
    "compound": "roll again and add to the same die on every {}",
    "penetrate": "add another die, less 1, on every {}",
    "min": "raise each die to at least {}",
    "max": "lower each die to at most {}",
    "count": "count those that show {}",
    "fail": "take one off for each that shows {}",
    "deduct": "count as -1 each that shows {}",
    "miss": "take one off for each of the others",
    "negate": "subtract, instead of adding, each that shows {}",
    "only": "keep those that show {}",
    "without": "drop those that show {}",
}
_FUNCTIONS = {
    "-": "minus {}",
    "floor": "{}, rounded down",
    "ceil": "{}, rounded up",
    "round": "{}, rounded to the nearest, a half going up",
    "cut": "{}, cut to a whole number",
    "%": "the remainder of {} divided by {}",
    "abs": "the size of {}, ignoring its sign",
    "*": "{} times {}",
    "/": "{} divided by {}",
}


def in_words(node: Node) -> str:
    """What a tree means, as a sentence without its capital letter or its full stop."""
    if isinstance(node, int):
        return str(node)
    if isinstance(node, Dice):
        noun = "die" if node.number == 1 else "dice"
        kind = f"Fate {noun}" if node.faces[0] < 0 else f"{noun} of {node.faces[-1]} sides"
        if node.faces[0] == 0:
            kind = f"tens {noun} (0, 10 and so on to 90)"
        return _steps(f"roll {_part(node.number)} {kind}", node.modifiers, node.number != 1)
    if isinstance(node, Group):
        items = listed(list(map(_part, node.items)), "and")
        if not node.each_die:
            return _steps(f"take {items}", node.modifiers, len(node.items) > 1)
        each = ", with any bonus added to each" if has(node.modifiers, "count") else ""
        return _steps(f"take the separate dice of {items}{each}", node.modifiers, True)
    if node.name == "inline":
        return in_words(node.arguments[0])
    parts = list(map(_part, node.arguments))
    if node.name == "+" and isinstance(node.arguments[0], Dice):  # the usual roll, with no brackets
        first, others = in_words(node.arguments[0]), parts[1:]
        steps = (f"add {part}".replace("add minus", "subtract") for part in others)
        return f"{first}, then {listed(list(steps), 'and')}"
    if node.name == "+":
        return " plus ".join(parts).replace("plus minus", "minus")
    if node.name in ("min", "max"):
        return f"the {'highest' if node.name == 'max' else 'lowest'} of {listed(parts, 'and')}"
    if node.name in _TESTS:
        return f"1 if {parts[0]} comes to {_TESTS[node.name].format(parts[1])}, else 0"
    if node.name in ("floor", "ceil", "round", "cut"):
        parts = [in_words(node.arguments[0])]
    return _FUNCTIONS[node.name].format(*parts)


def listed(items: list[str], last: str) -> str:
    """With commas between, and the word `last` before the last."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _part(node: Node) -> str:
    bare = isinstance(node, int) or (isinstance(node, Apply) and node.name == "-")
    return in_words(node) if bare else f"({in_words(node)})"


def _steps(first: str, modifiers: tuple[Modifier, ...], several: bool) -> str:
    steps = list(map(modifier_in_words, modifiers))
    is_one = bool(modifiers) and modifiers[-1][:2] in (("kh", 1), ("kl", 1))
    if several and not is_one and not has(modifiers, "count"):
        steps.append("and add them up")
    return ", ".join([first, *steps])


def modifier_in_words(modifier: Modifier) -> str:
    faces = [
        ("an even number", "an odd number")[n] if test == "parity" else _TESTS[test].format(n)
        for test, n in modifier.faces
    ]
    words = _MODIFIERS[modifier.kind].format(listed(faces, "or") or modifier.number)
    times = "once" if modifier.most == 1 else f"{modifier.most} times"
    return words if modifier.most is None else f"{words} (at most {times} in the whole roll)"
