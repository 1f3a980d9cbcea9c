"""This module deletes raw events, after writing them to an archive if that is wanted."""

import gzip
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, func, select

from bamstudio.document.files import make_folder, replacing
from bamstudio.events.writers.json_text import json_text
from bamstudio.model.periods import EARLIEST
from bamstudio.project.formats.service_settings import Purge
from bamstudio.service.store.publisher import Publisher
from bamstudio.service.store.schema import INPUTS, from_microseconds, read_note, to_microseconds, write_note
from bamstudio.service.store.stored_events import event_of, input_chunks, sendable


def purge(connection: Connection, publisher: Publisher, what: Purge, now: datetime, folder: Path) -> dict[str, Any]:
    """Delete the selected events, and return their count and the archive's path.

    The caller commits. An archive is whole on disk before that, so a crash can at worst archive events twice.
    """
    publisher.publish()
    end = now - min(what.older_than, now - EARLIEST) if what.older_than is not None else what.end
    conditions = [
        INPUTS.c.type == what.event if what.event else INPUTS.c.type.is_not(None),
        INPUTS.c.time >= to_microseconds(what.start or EARLIEST),
        INPUTS.c.time < to_microseconds(end),
    ]
    count = connection.scalar(select(func.count()).where(*conditions))
    if not count:
        return {"purged": 0, "archive": None}
    archive = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z.jsonl.gz" if what.archive else None
    if archive:
        _write_archive(connection, conditions, archive)
    for name, plain in publisher.events.items():
        if what.event in ("", name):
            connection.execute(
                delete(plain.table).where(plain.table.c.event_id.in_(select(INPUTS.c.id).where(*conditions)))
            )
    connection.execute(delete(INPUTS).where(*conditions))
    write_note(connection, "purged", read_note(connection, "purged", 0) + count)
    return {"purged": count, "archive": archive and str(archive)}


def _write_archive(connection: Connection, conditions: list[Any], path: Path) -> None:
    make_folder(path.parent)
    with replacing(path) as file, gzip.GzipFile(fileobj=file, mode="wb") as packed:
        for rows in input_chunks(connection, *conditions):
            records = (sendable(event_of(row.body, row.id)) | {"time": from_microseconds(row.time)} for row in rows)
            packed.write("".join(f"{json_text(record)}\n" for record in records).encode())
