"""This module defines content assist's suggestions, and narrows them down as a word is typed."""

from collections.abc import Iterable
from typing import NamedTuple

from bamstudio.model.elements import Element


class Suggestion(NamedTuple):
    """A suggestion is one entry in the content assist list: the text to insert, and a detail shown beside it."""

    text: str
    detail: str = ""
    element: Element | None = None
    """The suggestion is shown with this element's icon."""
    closing: str = ""
    """This text is inserted after the cursor, as a closing bracket is."""


class Assistance(NamedTuple):
    """This is the result of content assist: the suggestions, and the typed text that they complete."""

    typed: str
    """A chosen suggestion replaces this text, which stands just before the cursor."""
    suggestions: list[Suggestion]


def matching(typed: str, suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Return the suggestions that contain the typed text. Those with a path step that starts with it come first."""
    word = typed.casefold()
    found = [suggestion for suggestion in suggestions if word in suggestion.text.casefold()]
    return sorted(
        found,
        key=lambda suggestion: (
            suggestion.text != typed,
            f"/{word}" not in "/" + suggestion.text.casefold().lstrip("'"),
        ),
    )
