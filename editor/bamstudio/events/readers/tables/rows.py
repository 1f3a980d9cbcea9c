"""This module defines the rows and tables that every format of records gives to the table reader."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from bamstudio.errors import counted

if TYPE_CHECKING:
    from bamstudio.events.readers.tables.batches import Batch

Row = tuple[int, Sequence[Any] | str]
"""A row is a line number with its cells, or with the reason why they cannot be read. Empty rows are left out."""


class UndecodableRow(str):
    """This stands in place of the cells of a row that is not in the file's encoding, and says so."""


@dataclass(frozen=True, eq=False)
class Table:
    """A table is one candidate way to read a file: with one separator, from one sheet, or from its records."""

    name: str
    rows: Callable[[], Iterator[Row]]
    """This yields the rows from the top of the file, among which the header is looked for."""
    batches: "Callable[[Header], Iterator[Batch]] | None" = None
    """This yields the rows below a header as columns. Without it, the columns are made from `rows`."""
    customary_mark: str | None = "."
    """This is the decimal mark that the kind of file suggests."""
    is_sheet: bool = False
    """This is true if each cell has a place of its own, so that a row cannot have too many."""
    has_fixed_header: bool = False
    """This is true if the format itself names the columns, in row 0."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """This maps "case", "activity", "time" and "lifecycle" to their columns, as far as the format itself says."""
    is_sparse: bool = False
    """This is true if the file has no column for what none of its records has, as with JSON."""
    list_separator: str | None = None
    """This is the separator if it is a comma or a semicolon, which spreadsheets choose by the country."""


class Header(NamedTuple):
    """A header gives a table's column names, and says in which candidate table and on which line they were found."""

    table: Table
    line: int
    """This is the header's line number, or 0 when the columns are known without a row that names them."""
    names: list[str]
    type: str | None = None
    """This is the event type of every row, when the name of the file gives it."""


def fitted(cells: Sequence[Any] | str, width: int, table: Table) -> Sequence[Any] | str:
    """Return the cells, brought to the header's width, or else the reason why the row cannot be read."""
    if isinstance(cells, str) or len(cells) == width:
        return cells
    if table.is_sheet or not any(cells[width:]):
        return [*cells[:width], *[""] * (width - len(cells))]
    return f"the row has {counted(len(cells), 'cell')}, but the header has {width}"
