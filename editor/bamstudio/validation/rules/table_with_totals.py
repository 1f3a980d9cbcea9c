"""The last row of a reference table looks like a row of totals: it starts with a word such as `Total`, and has only
numbers after that. The row is left out if one of its numbers is the sum of its column, or if it does not fit the
table's key and types. Otherwise it is used like any other row. The message says which happened. If the row is real
data, move it further up in the file. If it holds totals, delete it.
"""

from collections.abc import Iterator
from contextlib import suppress

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError, quoted
from bamstudio.model import fields, kinds
from bamstudio.project.formats.reference_tables import Footer, content_of
from bamstudio.project.loading import Project

CODE = "CWMMV5058I"


def check(project: Project) -> Iterator[Finding]:
    for table in project.model.of_kind(kinds.TABLE):
        with suppress(InputError):  # Another rule reports that.
            if table.keys and (footer := content_of(table).footer):
                yield Finding(_message(footer), table, fields.TABLE_FILE)


def _message(footer: Footer) -> str:
    row = f"Line {footer.line}, {quoted(footer.label)},"
    if footer.is_left_out:
        return f"{row} is left out as a row of totals. If it is a real row, move it up."
    return f"{row} is no sum of the rows above, so it counts as a row. If it holds totals, delete it."
