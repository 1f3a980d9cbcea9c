"""This module defines `Edit`, a planned change, and `Place`, a location in a project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.text import Replacement
from bamstudio.events.event import Event
from bamstudio.events.readers.options import SavedReading
from bamstudio.model.elements import Address, Element
from bamstudio.model.metamodel import Field


class Place(NamedTuple):
    """A place locates a file, an element or a field. Unlike an element, it stays usable after the text changes."""

    file: Path
    address: Address = ()
    field: Field | None = None

    @classmethod
    def of(cls, element: Element, field: Field | None = None) -> "Place":
        return cls(element.file, element.address, field)


@dataclass
class Edit:
    """An edit is a planned change: text replacements, in one or more files, that are applied and undone together."""

    label: str
    """The Edit menu shows this text after "Undo"."""
    changes: dict[Path, list[Replacement]] = field(default_factory=dict)
    leads_to: Place | None = None
    """This place is selected once the edit has been applied."""
    added: list[Place] = field(default_factory=list)
    """These are the new elements, if a gesture on the canvas adds any."""
    remark: str = ""
    """This tells the user what the edit had to guess, or why it left something as it was."""
    samples: list[Event] = field(default_factory=list)
    """The project keeps these events as samples. They are saved at once, since runs read them from disk."""
    reading: SavedReading | None = None
    """The project keeps this mapping, by which events like the samples are read."""

    def add(self, file: Path, replacements: Iterable[Replacement]) -> "Edit":
        """Add replacements for a file, skipping those that the edit already has, and return the edit."""
        if merged := list(dict.fromkeys([*self.changes.get(file, []), *replacements])):
            self.changes[file] = merged
        return self

    def overlaps(self, other: "Edit") -> bool:
        """Tell whether the two edits change the same text, so that they cannot be merged."""
        return any(
            own.start < theirs.end and theirs.start < own.end
            for file, replacements in other.changes.items()
            for theirs in replacements
            for own in self.changes.get(file, ())
        )

    def merge(self, other: "Edit") -> None:
        for file, replacements in other.changes.items():
            self.add(file, replacements)
