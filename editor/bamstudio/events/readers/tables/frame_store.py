"""This module keeps frames in memory up to a budget, and the rest in a temporary file."""

import io
import tempfile
import weakref
from collections.abc import Callable
from typing import IO, TYPE_CHECKING

from bamstudio import limits
from bamstudio.errors import InputError

if TYPE_CHECKING:
    import polars as pl

StoredFrame = Callable[[], "pl.DataFrame"]
"""Calling a stored frame returns the frame."""
_BUDGET = 128 * limits.MEGABYTE
_BYTES_FOR_A_TEXT = 16
"""Polars leaves out of its estimate the view through which it finds each text."""


class FrameStore:
    """A frame store bounds the memory that the tables of one run take, however large or many they are."""

    def __init__(self) -> None:
        self._free = _BUDGET
        self._file: IO[bytes] | None = None

    def put(self, frame: "pl.DataFrame") -> StoredFrame:
        texts = sum(dtype.to_python() is str for dtype in frame.dtypes)
        size = int(frame.estimated_size()) + _BYTES_FOR_A_TEXT * frame.height * texts
        if size > self._free:
            return self._written(frame)

        def load() -> "pl.DataFrame":
            return frame

        self._free -= size
        weakref.finalize(load, self._release, size)
        return load

    def _release(self, size: int) -> None:
        self._free += size

    def _written(self, frame: "pl.DataFrame") -> StoredFrame:
        import polars as pl

        content = io.BytesIO()
        # The oldest form holds only the text of these rows, where the newest would hold whole shared buffers.
        frame.write_ipc(content, compat_level=pl.CompatLevel.oldest())
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            offset = self._file.seek(0, io.SEEK_END)
            size = self._file.write(content.getbuffer())
            self._file.flush()
        except OSError as error:
            raise InputError(f"Cannot write a temporary file: {error.strerror}.", tempfile.gettempdir()) from error

        def load() -> "pl.DataFrame":
            assert self._file
            self._file.seek(offset)
            return pl.read_ipc(self._file.read(size))

        return load
