"""Published house rules, each written as a designer would write it."""

from rpgrules.systems import bash_fatigue, fate_marks, fatigue_4e, recharge, tactical_points

__all__ = ["bash_fatigue", "fate_marks", "fatigue_4e", "recharge", "tactical_points"]
