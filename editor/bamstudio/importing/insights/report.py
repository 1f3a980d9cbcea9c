"""This module records what an import has to leave out, and how large its result has grown."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bamstudio import limits
from bamstudio.errors import InputError


class SourceLocation(NamedTuple):
    file: Path
    line: int


class Omission(NamedTuple):
    """An omission says what was left out of an import or changed by it, and where that is in the source."""

    place: SourceLocation
    reason: str

    def __str__(self) -> str:
        return f"{self.place.file}:{self.place.line}: {self.reason}"


class NotImportedError(Exception):
    """This error means that one part of the input cannot be imported. The import goes on without it."""

    def __init__(self, location: SourceLocation, reason: str) -> None:
        super().__init__(location, reason)
        self.location = location
        self.reason = reason


class ImportReport:
    """An import report collects the omissions of one import, and enforces the limit on its size."""

    def __init__(self) -> None:
        self._omissions: dict[Omission, None] = {}
        self._parts = 0

    @property
    def omissions(self) -> list[Omission]:
        return sorted(self._omissions, key=lambda omission: omission.place)

    def note(self, location: SourceLocation, reason: str) -> None:
        """Record an omission. One that is already recorded is listed only once."""
        self.count(location)
        self._omissions[Omission(location, reason)] = None

    @contextmanager
    def attempt(self, consequence: str) -> Iterator[None]:
        """Run a block, and record a `NotImportedError` from it as an omission with this consequence."""
        try:
            yield
        except NotImportedError as error:
            self.note(error.location, f"{error.reason} {consequence}")

    def count(self, location: SourceLocation, parts: int = 1) -> None:
        """Count parts towards the size limit, and raise `InputError` beyond it.

        Inheritance and nested concepts multiply, so even a short file can ask for an enormous model.
        """
        self._parts += parts
        if self._parts > limits.INSIGHTS_PARTS:
            message = (
                f"Here the import passes the limit of {limits.INSIGHTS_PARTS:,} statements, elements and omissions."
            )
            raise InputError(message, *location)
