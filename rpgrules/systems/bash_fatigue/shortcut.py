"""A shortcut: odds take an explosion's chances from its closed form, several times sooner."""

import functools
from collections.abc import Callable

from rpgrules import Decision, Distribution, Game, Table

from .baseline import Explosion, exploded


@functools.lru_cache(maxsize=4096)
def _bands(start: Explosion) -> Distribution:
    face, total, low, high = start
    reach_low, reach_high = map(exploded(total, face).at_least, (low, high))
    chances = {low - 1: 1 - reach_low, low: reach_low - reach_high} | {high: reach_high}
    return Distribution(chances).map(start.band)


def explode_at_once(start: Explosion, table: Table) -> str:
    return str(table.roll(_bands(start)))


class QuickGame(Game):
    """A game with the odds of `quick` and the stories of `full`. The tests hold the two equal."""

    def __init__(self, quick: Game, full: Game) -> None:
        super().__init__(quick.step, quick.start)
        self.full = full
        self.play, self.replay = full.play, full.replay  # type: ignore[method-assign]

    def following(self, policy: Callable[[Decision], object]) -> Game:
        return QuickGame(super().following(policy), self.full.following(policy))
