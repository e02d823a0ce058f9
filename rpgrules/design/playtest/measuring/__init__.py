"""From a game to its figures.

method          picks fractions, floats or sampling
worths          what each option is worth, from the losses of two ways to play
ways_to_play    best play, random play, and play without an option or always with it
measured        what each way to play gets and loses, and what counts as a difference
solved          one way to play, in fractions or floats
sampled         one way to play, from sampled games
unshown_rolls   what a choice of a sampled game does not show
figures         a number with its interval
"""
