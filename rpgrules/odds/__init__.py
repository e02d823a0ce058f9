"""Exact distributions, endless tails and dice notation.

Each module imports only those before it:

    faces, rounding, syntax, wording    what faces and notation are
    base, distribution, uniform         odds with a last outcome
    tails, endless, series              odds without one
    mixing                              rolls made from rolls
    dealing, endless_pools, pools       several dice or cards at once
    modifiers, notation                 the odds of notation
    composing                           what users call to make rolls from rolls

A die's own methods take notation and give endless odds, which are built from dice. So `base` only
says what it needs, as `Composer`, and is handed it here.
"""

from rpgrules.odds import composing
from rpgrules.odds.base import Odds

Odds._composer = composing
