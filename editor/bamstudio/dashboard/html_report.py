"""This module writes a dashboard as one HTML page that needs no other file, no network and no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

from lxml import etree

from bamstudio.dashboard import svg, tile_pictures
from bamstudio.dashboard.account import Account
from bamstudio.dashboard.figures import DiagramContent, Figure, Grid, Series, Tile
from bamstudio.dashboard.rows import rows_of, share_of_row
from bamstudio.dashboard.svg_chart import SvgChart
from bamstudio.document.files import replacing
from bamstudio.document.value import xml_safe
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
_TEXT_COLOUR = "#1c2128"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_Node = etree._Element


def write_report(
    path: Path,
    engine: Engine,
    account: Account,
    gadgets: Sequence[Gadget],
    figures: Sequence[Figure],
    period: timedelta | None = None,
) -> None:
    with replacing(path) as file:
        file.write(page(engine.project, subtitle_of(engine, period), gadgets, figures, account=account))


def page(
    project: Project,
    subtitle: str,
    gadgets: Sequence[Gadget],
    figures: Sequence[Figure],
    links: Sequence[str] = (),
    refresh_seconds: int = 0,
    account: Account | None = None,
) -> bytes:
    """Return the HTML of a dashboard. `links` gives the address to which each gadget's title leads."""
    name = project.model.root.name
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", name),
        _tag("style", (files("bamstudio_resources") / "report" / "style.css").read_text("utf-8")),
    )
    if refresh_seconds:
        head.append(_tag("meta", content=str(refresh_seconds), **{"http-equiv": "refresh"}))
    body = _tag("body", _tag("h1", name), _tag("p", subtitle, css_class="muted"))
    if account:
        reasons = [_tag("ul", *(_tag("li", str(notice)) for notice in account.notices))] if account.notices else []
        body.append(_tag("div", _tag("p", account.summary), *reasons, css_class="account"))
    for row in rows_of(gadgets):
        shares = [share_of_row(gadgets[position]) for position in row]
        cards = (
            _card(gadgets[at], figures[at], project, share / sum(shares), links[at] if links else "")
            for at, share in zip(row, shares, strict=True)
        )
        body.append(_tag("div", *cards, css_class="row"))
    html = _tag("html", head, body, lang="en")
    return etree.tostring(html, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")


def subtitle_of(engine: Engine, period: timedelta | None = None) -> str:
    if engine.clock is None:
        return "No event has arrived."
    failed = engine.fates[Fate.FAILED]
    events = counted(engine.fates.total(), "event") + (f", of which {failed:,} failed" if failed else "")
    narrowed = f" Charts and tables show the last {readable(period)}." if period else ""
    zone = engine.project.model.zone
    return (
        f"From {readable(localized(engine.started, zone))} to {time_with_zone(engine.clock, zone)}: {events}.{narrowed}"
    )


def _card(gadget: Gadget, figure: Figure, project: Project, share: float, link: str) -> _Node:
    content = figure.content
    parts: list[_Node] = []
    if isinstance(content, Tile):
        parts += _tile(content, gadget.kind.is_gauge)
    elif isinstance(content, Series):
        parts.append(SvgChart(content, int(_PAGE_WIDTH * share) - 40).drawn(gadget.kind.has_bars))
    elif isinstance(content, Grid):
        parts.append(_tag("div", _table(content), css_class="scrolling"))
    elif isinstance(content, DiagramContent):
        parts.append(_tag("div", *_diagrams(content, project), css_class="sketches"))
        if len(content.choices) > len(content.drawn):
            parts.append(_tag("p", "There are more instances than these.", css_class="muted"))
    if figure.note:
        parts.append(_tag("p", figure.note, css_class="muted"))
    size = "small" if gadget.is_small else "large"
    title = _tag("h2", _tag("a", figure.title, href=link) if link else figure.title)
    return _tag("section", title, *parts, css_class=size, style=f"flex-grow: {share * 100:.0f}")


def _tile(tile: Tile, as_gauge: bool) -> Iterator[_Node]:
    within = tile.scale.range_of(tile.value)
    text = tile.scale.text(tile.value) or "No value"
    yield _tag(
        "p", text, css_class="value long" if len(text) > _LONG_VALUE else "value", title=lexical.to_output(tile.value)
    )
    caption = [_tag("span", tile.remarks, css_class="muted")]
    if within:
        dot = _tag("span", "\N{BLACK CIRCLE} ", style=f"color: {within.colour or svg.NEUTRAL}")
        caption = [dot, _tag("b", f"{within.name} "), *caption]
    yield _tag("p", *caption)
    if (picture := tile_pictures.picture_of(tile, as_gauge)) is not None:
        picture.set("preserveAspectRatio", "xMidYMid" if as_gauge else "none")
        yield picture
    yield _tag("p", tile.change, css_class="muted")


def _table(grid: Grid) -> _Node:
    is_number = list(map(grid.is_numeric, range(len(grid.header))))

    def line(tag: str, values: Sequence[Any]) -> _Node:
        cells = zip(values, is_number, strict=True)
        return _tag(
            "tr", *(_tag(tag, readable(value), css_class="number" if is_right else "") for value, is_right in cells)
        )

    rows = [line("td", row) for row in grid.rows]
    foot = [_tag("tfoot", rows.pop())] if grid.has_total else []
    return _tag("table", _tag("thead", line("th", grid.header)), _tag("tbody", *rows), *foot)


def _diagrams(diagrams: DiagramContent, project: Project) -> Iterator[_Node]:
    """Yield each diagram as an embedded image, so that a drawing's own styles cannot reach the page."""
    for diagram_state in diagrams.drawn:
        drawn = drawing_of(project.visualizations[diagram_state.context]).svg(diagram_state.looks, _TEXT_COLOUR)
        image = _tag(
            "img", src=f"data:image/svg+xml;base64,{b64encode(drawn).decode()}", alt=f"Diagram of {diagram_state.label}"
        )
        yield _tag("figure", image, _tag("figcaption", diagram_state.label))


def _tag(tag: str, /, *content: _Node | str, css_class: str = "", **attributes: str) -> _Node:
    """Build an HTML element. Strings in its content are always text, and never taken for markup."""
    node = etree.Element(
        tag, {name: xml_safe(value) for name, value in (attributes | {"class": css_class}).items() if value}
    )
    node.text = xml_safe("".join(part for part in content if isinstance(part, str)))
    node.extend([part for part in content if not isinstance(part, str)])
    return node
