"""This module exports a run's alerts, instances, cases, cubes and report, in the format that a file's suffix names."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from bamstudio.dashboard.account import Account
from bamstudio.document.files import replacing
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.writers.common_base_events import write_common_base_events
from bamstudio.events.writers.json_text import write_json_lines
from bamstudio.events.writers.tables import require_room, write_csv, write_workbook
from bamstudio.explore.case_list import Listing
from bamstudio.explore.case_sheet import description, spreadsheet_rows
from bamstudio.expressions.local_times import localized
from bamstudio.model.elements import Element
from bamstudio.replay.results.state_document import json_lines
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Context

if TYPE_CHECKING:
    from bamstudio.explore.case_log import CaseLog

ALERT_SUFFIXES = (".jsonl", ".xml")
INSTANCE_SUFFIXES = (".csv", ".xlsx")
CUBE_SUFFIXES = (".csv", ".xlsx", ".json")


def export_alerts(alerts: Iterable[Event], path: Path, catalog: Catalog) -> None:
    with replacing(path) as file:
        if path.suffix.lower() == ".xml":
            write_common_base_events(alerts, file, catalog)
        else:
            write_json_lines(alerts, file)


def export_instances(engine: Engine, path: Path) -> None:
    """Write all instances to a file. A workbook gets a sheet for each context, and in CSV they share one table."""
    contexts = list(engine.population.contexts.values())
    with replacing(path) as file:
        if path.suffix.lower() == ".xlsx":
            write_workbook({context.id: _rows(engine, [context]) for context in contexts}, file)
        else:
            write_csv(_rows(engine, contexts), file)


def export_cases(log: "CaseLog", listing: Listing, account: Account, path: Path) -> int:
    """Write the listed cases for a spreadsheet, and return their number. A workbook also says which cases they are."""
    cases, is_workbook = listing.cases(log), path.suffix.lower() == ".xlsx"
    rows, name = spreadsheet_rows(log, cases, as_text=not is_workbook), log.context.element.name
    with replacing(path) as file:
        if is_workbook:
            require_room(len(cases) + 1, name)
            about = ("About the data", *description(log, listing), *account.lines())
            write_workbook({"Cases": rows, "About the data": ([line] for line in about)}, file)
        else:
            write_csv(rows, file)
    return len(cases)


def export_cube(cube_id: str, rows: Iterator[list[Any]], account: Account, file: IO[bytes], suffix: str) -> None:
    """Write a cube's rows, of which the first is the header, as a workbook, CSV or JSON.

    The account follows them, except in CSV, which has no place for it.
    """
    if suffix == ".xlsx":
        write_workbook({cube_id: rows, "About the data": ([line] for line in account.lines())}, file)
    elif suffix == ".csv":
        write_csv(rows, file)
    else:
        header = next(rows)
        document = {
            "cube": cube_id,
            "rows": (dict(zip(header, row, strict=True)) for row in rows),
            "data": account.record(),
        }
        file.writelines(map(str.encode, json_lines(document)))


def _rows(engine: Engine, contexts: list[Context]) -> Iterator[list[Any]]:
    members = {context: set(context.columns.exported) for context in contexts}
    columns = list(dict.fromkeys(column for context in contexts for column in context.columns.exported))
    ids = ["context", "state", *(column.column_name for column in columns)]
    yield [*ids[:2], *(_title(column, is_shared=ids.count(column.column_name) > 1) for column in columns)]
    for instance in engine.population.instances:
        if (own := members.get(instance.context)) and engine.clock:
            values = (instance.read(column, engine.clock) if column in own else None for column in columns)
            yield localized(
                [instance.context.id, instance.shown_state(engine.clock), *values], engine.project.model.zone
            )


def _title(column: Element, is_shared: bool) -> str:
    return f"{column.context.id}/{column.id}" if is_shared and column.context else column.column_name
