"""This module arranges the gadgets of a dashboard in rows."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

from bamstudio.project.formats.dashboard_layout import WIDTHS, Gadget

_TILES_IN_A_ROW = 6


def share_of_row(gadget: Gadget) -> int:
    """Return a gadget's width in sixths of a row. The gadgets of a row that is not full stretch to fill it."""
    return 1 if gadget.is_small else WIDTHS[gadget.width or "half"]


def rows_of(gadgets: Sequence[Gadget]) -> list[list[int]]:
    """Arrange the gadgets in rows, and return the positions of those in each row."""
    rows: list[list[int]] = []
    for is_small, run in groupby(range(len(gadgets)), lambda position: gadgets[position].is_small):
        positions = list(run)
        room = ceil(len(positions) / ceil(len(positions) / _TILES_IN_A_ROW)) if is_small else WIDTHS["full"]
        used = room
        for position in positions:
            if used + share_of_row(gadgets[position]) > room:
                rows.append([])
                used = 0
            rows[-1].append(position)
            used += share_of_row(gadgets[position])
    return rows
