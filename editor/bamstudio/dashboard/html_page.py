"""This module writes a dashboard as one HTML page that needs no other file, no network and no script."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from lxml import etree

from bamstudio.dashboard import svg, tile_pictures
from bamstudio.dashboard.axis_ticks import are_times
from bamstudio.dashboard.figures import DiagramContent, Figure, Grid, Series, Tile
from bamstudio.dashboard.html_tags import Node, table, tag
from bamstudio.dashboard.rows import rows_of, share_of_row
from bamstudio.dashboard.svg_bar_list import bar_list
from bamstudio.dashboard.svg_chart import SvgChart
from bamstudio.errors import counted
from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.svg_drawing import drawing_of
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Fate

_PAGE_WIDTH = 1200
_LONG_VALUE = 11
_MAX_LISTED_BARS = 20
_TEXT_COLOUR = "#1c2128"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(
    project: Project,
    subtitle: str,
    gadgets: Sequence[Gadget],
    figures: Sequence[Figure],
    links: Sequence[str] = (),
    refresh_seconds: int = 0,
    before: Iterable[Node] = (),
    after: Iterable[Node] = (),
) -> bytes:
    """Return the HTML of a dashboard, between other parts. `links` gives the address to which each title leads."""
    name = project.model.root.name
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", name),
        tag("style", (files("bamstudio_resources") / "report" / "style.css").read_text("utf-8")),
    )
    if refresh_seconds:
        head.append(tag("meta", content=str(refresh_seconds), **{"http-equiv": "refresh"}))
    body = tag("body", tag("h1", name), tag("p", subtitle, css_class="muted"))
    body.extend(before)
    for row in rows_of(gadgets):
        shares = [share_of_row(gadgets[position]) for position in row]
        cards = (
            _card(gadgets[at], figures[at], project, share / sum(shares), links[at] if links else "")
            for at, share in zip(row, shares, strict=True)
        )
        body.append(tag("div", *cards, css_class="row"))
    body.extend(after)
    html = tag("html", head, body, lang="en")
    return etree.tostring(html, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")


def subtitle_of(engine: Engine) -> str:
    if engine.clock is None:
        return "No event has arrived."
    failed = engine.fates[Fate.FAILED]
    events = counted(engine.fates.total(), "event") + (f", of which {failed:,} failed" if failed else "")
    zone = engine.project.model.zone
    return f"From {readable(localized(engine.started, zone))} to {time_with_zone(engine.clock, zone)}: {events}."


def _card(gadget: Gadget, figure: Figure, project: Project, share: float, link: str) -> Node:
    content = figure.content
    parts: list[Node] = []
    if isinstance(content, Tile):
        parts += _tile(content, gadget.kind.is_gauge)
    elif isinstance(content, Series):
        width, has_bars = int(_PAGE_WIDTH * share) - 40, gadget.kind.has_bars
        is_list = has_bars and not are_times(content.labels) and len(content.labels) <= _MAX_LISTED_BARS
        parts.append(bar_list(content, width) if is_list else SvgChart(content, width).drawn(has_bars))
    elif isinstance(content, Grid):
        parts.append(table(content))
    elif isinstance(content, DiagramContent):
        parts.append(tag("div", *_diagrams(content, project), css_class="sketches"))
        if len(content.choices) > len(content.drawn):
            parts.append(tag("p", "There are more instances than these.", css_class="muted"))
    if figure.note:
        parts.append(tag("p", figure.note, css_class="muted"))
    if figure.covers:
        parts.append(tag("p", figure.covers, css_class="caution" if figure.is_beyond_filter else "muted"))
    size = "small" if gadget.is_small else "large"
    title = tag("h2", tag("a", figure.title, href=link) if link else figure.title)
    return tag("section", title, *parts, css_class=size, style=f"flex-grow: {share * 100:.0f}")


def _tile(tile: Tile, as_gauge: bool) -> Iterator[Node]:
    text = tile.scale.text(tile.value) or "No value"
    yield tag(
        "p", text, css_class="value long" if len(text) > _LONG_VALUE else "value", title=lexical.to_output(tile.value)
    )
    yield tag("p", *range_mark(tile), tag("span", tile.remarks, css_class="muted remarks"))
    if (picture := tile_pictures.picture_of(tile, as_gauge)) is not None:
        picture.set("preserveAspectRatio", "xMidYMid" if as_gauge else "none")
        yield picture
    yield tag("p", tile.change, css_class="muted")


def range_mark(tile: Tile) -> Iterator[Node]:
    """Yield the colour and the name of the range that a tile's value is in, if it is in one."""
    if within := tile.scale.range_of(tile.value):
        yield tag("span", "\N{BLACK CIRCLE} ", style=f"color: {within.colour or svg.NEUTRAL}")
        yield tag("b", f"{within.name} ")


def _diagrams(diagrams: DiagramContent, project: Project) -> Iterator[Node]:
    """Yield each diagram as an embedded image, so that a drawing's own styles cannot reach the page."""
    for diagram_state in diagrams.drawn:
        drawn = drawing_of(project.visualizations[diagram_state.context]).svg(diagram_state.looks, _TEXT_COLOUR)
        image = tag(
            "img", src=f"data:image/svg+xml;base64,{b64encode(drawn).decode()}", alt=f"Diagram of {diagram_state.label}"
        )
        yield tag("figure", image, tag("figcaption", diagram_state.label))
