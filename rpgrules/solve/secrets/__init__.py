"""Best play where a side does not know all that has happened, and may have to mix.

sequence_form   a game of two sides as a table of payoffs, and each side's best reply
minimax         best play in one such game, by `simplex`, or by scipy in `large_linear_program`
stages          each turn as such a game, where the sides see the state
unrolled        all of play as one such game, where they see only what they are shown
loops           the values of stages that lead back to each other
equilibrium     best play in every stage, and the proof of its value
mixed_play      that play as a policy
mixed_advice    that play as advice
"""
