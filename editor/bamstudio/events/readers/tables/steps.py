"""This module turns a table with a row for each case and a column for each step into one with a row for each step."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from bamstudio.events.definitions import loose_name
from bamstudio.events.readers.event_file import WholeFileNeededError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.rows import Row, Table, Tables, fitted
from bamstudio.events.readers.tables.totals import total_label

STEP_NAME, STEP_TIME = "Step name", "Step time"
"""These two columns are added to a table that is read by steps."""


@contextmanager
def by_steps(tables: Tables, file: str, options: ReadOptions) -> Iterator[Sequence[Table]]:
    """Open the tables with one row for each step. Without step columns in the options, they stay as they are."""
    with tables(options) as candidates:
        yield [_unfolded(table, file, options) for table in candidates] if options.step_columns else candidates


def _unfolded(table: Table, file: str, options: ReadOptions) -> Table:
    return table._replace(rows=partial(_rows, table, file, options), part_rows=table.part_rows and _refuse_part)


def _refuse_part() -> Iterator[Row]:
    raise WholeFileNeededError("it has several events in a row")


def _rows(table: Table, file: str, options: ReadOptions) -> Iterator[Row]:
    rows = table.rows()
    for line, cells in rows:
        if not isinstance(cells, str) and (steps := _positions(cells, options.step_columns)):
            yield line, [STEP_NAME, STEP_TIME, *cells]
            body = ((number, fitted(row, len(cells), table)) for number, row in rows if row != cells)
            yield from _steps(body, steps, file, options)
        else:
            yield line, cells


def _positions(header: Sequence[Any], wanted: Sequence[str]) -> dict[str, int]:
    """Map each wanted column to its position, or return an empty dict unless the row names all of them."""
    names = [loose_name(str(cell)) for cell in header]
    found = {column: names.index(loose_name(column)) for column in wanted if loose_name(column) in names}
    return found if found.keys() == set(wanted) else {}


def _steps(rows: Iterator[Row], steps: dict[str, int], file: str, options: ReadOptions) -> Iterator[Row]:
    for line, cells in rows:
        if isinstance(cells, str):
            yield line, cells
        elif total_label(cells):
            options.notify(f"{file}: a row of totals is left out.")
        else:
            taken = [[name, cells[at], *cells] for name, at in steps.items() if _has_time(cells[at])]
            if not taken:
                options.notify(f"{file}: rows with no time for any step are left out.")
            elif len(taken) < sum(cells[at] != "" for at in steps.values()):
                options.notify(f"{file}: a step with no digit in its cell is taken not to have happened.")
            yield from ((line, step_row) for step_row in taken)


def _has_time(cell: Any) -> bool:
    """Tell whether a cell has a digit. People write '-', 'n/a' or 'open' for a step that has not happened."""
    return any(map(str.isdigit, str(cell)))
