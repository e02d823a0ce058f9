"""Equations and graphs, with no knowledge of games.

Linear systems are solved exactly by `exact_solve`, which hands each loop to `elimination`; to
proven digits by `float_solve`, with scipy; and as a guess by `rough_solve`, with no library.
"""
