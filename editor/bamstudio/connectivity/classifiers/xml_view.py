"""This module presents a JSON or XML message as the XML that classifiers and stylesheets see."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
from lxml import etree

from bamstudio.document.encoding import decode_xml
from bamstudio.document.wellformed import parse_xml
from bamstudio.errors import InputError
from bamstudio.events.readers.json_values import TOO_DEEP, is_too_deep

ANY_FIELD = "field"
"""An element with this tag and a `name` attribute stands for a field whose name cannot be a tag."""
_ROOT, _ITEM = "json", "item"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MAX_EXPONENT = 400
_DECODER = msgspec.json.Decoder(float_hook=Decimal)


def message_text(body: bytes) -> str:
    """Decode a message's bytes. Raises `InputError` unless the text starts like JSON or XML."""
    text = decode_xml(body, Path())[0]
    if not text.lstrip().startswith(("<", "{", "[")):
        raise InputError("The message is neither JSON nor XML." if text.strip() else "The message is empty.")
    return text


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")


def is_tag(name: str) -> bool:
    try:
        return etree.QName(name).localname == name
    except ValueError:
        return False


def xml_view(text: str) -> etree._Element:
    """Return a message's root element. JSON is converted to elements under a `<json>` root."""
    if is_xml(text):
        return parse_xml(text.lstrip(), Path())
    root = etree.Element(_ROOT)
    _fill(root, _json_value(text))
    return root


def _json_value(text: str) -> Any:
    try:
        value = _decoded(text)
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error
    except (ValueError, ArithmeticError) as error:
        reason = str(error).removeprefix("JSON is malformed: ")
        raise InputError(f"The message is not valid JSON: {reason}.") from error
    if is_too_deep(value):
        raise InputError(TOO_DEEP)
    return value


def _decoded(text: str) -> Any:
    """Decode JSON. Several JSON Lines become a list."""
    values = _DECODER.decode_lines(text)
    return values[0] if len(values) == 1 else values


def _fill(element: etree._Element, value: Any) -> None:
    if isinstance(value, list):
        for item in value:
            _fill(etree.SubElement(element, _ITEM), item)
    elif isinstance(value, dict):
        for name, member in value.items():
            for item in member if isinstance(member, list) else [member]:
                if item is not None:
                    _fill(_member(element, name), item)
    elif value is not None:
        element.text = _text(value)


def _member(parent: etree._Element, name: str) -> etree._Element:
    if is_tag(name):
        return etree.SubElement(parent, name)
    return etree.SubElement(parent, ANY_FIELD, name=_text(name))


def _text(value: str | int | Decimal) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal) and abs(value.adjusted()) < _MAX_EXPONENT:
        return f"{value:f}"  # XPath 1.0 has no exponents.
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", str(value))
