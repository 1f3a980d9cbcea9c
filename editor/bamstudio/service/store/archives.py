"""This module writes purged events to archives, and reads them back for a rebuild.

An archive is JSON Lines that `bamstudio run` can read. The member `stored` of each line holds the event's row.
"""

import gzip
import heapq
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from bamstudio.document.files import make_folder, replacing
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.events.writers.json_text import json_text
from bamstudio.project.loading import Project
from bamstudio.service.store.rows import put_rows
from bamstudio.service.store.schema import INPUTS, from_microseconds, read_note, to_microseconds, write_note
from bamstudio.service.store.stored_events import as_sent, body_of, sendable
from bamstudio.service.store.value_json import decode, encode

_NOTE = "archives"
"""This note maps the name of each archive to how many of its events were deleted, and up to which number."""
ERASING = "erasing"
"""This note exists until an erasure is finished. It has the digests of the lines that each archive is still to lose."""
_SUFFIX = "Z.jsonl.gz"
_CHUNK = 2_000


class ArchivedInput(NamedTuple):
    """An archived input has the fields of a row in the table of inputs."""

    id: int
    time: int | None
    clock: int | None
    replaced_by: int | None
    type: str | None
    origin: str | None
    body: str


class ArchiveLine(NamedTuple):
    """An archive line is one event in an archive. Its row's number is this store's only if the archive `is_noted`."""

    archive: str
    text: bytes
    row: ArchivedInput
    is_noted: bool


def archive_folder(project: Project) -> Path:
    return project.model.path.resolve().with_name("archive")


def write_archive(chunks: Iterator[Sequence[Any]], folder: Path) -> Path | None:
    """Write rows of inputs to a new archive, and return its path once it is whole, or None if there are none."""
    if not (first := next(chunks, None)):
        return None
    make_folder(folder)
    path = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}{_SUFFIX}"
    with replacing(path) as file, gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6) as packed:
        for rows in chain([first], chunks):
            packed.write("".join(f"{json_text(_record(row))}\n" for row in rows).encode())
    return path


def note_archived(connection: Connection, name: str, count: int, last: int) -> None:
    archives = read_note(connection, _NOTE, {})
    write_note(connection, _NOTE, archives | {name: [archives.get(name, [0])[0] + count, last]})


def unarchived_count(connection: Connection, folder: Path) -> int:
    """Count the purged events that no archive in the folder holds."""
    # The lines are counted, since a store from a backup does not know of the erasures that came after it.
    held = sum(1 for _ in archived_inputs(connection, folder)) + sum(_unnumbered_archives(connection, folder).values())
    leaving = sum(map(len, read_note(connection, ERASING, {}).values()))
    return max(int(read_note(connection, "purged", 0)) - max(held - leaving, 0), 0)


def archive_lines(connection: Connection, folder: Path) -> Iterator[ArchiveLine]:
    """Yield each line of each archive in the folder, including those that this store has not noted."""
    noted = read_note(connection, _NOTE, {})
    for path in sorted(folder.glob(f"*{_SUFFIX}")):
        for line in _lines(path):
            with _explaining_damage(path):
                record = decode(line)
            if "stored" in record:
                row = ArchivedInput(*record["stored"])
            else:
                body = encode(
                    {"time": None, "data": record.pop("data", {}), "type": record.get("type"), "extra": record}
                )
                row = ArchivedInput(0, None, None, None, record.get("type") or "", None, body.decode())
            yield ArchiveLine(path.name, line, row, path.name in noted)


def remove_lines(folder: Path, digests_by_archive: Mapping[str, Collection[str]]) -> None:
    """Rewrite archives without some lines. Each is replaced in one step, and it is safe to do this again."""
    for unfinished in folder.glob(f".*{_SUFFIX}.*.tmp"):  # A crash has left these.
        unfinished.unlink()
    for name, digests in digests_by_archive.items():
        if (path := folder / name).is_file():
            unwanted = set(digests)
            with replacing(path) as file, gzip.GzipFile("", "wb", 6, file) as packed:
                packed.writelines(line for line in _lines(path) if line_digest(line) not in unwanted)


