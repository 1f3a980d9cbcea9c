"""This module gives a reference table the columns of its file."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from bamstudio.document.rewriting import NewNode, insert_child
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_values import schema_type_name
from bamstudio.editing.edits.schema_order import predecessor
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.events.definitions import FIELD_TYPES
from bamstudio.events.inference import fitting_type, path_name
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import reading_errors
from bamstudio.events.readers.tables.delimited import delimited_tables
from bamstudio.events.readers.tables.header import HeaderSearch
from bamstudio.events.readers.tables.numbers import proven_mark
from bamstudio.events.readers.tables.totals import total_label
from bamstudio.model import fields, kinds
from bamstudio.project.folders import located_file
from bamstudio.project.formats.reference_tables import encoding_of

_ROWS_LOOKED_AT = 2_000


def take_columns(snapshot: ProjectSnapshot, place: Place) -> Edit:
    """Plan adding a column for each one in the table's file. The first with unique values becomes the key."""
    table, edit = snapshot.require(place), Edit("Take the columns from the file")
    path = located_file(table, fields.TABLE_FILE)
    file = EventFile(path)
    with reading_errors(file, options := ReadOptions(encoding=encoding_of(table))):
        found = HeaderSearch(delimited_tables(file, options), file.name).likeliest()
        if not found:
            raise InputError("There is no header in this file.", path)
        below = (cells for line, cells in found.table.rows() if line > found.line and not isinstance(cells, str))
        header, rows = found.names, list(islice(below, _ROWS_LOOKED_AT))
    if rows and total_label(rows[-1]):
        rows.pop()
    columns = {path_name(str(name).rstrip(")]")): _cells(rows, at) for at, name in enumerate(header) if name != ""}
    key = next((name for name, cells in columns.items() if len(set(cells)) == len(rows)), next(iter(columns)))
    nodes = [
        NewNode(
            kinds.COLUMN.tag,
            {"id": name, "type": schema_type_name(table, _type_name(cells), edit)}
            | ({"isPartOfKey": "true"} if name == key else {}),
        )
        for name, cells in columns.items()
    ]
    xml = "\n".join(line for node in nodes for line in node.lines(""))
    return edit.add(table.file, [insert_child(table.node, xml, predecessor(table, table.node, kinds.COLUMN.tag))])


def _cells(rows: list[Sequence[Any]], at: int) -> list[str]:
    return [str(row[at]) for row in rows if at < len(row) and row[at] != ""]


def _type_name(cells: list[str]) -> str:
    with_dots = [cell.replace(".", "").replace(",", ".") if proven_mark(cell) == "," else cell for cell in cells]
    return FIELD_TYPES[fitting_type(with_dots)]
