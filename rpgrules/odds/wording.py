"""How notation was read, in words."""

from rpgrules.odds.syntax import Apply, Dice, Group, Modifier, Node

_TESTS = {
    ">=": "{} or more",
    "<=": "{} or less",
    ">": "more than {}",
    "<": "less than {}",
    "=": "{}",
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
    "fail": "take one off for each {}",
}
_FUNCTIONS = {
    "-": "minus {}",
    "floor": "{}, rounded down",
    "ceil": "{}, rounded up",
    "round": "{}, rounded to the nearest, a half going up",
    "abs": "the size of {}, ignoring its sign",
    "*": "{} times {}",
    "/": "{} divided by {}",
}


def in_words(node: Node) -> str:
    """
    >>> from rpgrules.odds.syntax import Parser
    >>> in_words(Parser("4d6kh3+1").tree)
    '(roll 4 dice of 6 sides, keep the highest 3, and add them up) plus 1'
    """
    if isinstance(node, int):
        return str(node)
    if isinstance(node, Dice):
        noun = "die" if node.number == 1 else "dice"
        kind = f"Fate {noun}" if node.faces[0] < 0 else f"{noun} of {node.faces[-1]} sides"
        return _steps(f"roll {_part(node.number)} {kind}", node.modifiers, node.number != 1)
    if isinstance(node, Group):
        return _steps(f"take {' and '.join(map(_part, node.items))}", node.modifiers, True)
    parts = list(map(_part, node.arguments))
    if node.name == "+":
        return " plus ".join(parts).replace("plus minus", "minus")
    if node.name in ("min", "max"):
        return f"the {'highest' if node.name == 'max' else 'lowest'} of {' and '.join(parts)}"
    if node.name in _TESTS:
        return f"1 if {parts[0]} comes to {_TESTS[node.name].format(parts[1])}, else 0"
    return _FUNCTIONS[node.name].format(*parts)


def _part(node: Node) -> str:
    bare = isinstance(node, int) or (isinstance(node, Apply) and node.name == "-")
    return in_words(node) if bare else f"({in_words(node)})"


def _steps(first: str, modifiers: tuple[Modifier, ...], several: bool) -> str:
    steps = [_MODIFIERS[m.kind].format(_TESTS[m.comparison].format(m.number)) for m in modifiers]
    if several and not any(modifier.kind == "count" for modifier in modifiers):
        steps.append("and add them up")
    return ", ".join([first, *steps])
