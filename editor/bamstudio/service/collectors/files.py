"""This module reads the new events in a growing JSON Lines, CSV or TSV file."""

import os
import re
import time
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventBytes, too_large
from bamstudio.events.readers.log_formats import DELIMITED
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.service_settings import FileSource

_HEAD_BYTES = 1024
_MAX_LINES_PER_ROW = 500
_UNFINISHED_LINE_SECONDS = 10
_ROTATION_GRACE_SECONDS = 2
"""A renamed file counts as finished after this long without a change, since its writer goes on for a moment."""
_QUOTED_CELL = re.compile(rb'(?<![^,;|\t]) *"(?:[^"]|"")*+("?)')
Position = dict[str, Any]
"""A position holds a file's inode, the offset and line reached, the header's size, and a fingerprint (`head`)."""


class FileCollector:
    """A file collector follows one growing file, even when the file is rotated."""

    def __init__(self, source: FileSource, catalog: Catalog, batch_size: int) -> None:
        self._source, self._catalog, self._batch_size = source, catalog, batch_size
        self._is_table = source.path.suffix.lower() in DELIMITED.suffixes

    def read(self, position: Position | None) -> tuple[list[Event], Position | None]:
        """Return the next events and the position after them.

        A file that was renamed within its folder is read to its end before the new one is begun.
        """
        path = self._source.path
        try:
            for candidate in self._candidate_files(position) if position else ():
                with candidate.open("rb") as file:
                    if position and _fingerprint(file, position["offset"]) == position["head"]:
                        is_finished = candidate != path and _quiet_seconds(file) > _ROTATION_GRACE_SECONDS
                        events, reached = self._read_from(file, position, is_finished)
                        if reached != position or not is_finished:
                            return events, reached
            with path.open("rb") as file:
                start = {
                    "file": path.stat().st_ino,
                    "offset": 0,
                    "line": 1,
                    "header": None,
                    "head": _fingerprint(file, 0),
                }
                return self._read_from(file, start, is_finished=False)
        except OSError as error:
            raise InputError(f"Cannot read this file: {error.strerror}.", path) from error

    def _candidate_files(self, position: Position) -> list[Path]:
        """Return the files that the position may refer to: the one with its inode, or else the one at the path.

        A copy of the file, as after a restore from a backup, has another inode and the same beginning.
        """
        path = self._source.path
        if path.exists() and path.stat().st_ino == position["file"]:
            return [path]
        renamed = [entry for entry in path.parent.iterdir() if entry.lstat().st_ino == position["file"]]
        return renamed or [path] * path.exists()

    def _read_from(self, file: IO[bytes], position: Position, is_finished: bool) -> tuple[list[Event], Position]:
        file.seek(0)
        header = file.read(position["header"] or 0)
        file.seek(position["offset"])
        lines = self._whole_rows(file, is_finished)
        if not lines:
            file.seek(position["offset"])
            return self._without_whole_row(file, position)
        name = self._source.path.name
        content = EventBytes(header + b"".join(lines), name, is_json_lines=not self._is_table)
        options = self._source.reading
        events = list(read_events(content, options, self._catalog))
        header_size = position["header"]
        if self._is_table and header_size is None:
            if not events:
                return [], position
            header_size = sum(map(len, lines[: events[0].line - 1]))
        for event in events:
            event.line += position["line"] - 1 - header.count(b"\n")
        offset = position["offset"] + sum(map(len, lines))
        moved = {"offset": offset, "line": position["line"] + len(lines), "header": header_size}
        return events, position | moved | {"head": _fingerprint(file, offset)}

    def _whole_rows(self, file: IO[bytes], is_finished: bool) -> list[bytes]:
        """Return the lines of the next complete rows. An unfinished line or an open quotation is left for later."""
        lines: list[bytes] = []
        size = whole = 0
        # The first batch of a table must reach past its title and header.
        wanted = self._batch_size
        if self._is_table and not file.tell():
            wanted += _MAX_LINES_PER_ROW
        while whole < wanted and size < limits.REQUEST_BYTES:
            line = file.readline(limits.EVENT_BYTES + 1)
            if not (line.endswith(b"\n") or (is_finished and 0 < len(line) <= limits.EVENT_BYTES)):
                break
            lines.append(line)
            size += len(line)
            is_open = self._source.path.suffix.lower() == ".csv" and b"" in _QUOTED_CELL.findall(
                b"".join(lines[whole:])
            )
            if not is_open or len(lines) - whole > _MAX_LINES_PER_ROW:
                whole = len(lines)
        return lines if is_finished or size >= limits.REQUEST_BYTES else lines[:whole]

    def _without_whole_row(self, file: IO[bytes], position: Position) -> tuple[list[Event], Position]:
        part = file.readline(limits.EVENT_BYTES + 1)
        if len(part) <= limits.EVENT_BYTES:
            if part.strip() and time.time() - os.fstat(file.fileno()).st_mtime > _UNFINISHED_LINE_SECONDS:
                lack = "closing quotation mark" if part.endswith(b"\n") else "line feed at its end"
                raise InputError(f"This line waits for a {lack}.", self._source.path, position["line"])
            return [], position
        while part and not part.endswith(b"\n"):
            part = file.readline(limits.MEGABYTE)
        if not part:
            return [], position
        offset, problem = file.tell(), too_large(self._source.path.name, position["line"])
        return [problem], position | {
            "offset": offset,
            "line": position["line"] + 1,
            "head": _fingerprint(file, offset),
        }


def _quiet_seconds(file: IO[bytes]) -> float:
    """Return the seconds since the file was last written to or renamed."""
    return time.time() - os.fstat(file.fileno()).st_ctime


def _fingerprint(file: IO[bytes], offset: int) -> str:
    """Return a hash of how the part that was read begins and ends, which tells a file from one that replaced it."""
    size = min(offset, _HEAD_BYTES)
    file.seek(0)
    beginning = file.read(size)
    file.seek(offset - size)
    return sha256(beginning + file.read(size)).hexdigest()
