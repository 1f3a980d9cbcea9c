"""Reads a table that has a row for each case, and a column for each step, as if it had a row for each step."""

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
"""The columns that such a table gains."""


@contextmanager
def by_steps(tables: Tables, file: str, options: ReadOptions) -> Iterator[Sequence[Table]]:
    """Without step columns in the options, the tables stay as they are."""
    with tables(options) as readings:
        yield [_unfolded(each, file, options) for each in readings] if options.step_columns else readings


def _unfolded(table: Table, file: str, options: ReadOptions) -> Table:
    return table._replace(rows=partial(_rows, table, file, options), part_rows=table.part_rows and _refuse_part)


def _refuse_part() -> Iterator[Row]:
    raise WholeFileNeededError("it has several events in a row")


def _rows(table: Table, file: str, options: ReadOptions) -> Iterator[Row]:
    rows = table.rows()
    for line, cells in rows:
        if not isinstance(cells, str) and (steps := _positions(cells, options.step_columns)):
            yield line, [STEP_NAME, STEP_TIME, *cells]
            body = ((number, fitted(each, len(cells), table)) for number, each in rows if each != cells)
            yield from _steps(body, steps, file, options)
        else:
            yield line, cells


def _positions(header: Sequence[Any], wanted: Sequence[str]) -> dict[str, int]:
    """Empty unless the row names all of them."""
    names = [loose_name(str(each)) for each in header]
    found = {each: names.index(loose_name(each)) for each in wanted if loose_name(each) in names}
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
            yield from ((line, each) for each in taken)


def _has_time(cell: Any) -> bool:
    """People write '-', 'n/a' or 'open' for a step that has not happened."""
    return any(map(str.isdigit, str(cell)))
