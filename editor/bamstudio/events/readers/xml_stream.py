"""This module streams the elements of an XML file without holding it in memory. A log may have several roots."""

import re
from collections.abc import Callable, Iterator

from lxml import etree

from bamstudio import limits
from bamstudio.document.encoding import stated_encoding
from bamstudio.document.wellformed import DTD_REFUSAL, SAFE_PARSING, syntax_message
from bamstudio.errors import ErrorCode, InputError
from bamstudio.events.readers.event_file import TOO_LARGE, BrokenFileError, EventFile

_CHUNK = 1 << 16
_PROLOGUE = re.compile(r"(\ufeff?<\?xml\s[^>]*>|<!DOCTYPE)")
_MAX_DECLARATION_LENGTH = 200
_OUTER = "events-of-the-file"


class XmlStream:
    """An XML stream yields a file's elements as they end.

    At the first error it raises `BrokenFileError`, after yielding all that came before.
    """

    def __init__(self, file: EventFile, encoding: str | None) -> None:
        self._file = file
        self._encoding = encoding or stated_encoding(file.beginning())[0]
        self._parser = etree.XMLPullParser(("start", "end"), remove_comments=True, remove_pis=True, **SAFE_PARSING)
        self._depth = self._held = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[etree._Element, int]]:
        """Yield each element with its depth, which is 0 for a root."""
        yield from self._feed(f"<{_OUTER}>")
        for piece in self._pieces():
            if self._depth == 1 and _PROLOGUE.fullmatch(piece):
                if piece == "<!DOCTYPE":
                    raise InputError(DTD_REFUSAL, self._file.name, self._line)
                piece = "\n" * piece.count("\n")
            yield from self._feed(piece)
            if self._held > limits.EVENT_BYTES:
                raise BrokenFileError(TOO_LARGE, self._line, ErrorCode.EVENT_TOO_LARGE)
        if self._depth > 1:
            raise BrokenFileError("the file ends in the middle of an element", self._line)
        yield from self._feed(f"</{_OUTER}>")

    def release(self, element: etree._Element) -> None:
        """Drop an element that has been dealt with."""
        self._held = 0
        element.clear()
        parent = element.getparent()
        # The parser may still append text to the element itself, so only those before it can go.
        while parent is not None and (earlier := element.getprevious()) is not None and _is_cleared(earlier):
            parent.remove(earlier)

    def _pieces(self) -> Iterator[str]:
        with self._file.open_text(self._encoding) as text:
            while chunk := text.read(_CHUNK):
                if chunk.rfind("<") > chunk.rfind(">"):
                    chunk += _up_to_end_of_tag(text.read)
                yield from filter(None, _PROLOGUE.split(chunk))

    def _feed(self, piece: str) -> Iterator[tuple[etree._Element, int]]:
        failure = None
        try:
            self._parser.feed(piece.encode())
        except etree.XMLSyntaxError as error:
            reason = syntax_message(error).removesuffix(".").replace(f" {_OUTER} line 1 and", " no open tag and")
            failure = BrokenFileError(reason[0].lower() + reason[1:], error.lineno or self._line)
        self._held += len(piece)
        self._line += piece.count("\n")
        for action, element in self._parser.read_events():
            self._depth += 1 if action == "start" else -1
            if action == "end" and self._depth and isinstance(element, etree._Element):
                yield element, self._depth - 1
        if failure:
            raise failure


def _up_to_end_of_tag(read: Callable[[int], str]) -> str:
    rest = ""
    while len(rest) < _MAX_DECLARATION_LENGTH and not rest.endswith(">") and (character := read(1)):
        rest += character
    return rest


def _is_cleared(element: etree._Element) -> bool:
    return not (len(element) or element.attrib)
