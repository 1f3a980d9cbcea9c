"""Keeps account of an import: what could not be carried over, and how large the result has grown."""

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
    place: SourceLocation
    reason: str

    def __str__(self) -> str:
        return f"{self.place.file}:{self.place.line}: {self.reason}"


class NotCarriedError(Exception):
    """Gives up one part of the input. The import goes on without it."""

    def __init__(self, place: SourceLocation, reason: str) -> None:
        super().__init__(place, reason)
        self.place = place
        self.reason = reason


class ImportReport:
    def __init__(self) -> None:
        self._omissions: dict[Omission, None] = {}
        self._parts = 0

    @property
    def omissions(self) -> list[Omission]:
        return sorted(self._omissions, key=lambda omission: omission.place)

    def note(self, place: SourceLocation, reason: str) -> None:
        self.count(place)
        self._omissions[Omission(place, reason)] = None

    @contextmanager
    def attempt(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except NotCarriedError as error:
            self.note(error.place, f"{error.reason} {consequence}")

    def count(self, place: SourceLocation, parts: int = 1) -> None:
        """Inheritance and nested concepts multiply, so even a short file can ask for an enormous model."""
        self._parts += parts
        if self._parts > limits.INSIGHTS_PARTS:
            message = f"Here the import passes the limit of {limits.INSIGHTS_PARTS:,} statements, elements and remarks."
            raise InputError(message, *place)
