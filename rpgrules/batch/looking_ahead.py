"""States that no walk has come to yet: to count them, or to fill a batch."""

import numpy as np

from rpgrules.batch.store import Store
from rpgrules.batch.traces import Ints, Leaf
from rpgrules.batch.tree import Batch, Tree, grouped
from rpgrules.rule.words import State

_BEAM = 2**16  # states that a quick search goes on from


def count_states(tree: Tree, frontier: list[State], moves: int, enough: int) -> int:
    """How many states a quick search finds within some moves of these. It stops at `enough`.

    It takes a few ways at random from each of the newest states, for as long as most are new.
    """
    store, dice, tree.real = Store(), np.random.default_rng(0), None
    ids = store.add_states(frontier)[0]
    for _ in range(moves):
        tries, before, found = np.resize(ids, min(8 * len(ids), _BEAM)), store.count, []
        for _, some in grouped(store.layout_of[tries]):
            waiting = (
                [] if store.is_end(tries[some[0]]) else [*tree.enter(store.batch(tries[some]))]
            )
            while waiting:
                node, rows = waiting.pop()
                if node and type(node.event) is Leaf:
                    found.append(rows.results(node.event))
                elif node:
                    places = dice.integers(len(node.event.fork.answers), size=len(rows))
                    waiting += tree.answer(node, rows, places)
        if found:
            store.add(found)
        ids = dice.permutation(np.arange(before, store.count))
        if store.count > enough or len(ids) < len(tries) // 8 + 2:
            break
    return store.count


def guesses(store: Store, recent: Ints, count: int) -> Ints:
    """About `count` states that carry on from some recent ones, along the number that moves.

    Where a game is a long thin chain, too few states are known at a time to fill a batch.
    """
    found = []
    for _, some in grouped(store.layout_of[recent]):
        form, columns = store.batch(recent[some])
        if store.is_end(recent[some[0]]) or not len(columns) or len(some) < 4:
            continue
        older, newer = np.array_split(columns, 2, axis=1)
        share = count * len(some) // len(recent)
        shifts = newer - older[:, : newer.shape[1]]
        if (shifts == shifts[:, :1]).all():  # the same pattern again, which may be on a slant
            times = np.arange(1, share // newer.shape[1] + 1).repeat(newer.shape[1])
            again = np.tile(newer, share // newer.shape[1]) + shifts[:, :1] * times
            found.append(Batch(form, again))
            continue
        moved = np.array([newer.max(1) - older.max(1), older.min(1) - newer.min(1)])
        axis = int(moved.max(0).argmax())
        stride = int(np.gcd.reduce(columns[axis] - columns[axis, 0]))
        signs = [sign for sign, by in zip((1, -1), moved[:, axis], strict=True) if by > 0]
        for sign in signs:
            ranked = columns[:, np.argsort(-sign * columns[axis])]
            others = np.delete(ranked, axis, axis=0)
            tips = np.unique(others, axis=1, return_index=True)[1] if len(others) else [0]
            length = share // len(tips) // len(signs)
            lines = ranked[:, tips].repeat(length, axis=1)
            lines[axis] += np.tile(
                np.arange(1, length + 1, dtype=np.int64) * sign * stride, len(tips)
            )
            found.append(Batch(form, lines))
    return store.add(found)[0] if found else recent[:0]
