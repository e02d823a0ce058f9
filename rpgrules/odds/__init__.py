"""Exact distributions, endless tails, pools and dice notation.

The mathematics and the dice language work on bare odds: a dict of weights, or a `Series`. What
users hold is built on top of both, so its methods can take notation. Each module imports only
those before it:

    faces, outcome_errors             faces, and slips in naming them
    float_accuracy                    care with floats
    series, arithmetic                bare odds
    uniform, dealing, keeping         bare odds of several dice or cards at once
    language                          from notation to bare odds
    base, tails, derived_tails        the questions that odds answer
    distribution, pools               what users hold
    notation, pasted                  what users call
"""
