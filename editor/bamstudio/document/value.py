"""This module decodes and escapes XML values, and maps each decoded character back to its offset in the file."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from bamstudio.document.text import Replacement, Span, difference

_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
_MARKUP = r"&(?P<entity>[^;]+);|<!\[CDATA\[(?P<verbatim>.*?)\]\]>|(?P<skipped><!--.*?-->|<[^>]*>)"
_AS_PARSED = re.compile(rf"{_MARKUP}|\r\n|[\t\r\n]", re.DOTALL)
_AS_UNWRAPPED = re.compile(rf"{_MARKUP}|(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*|\t", re.DOTALL)
_UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
_NEEDS_DECODING = re.compile(r"[&<\t\r\n]")
_XML_SPACE = " \t\r\n"


@dataclass(slots=True)
class Value:
    """A value is an attribute's value or an element's text as the file spells it, with its offset in the file."""

    raw: str
    start: int
    quote: str
    """This is the quotation mark around an attribute's value. It is empty for an element's text."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.raw))

    @property
    def text(self) -> str:
        """Return the decoded text, as an XML parser reports it for an attribute."""
        return self._decode(_AS_PARSED)[0] if _NEEDS_DECODING.search(self.raw) else self.raw

    @property
    def unwrapped(self) -> str:
        """Return the text as a form shows it, where a line break and the indentation around it are one space."""
        return self._decode(_AS_UNWRAPPED)[0]

    def file_span(self, part: Span) -> Span:
        """Return where a part of `text` stands in the file."""
        offsets = self._decode(_AS_PARSED)[1]
        last = len(offsets) - 1
        return Span(offsets[min(part.start, last)], offsets[min(part.end, last)])

    def offset_of_unwrapped(self, position: int) -> int:
        """Return the file offset of a position in `unwrapped`."""
        offsets = self._decode(_AS_UNWRAPPED)[1]
        return offsets[min(position, len(offsets) - 1)]

    def unwrapped_span(self, in_file: Span) -> Span:
        """Return the part of `unwrapped` that a range of the file holds."""
        offsets = self._decode(_AS_UNWRAPPED)[1]
        return Span(bisect_left(offsets, in_file.start), bisect_left(offsets, in_file.end))

    def rewritten(self, unwrapped: str) -> Replacement:
        """Return the smallest change to the file after which a form shows `unwrapped`."""
        if "<" in self.raw:
            return Replacement(*self.span, escape(unwrapped, self.quote))
        old, offsets = self._decode(_AS_UNWRAPPED)
        start, end, new = difference(old, unwrapped)
        return Replacement(offsets[start], offsets[end], escape(new, self.quote))

    def _decode(self, special: re.Pattern[str]) -> tuple[str, list[int]]:
        """Return the decoded text, and the file offset of each of its characters and of its end."""
        position, end = self._bounds()
        pieces: list[str] = []
        offsets: list[int] = []
        for match in special.finditer(self.raw, position, end):
            meaning = _meaning(match)
            pieces += self.raw[position : match.start()], meaning
            offsets += range(self.start + position, self.start + match.start())
            offsets += [self.start + match.start()] * len(meaning)
            position = match.end()
        offsets += range(self.start + position, self.start + end + 1)
        return "".join(pieces) + self.raw[position:end], offsets

    def _bounds(self) -> tuple[int, int]:
        """Return the range of `raw` to decode. The space around text on lines of its own is layout, and is left out."""
        if self.quote or "\n" not in self.raw:
            return 0, len(self.raw)
        start = len(self.raw) - len(self.raw.lstrip(_XML_SPACE))
        return start, max(start, len(self.raw.rstrip(_XML_SPACE)))


def _meaning(match: re.Match[str]) -> str:
    if entity := match["entity"]:
        if entity.startswith("#x"):
            return chr(int(entity[2:], 16))
        return _ENTITIES.get(entity) or chr(int(entity[1:]))
    if match["verbatim"] is not None:
        return match["verbatim"]
    return "" if match["skipped"] else " "


def xml_safe(text: str) -> str:
    """Return the text with U+FFFD in place of each character that XML cannot hold in any form."""
    return re.sub(_UNWRITABLE, "\ufffd", text)


def escape(text: str, quote: str) -> str:
    """Escape text for an attribute that stands in this quotation mark, or for an element's text if `quote` is empty."""
    text = xml_safe(text).replace("&", "&amp;").replace("<", "&lt;")
    for character in "\t\r\n":
        text = text.replace(character, f"&#{ord(character)};")
    if not quote:
        return text.replace(">", "&gt;")
    return text.replace(quote, "&quot;" if quote == '"' else "&apos;")
