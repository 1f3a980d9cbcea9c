"""This module gives each node of the flow its home: the place that it has unless someone moves it or needs its room."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple, TypeVar

import networkx as nx
from PySide6.QtGui import QFont

from bamstudio.flow.chains import auxiliary_chains
from bamstudio.flow.layering import columns
from bamstudio.flow.layout import LayoutEdge, lay_out
from bamstudio.flow.shapes import Box, Point, Size
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.arrangement import Arrangement, node_keys
from bamstudio.project.loading import Project
from bamstudio.ui.flow.bands import Band, Side
from bamstudio.ui.flow.contents import Contents, Link, Node, Pair
from bamstudio.ui.flow.lettering import lettering_for
from bamstudio.ui.flow.marks import Ghosts
from bamstudio.ui.flow.placing import nearest_free, place_for

_Held = TypeVar("_Held")
_NO_ARRANGEMENT, _NO_GHOSTS = Arrangement(), Ghosts()


class Track(NamedTuple):
    """A track is the way that the layout keeps free for a link. It is of use while the link's ends are at home."""

    source: Box
    target: Box | None
    """This is None if the link leaves its band."""
    points: list[Point]


class Picture:
    """A picture holds what the flow shows, and the home of each node within its band. Any thread can build one.

    Given an earlier picture of the same model, nodes keep their homes. Only new ones are placed, and a context's key
    when its first event takes its column.
    """

    def __init__(
        self,
        project: Project,
        elements: set[Element] | None,
        font: QFont,
        *,
        arrangement: Arrangement = _NO_ARRANGEMENT,
        earlier: "Picture | None" = None,
        unfolded: Collection[str] = (),
        refold: bool = False,
        ghosts: Ghosts = _NO_GHOSTS,
    ) -> None:
        self.project, self.arrangement, self.lettering = project, arrangement, lettering_for(font)
        self.keys = node_keys(project.model.elements)
        earlier = earlier if earlier and self.is_of_same_model(earlier) else None
        self.renamed = self._renamed_since(earlier) if earlier else {}
        """This maps the keys that nodes and bands had in the earlier picture to their new ones, where they differ."""
        self.homes: dict[str, Box] = {}
        """This includes the homes of nodes that are gone, to which an undo may bring them back."""
        self.tracks: dict[Pair, Track] = {}
        self.origins: dict[str, Point] = {}
        """This has the home of each band's origin, from the first time that it is shown."""
        self.laid_out: dict[str, Box] = {}
        """This has the nodes' boxes as the layout gave them. Any other box may stand in the way of a track."""
        self._folded: set[str] = set()
        if earlier:
            self._inherit(earlier)
        was_folded = self._folded
        self._gather(elements, ghosts, unfolded, folds_all=refold or earlier is None)
        known = {self.renamed.get(key, key) for key in earlier.contents.nodes} if earlier else set()
        for key in self._first_linked_backwards(earlier, known) if earlier else ():
            known.remove(key)
            del self.homes[key]
        # Folding or unfolding a chain changes too much of its band to keep the rest of it still.
        self._place(known, reshaped=self._folded ^ was_folded)

    def is_of_same_model(self, other: "Picture") -> bool:
        return self.project.model.path == other.project.model.path

    def chain_of(self, element: Element) -> str | None:
        """Return the key of the auxiliary chain that an element belongs to, whether that is folded or not."""
        return self._chain_keys.get(element)

    def size_of(self, node: Node) -> Size:
        return self.lettering.node_width, node.text.height

    def _renamed_since(self, earlier: "Picture") -> dict[str, str]:
        """Pair each key that is gone with the new key of the element that is now in the same place."""
        old, new = set(earlier.keys.values()), set(self.keys.values())
        gone = {element.address: key for element, key in earlier.keys.items() if key not in new}
        return {
            gone[element.address]: key
            for element, key in self.keys.items()
            if key not in old and element.address in gone
        }

    def _first_linked_backwards(self, earlier: "Picture", known: set[str]) -> set[str]:
        """Return the key metrics that had no link and no chosen position, and whose new link would run backwards."""
        linked = {key for pair, link in earlier.contents.links.items() if not link.is_quiet for key in pair}
        loose = known - {self.renamed.get(key, key) for key in linked} - self.arrangement.positions.keys()
        nodes, homes, positions = self.contents.nodes, self.homes, self.arrangement.positions
        return {
            target
            for (source, target), link in self.contents.links.items()
            if target in loose and source in known and not link.is_quiet and nodes[source].band == nodes[target].band
            if nodes[target].element.kind is kinds.METRIC and nodes[target].element.flag(fields.IS_KEY)
            if homes[target].x < positions.get(source, homes[source])[0] + self.lettering.node_width
        }

    def _inherit(self, earlier: "Picture") -> None:
        renamed = self.renamed

        def carried(by_key: Mapping[str, _Held]) -> dict[str, _Held]:
            return {**by_key, **{new: by_key[old] for old, new in renamed.items() if old in by_key}}

        self.homes, self.laid_out, self.origins = (
            carried(earlier.homes),
            carried(earlier.laid_out),
            carried(earlier.origins),
        )
        self.tracks = {
            (renamed.get(source, source), renamed.get(target, target)): track
            for (source, target), track in earlier.tracks.items()
        }
        self._folded = {renamed.get(key, key) for key in earlier._folded}

    def _gather(
        self, elements: set[Element] | None, ghosts: Ghosts, unfolded: Collection[str], folds_all: bool
    ) -> None:
        flow, keys = self.project.flow, self.keys
        chains = auxiliary_chains(flow)
        self._chain_keys = {member: keys[chain.members[0]] for chain in chains for member in chain.members}
        # A chain that someone is drawing must not fold under their hands.
        folded = [
            chain
            for chain in chains
            if not any(keys[member] in unfolded for member in chain.members)
            and (folds_all or any(keys[member] in self._folded for member in chain.members))
        ]
        self._folded = {keys[member] for chain in folded for member in chain.members}
        shown = set(flow.graph) if elements is None else elements
        self.contents = Contents(self.project, keys, self.lettering)
        for context in self.project.model.of_kind(*kinds.CONTEXTS) if elements is None else ():
            self.contents.add_context(context)
        self.contents.add_nodes(shown, self.arrangement.groups, folded)
        self.contents.add_links(flow.links(shown))
        self.contents.add_ghosts(ghosts)
        self.contents.make_room_for_arrows()
        self.bands = sorted(self.contents.bands.values(), key=lambda band: (band.side, band.rank))
        self.nodes_by_band: dict[str, list[Node]] = {band.key: [] for band in self.bands}
        for node in self.contents.nodes.values():
            self.nodes_by_band[node.band].append(node)

    def _place(self, known: set[str], reshaped: set[str]) -> None:
        nodes = self.contents.nodes
        links_by_band = self.links_by_band = {band.key: dict[Pair, Link]() for band in self.bands}
        for pair, link in self.contents.links.items():
            links_by_band[nodes[pair[0]].band][pair] = links_by_band[nodes[pair[1]].band][pair] = link
        fresh = []
        for band in self.bands:
            members, links = self.nodes_by_band[band.key], links_by_band[band.key]
            is_new = not any(node.key in self.homes or node.key in known for node in members)
            is_drawn_by_hand = bool(known or self.origins) and any(
                node.key in self.arrangement.positions for node in members
            )
            if (is_new and not is_drawn_by_hand) or any(node.key in reshaped for node in members):
                fresh.append(band)
            elif any(node.key not in known for node in members):
                self._place_new(members, links, known)
        for bands in self._linked([band for band in fresh if band.side is Side.CONTEXTS]):
            self._lay_out(bands, [node for band in bands for node in self.nodes_by_band[band.key]])
        for band in (band for band in fresh if band.side is not Side.CONTEXTS):
            heights = self._height_of_neighbours(band)
            self._lay_out([band], sorted(self.nodes_by_band[band.key], key=lambda node: heights[node.key]))
        self.tracks_by_band = {band.key: dict[Pair, Track]() for band in self.bands}
        for pair in self.contents.links.keys() & self.tracks.keys():
            self.tracks_by_band[nodes[pair[0]].band][pair] = self.tracks[pair]

    def _linked(self, bands: list[Band]) -> list[list[Band]]:
        """Return these bands in sets that are linked. Each set shares its columns, so that its links run forwards."""
        nodes = self.contents.nodes
        graph: nx.Graph[str] = nx.Graph()
        graph.add_nodes_from(band.key for band in bands)
        ends = ((nodes[source].band, nodes[target].band) for source, target in self.contents.links)
        graph.add_edges_from({(start, end) for start, end in ends if start in graph and end in graph})
        return [[band for band in bands if band.key in keys] for keys in nx.connected_components(graph)]

    def _lay_out(self, together: list[Band], members: list[Node]) -> None:
        nodes, bands, side = self.contents.nodes, self.contents.bands, together[0].side
        links = {pair: link for band in together for pair, link in self.links_by_band[band.key].items()}
        numbers = {node.key: number for number, node in enumerate(members)}
        routed = {
            (source, target): LayoutEdge(numbers[source], numbers.get(target), link.is_strong, link.label_width)
            for (source, target), link in links.items()
            if source in numbers and not link.is_quiet and (target in numbers or bands[nodes[target].band].side > side)
        }
        boxes, tracks = lay_out(
            list(map(self.size_of, members)), list(routed.values()), [node.band for node in members]
        )
        for placed in (self.homes, self.laid_out):
            placed.update(zip(numbers, boxes, strict=True))
        for (pair, edge), points in zip(routed.items(), tracks, strict=True):
            if points is None:
                self.tracks.pop(pair, None)
            else:
                target = None if edge.target is None else boxes[edge.target]
                self.tracks[pair] = Track(boxes[edge.source], target, points)

    def _height_of_neighbours(self, band: Band) -> dict[str, tuple[float, float]]:
        """Return for each node of a band how far down the contexts its neighbours are, so that few links cross."""
        nodes, bands = self.contents.nodes, self.contents.bands
        places: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for pair in self.links_by_band[band.key]:
            for own, other in (pair, pair[::-1]):
                if (its_band := bands[nodes[other].band]).side is Side.CONTEXTS:
                    track = self.tracks.get(pair)
                    height = track.points[-1][1] if track and track.points else self.homes[other].middle
                    places[own].append((its_band.rank, height))
        return {
            key: (min(found)[0], fmean(height for _, height in found)) if (found := places[key]) else (math.inf, 0)
            for key in (node.key for node in self.nodes_by_band[band.key])
        }

    def _place_new(self, members: list[Node], links: dict[Pair, Link], known: set[str]) -> None:
        """Find homes for the new nodes of a band, near their neighbours, and leave all other nodes where they are."""
        positions, taken = self.arrangement.positions, dict[str, Box]()
        for node in members:
            if node.key in positions:
                taken[node.key] = Box(*positions[node.key], *self.size_of(node))
                self.homes.setdefault(node.key, taken[node.key])
            elif node.key in known:
                taken[node.key] = Box(*self.homes[node.key][:2], *self.size_of(node))
        new = [node for node in members if node.key not in taken]
        links = {pair: link for pair, link in links.items() if not link.is_quiet}
        numbers = {node.key: number for number, node in enumerate(new)}
        among_new = [
            (numbers[source], numbers[target]) for source, target in links if {source, target} <= numbers.keys()
        ]
        depths = columns(len(new), among_new, [])
        for node in sorted(new, key=lambda node: (node.key not in self.homes, depths[numbers[node.key]])):
            if node.key in self.homes:
                box = Box(*self.homes[node.key][:2], *self.size_of(node))
                rivals = [other for other in taken.values() if abs(other.x - box.x) < box.width]
                box = nearest_free(box, rivals) if any(map(box.overlaps, rivals)) else box
            else:
                before = [taken[source] for source, target in links if target == node.key and source in taken]
                after = [taken[target] for source, target in links if source == node.key and target in taken]
                is_first = (
                    node.element.kind is kinds.INBOUND or not node.element.context or node.element.is_in_kpi_context
                )
                box = place_for(self.size_of(node), before, after, taken.values(), column=0 if is_first else 1)
            self.homes[node.key] = taken[node.key] = box
