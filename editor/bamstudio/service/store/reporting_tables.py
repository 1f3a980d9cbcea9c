"""This module says which reporting tables a model has, and what a start with that model would do to them."""

from collections.abc import Mapping

from sqlalchemy import Connection

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.errors import InputError
from bamstudio.events.fields import EventField
from bamstudio.events.shape import EventShape
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.project.formats.service_settings import Summary
from bamstudio.project.loading import Project
from bamstudio.service.store.plain_tables import PlainTable, sql_names, stored_tables
from bamstudio.service.store.schema import read_note
from bamstudio.service.store.summaries import SummaryTable

Renames = Mapping[str, Mapping[str, str]]
"""Renames give, for the id of a context, the old and the new ids of its renamed members."""
_OF_AN_EVENT = [("event_id", Type.INTEGER), ("event_time", Type.DATE_TIME)]
_OF_AN_INSTANCE = [
    *(("instance_id", Type.INTEGER), ("parent_id", Type.INTEGER), ("instance_state", Type.STRING)),
    *((column, Type.DATE_TIME) for column in ("created_at", "ended_at", "read_at")),
]


def event_fields(project: Project) -> dict[str, list[EventField]]:
    definitions = project.catalog.definitions
    return {name: list(EventShape(definition).declared_fields()) for name, definition in definitions.items()}


def event_tables(connection: Connection, project: Project) -> dict[str, PlainTable]:
    """Return the table of each event type, without creating it."""
    by_type = event_fields(project)
    names = sql_names(f"event_{type_name}" for type_name in by_type)
    return {
        type_name: PlainTable(connection, name, [*_OF_AN_EVENT, *((field.label, field.type) for field in fields)])
        for name, (type_name, fields) in zip(names, by_type.items(), strict=True)
    }


def context_tables(connection: Connection, project: Project) -> dict[str, PlainTable]:
    """Return the table of each monitoring context by its id, without creating it."""
    contexts, tables = list(project.model.of_kind(kinds.CONTEXT)), {}
    for name, context in zip(sql_names(f"context_{context.id}" for context in contexts), contexts, strict=True):
        own = ((column.column_name, column.value_type or Type.STRING) for column in InstanceColumns(context).stored)
        tables[context.id] = PlainTable(connection, name, [*_OF_AN_INSTANCE, *own])
    return tables


def summary_table_of(connection: Connection, project: Project, name: str, summary: Summary) -> SummaryTable:
    """Return the table of a summary, without creating it. Raises `InputError` if counting it again would lose data."""
    types = {field.label: field.type for field in event_fields(project).get(summary.event, ())}
    table = SummaryTable(connection, name, summary, types, summary.zone or project.model.zone)
    if table.plain.differs(table.meaning) and read_note(connection, "purged"):
        # It cannot be counted again. If only the model's zone has changed, it goes on in the zone that it has.
        table = SummaryTable(connection, name, summary, types, summary.zone or table.stored_zone)
        if table.plain.differs(table.meaning):
            raise InputError(
                f"The summary {name} is defined differently now, and some of the events that it counted are "
                "purged. Give the new one another name; the table of the old one will stay."
            )
    return table


def planned_table_changes(
    connection: Connection, project: Project, renames: Renames, summaries: Mapping[str, Summary]
) -> list[str]:
    """Return a sentence for each reporting table that a start with this model would change. This only reads."""
    planned = [(table, renames.get(context, {})) for context, table in context_tables(connection, project).items()]
    planned += [(table, {}) for table in event_tables(connection, project).values()]
    sentences = []
    for table, own_renames in planned:
        if (changes := table.changes(own_renames)) is None:
            sentences.append(f"The table {table.table.name} is created.")
        elif clauses := changes.clauses():
            sentences.append(f"In the table {table.table.name}, {'; '.join(clauses)}.")
    for name, summary in summaries.items():
        counted = summary_table_of(connection, project, name, summary)
        if (differs := counted.plain.differs(counted.meaning)) is not False:
            what = "counted again" if differs else "created, and counted"
            sentences.append(f"The table {counted.plain.table.name} is {what} from the stored events.")
    left = {plain.table.name for plain in stored_tables(connection)} - {plain.table.name for plain, _ in planned}
    return sentences + [
        f"The table {name} stays, but is no longer filled." for name in sorted(left) if not name.startswith("summary_")
    ]
