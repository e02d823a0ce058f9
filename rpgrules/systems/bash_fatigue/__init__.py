"""2d6 fatigue checks for BASH! Sci-Fi.

A fan-made rule, published as "State of the Commonwealth - Knights-Marshal of the Commonwealth
Update!", on d-infinity.net.
"""

from rpgrules.systems.bash_fatigue._heroes import Character, Rules
from rpgrules.systems.bash_fatigue._rolls import check_chance, pass_chance, roll
from rpgrules.systems.bash_fatigue._scenes import habit, plain_scene, scene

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
