"""From a verdict to a page, for a designer with no mathematics.

report             what `playtest` returns for one rule, and the order of its page
versions           what it returns for several
summary            the opening sentences, the terms, and what the page cannot judge
findings_section   the findings and remarks
how_games_go       endings, lengths, tallies, luck and a story
choices            each option's worth, and how to play
numbers_to_turn    what the values in `vary` do
"""
