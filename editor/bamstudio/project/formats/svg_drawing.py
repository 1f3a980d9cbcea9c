"""This module loads the SVG drawing of a diagram, and restyles its shapes by their ids."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from bamstudio.document.files import read_bytes
from bamstudio.document.value import xml_safe
from bamstudio.document.wellformed import SAFE_PARSING, syntax_message
from bamstudio.errors import InputError
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file

_SVG = "{http://www.w3.org/2000/svg}"
_PAINTED = ("rect", "circle", "ellipse", "path", "polygon", "polyline", "line", "use")
_SHAPES = tuple(_SVG + tag for tag in (*_PAINTED, "g", "text", "image"))
_PARSING: dict[str, Any] = SAFE_PARSING | {"resolve_entities": "internal"}  # Illustrator writes styles as entities.
_ACTIVE = ("{*}script", "{*}foreignObject")
_LEADING_NUMBER = re.compile(r"-?\d*\.?\d+")


@dataclass
class ShapeStyle:
    """A shape style says how a diagram's actions change one shape. What is blank stays as it was drawn."""

    fill: str = ""
    outline: str = ""
    text: str | None = None
    text_colour: str = ""
    is_hidden: bool = False


class Drawing:
    """A drawing is a parsed SVG file, stripped of scripts and of references to other files.

    The constructor raises `InputError` if the data is not SVG.
    """

    def __init__(self, data: bytes, file: Path) -> None:
        try:
            root = etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, **_PARSING))
        except etree.XMLSyntaxError as error:
            raise InputError(syntax_message(error), file, error.position[0]) from error
        if root.tag != f"{_SVG}svg":
            raise InputError(f"This is no SVG drawing: its root must be <svg> in the namespace {_SVG[1:-1]}.", file)
        etree.strip_elements(root, etree.Entity, *_ACTIVE, with_tail=False)
        self.shapes: dict[str, str] = {}
        """This maps each shape's name in the model to its plain id. IBM's editor names shapes with an `mm:id`."""
        for position, node in enumerate(root.iter()):
            for name, value in node.items():
                if name.startswith("on") or (name.endswith("href") and not value.startswith(("#", "data:image/"))):
                    del node.attrib[name]
                elif node.tag in _SHAPES and name.rpartition("}")[2] == "id":
                    node.set("id", self.shapes.setdefault(value, node.get("id") or f"bamstudio-{position}"))
        self._root = root

    @property
    def follows_theme(self) -> bool:
        """Return whether the drawing uses `currentColor`, and so takes its colour from the theme."""
        return any("currentColor" in value for node in self._root.iter() for value in node.values())

    def svg(self, styles: Mapping[str, ShapeStyle], foreground: str) -> bytes:
        """Return the drawing with the styles applied to its shapes, and with `foreground` as its `currentColor`."""
        root = deepcopy(self._root)
        root.set("color", foreground)
        by_id = {node.get("id"): node for node in root.iter()}
        for name, style in styles.items():
            if name in self.shapes:
                _restyle(by_id[self.shapes[name]], style)
        return etree.tostring(root)


def drawing_of(visualization: Element) -> Drawing:
    """Return a diagram's drawing, whether inline or in a file. Raises `InputError` if it is missing or invalid."""
    if inline := visualization.node.find("svgDocument", "svg"):
        return _inline(inline.source[inline.start : inline.end], visualization.file)
    if not visualization.get(fields.DRAWING).strip():
        raise InputError("Choose an SVG file for this diagram.")
    file = located_file(visualization, fields.DRAWING)
    if not file.is_file():
        raise InputError(f"There is no file {file.name}. The path counts from the model's folder.")
    return _read(file, file.stat().st_mtime_ns)


def shape_names(shape_set: Element) -> list[str]:
    return shape_set.get(fields.SHAPES).replace(",", " ").split()


@lru_cache(maxsize=16)
def _inline(text: str, file: Path) -> Drawing:
    return Drawing(text.encode(), file)


@lru_cache(maxsize=16)
def _read(file: Path, _modified: int) -> Drawing:
    return Drawing(read_bytes(file), file)


def _restyle(shape: etree._Element, style: ShapeStyle) -> None:
    for node in [shape] if shape.tag == f"{_SVG}text" else shape.iter(*(_SVG + tag for tag in _PAINTED)):
        is_line = node is not shape and node.get("fill") == "none"
        _style(node, {"fill": "" if is_line else style.fill, "stroke": style.outline})
    if style.text is not None and (text := _text_of(shape)) is not None:
        holder = next(text.iter(f"{_SVG}tspan"), text)
        for node in text.iter():
            node.text, node.tail = None, node.tail if node is text else None
        holder.text = xml_safe(style.text)
        _style(holder, {"fill": style.text_colour})
    if style.is_hidden:
        shape.set("display", "none")
        _style(shape, {"display": "none"})


def _style(node: etree._Element, properties: Mapping[str, str]) -> None:
    """Set properties in the node's attribute `style`, which wins over style sheets and over other attributes."""
    if added := [f"{name}:{value}" for name, value in properties.items() if value]:
        kept = (
            declaration
            for declaration in node.get("style", "").split(";")
            if declaration.strip() and not properties.get(declaration.partition(":")[0].strip())
        )
        node.set("style", ";".join([*kept, *added]))


def _text_of(shape: etree._Element) -> etree._Element | None:
    """Return a shape's first text element. A box or a circle without any gets a new one in its middle."""
    if (own := next(shape.iter(f"{_SVG}text"), None)) is not None:
        return own
    box = next(shape.iter(f"{_SVG}rect", f"{_SVG}circle", f"{_SVG}ellipse"), None)
    if box is None:
        return None
    x, y = (
        _length(box, f"c{axis}") + _length(box, axis) + _length(box, size) / 2
        for axis, size in (("x", "width"), ("y", "height"))
    )
    size = max(_length(box, "height") / 3, _length(box, "r") / 2, _length(box, "ry") / 2) or 12
    attributes = {
        "x": str(x),
        "y": str(y + size / 3),
        "text-anchor": "middle",
        "font-size": str(size),
        "font-family": "sans-serif",
    }
    text = box.makeelement(
        f"{_SVG}text", attributes | {"style": "fill:currentColor;stroke:none", "transform": box.get("transform", "")}
    )
    box.addnext(text)
    return text


def _length(node: etree._Element, attribute: str) -> float:
    return float(found[0]) if (found := _LEADING_NUMBER.match(node.get(attribute, ""))) else 0
