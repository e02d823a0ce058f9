"""The care that distributions in floats need, so that they keep six digits or say otherwise."""

from rpgrules.common.exact import SMALLEST, Number
from rpgrules.common.tracebacks import warn

_NOISE = 1e-12
"""The share of a sum of floats that rounding can account for, after thousands of steps."""
_SIX_DIGITS = 1e6
"""A mean keeps the digits that are promised while it is this many times its noise."""
_UNSEEN = 1e-9
"""An error this small matters to no game, so a mean of exactly 0 need not warn."""


def reaches(q: Number, below: float, above: float) -> bool:
    """Whether the chance `below` is at least `q`, where `above` is the rest.

    The smaller side is compared, since it has more digits to spare. A tie survives rounding.
    """
    if 2 * q <= 1:
        return bool(below >= float(q) * (1 - _NOISE))
    return bool(above <= float(1 - q) * (1 + _NOISE))


def check_mean(mean: float, size: float) -> float:
    """A mean of outcomes whose own mean size is `size`. Opposite signs can cancel its digits."""
    noise = _NOISE * size
    if abs(mean) < _SIX_DIGITS * noise and noise > _UNSEEN:
        warn(
            f"Outcomes above and below 0 nearly cancel, so in floats this mean may be off by "
            f"{noise:.0e}. Use exact=True."
        )
    return 0.0 if abs(mean) < noise else mean


def check_share(chance: float) -> None:
    """Refuse to divide by a chance that floats no longer hold."""
    if chance < SMALLEST:
        raise ValueError("The chance of these outcomes is too small for floats. Use exact=True")
