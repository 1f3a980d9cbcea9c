"""This module converts between Python's text offsets and Qt's positions.

Python counts characters. Qt counts UTF-16 units, and holds each line break as one, however it is written.
"""

import re
from bisect import bisect_left

PARAGRAPH = "\N{PARAGRAPH SEPARATOR}"
_WIDE = re.compile("[\U00010000-\U0010ffff]")


class Positions:
    """This class converts between Python offsets and Qt positions in one text."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        # Both searches are slow beside these tests, and most files need neither.
        has_wide = not text.isascii() and len(text.encode("utf-16-le", "surrogatepass")) > 2 * len(text)
        self._wide = [match.start() for match in _WIDE.finditer(text)] if has_wide else []
        self._pairs = [match.start() + 1 for match in re.finditer("\r\n", text)] if "\r" in text else []

    def in_qt(self, offset: int) -> int:
        offset = min(offset, self._length)
        return offset + bisect_left(self._wide, offset) - bisect_left(self._pairs, offset + 1)

    def in_python(self, position: int) -> int:
        return bisect_left(range(self._length), position, key=self.in_qt)


def as_in_qt(text: str) -> str:
    """Return the text as `QTextDocument.toRawText` would give it, with paragraph separators for line breaks."""
    return text.replace("\r\n", PARAGRAPH).replace("\r", PARAGRAPH).replace("\n", PARAGRAPH)
