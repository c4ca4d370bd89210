"""Dependency graphs, given as each node's direct dependencies. One that is not itself a node is ignored."""

import graphlib
from collections.abc import Iterable, Mapping

Graph = Mapping[str, Iterable[str]]


def cycle(graph: Graph) -> list[str]:
    """A ring in which each node depends on the next, and the last is the first again; or nothing."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def levels(graph: Graph) -> list[list[str]]:
    """Each level depends only on earlier ones, and keeps the graph's own order. The graph must have no cycle."""
    place = {node: at for at, node in enumerate(graph)}
    sorter = graphlib.TopologicalSorter(
        {node: [each for each in needs if each in place] for node, needs in graph.items()}
    )
    sorter.prepare()
    found = []
    while ready := sorted(sorter.get_ready(), key=place.__getitem__):
        found.append(ready)
        sorter.done(*ready)
    return found
