"""From a verdict to a page, for a designer with no mathematics.

report             what `playtest` returns for one rule, and the order of its page
versions           what it returns for several

The parts of the page, from the top:

summary            the title and the opening sentences
terms              the goal, who decides what, and how the figures were got
findings_section   the findings and remarks
how_games_go       endings, lengths, tallies, luck and a story
options_section    each option's worth, and how to play
numbers_to_turn    what the values in `vary` do
cannot_judge       what the page cannot judge, and what it left out
"""
