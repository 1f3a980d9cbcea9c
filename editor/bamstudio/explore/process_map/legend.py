"""This module draws the legend of a map, which explains only the marks that the map has."""

from collections.abc import Iterator

from bamstudio.explore.process_map import wording
from bamstudio.explore.process_map.drawing import DASHES, DOTS, FIGURE_SIZE, MapDrawing
from bamstudio.explore.process_map.figures import FEW
from bamstudio.explore.process_map.shapes import Colour, Line, Shape, Text
from bamstudio.explore.process_map.wording import Measure
from bamstudio.flow.shapes import Box

HEIGHT = 20
_SAMPLE, _GAP = 24, 16
_MEANINGS = {
    Measure.FREQUENCY: ("times taken", "accent"),
    Measure.TIME: ("median time", "error"),
    Measure.WAITING: ("median wait", "error"),
}


def legend(drawing: MapDrawing) -> list[Shape]:
    """Return the shapes of a legend in one row, which begins at the origin and ends with a text."""
    shapes, x, y = list[Shape](), 0.0, HEIGHT / 2
    for words, colour, dashes in _entries(drawing):
        if colour:
            shapes.append(Line([((x, y), (x, y), (x + _SAMPLE, y), (x + _SAMPLE, y))], 2, Colour(colour), dashes))
            x += _SAMPLE + 5
        shapes.append(text := caption(drawing, words, x, 0))
        x = text.box.right + _GAP
    return shapes


def caption(drawing: MapDrawing, words: str, left: float, top: float) -> Text:
    return Text(Box(left, top, drawing.font(FIGURE_SIZE).width(words), HEIGHT), words, FIGURE_SIZE, Colour("muted"))


def width_of(shapes: list[Shape]) -> float:
    return max((shape.box.right for shape in shapes if isinstance(shape, Text)), default=0)


def _entries(drawing: MapDrawing) -> Iterator[tuple[str, str, tuple[float, ...]]]:
    is_frequency = drawing.measure is Measure.FREQUENCY
    yield *_MEANINGS[drawing.measure], ()
    if any(edge.source != edge.target and not edge.is_indirect for edge in drawing.rework):
        yield "rework", "number" if is_frequency else "muted", DASHES
    if any(edge.is_indirect for edge in drawing.edges):
        yield "through hidden activities", "muted", DOTS
    if is_frequency and any(activity.repeats for activity in drawing.map.activities):
        yield f"{wording.REPEAT} repeats", "", ()
    if not is_frequency and any(edge.is_rare and edge.joins_activities for edge in drawing.edges):
        yield f"{wording.RARE} taken under {FEW} times", "", ()
