"""This module finds the manual's sections that contain all the words of a query, and lists them as a page."""

import re
import textwrap
from functools import cache
from typing import NamedTuple

from bamstudio.errors import counted
from bamstudio.ui.manual.pages import CONTENTS, FOLDER, ManualSection, read_page, sections

_MAX_RESULTS = 30
_EXCERPT_CHARACTERS = 170
_CHARACTERS_BEFORE = 50


class _Entry(NamedTuple):
    """An entry is one searchable section of the manual, with the link that leads to it."""

    link: str
    title: str
    text: str


def results_page(query: str) -> str:
    """Return the search results as a Markdown page, with the best section first."""
    words = query.lower().split()
    found = [entry for entry in _entries() if all(word in f"{entry.title} {entry.text}".lower() for word in words)]
    if not found:
        return f"# Nothing found\n\nNo section has all of these words. Try fewer, or the [contents]({CONTENTS})."
    found.sort(key=lambda entry: _relevance(entry, words), reverse=True)
    results = [
        f"[{_escaped(entry.title)}]({entry.link})\\\n{_escaped(_excerpt(entry.text, words))}"
        for entry in found[:_MAX_RESULTS]
    ]
    shown = f"The best {_MAX_RESULTS} of " if len(found) > _MAX_RESULTS else ""
    return "\n\n".join([f"# {shown}{counted(len(found), 'section')}", *results])


@cache
def _entries() -> list[_Entry]:
    entries = []
    for file in sorted(FOLDER.glob("*.md")):
        if file.name != CONTENTS:
            parts = sections(read_page(file))
            entries += [_entry(file.name, parts[0], section) for section in parts if section.paragraphs]
    return entries


def _entry(page: str, first: ManualSection, section: ManualSection) -> _Entry:
    title = section.title if section is first else f"{first.title}: {section.title}"
    return _Entry(f"{page}#{section.anchor}", title, " ".join(section.paragraphs))


def _relevance(entry: _Entry, words: list[str]) -> tuple[int, int]:
    return sum(word in entry.title.lower() for word in words), sum(entry.text.lower().count(word) for word in words)


def _excerpt(text: str, words: list[str]) -> str:
    first = min((text.lower().find(word) for word in words if word in text.lower()), default=0)
    start = text.rfind(" ", 0, max(first - _CHARACTERS_BEFORE, 0)) + 1
    return ("… " if start else "") + textwrap.shorten(text[start:], _EXCERPT_CHARACTERS, placeholder=" …")


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
