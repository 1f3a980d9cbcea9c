"""This module chooses the edges that a simplified map shows, so that it stays connected."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from bamstudio.explore.process_map.figures import Edge, ProcessMap

MAX_OPTIONAL = 300
"""No drawing has more edges than this, beyond those that keep it connected."""
_FEW_EDGES = 16
_USUAL_PER_ACTIVITY = 2.2
_RARE_SHARE = 0.03


class Paths:
    """This sorts a map's edges into those that are always shown, and the optional rest."""

    def __init__(self, process_map: ProcessMap) -> None:
        edges = process_map.edges
        from_start = list(_tree(edges, is_forwards=True))
        to_end = _tree(edges, is_forwards=False, preferred=set(from_start))
        busiest_exits = {edge.source: edge for edge in reversed(edges) if edge.source != edge.target}
        needed = {*to_end, *busiest_exits.values()}.difference(from_start)
        self.needed = [*from_start, *(edge for edge in edges if edge in needed)]
        """These lead from the start to each activity, and from there on to the end if any case got there."""
        needed.update(from_start)
        self.optional = [edge for edge in edges if edge not in needed][:MAX_OPTIONAL]
        """These are the other edges, with the most frequent first."""
        room = round(_USUAL_PER_ACTIVITY * len(process_map.activities)) - len(self.needed)
        common = sum(edge.occurrences >= _RARE_SHARE * process_map.totals.cases for edge in self.optional)
        self.usual = len(self.optional) if len(edges) <= _FEW_EDGES else max(0, min(common, room))
        """This is how many optional edges a map shows at first."""

    def shown(self, optional: int | None = None) -> list[Edge]:
        return [*self.needed, *self.optional[: self.usual if optional is None else optional]]


def _tree(edges: Sequence[Edge], is_forwards: bool, preferred: Collection[Edge] = ()) -> Iterator[Edge]:
    """Yield edges that reach each activity from the start, or from the end, always taking the most frequent next."""
    leaving: dict[str | None, list[tuple[int, bool, int, str]]] = defaultdict(list)
    for rank, edge in enumerate(edges):
        near, far = (edge.source, edge.target) if is_forwards else (edge.target, edge.source)
        if far is not None:
            leaving[near].append((-edge.occurrences, edge not in preferred, rank, far))
    reached, frontier = set[str](), sorted(leaving[None])
    while frontier:
        *_, rank, far = heapq.heappop(frontier)
        if far not in reached:
            reached.add(far)
            yield edges[rank]
            for entry in leaving[far]:
                heapq.heappush(frontier, entry)
