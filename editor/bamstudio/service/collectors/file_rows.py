"""This module reads the next whole rows of one JSON Lines, CSV or TSV file as events."""

import re
from typing import IO, NamedTuple

from msgspec.structs import replace

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventBytes, too_large
from bamstudio.events.readers.log_formats import DELIMITED
from bamstudio.events.readers.read import read_events
from bamstudio.project.formats.service_settings import FileSource
from bamstudio.service.collectors.file_cursors import EDGE_BYTES, Cursor, edges, fingerprint, short_hash
from bamstudio.service.collectors.log_files import DAMAGE, LogFile, MovedError, skip_hole
from bamstudio.service.collectors.repeated_hour import RepeatedHour

_MAX_LINES_PER_ROW = 500
_UNFINISHED_LINE_SECONDS = 10
_COMPRESSING_SECONDS = 2
_QUOTED_CELL = re.compile(rb'(?<![^,;|\t]) *"(?:[^"]|"")*+("?)')


class Rows(NamedTuple):
    """This holds the events of some rows, and the cursor after them."""

    events: list[Event]
    cursor: Cursor
    has_more: bool = False
    has_rest: bool = False
    """This is true if the file ends in a row that is not complete yet."""
    problem: str = ""
    damage: str = ""
    """This says why the rest of a compressed file cannot be read."""


class _Opened(NamedTuple):
    """This is an open file, with the first bytes and the last ones before the place where it stands."""

    content: IO[bytes]
    beginning: bytes
    end: bytes


