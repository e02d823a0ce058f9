"""A turn and a rest, clause by clause. The numbers are those of docs/systems/fatigue_4e.md."""

from rpgrules import Table

from .rules import Creature, Fatigue, on_offer


def act(who: Creature, start: Fatigue, table: Table) -> tuple[Fatigue, int, bool]:
    """A turn's actions: the fatigue after them, their number, and if they grant combat advantage.

    The boldest option comes first, so that best play acts sooner when that costs nothing.
    """
    usual = on_offer(who, start, extra=False, most=1)
    options = ("take", "skip") if len(usual) > 1 else ("skip",)
    takes = int(table.choose(who.prefix + "standard action", options) == "take")

    # Clause 2: only the points limit extra actions, unless the fix is on.
    after = on_offer(who, usual[takes], extra=True, most=who.rules.most_extra_actions or who.limit)
    safe = sum(not (now.fatigued or who.is_down(now)) for now in after[1:])
    extras = table.choose(who.prefix + "extra actions", range(len(after))[::-1], safe=safe)

    # Clause 8: was it Fatigued already as it took one of them?
    exposed = (takes > 0 and start.fatigued) or (extras > 0 and after[extras - 1].fatigued)
    table.tally(who.prefix + "actions", takes + extras)
    table.tally(who.prefix + "turns begun Fatigued", int(start.fatigued))
    table.tally(who.prefix + "turns granting combat advantage", int(exposed))
    return after[extras], takes + extras, exposed


def save(who: Creature, start: Fatigue, now: Fatigue, table: Table) -> Fatigue:
    """The end of a turn that began at `start`. A save ends Fatigued, and the points stay."""
    if who.is_down(now) or not now.fatigued:
        return now
    if not start.fatigued:  # Clause 4
        table.note("becomes Fatigued, with no save this turn")
        return now
    if who.rules.every_point_blocks_save and now.points > start.points:  # Clause 14
        table.note("gained a point, so no save this turn")
        return now
    target = who.rules.save_target - who.save_bonus  # Clause 3
    if table.check("d20", target) if who.save_chance is None else table.chance(who.save_chance):
        table.note("no longer Fatigued")
        return Fatigue(now.points, False)
    return now


def turn(who: Creature, start: Fatigue, table: Table) -> Fatigue:
    """The usual standard action or none, then any extra ones, then the save."""
    now, _, _ = act(who, start, table)
    return save(who, start, now, table)


def enemy_effect(who: Creature, now: Fatigue, table: Table) -> Fatigue:
    table.note("an enemy's effect deals fatigue")
    return who.gain(now, who.rules.effect_points)  # Clause 11


def rest(
    who: Creature, now: Fatigue, rested: int, spare_surges: int, table: Table, *, extended: bool
) -> tuple[Fatigue, int, int]:
    """After a rest: the fatigue, the points that today's rests have removed, the spare surges."""
    table.note("an extended rest" if extended else "a short rest")
    rules = who.rules

    # Clause 9
    relief = rules.extended_rest_thresholds * who.threshold if extended else rules.short_rest_relief
    relief = min(relief, now.points, rules.rest_cap_thresholds * who.threshold - rested)
    points = now.points - relief

    # Clause 10
    spent, useful = 0, min(spare_surges, (points + rules.surge_relief - 1) // rules.surge_relief)
    if useful and not who.is_down(now):
        spent = table.choose("surges to spend", range(useful, -1, -1), points_left=points)
    points = max(points - spent * rules.surge_relief, 0)

    return Fatigue(points, False), rested + relief, spare_surges - spent  # Clause 19
