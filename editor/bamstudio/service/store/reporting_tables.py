"""This module says which reporting tables a model has, and what a start with that model would do to them."""

from collections.abc import Mapping

from sqlalchemy import Connection

from bamstudio.analysis.instance_columns import InstanceColumns
from bamstudio.events.fields import EventField
from bamstudio.events.shape import EventShape
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.project.loading import Project
from bamstudio.service.store.plain_tables import PlainTable, sql_names, stored_tables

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
        own = ((column.id, column.value_type or Type.STRING) for column in InstanceColumns(context).stored)
        tables[context.id] = PlainTable(connection, name, [*_OF_AN_INSTANCE, *own])
    return tables


def planned_table_changes(connection: Connection, project: Project, renames: Renames) -> list[str]:
    """Return a sentence for each reporting table that a start with this model would change. This only reads."""
    planned = [(table, renames.get(context, {})) for context, table in context_tables(connection, project).items()]
    planned += [(table, {}) for table in event_tables(connection, project).values()]
    sentences = []
    for table, own_renames in planned:
        if (changes := table.changes(own_renames)) is None:
            sentences.append(f"The table {table.table.name} is created.")
        elif clauses := changes.clauses():
            sentences.append(f"In the table {table.table.name}, {'; '.join(clauses)}.")
    left = {plain.table.name for plain in stored_tables(connection)} - {plain.table.name for plain, _ in planned}
    return sentences + [
        f"The table {name} stays, but is no longer filled." for name in sorted(left) if not name.startswith("summary_")
    ]
