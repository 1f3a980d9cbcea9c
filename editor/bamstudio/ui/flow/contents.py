"""This module decides what a picture shows: its nodes, some of which stand for several elements, and their links."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from bamstudio.analysis.binding_links import is_source
from bamstudio.errors import counted
from bamstudio.flow.chains import Chain
from bamstudio.flow.graph import FlowEdge, node_name
from bamstudio.model import kinds
from bamstudio.model.elements import Element, document_order
from bamstudio.project.formats.arrangement import Group
from bamstudio.project.loading import Project
from bamstudio.sentences.captions import captions, listed
from bamstudio.ui.flow.bands import Band, band_for, band_of
from bamstudio.ui.flow.lettering import Lettering, NodeText
from bamstudio.ui.flow.marks import Ghosts
from bamstudio.ui.kit.icons import CHAIN, GROUP, IconStyle, icon_style_of

Pair = tuple[str, str]
"""These are the keys of a link's source and target."""
ARROW_GAP = 13
"""Arrows reach a node so far apart that their labels and counts do not cover one another."""
_MAX_SPACED_ARROWS = 16
_REPORTING = frozenset((kinds.OUTBOUND, kinds.CUBE, kinds.VISUALIZATION))


class Node(NamedTuple):
    """A node is one box of the picture. A folded chain or a collapsed group has the key of its first member."""

    key: str
    element: Element
    band: str
    title: str
    detail: str
    text: NodeText
    look: IconStyle
    has_toggle: bool = False
    members: tuple[Element, ...] = ()
    group: str = ""
    is_ghost: bool = False

    @property
    def has_whole_caption(self) -> bool:
        """Return whether the node has room for all of `detail`, rather than for shorter words."""
        return "".join(self.detail.split()) == "".join("".join(self.text.detail).split())


class Link(NamedTuple):
    """A link is one arrow of the picture. At a folded node it stands for all edges between its two ends."""

    edges: tuple[FlowEdge, ...]
    drives: bool
    is_strong: bool
    """This says whether the layout should keep the link running from left to right."""
    is_quiet: bool
    """A quiet link is drawn only while one of its ends is under the pointer or selected."""
    label: str
    label_width: float
    is_ghost: bool


