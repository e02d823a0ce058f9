"""Errors for an outcome or a face that is written wrongly."""

from collections.abc import Collection, Sized

from rpgrules.common.exact import is_number
from rpgrules.common.outcomes import NEVER, End, clash, named_parts, parts
from rpgrules.common.spelling import likely_meant, spelling
from rpgrules.common.text import brief
from rpgrules.odds.faces import Icons, Outcome, each_face


def check_alike(outcome: Outcome, firsts: dict[Outcome, Outcome]) -> None:
    """Refuse an outcome that equals one of the `firsts`, but stands for something else."""
    first = firsts.setdefault(outcome, outcome)
    if first is not outcome:
        named = named_parts(first)
        cause = clash(named, named_parts(outcome))
        if cause:
            raise ValueError(cause)
        firsts[outcome] = first if named else outcome


def _is_compound(value: Outcome) -> bool:
    return (isinstance(value, Sized | Icons) and not isinstance(value, str)) or any(parts(value))


def _mistake(asked: Outcome, known: Collection[Outcome], pick_a_part: str) -> str:
    """What to write instead, if `asked` is not among `known` only by how it is written; or ""."""
    ordinary = [each for each in known if type(each) is not End and each is not NEVER]
    if ordinary and is_number(asked) and all(map(_is_compound, ordinary)):
        return f"They are like {brief(ordinary[0])}: {pick_a_part}"
    for each in ordinary if isinstance(asked, str) else ():
        inside = dict(each._counts) if isinstance(each, Icons) else dict(parts(each)).values()
        if any(isinstance(x, str) and spelling(x) == spelling(asked) for x in inside):
            return f"It is only a part of {brief(each)}: {pick_a_part}"
    return ""


def check_outcome(asked: Outcome, known: Collection[Outcome]) -> None:
    """Refuse to give 0 as the chance of an outcome that is only written wrongly."""
    meant, numeric = likely_meant(asked, known), all(map(is_number, known))
    if meant:
        remedy = (
            f"Did you mean {brief(meant[0])}? If it is written as you meant, and just cannot "
            f"happen here, ask get({brief(asked)}, 0) in place of chance({brief(asked)})"
        )
    elif numeric and isinstance(asked, str) and any(map(str.isdigit, asked)):
        remedy = "The outcomes are numbers: ask for one, or for at_least(n) or at_most(n)"
    elif numeric and type(asked) is not End and _is_compound(asked):
        remedy = "For any of several outcomes, ask map(lambda x: x in these).chance(True)"
    else:
        remedy = _mistake(asked, known, "make numbers of them with map(f) or then(f)")
    if remedy:
        raise ValueError(f"{brief(asked)} is not among the outcomes. {remedy}")


def check_faces(faces: object, known: Collection[Outcome], complete: bool = True) -> None:
    """Refuse faces that are only written wrongly, such as "1" for 1.

    What is left of a deck is not `complete`: its last "ace" may have been drawn.
    """
    if callable(faces) or isinstance(faces, range):
        return
    one_card = isinstance(faces, tuple) and not any(isinstance(part, tuple) for part in faces)
    one_card = one_card and any(isinstance(face, tuple) for face in known)
    for face in [faces] if one_card else each_face(faces):
        if face in known:
            continue
        meant = likely_meant(face, known)
        is_text = isinstance(face, str) and (complete or any(map(str.isdigit, face)))
        if meant:
            remedy = (
                f"Did you mean {brief(meant[0])}? If it is written as you meant, and just cannot "
                f"show here, give a test: lambda face: face == {brief(face)}"
            )
        elif is_text and len(known) and all(map(is_number, known)):
            remedy = (
                "The faces are numbers. Give a list, such as [5, 6], or a test, such as "
                "lambda face: face >= 5"
            )
        else:
            remedy = _mistake(face, known, "give a test of the face")
        if remedy:
            raise ValueError(f"{brief(face)} is not among the faces. {remedy}")
