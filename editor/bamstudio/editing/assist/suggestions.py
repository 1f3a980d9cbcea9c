"""What content assist offers, and how it narrows that down as a word is typed."""

from collections.abc import Iterable
from typing import NamedTuple

from bamstudio.model.elements import Element


class Suggestion(NamedTuple):
    text: str
    detail: str = ""
    element: Element | None = None
    """Whose icon it has."""
    closing: str = ""
    """What goes in after the cursor."""


class Assistance(NamedTuple):
    typed: str
    """What a suggestion replaces, just before the cursor."""
    suggestions: list[Suggestion]


def matching(typed: str, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Those in which a step of the path starts with what is typed, and then those that hold it anywhere."""
    word = typed.casefold()
    found = [each for each in suggestions if word in each.text.casefold()]
    return sorted(
        found, key=lambda each: (each.text != typed, f"/{word}" not in "/" + each.text.casefold().lstrip("'"))
    )
