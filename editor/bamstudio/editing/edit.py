"""A planned change, and a place in a project."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.text import Replacement
from bamstudio.model.elements import Address, Element
from bamstudio.model.metamodel import Field


class Place(NamedTuple):
    """Unlike an element, it stays meaningful from one state of the text to the next."""

    file: Path
    address: Address = ()
    field: Field | None = None

    @classmethod
    def of(cls, element: Element, field: Field | None = None) -> "Place":
        return cls(element.file, element.address, field)


@dataclass
class Edit:
    label: str
    """What the Edit menu shows after "Undo"."""
    changes: dict[Path, list[Replacement]] = field(default_factory=dict)
    leads_to: Place | None = None

    def add(self, file: Path, replacements: Iterable[Replacement]) -> "Edit":
        """What the edit already has is not added twice."""
        if merged := list(dict.fromkeys([*self.changes.get(file, []), *replacements])):
            self.changes[file] = merged
        return self

    def merge(self, other: "Edit") -> None:
        for file, replacements in other.changes.items():
            self.add(file, replacements)
