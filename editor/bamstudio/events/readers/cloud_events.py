"""This module reads what is particular to a CloudEvent: further attributes, and data that is no JSON object."""

from base64 import b64decode
from decimal import Decimal
from email.message import Message
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from lxml import etree

from bamstudio.document.encoding import decode_xml
from bamstudio.document.files import decode
from bamstudio.document.wellformed import parse_xml
from bamstudio.errors import InputError
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.events.readers.json_values import TOO_DEEP, is_too_deep
from bamstudio.events.readers.xml_events import xml_fields

_READ_ELSEWHERE = {"specversion", "type", "time", "id", "source", "xml", PREDEFINED_DATA, PROPERTY_DATA}
_ABOUT_DATA = {"data", "data_base64", "datacontenttype", "datacontentencoding"}
_decode_json = msgspec.json.Decoder(float_hook=Decimal).decode


class MediaType(NamedTuple):
    """A media type is the parsed value of a `Content-Type` header."""

    name: str
    charset: str | None

    @classmethod
    def of(cls, header: object) -> "MediaType":
        parsed = Message()
        parsed["Content-Type"] = text = str(header or "")
        return cls(text.partition(";")[0].strip().lower(), parsed.get_content_charset())

    @property
    def is_json(self) -> bool:
        return self.name.endswith(("/json", "+json"))

    @property
    def is_xml(self) -> bool:
        return self.name.endswith(("/xml", "+xml"))


def with_fields(item: dict[str, Any]) -> dict[str, Any]:
    """Return a CloudEvent with an object as its `data`, and its subject and extensions as properties.

    Raises `InputError` with a clause as its message if the data cannot be read.
    """
    named = item.keys() - _READ_ELSEWHERE - _ABOUT_DATA
    if properties := {name: value for name, value in item.items() if name in named and value is not None}:
        given = item.get(PROPERTY_DATA)
        item = item | {PROPERTY_DATA: properties | (given if isinstance(given, dict) else {})}
    data = item.get("data")
    is_encoded = item.get("datacontentencoding") == "base64"  # This is how version 0.3 says it.
    encoded = data if is_encoded else item.get("data_base64")
    if encoded is None and isinstance(data, dict | None):
        return item
    media_type = MediaType.of(item.get("datacontenttype"))
    try:
        return item | _content(data if encoded is None else text_of_data(_bytes(encoded), media_type), media_type)
    except InputError as error:
        raise InputError(f"the data of the CloudEvent cannot be read: {error.message.rstrip('.')}") from error


def text_of_data(data: bytes, media_type: MediaType) -> str:
    """Decode data by its charset, or else by what XML declares, or else as UTF-8. Raises `InputError` if that fails."""
    try:
        text = decode(data, media_type.charset, Path()) if media_type.charset else decode_xml(data, Path())[0]
    except InputError as error:
        raise InputError(f"it is not text in {media_type.charset or 'UTF-8'}") from error
    return text.removeprefix("\ufeff")


def _bytes(encoded: object) -> bytes:
    try:
        return b64decode("".join(str(encoded).split()), validate=True)
    except ValueError as error:
        raise InputError("it is not Base64") from error


def _content(data: Any, media_type: MediaType) -> dict[str, Any]:
    """Return the members `data` and perhaps `xml`. What has no fields of its own becomes the one field `data`."""
    text = data.strip() if isinstance(data, str) else ""
    try:
        if text.startswith("<") or (text and media_type.is_xml):
            root = parse_xml(text, Path())
            return {"xml": etree.tostring(root, encoding="unicode"), "data": _shallow(xml_fields(root))}
        if text.startswith("{"):
            return {"data": _shallow(_json_object(text))}
    except InputError:
        if media_type.is_xml or media_type.is_json or not media_type.name.startswith("text/"):
            raise
    return {"data": {"data": data}}


def _json_object(text: str) -> Any:
    try:
        return _decode_json(text)
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error
    except (ValueError, ArithmeticError) as error:
        raise InputError(str(error)) from error


def _shallow(fields: Any) -> Any:
    if is_too_deep(fields):
        raise InputError(TOO_DEEP)
    return fields