class RowReader:
    """A row reader reads the files of one log, a batch at a time."""

    def __init__(self, source: FileSource, catalog: Catalog, batch_size: int, repeated_hour: RepeatedHour) -> None:
        self._path, self._catalog, self._batch_size = source.path, catalog, batch_size
        self._repeated_hour = repeated_hour
        self._is_table = source.path.suffix.lower() in DELIMITED.suffixes
        self._kept: tuple[Cursor, _Opened] | None = None
        """A compressed file stays open between batches, since it could only be read again from its start."""

    def read(self, file: LogFile, cursor: Cursor, is_complete: bool, earlier_header: str | None) -> Rows:
        """Read the rows after a cursor. In a file that `is_complete`, the last line needs no line feed."""
        opened = None
        try:
            opened = self._open(file, cursor)
            rows, opened = self._read(file, opened, cursor, is_complete, earlier_header)
            if file.is_compressed and rows.has_more:
                self._kept, opened = (rows.cursor, opened), None
        except DAMAGE as error:
            if 0 <= file.age < _COMPRESSING_SECONDS:
                raise MovedError from error
            return Rows([], cursor, damage=str(error))
        finally:
            if opened:
                opened.content.close()
        if not file.is_compressed and rows.cursor.offset > cursor.offset and not rows.cursor.is_in(file):
            raise MovedError  # It was truncated while it was read.
        return rows

    def _open(self, file: LogFile, cursor: Cursor) -> _Opened:
        if self._kept:
            (kept, opened), self._kept = self._kept, None
            if (kept.stamp, kept.offset) == (file.stamp, cursor.offset):
                return opened
            opened.content.close()
        content = file.open()
        return _Opened(content, *edges(content, cursor.offset))

    def _read(
        self, file: LogFile, opened: _Opened, cursor: Cursor, is_complete: bool, earlier_header: str | None
    ) -> tuple[Rows, _Opened]:
        content = opened.content
        if cursor.offset and fingerprint(opened.beginning, opened.end) != cursor.fingerprint:
            if file.path != self._path and cursor.is_past_end_of(file):
                return Rows([], cursor), opened
            raise MovedError
        start = cursor.offset or skip_hole(content)
        lines, has_more = self._whole_rows(content, is_complete, not cursor.offset)
        has_rest = not has_more and content.tell() > start + sum(map(len, lines))
        if lines:
            events, header = self._events(lines, cursor, earlier_header)
            if not (events or cursor.offset or (has_more and not self._is_table)):
                return Rows([], cursor, has_rest=has_rest), opened  # A header alone does not tell files apart.
            added, line_count = b"".join(lines), len(lines)
            moved = replace(cursor, offset=start + len(added), line=cursor.line + line_count, header=header)
            if events and not cursor.offset:
                first_row = b"".join(lines[: events[0].line])
                moved.first_row, moved.first_row_hash = [start, start + len(first_row)], short_hash(first_row)
            passed = bytes(min(start - cursor.offset, EDGE_BYTES)) + added
            opened = _Opened(content, (opened.beginning + passed)[:EDGE_BYTES], (opened.end + passed)[-EDGE_BYTES:])
            if file.is_compressed and has_more and content.tell() != moved.offset:
                content.seek(moved.offset)
        elif has_more and (end := _end_of_long_line(content, is_complete)):
            events, moved = [too_large(self._path.name, cursor.line)], replace(cursor, offset=end, line=cursor.line + 1)
            opened = _Opened(content, *edges(content, end))
        else:
            problem = self._what_is_awaited(file, content, start, cursor.line) if has_rest else ""
            return Rows([], cursor, has_rest=has_rest or has_more, problem=problem), opened
        moved.fingerprint = fingerprint(opened.beginning, opened.end)
        return Rows(events, moved, has_more, has_rest), opened

    def _whole_rows(self, content: IO[bytes], is_complete: bool, is_at_start: bool) -> tuple[list[bytes], bool]:
        """Return the lines of the next complete rows, and whether more may follow them.

        An unfinished line or an open quotation is left for later.
        """
        lines: list[bytes] = []
        size = whole = 0
        # The first batch of a table must reach past its title and header.
        wanted = self._batch_size + _MAX_LINES_PER_ROW * (self._is_table and is_at_start)
        may_quote = self._path.suffix.lower() == ".csv"
        while whole < wanted and size < limits.REQUEST_BYTES:
            try:
                line = content.readline(limits.EVENT_BYTES + 1)
            except DAMAGE:
                if not whole:
                    raise
                return lines[:whole], True  # The next batch meets the damage again.
            if len(line) > limits.EVENT_BYTES and not line.endswith(b"\n"):
                return lines, True
            if not (line.endswith(b"\n") or (is_complete and line)):
                return lines if is_complete else lines[:whole], False
            lines.append(line)
            size += len(line)
            is_open = may_quote and b"" in _QUOTED_CELL.findall(b"".join(lines[whole:]))
            if not is_open or len(lines) - whole > _MAX_LINES_PER_ROW:
                whole = len(lines)
        return lines, True

    def _events(self, lines: list[bytes], cursor: Cursor, earlier_header: str | None) -> tuple[list[Event], str | None]:
        """Return the events of these lines, and the header under which they and the rest of the file are read."""
        header = cursor.header
        if self._is_table and header is None:
            # A writer that does not know of the rotation, as with `copytruncate`, writes no new header.
            may_lack_one = bool(earlier_header and not _repeats_header(lines, earlier_header))
            try:
                events = self._parsed(b"", lines, cursor.line)
            except InputError:
                if not may_lack_one:
                    raise
                events = []
            if events:
                return events, b"".join(lines[: events[0].line - cursor.line]).decode("latin-1")
            if not may_lack_one:
                return [], None
            header = earlier_header
        return self._parsed((header or "").encode("latin-1"), lines, cursor.line), header

    def _parsed(self, header: bytes, lines: list[bytes], first_line: int) -> list[Event]:
        content = EventBytes(header + b"".join(lines), self._path.name, is_json_lines=not self._is_table)
        events = self._repeated_hour.placed(lambda options: list(read_events(content, options, self._catalog)))
        shift = first_line - 1 - header.count(b"\n")
        for event in events:
            event.line += shift
        return events

    def _what_is_awaited(self, file: LogFile, content: IO[bytes], offset: int, line: int) -> str:
        """Say what the row at this offset lacks, if the file has not been written to for a while."""
        content.seek(offset)
        part = content.readline(limits.EVENT_BYTES)
        if not part.strip() or file.age < _UNFINISHED_LINE_SECONDS:
            return ""
        lack = "closing quotation mark" if part.endswith(b"\n") else "line feed at its end"
        return str(InputError(f"This line waits for a {lack}.", file.path, line))


def _end_of_long_line(content: IO[bytes], is_complete: bool) -> int | None:
    while (part := content.readline(limits.MEGABYTE)) and not part.endswith(b"\n"):
        pass
    return content.tell() if part or is_complete else None


def _repeats_header(lines: list[bytes], header: str) -> bool:
    """Tell whether one of the first lines has most of the words in the last line of a header."""

    def words(line: str) -> set[str]:
        return set(re.findall(r"[a-z]+", line.lower()))

    names = words(header.strip().rpartition("\n")[2])
    return any(2 * len(names & words(line.decode("latin-1"))) > len(names) for line in lines[:_MAX_LINES_PER_ROW])
