"""The components of a large graph, and an order to solve them in. It needs numpy and scipy."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

Places: TypeAlias = NDArray[numpy.int32]


def spans(starts: Places, lengths: Places) -> Places:
    """The ranges with these starts and lengths, one after another."""
    ends = numpy.cumsum(lengths, dtype="i4")
    places = numpy.repeat((starts - (ends - lengths)).astype("i4"), lengths)
    places += numpy.arange(len(places), dtype="i4")
    return places


def runs(keys: NDArray[Any]) -> Iterator[slice]:
    """Where each run of equal keys stands."""
    edges = [0, *(numpy.flatnonzero(numpy.diff(keys)) + 1).tolist(), len(keys)]
    return map(slice, edges, edges[1:])


def levels(starts: Places, targets: Places) -> tuple[Places, Places]:
    """Each state's strongly connected component, and each component's level.

    State n leads to `targets[starts[n]:starts[n + 1]]`. A component that cannot be left has level
    0, and any other leads only to lower levels.
    """
    size = len(starts) - 1
    graph = sparse.csr_array(
        (numpy.ones(len(targets), bool), targets, starts), (size, size), copy=True
    )
    graph.sum_duplicates()
    count, parts = connected_components(graph, connection="strong")
    before, after = numpy.repeat(parts, numpy.diff(graph.indptr)), parts[graph.indices]
    leaves = before != after
    ways_in = after[leaves], before[leaves]
    sources = sparse.csr_array((numpy.ones(len(ways_in[0]), bool), ways_in), (count, count))
    waiting, ways = numpy.bincount(sources.indices, minlength=count), numpy.diff(sources.indptr)
    level, ready, height = numpy.zeros(count, "i4"), numpy.flatnonzero(waiting == 0), 0
    while len(ready):
        level[ready], height = height, height + 1
        freed = sources.indices[spans(sources.indptr[ready], ways[ready])]
        numpy.subtract.at(waiting, freed, 1)
        ready = numpy.unique(freed[waiting[freed] == 0])
    return parts, level
