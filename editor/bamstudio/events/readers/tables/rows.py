"""What every kind of table gives to be read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from bamstudio.errors import counted
from bamstudio.events.readers.options import ReadOptions

Row = tuple[int, Sequence[Any] | str]
"""A line number with its cells, or with why they cannot be read. Rows with nothing in them are left out."""


class UndecodableRow(str):
    """This stands in place of the cells of a row that is not in the file's encoding, and says so."""


class Table(NamedTuple):
    """One way to read a file: with one separator, or one sheet of it."""

    name: str
    rows: Callable[[], Iterator[Row]]
    usual_decimal_mark: str | None = "."
    is_sheet: bool = False
    part_rows: Callable[[], Iterator[Row]] | None = None
    """If only a part of the file is wanted."""


Tables = Callable[[ReadOptions], AbstractContextManager[Sequence[Table]]]
"""Opens a file as all the tables that it could be."""


def fitted(cells: Sequence[Any] | str, width: int, table: Table) -> Sequence[Any] | str:
    """With a cell for each of the header's columns, or else why the row cannot be read."""
    if isinstance(cells, str) or len(cells) == width:
        return cells
    if table.is_sheet or not any(cells[width:]):
        return [*cells, *[""] * (width - len(cells))]
    return f"the row has {counted(len(cells), 'cell')}, but the header has {width}"
