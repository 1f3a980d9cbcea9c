"""This module draws the gadgets of a dashboard as HTML, for the report and for a service's web page.

It writes no `style` attributes, which the web page's security policy forbids.
"""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from bamstudio.dashboard import svg, tile_pictures
from bamstudio.dashboard.axis_ticks import are_times
from bamstudio.dashboard.figures import DiagramContent, Figure, Grid, Series, Tile
from bamstudio.dashboard.html_tags import Node, table, tag
from bamstudio.dashboard.rows import rows_of, share_of_row
from bamstudio.dashboard.svg_bar_list import bar_list
from bamstudio.dashboard.svg_chart import SvgChart
from bamstudio.expressions import lexical
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import drawing_of
from bamstudio.project.loading import Project

_PAGE_WIDTH, _PHONE_WIDTH = 1200, 330
_LONG_VALUE = 11
_MAX_LISTED_BARS = 20
_TEXT_COLOUR = "#1c2128"


class CardLinks(NamedTuple):
    """These are the addresses to which the parts of a card lead. An empty one makes no link."""

    title: str = ""
    cases: str = ""
    parts: Sequence[str] = ()
    """This has an address for each bar, point, row or diagram."""
    choices: Sequence[tuple[str, str]] = ()
    """These are the names and addresses of other ways to show the figure. The present way has no address."""


def rows_of_cards(
    project: Project, gadgets: Sequence[Gadget], figures: Sequence[Figure], links: Sequence[CardLinks] = ()
) -> Iterator[Node]:
    """Yield the rows of a dashboard. With `links` it is for a web page, so each chart is also drawn for a phone."""
    for row in rows_of(gadgets):
        whole = sum(share_of_row(gadgets[at]) for at in row)
        widths = (int(_PAGE_WIDTH * share_of_row(gadgets[at]) / whole) - 40 for at in row)
        cards = (
            _card(gadgets[at], figures[at], project, width, links[at] if links else None)
            for at, width in zip(row, widths, strict=True)
        )
        yield tag("div", *cards, css_class="row")


def _card(gadget: Gadget, figure: Figure, project: Project, width: int, given: CardLinks | None) -> Node:
    content, links = figure.content, given or CardLinks()
    parts: list[Node] = []
    if links.choices:
        choices = (tag("a", name, href=address) if address else tag("b", name) for name, address in links.choices)
        parts.append(tag("p", *choices, css_class="choices"))
    if isinstance(content, Tile):
        parts += _tile(content, gadget.kind.is_gauge, links.cases)
    elif isinstance(content, Series):
        widths = {"wide": width, "narrow": _PHONE_WIDTH} if given else {"wide": width}
        parts += (tag("div", _chart(content, gadget, own, links.parts), css_class=name) for name, own in widths.items())
    elif isinstance(content, Grid):
        parts.append(table(content, links.parts))
    elif isinstance(content, DiagramContent):
        parts.append(tag("div", *_diagrams(content, project, links.parts), css_class="sketches"))
        if len(content.choices) > len(content.drawn):
            parts.append(tag("p", "There are more instances than these.", css_class="muted"))
    if figure.note:
        parts.append(tag("p", figure.note, css_class="muted"))
    if figure.covers:
        covers = _linked(figure.covers, "" if gadget.is_small else links.cases)
        parts.append(tag("p", covers, css_class="caution" if figure.is_beyond_filter else "muted"))
    size = "small" if gadget.is_small else f"large sixths-{share_of_row(gadget)}"
    return tag("section", tag("h2", _linked(figure.title, links.title)), *parts, css_class=size)


def _linked(text: str, address: str) -> Node | str:
    return tag("a", text, href=address) if address else text


def _chart(series: Series, gadget: Gadget, width: int, links: Sequence[str]) -> Node:
    has_bars = gadget.kind.has_bars
    is_list = has_bars and not are_times(series.labels) and len(series.labels) <= _MAX_LISTED_BARS
    return bar_list(series, width, links) if is_list else SvgChart(series, width).drawn(has_bars, links)


def _tile(tile: Tile, as_gauge: bool, link: str) -> Iterator[Node]:
    text = tile.scale.text(tile.value) or "No value"
    size = "value long" if len(text) > _LONG_VALUE else "value"
    yield tag("p", _linked(text, link), css_class=size, title=lexical.to_output(tile.value))
    yield tag("p", *range_mark(tile), tag("span", tile.remarks, css_class="muted remarks"))
    if (picture := tile_pictures.picture_of(tile, as_gauge)) is not None:
        picture.set("preserveAspectRatio", "xMidYMid" if as_gauge else "none")
        yield picture
    yield tag("p", tile.change, css_class="muted")


def range_mark(tile: Tile) -> Iterator[Node]:
    """Yield the colour and the name of the range that a tile's value is in, if it is in one."""
    if within := tile.scale.range_of(tile.value):
        dot = svg.picture(10, 10, svg.node("circle", cx=5, cy=5, r=5, fill=within.colour or svg.NEUTRAL))
        dot.set("class", "dot")
        yield dot
        yield tag("b", f"{within.name} ")


def _diagrams(diagrams: DiagramContent, project: Project, links: Sequence[str]) -> Iterator[Node]:
    """Yield each diagram as an embedded image, so that a drawing's own styles cannot reach the page."""
    for diagram_state, link in zip_longest(diagrams.drawn, links):
        drawn = drawing_of(project.visualizations[diagram_state.context]).svg(diagram_state.looks, _TEXT_COLOUR)
        image = tag(
            "img", src=f"data:image/svg+xml;base64,{b64encode(drawn).decode()}", alt=f"Diagram of {diagram_state.label}"
        )
        yield tag("figure", image, tag("figcaption", _linked(diagram_state.label, link)))
