"""Best play: for some steps or up to the end, and the plan that says what to do.

A model and one of the `goals` make an `mdp`, whose one move is in `backup`. `methods` picks what
solves it, and `best_play` makes the solution into a policy.
"""
