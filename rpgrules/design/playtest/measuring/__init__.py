"""From a game to its figures. In the order to read them:

method          picks fractions, floats or sampling
ways_to_play    best play, random play, and play without an option or always with it
figures         a number with its interval
measured        what each way to play gets and loses, and what counts as a difference
solved          those figures in fractions or floats, with how games go in `solved_outcomes`
sampled         the same from sampled games, with `sampled_outcomes`
worths          what each option is worth, from the losses of two ways to play

Three more serve one purpose each:

unshown_rolls   looks for secrets in a rule that is sampled
checks_made     counts the checks that best play makes
paying_loop     traces a loop that pays without limit
"""