def line_digest(line: bytes) -> str:
    return sha256(line).hexdigest()


def archived_inputs(connection: Connection, folder: Path) -> Iterator[ArchivedInput]:
    """Yield the purged inputs that the archives in a folder hold, archive by archive."""
    archives = {name: last for name, (_, last) in read_note(connection, _NOTE, {}).items() if (folder / name).is_file()}
    for name, last in archives.items():
        rows = (ArchivedInput(*record["stored"]) for record in _records(folder / name))
        yield from (row for row in rows if row.id <= last)  # A purge that was cut short has left the others.


@contextmanager
def with_archived_inputs(connection: Connection, folder: Path) -> Iterator[None]:
    """Put the archived inputs back into their table for the length of a block, within the caller's transaction."""
    numbers: list[int] = []

    def put_back(inputs: Iterator[ArchivedInput]) -> None:
        while rows := list(islice(inputs, _CHUNK)):
            put_rows(connection, INPUTS, list(rows), replacing=True)
            numbers.extend(row.id for row in rows)

    if erasing := read_note(connection, ERASING):
        remove_lines(folder, erasing)
    put_back(archived_inputs(connection, folder))
    put_back(_unnumbered_inputs(connection, folder))
    yield
    for first in range(0, len(numbers), _CHUNK):
        connection.execute(delete(INPUTS).where(INPUTS.c.id.in_(numbers[first : first + _CHUNK])))


def _record(row: Any) -> dict[str, Any]:
    event = as_sent(row.body)
    return sendable(event) | {"time": event.time or from_microseconds(row.time), "stored": list(row)}


def _records(path: Path) -> Iterator[dict[str, Any]]:
    with _explaining_damage(path):
        yield from map(decode, _lines(path))


def _lines(path: Path) -> Iterator[bytes]:
    with _explaining_damage(path), gzip.open(path) as lines:
        yield from lines


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise InputError(f"This archive is damaged: {error}.", path) from error


def _unnumbered_archives(connection: Connection, folder: Path) -> dict[Path, int]:
    """Count the events in the archives of a store of version 2, whose lines do not say where their rows stood.

    If they hold more events than that version purged, some are of another store, and none can be trusted.
    """
    noted = read_note(connection, _NOTE, {})
    is_migrated = read_note(connection, "version") > 2
    if not (expected := read_note(connection, "purged by version 2" if is_migrated else "purged", 0)):
        return {}
    others = (path for path in sorted(folder.glob(f"*{_SUFFIX}")) if path.name not in noted)
    counts = {path: sum("stored" not in record for record in _records(path)) for path in others}
    return {path: count for path, count in counts.items() if count} if sum(counts.values()) <= expected else {}


def _unnumbered_inputs(connection: Connection, folder: Path) -> Iterator[ArchivedInput]:
    """Yield the events of such archives in order of time, under the numbers that are free among the inputs."""
    files = (
        read_events(EventFile(path), ReadOptions(), Catalog()) for path in _unnumbered_archives(connection, folder)
    )
    events = heapq.merge(*files, key=lambda event: to_microseconds(event.time) or 0)
    has_clock = read_note(connection, "model", {}).get("wall")
    for event, number in zip(events, _free_numbers(connection), strict=False):
        time = to_microseconds(event.time)
        yield ArchivedInput(number, time, time if has_clock else None, None, event.type or "", None, body_of(event))


def _free_numbers(connection: Connection) -> Iterable[int]:
    for first in range(1, read_note(connection, "counts")["inputs"] + 1, _CHUNK):
        taken = set(connection.scalars(select(INPUTS.c.id).where(INPUTS.c.id.between(first, first + _CHUNK - 1))))
        yield from (number for number in range(first, first + _CHUNK) if number not in taken)
