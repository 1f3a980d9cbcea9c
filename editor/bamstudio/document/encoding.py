"""This module decodes and encodes an XML file in the encoding that it states, so that saving gives the same bytes."""

import codecs
import re
from pathlib import Path

from bamstudio.document.files import decode, read_bytes
from bamstudio.errors import InputError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_DECLARATION = re.compile(r"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)["']""")


def read_xml(path: Path) -> str:
    return decode_xml(read_bytes(path), path)[0]


def decode_xml(data: bytes, path: Path) -> tuple[str, bytes]:
    """Return the text of an XML file, and the byte order mark that stood before it."""
    encoding, mark = stated_encoding(data)
    return decode(data[len(mark) :], encoding, path), mark


def stated_encoding(beginning: bytes) -> tuple[str, bytes]:
    """Return the encoding that an XML file's first bytes state, or else UTF-8, and its byte order mark, if any."""
    mark = next((mark for mark in _MARKS if beginning.startswith(mark)), b"")
    return _encoding(mark, beginning[:200].decode("latin-1")), mark


def encode_xml(text: str, mark: bytes, path: Path) -> bytes:
    encoding = _encoding(mark, text)
    try:
        return mark + text.encode(encoding, "xmlcharrefreplace")
    except LookupError as error:
        raise InputError(f"The encoding {encoding!r} is not known.", path, 1, 1) from error


def as_utf8(text: str) -> bytes:
    """Encode text as UTF-8, and make its XML declaration say so, if it has one that names an encoding."""
    text = text.removeprefix("\ufeff")
    if declared := _DECLARATION.match(text):
        text = f"{text[: declared.start(1)]}UTF-8{text[declared.end(1) :]}"
    return text.encode()


def _encoding(mark: bytes, text: str) -> str:
    declared = _DECLARATION.match(text)
    return _MARKS.get(mark) or (declared[1] if declared else "utf-8")
