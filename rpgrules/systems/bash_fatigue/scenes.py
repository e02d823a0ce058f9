"""A scene, panel by panel: with fatigue checks, and without them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from rpgrules import Decision, Game, Table, checks, limits
from rpgrules.systems.bash_fatigue.heroes import Character, after_rest
from rpgrules.systems.bash_fatigue.rolls import DOUBLES, TWO_DICE, explode, needed_roll, roll
from rpgrules.systems.bash_fatigue.rules import Rules

_TOP_RANK = 100


class Hero(NamedTuple):
    """What changes in a scene. `fatigue` is the short-term kind."""

    fatigue: int
    hero_points: int


def scene(
    threshold: int | Character,
    rank: int,
    difficulty: int,
    reduction: int = 0,
    hero_points: int = 0,
    quick_recovery: bool = False,
    rules: Rules = Rules(),
) -> Game:
    """A hero who, in each panel, rests or uses one power at any rank up to `rank`.

    `threshold` leaves out short-term fatigue. A `Character` in its place also brings its own
    short-term fatigue, Quick Recovery and rules. The choices are "action" ("rest", "rank 1", ...),
    "doubles" ("keep", "explode") and "Hero Points" (how many). The tallies are "successes", and
    "fatigue": the points gained, with rest not taken off.

    >>> scene(5, rank=3, difficulty=10).best("successes", steps=1).value
    191/216
    """
    sheet = _sheet(threshold, checks.instance("rules", rules, Rules))
    rules, standing = sheet.rules, sheet.threshold - sheet.short_term
    quick = checks.flag("quick_recovery", quick_recovery) or sheet.quick_recovery
    difficulty = checks.whole("difficulty", difficulty, 0)
    uses = {
        f"rank {used}": (used, rules.cost(used, reduction), needed_roll(used, difficulty))
        for used in range(1, checks.whole("rank", rank, 1, _TOP_RANK) + 1)
    }
    actions = ("rest", *uses)

    def panel(hero: Hero, table: Table) -> Hero:
        table.tally("successes", 0)
        table.tally("fatigue", 0)
        fatigue, points = hero
        threshold = _in_reach(standing + fatigue)
        action = table.choose("action", actions, threshold=threshold)
        if action == "rest":
            return Hero(after_rest(fatigue, rules.panel_recovery, quick, rules), points)

        used, cost, needed = uses[action]
        if cost == 0 and rules.free_powers_skip_check:
            threshold = 0
        total, passed = _fatigue_check(table, threshold, used, needed)
        if passed:
            gained = min(rules.fatigue_on_pass, cost)
            if total >= needed:
                table.note("The fatigue check passes, and the power works.")
                table.tally("successes")
            else:
                table.note("The fatigue check passes, but the power falls short.")
        else:
            table.note("The fatigue check fails, and so does the power.")
            useful = min(points, -(-cost // rules.hero_point_relief))
            spent = table.choose("Hero Points", range(useful + 1), cost=cost) if useful else 0
            gained, points = max(cost - spent * rules.hero_point_relief, 0), points - spent
        table.tally("fatigue", gained)
        return Hero(fatigue + gained, points)

    return Game(panel, Hero(sheet.short_term, checks.whole("hero_points", hero_points, 0)))


def _in_reach(threshold: int) -> int:
    """Refuse a runaway threshold. The digits of the exact chances up to it grow as its square."""
    if max(threshold, 0) ** 2 > limits.dice:
        cause = f"A threshold of {threshold:,} is too high to work out"
        remedy = "Fatigue has no ceiling, so ask about a few panels, as with steps=10"
        raise limits.refusal("dice", cause, remedy)
    return threshold


def _fatigue_check(table: Table, threshold: int, rank: int, needed: int) -> tuple[int, bool]:
    """The power's roll, and whether it passes as a fatigue check."""
    total = table.roll(TWO_DICE)
    if face := DOUBLES.get(total):
        if 2 * face < threshold:
            seen = {"face": face, "threshold": threshold, "rank": rank, "needed": needed}
            if table.choose("doubles", ("keep", "explode"), **seen) == "keep":
                return 2 * face, True
        total = explode(table, face, max(threshold, 2 * face), needed)
    return total, total >= threshold


def _sheet(threshold: int | Character, rules: Rules) -> Character:
    """The hero as a `Character`, under the one set of rules that the scene uses."""
    if not isinstance(threshold, Character):
        return Character(rules=replace(rules, base_fatigue=checks.whole("threshold", threshold)))
    if rules == Rules():
        return threshold
    if threshold.rules not in (rules, Rules()):
        raise ValueError("rules differ from the Character's own rules: give them in one place")
    return replace(threshold, rules=rules)


def plain_scene(rank: int, difficulty: int) -> Game:
    """The baseline: a plain BASH! check in every panel, with no fatigue and no energy pool."""
    rank = checks.whole("rank", rank, 1, _TOP_RANK)
    needed = needed_roll(rank, checks.whole("difficulty", difficulty, 0))

    def panel(hero: Hero, table: Table) -> Hero:
        table.tally("successes", int(table.check(roll(), needed)))
        table.tally("fatigue", 0)
        return hero

    return Game(panel, Hero(0, 0))


def habit(rest_at: int | None = None, doubles: str = "keep hits") -> Callable[[Decision], Any]:
    """A simple way to play, for `scene(...).following`: full rank, and Hero Points at once.

    The hero rests while short-term fatigue is `rest_at` or more; with None, never. On low doubles
    they always "keep", always "explode", or "keep hits": keep only dice that already succeed.
    """
    limit = None if rest_at is None else checks.whole("rest_at", rest_at, 1)
    doubles = checks.word("doubles", doubles, ("keep", "explode", "keep hits"))

    def policy(decision: Decision) -> Any:
        if decision.name == "action" and limit and decision.state.fatigue >= limit:
            return "rest"
        if decision.name != "doubles":
            return decision.options[-1]
        if doubles == "keep hits":
            return "keep" if 2 * decision.seen["face"] >= decision.seen["needed"] else "explode"
        return doubles

    return policy
