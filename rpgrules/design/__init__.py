"""Trying many settings of any function."""
