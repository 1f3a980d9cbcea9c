"""A reference table cannot be loaded. The table needs at least one key column, and an id that no context has. Its CSV
file must exist, have every column that the table declares, hold values of the declared types, and have only one row for
each key. Correct the table or the file as the message says.
"""

from collections.abc import Iterator

from bamstudio.analysis.findings import Finding
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds
from bamstudio.project.formats.reference_tables import rows_of
from bamstudio.project.loading import Project

CODE = "CWMMV5052E"


def check(project: Project) -> Iterator[Finding]:
    contexts = {context.id for context in project.model.of_kind(kinds.CONTEXT)}
    for table in project.model.of_kind(kinds.TABLE):
        if table.id in contexts:
            yield Finding("A context has this id too, so a look-up could mean either.", table, fields.ID)
        elif not table.get(fields.TABLE_FILE).strip():
            continue
        elif not table.keys:
            yield Finding(f"{table.name} has no key. Add the column by which its rows are found, as a key.", table)
        elif all(column.id and column.value_type for column in table.children):
            try:
                rows_of(table)
            except InputError as error:
                sentence = error.text if error.text.endswith((".", "?")) else f"{error.text}."
                message = f"Line {error.line}: {sentence}" if error.line else sentence
                yield Finding(message, table, fields.TABLE_FILE if error.file else fields.TABLE_ENCODING)
