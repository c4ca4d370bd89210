"""Dependency graphs, given as each node's direct dependencies. One that is not itself a node is ignored."""

import graphlib
from collections.abc import Iterable, Mapping

Graph = Mapping[str, Iterable[str]]


def cycle(graph: Graph) -> list[str]:
    """Find a ring in which each node depends on the next, and the last is the first again. Empty if there is none."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def levels(graph: Graph) -> list[list[str]]:
    """Group the nodes into levels that depend only on earlier ones. The graph must have no cycle.

    Within a level, nodes keep the graph's own order.
    """
    place = {node: at for at, node in enumerate(graph)}
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for node, needs in graph.items():
        sorter.add(node, *(needed for needed in needs if needed in place))
    sorter.prepare()
    found = []
    while ready := sorted(sorter.get_ready(), key=place.__getitem__):
        found.append(ready)
        sorter.done(*ready)
    return found
