"""This module writes a process map as SVG, in the colours of the light theme and without Qt."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from lxml import etree

from bamstudio.document.value import xml_safe
from bamstudio.explore.process_map import legend, wording
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.figures import MapQuery
from bamstudio.explore.process_map.shapes import Card, Colour, Line, Polygon, Shape, Text
from bamstudio.flow.line_breaks import ELLIPSIS
from bamstudio.flow.shapes import Box

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

_MARGIN = 8
_EMS = {
    **dict.fromkeys(" ijlIJ.,:;'|!", 0.3),
    **dict.fromkeys("ftr()-/", 0.39),
    **dict.fromkeys("_cksvxyzEFLPSTY", 0.58),
    **dict.fromkeys(f"mwMW%@{ELLIPSIS}{wording.REPEAT}", 0.92),
}


class EstimatedFont(NamedTuple):
    """This estimates the width of text in a wide sans-serif font, since the reader's own font is not known."""

    size: int

    def width(self, text: str) -> float:
        return self.size * sum(map(_ems, text))

    def elided(self, text: str, width: float) -> str:
        if self.width(text := text.strip()) <= width:
            return text
        too_many = next(count for count in range(len(text) + 1) if self.width(text[:count] + ELLIPSIS) > width)
        return text[: too_many - 1] + ELLIPSIS


def map_svg(log: "CaseLog") -> str:
    """Return the map of a log as it first opens, as an `svg` element that a web page can hold."""
    return as_svg(MapDrawing(MapQuery().answer(log), EstimatedFont))


def as_svg(drawing: MapDrawing, notes: Sequence[str] = ()) -> str:
    """Return a drawing with its legend, a line that says how much it shows, and a line for each note."""
    bounds, shown = drawing.bounds, wording.summary(drawing.map, drawing.edges)
    footer = legend.legend(drawing) if drawing.nodes else []
    lines = list(enumerate((shown, *notes), bool(footer)))
    footer += (legend.caption(drawing, words, 0, row * legend.HEIGHT) for row, words in lines)
    width = round(max(bounds.width, legend.width_of(footer) + 2 * _MARGIN))
    height = round(bounds.height + (lines[-1][0] + 1) * legend.HEIGHT + _MARGIN)
    root = _element(None, "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img")
    root.attrib.update({"width": str(width), "height": str(height), "font-family": "sans-serif"})
    _element(root, "desc").text = wording.TITLE
    _add(root, Card(Box(0, 0, width, height), 0, Colour("surface")))
    body = _element(root, "g", transform=f"translate({-bounds.x:.1f} {-bounds.y:.1f})")
    for item, shapes in drawing.shapes():
        group = _element(body, "g")
        if item:
            _element(group, "title").text = xml_safe(wording.details(item, drawing.map.totals.cases))
        for shape in shapes:
            _add(group, shape)
    below = _element(root, "g", transform=f"translate({_MARGIN} {bounds.height:.1f})")
    for shape in footer:
        _add(below, shape, is_centred=False)
    return etree.tostring(root, encoding="unicode")


def _add(parent: etree._Element, shape: Shape, is_centred: bool = True) -> None:
    match shape:
        case Card(box, radius, fill, outline):
            _element(parent, "rect", **box._asdict(), rx=radius, fill=_hex(fill), stroke=_hex(outline))
        case Text(box, text, size, colour):
            x, anchor = (box.centre, "middle") if is_centred else (box.x, "start")
            y = box.middle + 0.35 * size
            element = _element(parent, "text", x=x, y=y, text_anchor=anchor, font_size=size, fill=_hex(colour))
            element.text = xml_safe(text)
        case Line(curves, width, colour, dashes):
            steps = ("C" + " ".join(f"{x:.1f},{y:.1f}" for x, y in curve[1:]) for curve in curves)
            path = "M{:.1f},{:.1f}".format(*curves[0][0]) + "".join(steps)
            pattern = " ".join(map(str, dashes)) or "none"
            _element(
                parent, "path", d=path, fill="none", stroke=_hex(colour), stroke_width=width, stroke_dasharray=pattern
            )
        case Polygon(points, fill):
            _element(parent, "polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), fill=_hex(fill))


def _element(parent: etree._Element | None, tag: str, **attributes: object) -> etree._Element:
    texts = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    return etree.Element(tag, texts) if parent is None else etree.SubElement(parent, tag, texts)


def _hex(colour: Colour | None) -> str:
    if colour is None:
        return "none"
    over, under = (bytes.fromhex(_theme()[token][1:]) for token in (colour.token, "surface"))
    mixed = (round(top * colour.share + bottom * (1 - colour.share)) for top, bottom in zip(over, under, strict=True))
    return f"#{bytes(mixed).hex()}"


@cache
def _theme() -> dict[str, str]:
    colours: dict[str, str] = json.loads((files("bamstudio_resources") / "themes" / "light.json").read_text("utf-8"))
    return colours


def _ems(character: str) -> float:
    is_wide = unicodedata.east_asian_width(character) in "WF"
    return _EMS.get(character, 1 if is_wide else 0.72 if character.isupper() else 0.63)
