"""These types say what a view adds to the drawing: marks on nodes and edges, and ghosts of what is gone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bamstudio.model.elements import Element

Ends = tuple[Element, Element]
"""These are the source and the target of an edge."""


class Badge(NamedTuple):
    """A badge is a small icon on a node's upper edge, such as a breakpoint."""

    icon: str
    """This is a name for `icons.icon`."""
    colour: str = "accent"
    """This is a token of the theme."""
    description: str = ""


class NodeMark(NamedTuple):
    """A node mark is what one layer shows on a node."""

    note: str = ""
    """This text is shown on the node's lower edge, such as a live value."""
    colour: str = ""
    """This token of the theme colours the note, and the node's outline while it is lit."""
    is_lit: bool = False
    badges: tuple[Badge, ...] = ()
    samples: Mapping[str, str] = {}
    """This maps the `path` of each field port to the value that is shown beside it."""


@dataclass(frozen=True)
class EdgeMark:
    """An edge mark is what one layer shows on an edge."""

    count: int | None = None
    is_lit: bool = False
    colour: str = ""


@dataclass(frozen=True)
class Layer:
    """A layer holds the marks of one concern, such as the live run, a comparison or test coverage."""

    nodes: Mapping[Element, NodeMark] = field(default_factory=dict)
    edges: Mapping[Ends, EdgeMark] = field(default_factory=dict)


@dataclass(frozen=True)
class Ghosts:
    """Ghosts are nodes and edges of another version of the model, which are drawn although this one lacks them."""

    nodes: tuple[Element, ...] = ()
    edges: tuple[tuple[Element, Element, bool, str], ...] = ()
    """These are `FlowEdge`s. Each end is either an element of the drawn model or one of the ghost nodes."""


def merged_node_mark(marks: Iterable[NodeMark]) -> NodeMark:
    """Return one mark that shows all of these. Where only one note or colour fits, the last one counts."""
    merged = NodeMark()
    for mark in marks:
        takes_colour = mark.colour and (mark.note or mark.is_lit or not merged.colour)
        merged = NodeMark(
            mark.note or merged.note,
            mark.colour if takes_colour else merged.colour,
            mark.is_lit or merged.is_lit,
            tuple(dict.fromkeys((*merged.badges, *mark.badges))),
            {**merged.samples, **mark.samples},
        )
    return merged


def merged_edge_mark(marks: Iterable[EdgeMark]) -> EdgeMark:
    """Return one mark that shows all of these, with the highest of their counts."""
    merged = EdgeMark()
    for mark in marks:
        count = max((count for count in (mark.count, merged.count) if count is not None), default=None)
        merged = EdgeMark(count, mark.is_lit or merged.is_lit, mark.colour or merged.colour)
    return merged
