"""Runs a user's unchanged step on many states at once. Users never see or set any of it.

The step is run on one state with `Lane`s in place of its whole numbers. They write down the
arithmetic done on them, and each test that decided the way taken. That trace holds for every state
and roll that passes the same tests, so the traces of a rule make a tree that numpy can follow.

A plain run defines the answer. A trace is kept only if all the code that it ran passed the screen,
and it did just what a plain run did. Whatever has no trace is handed back, to be run plainly.

    forms          a value as its whole numbers, and the form that they go in
    lanes          the stand-in for an int
    lane_safety    which code could tell a lane from an int
    plain_runs     one way through a step, on ordinary numbers
    traces         the same way again, on lanes
    tree           the traces of a rule, followed by arrays
    store          many states as columns of numbers
    every_way      every way through the steps of a batch
    looking_ahead  states that no walk has come to yet
"""
