"""This module builds SVG elements. Lines and text are in `currentColor`, so that they suit any theme."""

import math
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from bamstudio.document.value import xml_safe

ACCENT, NEUTRAL = "#3d82e0", "#77818d"
Node = etree._Element


def lines(points: list[tuple[float, float]], colour: str, floor: float | None = None) -> Iterator[Node]:
    """Yield the paths of a line through the points, broken at empty values. With a `floor`, the area is shaded."""
    for is_drawn, run in groupby(points, lambda point: math.isfinite(point[1])):
        if is_drawn:
            stretch = list(run)
            path = "M" + " L".join(f"{x:.1f},{y:.1f}" for x, y in stretch)
            if floor:
                yield node("path", d=f"{path} V{floor} H{stretch[0][0]:.1f} Z", fill=colour, opacity=0.14)
            yield node(
                "path",
                d=path,
                fill="none",
                stroke=colour,
                stroke_width=2,
                stroke_linejoin="round",
                vector_effect="non-scaling-stroke",
            )


def text(words: str, x: float, y: float, anchor: str) -> Node:
    return node("text", words, x=x, y=y, text_anchor=anchor, font_size=12, fill="currentColor", opacity=0.75)


def link(address: str, words: str, x: float, y: float, width: float, height: float) -> Node:
    """Build a link that covers a part of a chart, so that even a point or a short bar is easy to hit."""
    made = node("a", href=address)
    made.extend([node("title", words), node("rect", x=x, y=y, width=width, height=height, fill="transparent")])
    return made


def picture(width: int, height: int, *parts: Node) -> Node:
    root = node("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    root.extend(parts)
    return root


def node(tag: str, words: str = "", **attributes: object) -> Node:
    """Build an SVG element. Underscores in the names of attributes become hyphens."""
    texts = {
        name.replace("_", "-"): f"{value:.6g}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    made = etree.Element(tag, texts)
    made.text = xml_safe(words)
    return made


def as_bytes(drawing: Node, text_colour: str) -> bytes:
    """Serialize a drawing, with `text_colour` as its `currentColor`."""
    drawing.set("color", text_colour)
    return etree.tostring(drawing)
