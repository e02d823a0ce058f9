"""Games played with dice, and not solved.

stories, path_table          one playthrough, and the ways through one step
samples                      many games, as a `crowd` that plays `one_turn` at a time
dice, open_choices           their dice and their open choices
sample_totals                how they went
intervals, estimates         what a sample says of the true figures
learning                     play that is learnt from samples
"""
