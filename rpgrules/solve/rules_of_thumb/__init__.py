"""Rules of thumb: a card with a few lines of advice, found in floats and valued exactly.

finding        the way in: picks an examiner, and runs the search
lines          a line, and what it can ask about
topics         the cases of each decision, where a line applies, and how a card reads
search         the search for a card, which is the same for every game
examiner       what the search asks of a game. There are three that answer:
trials         plays each card out in a game with no secrets
mistakes       counts a card's mistakes in a sample, where that game is large
mixed_trials   plays each card out in a game with secrets
"""