class Contents:
    """The contents of a picture are its bands, nodes, links and open groups, none of which has a place yet."""

    def __init__(self, project: Project, keys: Mapping[Element, str], lettering: Lettering) -> None:
        self._project, self._keys, self._lettering = project, keys, lettering
        self._context_bands: dict[Element, Band] = {}
        self.bands: dict[str, Band] = {}
        self.nodes: dict[str, Node] = {}
        self.links: dict[Pair, Link] = {}
        self.groups: dict[str, list[str]] = {}
        """This maps the name of each group that is not collapsed to the keys of its nodes."""
        self.key_of: dict[Element, str] = {}
        """This maps each element to the key of the node that shows it, alone or with others."""

    def add_context(self, context: Element) -> Band:
        if context not in self._context_bands:
            band = band_for(context)
            self._context_bands[context] = self.bands.setdefault(band.key, band)
        return self._context_bands[context]

    def add_nodes(self, elements: Collection[Element], groups: Mapping[str, Group], chains: Iterable[Chain]) -> None:
        """Add the nodes of these elements. Collapsed groups and the given chains each become one node."""
        by_key = {self._keys[element]: element for element in elements}
        grouped = {name: self._members(group, by_key) for name, group in groups.items()}
        for name, members in grouped.items():
            if members and groups[name].is_collapsed:
                self._add_folded(members, name, f"{counted(len(members), 'node')}: {listed(members)}", GROUP, name)
        for chain in chains:
            if all(member in elements and member not in self.key_of for member in chain.members):
                self._add_folded(chain.members, chain.title, chain.detail, CHAIN)
        causes, shapes = self._project.causes, self._project.analysis.shapes
        for element in sorted(elements, key=document_order):
            if element not in self.key_of:
                shape = shapes.get(element) if element.kind is kinds.INBOUND else None
                has_fields = bool(shape and shape.definition and shape.definition.fields)
                words = captions(element, self._project.flow.inputs(element), causes)
                title, key, band = node_name(element, causes), self._keys[element], self._band(element)
                self._add(element, key, band, title, words, has_fields)
        self.nodes = dict(sorted(self.nodes.items(), key=lambda entry: document_order(entry[1].element)))
        for name, members in grouped.items():
            if members and not groups[name].is_collapsed:
                self.groups[name] = list(dict.fromkeys(self.key_of[member] for member in members))

    def add_ghosts(self, ghosts: Ghosts) -> None:
        for ghost in ghosts.nodes:
            band = band_of(ghost, self._project)
            # A context that is gone too gets a band, in which nothing can be drawn.
            self.bands.setdefault(band.key, band._replace(holder=None))
            key = ghost.path if ghost.kind.is_listed else f"{ghost.path}/@timer"
            while key in self.nodes:
                key += "'"
            self._add(ghost, key, band.key, node_name(ghost), [f"removed {ghost.kind.noun}"], is_ghost=True)
        self.add_links([FlowEdge(*edge) for edge in ghosts.edges], are_ghosts=True)

    def add_links(self, edges: Iterable[FlowEdge], are_ghosts: bool = False) -> None:
        by_pair: dict[Pair, list[FlowEdge]] = defaultdict(list)
        for edge in edges:
            source, target = self.key_of.get(edge.source), self.key_of.get(edge.target)
            if source and target and source != target:
                by_pair[source, target].append(edge)
        for pair, merged in by_pair.items():
            merged.sort(key=lambda edge: not edge.drives)
            first, is_folded = merged[0], bool(self.nodes[pair[1]].members)
            # An endpoint that both sends and receives closes a cycle, in which the link back to it runs backwards.
            is_strong = first.drives and not is_source(first.target, self._project.analysis)
            # What an alert, a cube or a diagram merely reports would draw a line from nearly every value.
            is_quiet = not (first.drives or are_ghosts) and first.target.kind in _REPORTING
            label, width = self._lettering.label("" if is_folded else first.label)
            link = Link(tuple(merged), first.drives, is_strong, is_quiet, label, width, are_ghosts)
            self.links.setdefault(pair, link)

    def make_room_for_arrows(self) -> None:
        """Make each node tall enough for the arrows that reach it."""
        arrows = Counter(target for (_, target), link in self.links.items() if not link.is_quiet)
        for key, count in arrows.items():
            node, height = self.nodes[key], (min(count, _MAX_SPACED_ARROWS) - 1) * ARROW_GAP + 10
            if height > node.text.height:
                self.nodes[key] = node._replace(text=node.text._replace(height=height))

    def _members(self, group: Group, by_key: dict[str, Element]) -> tuple[Element, ...]:
        """Return those members of a group that exist, are in no earlier group, and share the band of the first."""
        members = sorted((by_key.pop(key) for key in group.members if key in by_key), key=document_order)
        return tuple(member for member in members if self._band(member) == self._band(members[0]))

    def _band(self, element: Element) -> str:
        band = self.add_context(element.context) if element.context else band_of(element, self._project)
        self.bands.setdefault(band.key, band)
        return band.key

    def _add(
        self,
        element: Element,
        key: str,
        band: str,
        title: str,
        words: list[str],
        has_toggle: bool = False,
        is_ghost: bool = False,
    ) -> None:
        text, look = self._lettering.node_text(title, words, has_toggle), icon_style_of(element)
        detail = words[0] if words else ""
        self.nodes[key] = Node(key, element, band, title, detail, text, look, has_toggle, is_ghost=is_ghost)
        self.key_of[element] = key

    def _add_folded(
        self, members: tuple[Element, ...], title: str, detail: str, look: IconStyle, group: str = ""
    ) -> None:
        first, text = members[0], self._lettering.node_text(title, [detail], True)
        key = self._keys[first]
        self.nodes[key] = Node(key, first, self._band(first), title, detail, text, look, True, members, group)
        self.key_of |= dict.fromkeys(members, key)
