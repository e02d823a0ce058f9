"""2d6 fatigue checks for BASH! Sci-Fi.

A fan-made rule, published as "State of the Commonwealth - Knights-Marshal of the Commonwealth
Update!", on d-infinity.net.
"""

from .baseline import check_chance, roll
from .games import pass_chance, plain_scene, scene
from .heroes import Character
from .policies import habit
from .rules import Rules

__all__ = [
    "Character",
    "Rules",
    "check_chance",
    "habit",
    "pass_chance",
    "plain_scene",
    "roll",
    "scene",
]
