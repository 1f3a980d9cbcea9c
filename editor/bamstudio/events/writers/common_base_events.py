"""This module writes events as Common Base Events, version 1.0.1."""

from collections.abc import Iterable, Mapping
from typing import IO, Any

from lxml import etree

from bamstudio.document.value import xml_safe
from bamstudio.errors import InputError, quoted
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import FieldDefinition
from bamstudio.events.event import Event
from bamstudio.events.fields import PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.events.shape import CBE_NAMESPACE
from bamstudio.expressions import lexical
from bamstudio.expressions.types import Type, type_of

_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_NAMESPACES = {None: CBE_NAMESPACE, "xsi": _XSI}
_SOURCE = {
    "component": "BAM Studio",
    "componentIdType": "ProductName",
    "componentType": "urn:bamstudio:1",
    "subComponent": "monitor",
    "location": "local",
    "locationType": "Unknown",
}
_TYPES = {Type.INTEGER: "long", Type.DECIMAL: "double", Type.BOOLEAN: "boolean", Type.DATE_TIME: "dateTime"}
_NARROW_TYPES = ("byte", "short", "int", "float")
_MAX_NAME_LENGTH, _MAX_VALUE_LENGTH = 64, 1024


def write_common_base_events(events: Iterable[Event], file: IO[bytes], catalog: Catalog) -> None:
    with etree.xmlfile(file, encoding="utf-8") as output:
        output.write_declaration()
        with output.element(_tag("CommonBaseEvents"), nsmap={None: CBE_NAMESPACE}):
            output.write("\n")
            for event in events:
                output.write(_element(event, catalog), pretty_print=True)
    file.write(b"\n")


def common_base_event_text(event: Event, catalog: Catalog) -> str:
    return etree.tostring(_element(event, catalog), encoding="unicode", pretty_print=True)


def _element(event: Event, catalog: Catalog) -> etree._Element:
    extra, definition = event.extra or {}, catalog.find(event.type)
    predefined = {name: value for name, value in extra.get(PREDEFINED_DATA, {}).items() if value is not None}
    root = etree.Element(_tag("CommonBaseEvent"), nsmap=_NAMESPACES)
    own = {"version": "1.0.1", "extensionName": _text(event.type, _MAX_NAME_LENGTH), "creationTime": event.time}
    _set(root, own | {name: value for name, value in predefined.items() if not isinstance(value, dict)})
    for name, value in extra.get(PROPERTY_DATA, {}).items():
        context = etree.SubElement(root, _tag("contextDataElements"), name=_text(name, _MAX_NAME_LENGTH), type="string")
        etree.SubElement(context, _tag("contextValue")).text = _text(value)
    _add_fields(root, "extendedDataElements", event.data, definition.fields if definition else {})
    for name in ("reporterComponentId", "sourceComponentId"):
        if name in predefined or name == "sourceComponentId":
            _set(etree.SubElement(root, _tag(name)), _SOURCE | predefined.get(name, {}))
    situation = etree.SubElement(root, _tag("situation"), categoryName="ReportSituation")
    report = {f"{{{_XSI}}}type": "ReportSituation", "reasoningScope": "EXTERNAL", "reportCategory": "STATUS"}
    etree.SubElement(situation, _tag("situationType"), report)
    return root


def _add_fields(
    parent: etree._Element, tag: str, data: Mapping[str, Any], declared: Mapping[str, FieldDefinition]
) -> None:
    for name, content in data.items():
        field = declared.get(name)
        for value in content if isinstance(content, list) else [content]:
            element = etree.SubElement(parent, _tag(tag), name=_text(name, _MAX_NAME_LENGTH), type=_type(value, field))
            if isinstance(value, dict):
                _add_fields(element, "children", value, field.children if field else {})
            elif value is not None:
                etree.SubElement(element, _tag("values")).text = _text(value)


def _type(value: Any, field: FieldDefinition | None) -> str:
    if isinstance(value, dict):
        return "noValue"
    if field and field.type_name in _NARROW_TYPES:
        return field.type_name
    return _TYPES.get(field.type if field else type_of(value), "string")


def _set(element: etree._Element, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        element.set(name, _text(value))


def _text(value: Any, max_length: int = _MAX_VALUE_LENGTH) -> str:
    text = xml_safe(lexical.to_output(value))
    if len(text) > max_length:
        raise InputError(f"A Common Base Event allows {max_length:,} characters, so {quoted(text)} needs JSON Lines.")
    return text


def _tag(name: str) -> str:
    return f"{{{CBE_NAMESPACE}}}{name}"
