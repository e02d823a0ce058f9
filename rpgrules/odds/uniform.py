"""Like fair dice, whose highest few and whose sets have closed forms that general pools lack."""

import math
from collections.abc import Iterator

from flint import fmpq_poly, fmpz_poly

from rpgrules.common.limits import check_size
from rpgrules.odds.series import Series

# `effort` counts a binomial as this many terms of a polynomial, and so many terms as one outcome,
# since flint multiplies them far faster than Python stores an outcome.
_BINOMIAL_TERMS, _TERMS_PER_OUTCOME = 10, 50


def effort(count: int, sides: int, keep: int) -> tuple[int, int]:
    """The cost of `highest`, as the outcomes and bits of a plain sum that would cost as much."""
    outcomes = keep * (sides - 1) + 1
    if keep < count:
        terms = outcomes + _BINOMIAL_TERMS * (count - keep)
        outcomes += terms * sides * keep // _TERMS_PER_OUTCOME
    return outcomes, count * (sides - 1).bit_length()


def highest(count: int, sides: int, keep: int) -> Series:
    """The sum of the highest `keep` of `count` dice.

    Rolls are grouped by the lowest face kept and by how many dice beat it, never listed.
    """
    check_size("This pool of dice", *effort(count, sides, keep))
    if keep == count or sides == 1:
        return Series(fmpq_poly([1] * sides, sides) ** keep, shift=keep)
    total = fmpz_poly()
    for face in range(1, sides + 1):
        excess = fmpz_poly([0] + [1] * (sides - face)) if keep > 1 else 0
        sums = fmpz_poly()
        for above in reversed(range(keep)):  # Horner's rule in `excess`
            rest = count - above
            lower = range(count - keep + 1)  # how many dice may lie under the face
            ways = sum(math.comb(rest, k) * (face - 1) ** k for k in lower)
            sums = sums * excess + math.comb(count, above) * ways
        total += sums.left_shift((face - 1) * keep)
    return Series(fmpq_poly(total, sides**count), shift=keep)


def sets(count: int, sides: int) -> dict[tuple[int, ...], int]:
    """The sizes of the groups of two or more alike among `count` dice, largest first.

    The faces are interchangeable, so each way to part the dice into groups is counted at once.
    """
    bits = count * (sides - 1).bit_length()
    partings = [1] + [0] * count  # of each number of dice, into at most `groups` groups
    for groups in range(1, min(count, sides) + 1):
        for n in range(groups, count + 1):
            partings[n] += partings[n - groups]
        check_size("This pool", partings[count], bits)

    def parted(left: int, faces: int, largest: int) -> Iterator[tuple[tuple[int, ...], int]]:
        """For dice that show only so many faces, each tuple of sizes and its number of rolls."""
        if left <= faces:
            yield (), math.perm(faces, left)
        for size in range(min(left, largest), 1, -1):
            if size * faces < left:
                return
            ways = 1
            for alike in range(1, min(left // size, faces) + 1):  # groups of this size
                ways *= math.comb(left - (alike - 1) * size, size)
                chosen = ways * math.comb(faces, alike)
                for sizes, rolls in parted(left - alike * size, faces - alike, size - 1):
                    yield (size,) * alike + sizes, chosen * rolls

    return dict(parted(count, sides, count))
