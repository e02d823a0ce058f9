"""The dice language of rulebooks, Roll20, Foundry and Avrae: from text to a tree, and to its odds.

Each module imports only those before it:

    tree, wording                   what a roll means, and that in words
    modifiers, evaluation           its bare odds
    tabletops, scanner, parser      how it is written on each tabletop
    which_tabletop                  which tabletop to go by
"""
