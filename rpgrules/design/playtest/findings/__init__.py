"""From figures to findings. Each check says when its finding is made, and how it reads.

verdict            runs the checks that apply, and ranks what they find
finding            a flaw, and a remark that may not be one
endless_play       loops that pay, and games that stall
results            results that are foregone, too easy, too hard, or come in a burst
sure_checks        rolls against a target that cannot fail or cannot succeed
options            options that are always right, never needed, or all the same
goal_blind_spots   what only follows from the goal, and what the goal ignores
"""
