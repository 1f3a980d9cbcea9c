"""This module reads the manual's pages as text documents, and splits them into sections at their headings."""

import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QTextBlock, QTextDocument

FOLDER = Path(str(files("bamstudio_manual")))
CONTENTS = "contents.md"
_Feature = QTextDocument.MarkdownFeature


class ManualSection(NamedTuple):
    """A section is one heading of a page, with the paragraphs up to the next heading."""

    anchor: str
    title: str
    position: int
    """This is the position of the heading in the document."""
    paragraphs: list[str]


def parsed(markdown: str) -> QTextDocument:
    document = QTextDocument()
    document.setUndoRedoEnabled(False)
    document.setMarkdown(markdown, _Feature.MarkdownDialectGitHub)
    return document


def read_page(file: Path) -> QTextDocument:
    return parsed(file.read_text("utf-8"))


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def sections(document: QTextDocument) -> list[ManualSection]:
    found: list[ManualSection] = []
    for block in blocks(document):
        if block.blockFormat().headingLevel():
            found.append(ManualSection(_anchor(block.text()), block.text(), block.position(), []))
        elif found:
            found[-1].paragraphs.append(block.text())
    return found


def _anchor(heading: str) -> str:
    """Return a heading's anchor as GitHub makes it, so that the same link works there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
