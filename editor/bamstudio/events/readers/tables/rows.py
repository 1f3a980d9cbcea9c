"""This module defines the rows and tables that every tabular format gives to the table reader."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from bamstudio.errors import counted
from bamstudio.events.readers.options import ReadOptions

Row = tuple[int, Sequence[Any] | str]
"""A row is a line number with its cells, or with the reason why they cannot be read. Empty rows are left out."""


class UndecodableRow(str):
    """This stands in place of the cells of a row that is not in the file's encoding, and says so."""


class Table(NamedTuple):
    """A table is one candidate way to read a file: with one separator, or from one sheet."""

    name: str
    rows: Callable[[], Iterator[Row]]
    usual_decimal_mark: str | None = "."
    is_sheet: bool = False
    part_rows: Callable[[], Iterator[Row]] | None = None
    """If only a part of the file is wanted, this yields that part's rows."""


Tables = Callable[[ReadOptions], AbstractContextManager[Sequence[Table]]]
"""A function of this type opens a file as all the candidate tables that it could be."""


def fitted(cells: Sequence[Any] | str, width: int, table: Table) -> Sequence[Any] | str:
    """Return the cells, padded to the header's width, or else the reason why the row cannot be read."""
    if isinstance(cells, str) or len(cells) == width:
        return cells
    if table.is_sheet or not any(cells[width:]):
        return [*cells, *[""] * (width - len(cells))]
    return f"the row has {counted(len(cells), 'cell')}, but the header has {width}"
