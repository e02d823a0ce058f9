"""From a game to its figures.

method          picks fractions, floats or sampling
measured        what every method gives, and what counts as a difference
figures         a number with its interval
solved          the figures in fractions or floats
sampled         the figures from sampled games
unshown_rolls   what a choice of a sampled game does not show
"""
