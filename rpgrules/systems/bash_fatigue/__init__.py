"""2d6 fatigue checks for BASH! Sci-Fi.

A fan-made rule, published as "State of the Commonwealth - Knights-Marshal of the Commonwealth
Update!", on d-infinity.net.
"""

from rpgrules.systems.bash_fatigue.heroes import Character
from rpgrules.systems.bash_fatigue.rolls import check_chance, pass_chance, roll
from rpgrules.systems.bash_fatigue.rules import Rules
from rpgrules.systems.bash_fatigue.scenes import habit, plain_scene, scene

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
