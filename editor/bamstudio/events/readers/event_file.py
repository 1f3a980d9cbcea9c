"""This module opens event files, whole or in part, and reads them as bytes, text or lines."""

import gzip
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, TextIO

from bamstudio import limits
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.event import Event, unreadable

TOO_LARGE = f"the event is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB"
AMBIGUOUS_SPELLING = "only all of it tells how its dates or numbers are meant"
_BLOCK = 1 << 15
_CUT_AT_ANY_LINE = ("utf-8", "ascii", "cp125", "iso8859")
_UNDECODED = re.compile("[\udc80-\udcff]")
_GZIP_MAGIC = b"\x1f\x8b"


class BrokenFileError(Exception):
    """This error means that a file cannot be read past a certain line. The events before it still count."""

    def __init__(self, problem: str, line: int, code: ErrorCode | None = None) -> None:
        super().__init__(problem)
        self.line, self.code = line, code


class WholeFileNeededError(Exception):
    """This error means that a part of a file, read alone, might not give the same events.

    The message is a clause that says why.
    """


class FileRange(NamedTuple):
    """A file range is a run of whole lines, given by byte offsets, or a run of rows in a Parquet file."""

    start: int
    end: int
    first_line: int


class EventFile:
    """An event file is a source of events that may be compressed and can be read more than once."""

    is_json_lines = False
    """This is true if the file is known to be JSON Lines. Otherwise its suffix and first bytes decide."""
    part: FileRange | None = None
    """If this is set, only that range's events are read. The format and header still come from the whole file."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        self.name = name or str(path)
        self._reading: IO[bytes] | None = None
        self._is_done = False
        try:
            with self._open() as file:
                self.is_compressed = file.read(2) == _GZIP_MAGIC
                self.size = file.seek(0, io.SEEK_END)
        except OSError as error:
            raise InputError(f"Cannot read this file: {error.strerror}.", self.name) from error

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def position(self) -> int:
        """Return how many bytes the current or last read has consumed."""
        if self._reading:
            return self._reading.tell()
        return self.size if self._is_done else 0

    def limited_to(self, part: FileRange | None) -> "EventFile":
        """Return a copy that reads only this part of the file, or all of it if the part is None."""
        limited = copy(self)
        limited.part = part
        return limited

    def require_whole(self, reason: str) -> None:
        """Raise `WholeFileNeededError` if only a part of the file is being read."""
        if self.part:
            raise WholeFileNeededError(reason)

    def beginning(self) -> bytes:
        """Return the first 4,096 bytes, after decompression."""
        with self._open() as file:
            return (gzip.GzipFile(fileobj=file) if self.is_compressed else file).read(4096)

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        with self._open() as file:
            outer, self._reading = self._reading, self._reading or file
            try:
                yield gzip.GzipFile(fileobj=file) if self.is_compressed else file  # type: ignore[misc]
            finally:
                self._reading, self._is_done = outer, True

    @contextmanager
    def open_text(self, encoding: str | None) -> Iterator[TextIO]:
        """Open the file as text. Undecodable bytes become lone surrogates, so that readers can name their line."""
        with self.open_bytes() as file, io.TextIOWrapper(file, encoding or "utf-8", "surrogateescape") as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text

    def lines(self, encoding: str | None) -> Iterator[tuple[int, str | None]]:
        """Yield each line's number and its text without the line break. None stands for a line over the size limit."""
        return chain.from_iterable(enumerate(lines, first) for first, lines in self.blocks(encoding))

    def blocks(self, encoding: str | None, size: int = _BLOCK) -> Iterator[tuple[int, Sequence[str | None]]]:
        """Yield the lines in blocks, each with the number of its first line and about `size` characters."""
        number = self.part.first_line if self.part else 1
        with (self._in_memory(self.part, encoding) if self.part else self).open_text(encoding) as text:
            while block := text.read(min(size, limits.EVENT_BYTES)):
                *whole, last = block.split("\n")
                last += text.readline(limits.EVENT_BYTES + 1)
                is_too_long = len(last) > limits.EVENT_BYTES
                if is_too_long and not last.endswith("\n"):
                    self._skip_rest_of_line(text, number + len(whole))
                yield number, [*whole, None if is_too_long else last.removesuffix("\n")] if last else whole
                number += len(whole) + 1

    def _in_memory(self, part: FileRange, encoding: str | None) -> "EventFile":
        if self.is_compressed or not (encoding or "utf-8").startswith(_CUT_AT_ANY_LINE):
            raise WholeFileNeededError("it is compressed" if self.is_compressed else f"it is in {encoding}")
        with self._open() as file:
            file.seek(part.start)
            return EventBytes(file.read(part.end - part.start), self.name)

    def _open(self) -> IO[bytes]:
        return self.path.open("rb")

    def _skip_rest_of_line(self, text: TextIO, number: int) -> None:
        for _ in range(limits.SKIPPED_LINE_BYTES // limits.MEGABYTE):
            rest = text.readline(limits.MEGABYTE)
            if not rest or rest.endswith("\n"):
                return
        raise InputError(f"This line does not end, and {TOO_LARGE}.", self.name, number)


class EventBytes(EventFile):
    """This event file is held in memory. It is never decompressed, so it cannot grow beyond its apparent size."""

    def __init__(self, content: bytes, name: str, is_json_lines: bool = False) -> None:
        self._content, self.is_json_lines = content, is_json_lines
        super().__init__(Path(name), name)
        self.is_compressed = False

    def _open(self) -> IO[bytes]:
        return io.BytesIO(self._content)


def is_undecodable(text: str) -> bool:
    """Tell whether text from `open_text` had bytes that are not in the file's encoding."""
    return not text.isascii() and bool(_UNDECODED.search(text))


def wrong_encoding(encoding: str | None) -> str:
    """Return the clause that says that a file is not in the encoding in which it is being read."""
    return f"this is not {(encoding or 'utf-8').replace('utf', 'UTF')} text"


def too_large(file: str, line: int) -> Event:
    """Return the unreadable event that stands for one over the size limit."""
    return unreadable(TOO_LARGE, file, line, code=ErrorCode.EVENT_TOO_LARGE)
