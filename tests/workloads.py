"""Five rules that the tests check and the benchmark times."""

from rpgrules import End, Game


def attempt(fatigue, table):
    if table.check("2d6", fatigue):
        table.tally("successes")
        return fatigue
    return fatigue + 3


def spiral():
    def step(fatigue, table):
        return fatigue - 1 if fatigue >= 9 else attempt(fatigue, table)

    return Game(step, 5)


def pacing(must_rest=13):
    """No roll of 2d6 reaches 13, so the player rests from there on. None lifts that."""

    def step(fatigue, table):
        if (must_rest and fatigue >= must_rest) or table.choose("do", ("rest", "try")) == "rest":
            return max(fatigue - 1, 5)
        return attempt(fatigue, table)

    return Game(step, 5)


def marks(full, uneven=False, exact=True):
    def step(state, table):
        hp, marks = state
        if table.chance(0.25):
            return min(hp + table.roll("1d8"), full), marks
        damage = table.roll("2d6")
        dc = (10 if hp else 15) + uneven * marks
        if (uneven and damage == 12) or (damage > hp and not table.check("d20+2", dc)):
            marks += 1
        return End("dead") if marks == 8 else (max(hp - damage, 0), marks)

    return Game(step, (full, 0), exact)


def pig(goal, sides=6, exact=True):
    """Two-player Pig. With two sides it is Piglet, in which heads is worth a point."""

    def step(state, table):
        first, mine, theirs, turn = state
        if table.choose("first" if first else "second", ("roll", "hold")) == "hold":
            return not first, theirs, mine + turn, 0
        roll = table.roll(die)
        if roll == 1:
            return not first, theirs, mine, 0
        turn += roll if sides > 2 else 1
        return (
            End("first" if first else "second")
            if mine + turn >= goal
            else (first, mine, theirs, turn)
        )

    die = f"d{sides}"
    return Game(step, (True, 0, 0, 0), exact)
