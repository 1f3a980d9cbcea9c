"""This module checks with lxml that XML is well-formed. It allows no DTDs, no entities and no network access."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

from lxml import etree

from bamstudio import limits
from bamstudio.document.text import Lines
from bamstudio.errors import InputError

SAFE_PARSING: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}
DTD_REFUSAL = "A DOCTYPE is not accepted, because its entities could read other files. Remove it."

_BEFORE_DOCTYPE = re.compile(r"(?>\s+|<\?.*?\?>|<!--.*?-->)*+(?=<!DOCTYPE)", re.DOTALL)
_NODE = re.compile(r"""<[^/]|=\s*+(?:"[^"<]*+"|'[^'<]*+')""")
_LIBXML_MISMATCH = re.compile(r"Opening and ending tag mismatch: (\S+) line (\d+) and ([^\s,]+)")
_LIBXML_POSITION = re.compile(r",? line \d+, column \d+$")


def parse_document(text: str, path: Path) -> etree._Element:
    """Parse a project's XML file. Its nodes are counted first, since each takes far more memory than its text."""
    if excess := next(islice(_NODE.finditer(text), limits.DOCUMENT_NODES, None), None):
        message = f"This file is over the limit of {limits.DOCUMENT_NODES:,} XML elements and attributes."
        raise InputError(message, path, text.count("\n", 0, excess.start()) + 1, 1)
    return parse_xml(text, path)


def parse_xml(text: str, path: Path) -> etree._Element:
    if doctype := _BEFORE_DOCTYPE.match(text):
        raise InputError(DTD_REFUSAL, path, *Lines(text).position(doctype.end()))
    parser: etree.XMLParser = etree.XMLParser(encoding="utf-8", **SAFE_PARSING)
    try:
        return etree.fromstring(text.encode("utf-8", "xmlcharrefreplace"), parser)
    except etree.XMLSyntaxError as error:
        line, column = error.position
        raise InputError(syntax_message(error), path, max(line, 1), max(column, 1)) from error


def syntax_message(error: etree.XMLSyntaxError) -> str:
    """Reword a syntax error from lxml as a message for users."""
    if "Excessive depth" in error.msg:
        return f"The XML is nested deeper than the limit of {limits.XML_DEPTH} levels."
    if mismatch := _LIBXML_MISMATCH.match(error.msg):
        opened, line, closed = mismatch.groups()
        return f"The XML is not well-formed: <{opened}> from line {line} is still open at </{closed}>."
    if error.msg.startswith("AttValue: \" or ' expected"):
        return "The XML is not well-formed: the value of an attribute must stand in straight quotes."
    return f"The XML is not well-formed: {_LIBXML_POSITION.sub('', error.msg).strip().rstrip('.')}."
