"""This module reads the event definitions in IBM's .cbe files."""

from pathlib import Path

from lxml import etree

from bamstudio.document.wellformed import parse_document
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.events.definitions import FIELD_TYPES, EventDefinition, FieldDefinition
from bamstudio.expressions.errors import EvaluationError


def read_cbe_definitions(text: str, path: Path) -> list[EventDefinition]:
    return [
        EventDefinition(
            name=_name(element, path),
            file=path,
            line=element.sourceline or 1,
            parent=element.get("parent") or None,
            fields=_fields(element, path),
            properties={_name(child, path): _default(child) for child in element.iterchildren("{*}property")},
        )
        for element in parse_document(text, path).iter("{*}eventDefinition")
    ]


def _fields(parent: etree._Element, path: Path) -> dict[str, FieldDefinition]:
    fields: dict[str, FieldDefinition] = {}
    for element in parent.iterchildren("{*}extendedDataElement"):
        field = _field(element, path)
        if fields.setdefault(field.name, field) != field:
            raise InputError(
                f"The field {quoted(field.name)} is already defined differently.", path, element.sourceline, 1
            )
    return fields


def _field(element: etree._Element, path: Path) -> FieldDefinition:
    children = _fields(element, path)
    written = element.get("type") or ("noValue" if children else "string")
    type_name = written.removesuffix("Array")
    if type_name not in FIELD_TYPES:
        message = f"{quoted(written)} is not a field type.{suggestion(written, FIELD_TYPES)}"
        raise InputError(message, path, element.sourceline, 1)
    repeats = written != type_name or element.get("maxOccurs", "1") not in ("0", "1")
    field = FieldDefinition(_name(element, path), type_name, _default(element), repeats, children)
    try:
        convert(field.type, field.default)
    except EvaluationError as error:
        raise InputError(f"The default of {field.name} is wrong: {error}.", path, element.sourceline, 1) from error
    return field


def _default(element: etree._Element) -> str | None:
    return element.get("defaultValue") or element.findtext("{*}defaultValue") or None


def _name(element: etree._Element, path: Path) -> str:
    if name := element.get("name"):
        return name
    raise InputError(f"This {etree.QName(element).localname} has no name.", path, element.sourceline, 1)
