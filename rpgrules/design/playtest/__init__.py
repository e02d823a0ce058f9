"""The verdict on any rule, by restricted play: an option is worth what is lost without it.

asking      `playtest` and its arguments
trial       a game and a goal: best, random, worst and restricted play
options     what each option is worth
luck        how early the result is settled
findings    what is wrong, in words
report      what `playtest` returns; `versions` sets several side by side
page        a report as a `document`, which is written as HTML, Markdown or text
"""
