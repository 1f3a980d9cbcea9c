"""This module keeps long lists on disk, so that a replay's memory does not grow with its log."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Generic, TypeVar

from bamstudio.errors import InputError

Item = TypeVar("Item")
_BATCH = 500


class Spool(Generic[Item]):
    """A spool is an append-only list that is pickled to a file in batches.

    Several spools may share one file, since a large sort would otherwise run out of file handles.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: list[int] = []
        self._tail: list[Item] = []

    def __len__(self) -> int:
        return len(self._offsets) * _BATCH + len(self._tail)

    def __iter__(self) -> Iterator[Item]:
        for offset in self._offsets:
            self._file.seek(offset)
            yield from pickle.load(self._file)
        yield from self._tail

    def extend(self, items: Iterable[Item]) -> None:
        remaining = iter(items)
        while True:
            self._tail += islice(remaining, _BATCH - len(self._tail))
            if len(self._tail) < _BATCH:
                return
            try:
                self._offsets.append(self._file.seek(0, 2))
                pickle.dump(self._tail, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise InputError(f"Cannot write a temporary file: {error.strerror}.", tempfile.gettempdir()) from error
            self._tail = []
