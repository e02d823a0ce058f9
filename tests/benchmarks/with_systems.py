"""The five systems' games, with the characters of their notebooks."""

from rpgrules import playtest
from rpgrules.systems import bash_fatigue, fate_marks, fatigue_4e, recharge, tactical_points

FIGHTER = [
    recharge.Ability("Commander's Strike", 4, 24),
    recharge.Ability("Brace", 6, 11, "reaction"),
    recharge.Ability("Disarming Attack", 8, 19),
]


def verdict(game, *goal):
    report = playtest(game, *goal)
    report._repr_html_()
    return f"{len(report.findings)} findings"


def scene(threshold, rank, difficulty, panels):
    return bash_fatigue.scene(threshold, rank, difficulty).best("successes", panels).value


def encounter(turns):
    return recharge.encounter(FIGHTER, 15, 4, 0.25).best("value", turns).value


def day(level, rounds, fights):
    return tactical_points.Hero("fighter", level).day(rounds, fights).best("value").value


def adventure(surges, **options):
    return fatigue_4e.adventure(surges, rounds=4, encounters=4, **options).best("actions").value


def career(character, **campaign):
    hero = fate_marks.Character(**character)
    return fate_marks.risk_by_level(hero, fate_marks.Campaign(**campaign), cumulative=True)[20]
