"""Rules of thumb: a card with a few lines of advice, found in floats and valued exactly.

best_card           the way in: picks an examiner, and runs the search
advice_lines        a line, and what it can ask about
decision_cases      the cases of each decision, where a line applies, and how a card reads
search              the search for a card, which is the same for every game
card_scoring        what the search asks of a game. There are three examiners that answer:
scored_in_play      plays each card out in a game with no secrets
scored_by_sample    counts a card's mistakes in a sample, where that game is large
scored_with_secrets plays each card out in a game with secrets
"""
