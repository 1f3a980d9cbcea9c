"""This module places nodes in a drawing that exists already, and moves as little of it as it can."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from statistics import median
from typing import TypeVar

from bamstudio.flow.layout import COLUMN_GAP
from bamstudio.flow.shapes import Box, Size
from bamstudio.flow.stacking import NODE_GAP

Key = TypeVar("Key", bound=Hashable)
_CLEARANCE = 6
"""A node gives way when another comes closer than this."""
_STEP = COLUMN_GAP + 48


def place_for(size: Size, before: Sequence[Box], after: Sequence[Box], taken: Collection[Box], column: int) -> Box:
    """Return a free place for a new node: right of the nodes that lead to it, or else left of those it leads to.

    A node without neighbours goes below the others in the given column.
    """
    width, height = size
    if before:
        x = max(box.right for box in before) + _STEP
    elif after:
        x = min(box.x for box in after) - width - _STEP
    else:
        x = column * (width + _STEP)
    in_line = [box.x for box in taken if abs(box.x - x) <= _STEP - COLUMN_GAP / 2]
    x = min(in_line, key=lambda left: abs(left - x), default=x)
    rivals = [box for box in taken if box.x < x + width + NODE_GAP and x < box.right + NODE_GAP]
    if neighbours := before or after:
        wanted = round(median(box.middle for box in neighbours) - height / 2)
        return nearest_free(Box(x, wanted, width, height), rivals)
    return Box(x, max((box.bottom + NODE_GAP for box in rivals), default=0), width, height)


def nearest_free(wanted: Box, taken: Collection[Box]) -> Box:
    """Return the free place that is nearest to the wanted one, straight above or below it."""
    highest = min([0, *(box.y for box in taken)])
    tops = {wanted.y, highest, *(box.bottom + NODE_GAP for box in taken)}
    tops.update(box.y - NODE_GAP - wanted.height for box in taken)
    # Going above all others would make the band grow upwards, and push other bands away.
    nearest_first = sorted((top for top in tops if top >= highest), key=lambda top: (abs(top - wanted.y), -top))
    places = (wanted._replace(y=top) for top in nearest_first)
    return next(place for place in places if not any(place.overlaps(box, NODE_GAP - 1) for box in taken))


def make_room(boxes: Mapping[Key, Box], fixed: Collection[Box], grown: Collection[Key] = ()) -> dict[Key, Box]:
    """Return new places for those boxes that must give way to a fixed box, or to one above them that has grown."""
    moved: dict[Key, Box] = {}
    pushing = list(fixed)
    for key, box in sorted(boxes.items(), key=lambda entry: -entry[1].y) if fixed else ():
        hit = _first_hit(box, pushing)
        if hit and (box.middle < hit.middle or hit not in fixed):
            while hit:
                box = box._replace(y=hit.y - NODE_GAP - box.height)
                hit = _first_hit(box, pushing)
            moved[key] = box
            pushing.append(box)
    for key, box in sorted(boxes.items(), key=lambda entry: entry[1].y) if fixed or grown else ():
        if key in moved:
            continue
        while hit := _first_hit(box, pushing):
            box = moved[key] = box._replace(y=hit.bottom + NODE_GAP)
        if key in moved or key in grown:
            pushing.append(box)
    return moved


def packed(boxes: Mapping[Key, Box], top: float) -> dict[Key, Box]:
    """Return these boxes moved up or down, in their order, so that they stand close together from `top` down."""
    placed: dict[Key, Box] = {}
    for key, box in sorted(boxes.items(), key=lambda entry: entry[1].y):
        above = (other for other in placed.values() if other.x < box.right and box.x < other.right)
        placed[key] = box._replace(y=max((other.bottom + NODE_GAP for other in above), default=top))
    return placed


def spread(wanted: Sequence[float], extents: Sequence[tuple[float, float]], gap: float) -> list[float]:
    """Return origins along one axis for things in a row, as near to the wanted ones as leaves a gap between them.

    An extent says how far a thing reaches before and after its origin. One that outgrows its room pushes its neighbours
    away and stays where it is.
    """
    origins = list(wanted)
    for index in range(1, len(origins)):
        origins[index] = max(origins[index], origins[index - 1] + extents[index - 1][1] + gap)
    for index in reversed(range(len(origins) - 1)):
        origins[index] = min(origins[index], origins[index + 1] + extents[index + 1][0] - gap - extents[index][1])
    return origins


def _first_hit(box: Box, others: Iterable[Box]) -> Box | None:
    return next((other for other in others if box.overlaps(other, _CLEARANCE)), None)
