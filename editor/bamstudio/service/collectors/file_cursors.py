"""This module defines the cursor, which says how far a file has been read, and recognises it by its content."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import IO

import msgspec

from bamstudio.service.collectors.log_files import DAMAGE, LogFile

EDGE_BYTES = 1024


class Cursor(msgspec.Struct):
    """A cursor follows one file through renaming, copying and compression."""

    stamp: list[int]
    """This is the stamp of the file as of the last read. While it is the current file, only its inode is kept."""
    name: str = ""
    offset: int = 0
    line: int = 1
    header: str | None = None
    """This is the header of a table, with one character for each byte."""
    fingerprint: str = ""
    first_row: list[int] = []
    """These are the offsets at which the content begins, and at which the line of its first event ends."""
    first_row_hash: str = ""
    is_finished: bool = False
    """This is true if the file has been rotated, and read to its end."""

    def is_in(self, file: LogFile) -> bool:
        """Tell whether a file has the bytes that were read."""
        with suppress(*DAMAGE), file.open() as content:
            if self._begins(content):
                return fingerprint(*edges(content, self.offset)) == self.fingerprint
        return False

    def is_past_end_of(self, file: LogFile) -> bool:
        """Tell whether a file is a copy that was made before the last of those bytes were written, or is cut off."""
        is_copy = False
        with suppress(*DAMAGE), file.open() as content:
            if is_copy := bool(self.first_row and self._begins(content)):
                content.seek(self.offset - 1)
                return not content.read(1)
        return is_copy

    def find_among(self, files: Iterable[LogFile]) -> LogFile | None:
        for file in files:
            with suppress(PermissionError):  # If it has to be read, that is reported then.
                if self.is_in(file):
                    return file
        return None

    def _begins(self, content: IO[bytes]) -> bool:
        """Compare the first row, which spares decompressing a file that is another."""
        if not self.first_row:
            return True
        start, end = self.first_row
        content.seek(start)
        return short_hash(content.read(end - start)) == self.first_row_hash


def edges(content: IO[bytes], offset: int) -> tuple[bytes, bytes]:
    """Return the first and the last bytes of what lies before an offset, and move to that offset."""
    size = min(offset, EDGE_BYTES)
    content.seek(0)
    beginning = content.read(size)
    content.seek(offset - size)
    return beginning, content.read(size)


def fingerprint(beginning: bytes, end: bytes) -> str:
    return sha256(beginning + end).hexdigest()


def short_hash(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
