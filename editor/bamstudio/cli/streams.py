"""This module keeps a failure of standard output or standard error from ending a command that has files to write."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class _GuardedStream(io.RawIOBase):
    """This stream remembers the first failure of the one that it wraps, and discards everything after that."""

    def __init__(self, original: TextIO | None) -> None:
        self._original = original  # It would close its file if it were dropped.
        self._raw: Any = original and getattr(original.buffer, "raw", original.buffer)
        self.failure: OSError | None = None
        self.raises = False

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return bool(self._raw and self._raw.isatty())

    def fileno(self) -> int:
        return int(self._raw.fileno()) if self._raw else super().fileno()

    def write(self, data: Any) -> Any:
        if self.failure is None:
            try:
                if self._raw is None:
                    raise OSError(errno.EBADF, "It is closed")
                return self._raw.write(data)
            except OSError as error:
                self.failure = error
                if self.raises:
                    raise StandardOutputError from error
        return len(data)


class StandardOutputError(Exception):
    """This error ends a command whose only result goes to standard output, when that has failed."""


def guard_streams() -> None:
    """Replace standard output and standard error with streams that do not raise."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def stop_when_output_fails() -> None:
    """Make standard output raise `StandardOutputError`, so that a command does not go on working for nobody."""
    if stream := _output_guard():
        stream.raises = True


def output_failure() -> OSError | None:
    """Flush standard output, and return the error that has kept something from being written to it, if any."""
    if (stream := _output_guard()) is None:
        return None
    stream.raises = False
    sys.stdout.flush()
    return stream.failure


def _output_guard() -> _GuardedStream | None:
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return raw if isinstance(raw, _GuardedStream) else None


def _guarded(original: TextIO | None) -> TextIO:
    flushes_lines = original is None or bool(original.line_buffering or os.environ.get("PYTHONUNBUFFERED"))
    buffer, encoding = io.BufferedWriter(_GuardedStream(original)), original.encoding if original else "utf-8"
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=flushes_lines)
