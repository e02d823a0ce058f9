"""From a game to its figures. In the order to read them:

method          picks fractions, floats or sampling
ways_to_play    best play, random play, and play without an option or always with it
figures         a number with its interval
measured        what each way to play gets and loses, and what counts as a difference
solved          one way to play, in fractions or floats
sampled         one way to play, from sampled games; `unshown_rolls` looks for secrets in it
worths          what each option is worth, from the losses of two ways to play
"""
