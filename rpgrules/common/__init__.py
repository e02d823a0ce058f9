"""Exact numbers, text, argument checks, limits and progress, for every other folder."""
