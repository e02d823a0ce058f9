"""The states of many simulated games that are all at the same turn."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rpgrules.batch import forms
from rpgrules.batch.traces import Ints
from rpgrules.batch.tree import Batch
from rpgrules.rule.words import State


class Crowd:
    """Some are `packed` as arrays, by form, and the others `loose`. Each has its game's number."""

    def __init__(self, loose: list[tuple[int, State]] | None = None) -> None:
        self.packed: dict[forms.Form, list[tuple[Ints, Ints]]] = defaultdict(list)
        self.loose = loose or []

    def __len__(self) -> int:
        return len(self.loose) + sum(len(g) for parts in self.packed.values() for g, _ in parts)

    @classmethod
    def at_start(cls, games: Ints, start: State) -> "Crowd":
        crowd, found = cls(), list[int]()
        form = forms.split(start, found)
        crowd.packed[form].append((games, np.array(found, np.int64)[:, None].repeat(len(games), 1)))
        return crowd

    def pack(self) -> None:
        by_form: dict[forms.Form, list[list[int]]] = defaultdict(list)
        for game, state in self.loose:
            row = [game]
            by_form[forms.split(state, row)].append(row)
        self.loose = []
        for form, rows in by_form.items():
            table = np.array(rows, np.int64).T
            self.packed[form].append((table[0], table[1:]))

    def batches(self) -> Iterator[tuple[Ints, Batch]]:
        """Hand over the arrays, with the game of each row."""
        while self.packed:
            form, parts = self.packed.popitem()
            games, columns = zip(*parts, strict=True)
            yield np.concatenate(games), Batch(form, np.concatenate(columns, axis=1))

    def pop(self, place: int) -> tuple[int, State]:
        """Take one game out."""
        for form, parts in self.packed.items():
            for n, (games, columns) in enumerate(parts):
                if place < len(games):
                    parts[n] = np.delete(games, place), np.delete(columns, place, axis=1)
                    return int(games[place]), Batch(form, columns).states([place])[0]
                place -= len(games)
        return self.loose.pop(place)

    def unpack(self) -> None:
        for games, batch in self.batches():
            self.loose += zip(games.tolist(), batch.states(slice(None)), strict=True)
