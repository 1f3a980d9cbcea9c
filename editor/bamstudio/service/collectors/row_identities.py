"""This module gives each row of a source's table an identity, by which it is recognised when it is read again."""

from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Iterator
from hashlib import blake2b

from bamstudio.analysis.reads import FieldRead
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.columns import column_key
from bamstudio.model import fields
from bamstudio.project.formats.service_settings import TableSource
from bamstudio.project.loading import Project
from bamstudio.service.collectors.source_table import Page, in_utc

_ORDER_CHARACTERS = 26


def identifying_columns(page: Page, primary_key: list[str], source: TableSource, project: Project) -> dict[str, str]:
    """Choose the columns whose values identify a row, and return them with their types.

    An id alone would not do, since ids can start again. Nor would the whole row, since it can be updated. So a row is
    known by its id and by the type, the time and the case of its event. Without an id, all the event's fields count.
    """
    readings = [source.reading, *(saved.options for saved in source.reading.saved)]
    times = {column_key(name) for options in readings for name in _time_columns(options) if name}
    has_id = primary_key or (isinstance(page.rows[0].order, int) and column_key(source.order_by) not in times)
    has_time = not times.isdisjoint(map(column_key, page.types))
    field_keys = set(map(column_key, _correlated_fields(project) if has_id and has_time else _all_fields(project)))
    named = (name for options in readings for name in _naming_columns(options, field_keys) if name)
    wanted = {*times, *field_keys, *map(column_key, named)}
    return {name: code for name, code in page.types.items() if name in primary_key or column_key(name) in wanted}


def identities_of(page: Page, columns: Collection[str], source_key: str) -> list[str]:
    """Return the identity of each row of a page. Rows that are alike in all these columns are told apart by count."""
    positions = [list(page.types).index(name) for name in columns]
    prefix, seen, identities = _digest(source_key, 3), Counter[str](), []
    for row in page.rows:
        text = repr([str(row.order), *(str(in_utc(row.values[position])) for position in positions)])
        seen[text] += 1
        # Identities that rise with the rows are added at one place of the store's index, which is much faster.
        rank = f"{row.order!a}" if isinstance(row.order, str) else str(row.order)
        identities.append(f"{prefix} {rank[:_ORDER_CHARACTERS]} {_digest(f'{source_key}{text}{seen[text]}', 9)}")
    return identities


def _time_columns(options: ReadOptions) -> tuple[str | None, ...]:
    return (options.time_column or "time", options.date_column or "date")


def _naming_columns(options: ReadOptions, field_keys: set[str]) -> Iterator[str | None]:
    yield from (options.type_column or "type", *options.columns_by_role.values())
    yield from (column for column, field in options.fields_by_column.items() if column_key(field) in field_keys)


def _correlated_fields(project: Project) -> Iterator[str]:
    for event in project.analysis.correlated_events:
        if predicate := project.analysis.term(event, fields.CORRELATION):
            for term in predicate.walk():
                if isinstance(term, FieldRead):
                    yield "/".join(step.name for step in term.field.steps)


def _all_fields(project: Project) -> Iterator[str]:
    yield from _correlated_fields(project)
    for definition in project.catalog.definitions.values():
        yield from ("/".join(path) for path, _ in definition.leaves())


def _digest(text: str, size: int) -> str:
    return b64encode(blake2b(text.encode(errors="backslashreplace"), digest_size=size).digest()).decode()
