"""Exact distributions, endless tails and dice notation."""
