"""This module defines `Addition`, an entry of the canvas's palette or search."""

from typing import NamedTuple

from bamstudio.editing.quick_fix import EditPlanner
from bamstudio.model.metamodel import Kind


class Addition(NamedTuple):
    """An addition is an offer to add an element. Its edit leads to the new element, or to the blank to fill there."""

    label: str
    plan: EditPlanner
    kind: Kind
    """This is the kind of the new element, which gives the entry its icon and its help."""
    words: str = ""
    """A search also finds the entry by these words."""


def matching(additions: list[Addition], query: str) -> list[Addition]:
    """Return the additions in which each word of the query begins a word, those that match by label first."""
    wanted = query.casefold().split()

    def matches(text: str) -> bool:
        words = text.casefold().replace("-", " ").split()
        return all(any(word.startswith(part) for word in words) for part in " ".join(wanted).replace("-", " ").split())

    found = [entry for entry in additions if matches(f"{entry.label} {entry.kind.label} {entry.words}")]
    return sorted(
        found, key=lambda entry: (not entry.label.casefold().startswith(" ".join(wanted)), not matches(entry.label))
    )
