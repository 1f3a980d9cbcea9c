"""This module reads events from XML: Common Base Events, WSO2 events, or any other document as one event."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

from lxml import etree

from bamstudio.events import wso2
from bamstudio.events.event import Event
from bamstudio.events.fields import OWN_VALUE, PREDEFINED_DATA, PROPERTY_DATA
from bamstudio.events.readers.event_file import EventFile
from bamstudio.events.readers.messages import OWN_TYPE, MessageReader
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.records import Record, flattened, record_table
from bamstudio.events.readers.tables.rows import Table
from bamstudio.events.readers.xml_stream import XmlStream
from bamstudio.events.shape import CBE_NAMESPACE

_LISTS = ("CommonBaseEvents", "events", "log")
_MEMBER_ENDINGS = ("CommonBaseEvent", "event")
_ANY_TYPE = "\0"
_CBE_GROUPS = ("sourceComponentId", "reporterComponentId", "situation")


def read_xml_events(file: EventFile, options: ReadOptions) -> Iterator[Event]:
    stream, messages = XmlStream(file, options.encoding), MessageReader(file.name, options)
    has_members = False
    for element, depth in stream:
        if depth > 1 or (depth and not str(element.tag).endswith(_MEMBER_ENDINGS)):
            continue
        event = _known_event(element, _path(element, depth), messages)
        if event is None and depth == 0 and not (has_members or _is_empty_list(element)):
            event = messages.event(element.sourceline or 0, None, None, {}, xml=_as_bytes(element))
        if event:
            yield event
        if event or depth == 0:
            has_members = depth > 0
            stream.release(element)


def _known_event(element: etree._Element, path: tuple[str, ...], messages: MessageReader) -> Event | None:
    line = element.sourceline or 0
    match path:
        case ("CommonBaseEvent",) | ("CommonBaseEvents" | "events" | "log", "CommonBaseEvent"):
            return _common_base_event(element, messages)
        case ("event",) | ("events", "event") if len(element) and all(
            _name(child) in wso2.SECTIONS for child in element
        ):
            sections = {_name(section): {_name(child): child.text for child in section} for section in element}
            return messages.typed_event(line, None, None, wso2.flattened(sections))
    return None


def _common_base_event(element: etree._Element, messages: MessageReader) -> Event:
    element.tag = f"{{{CBE_NAMESPACE}}}CommonBaseEvent"  # Logs often leave the namespace out.
    predefined: dict[str, Any] = dict(element.attrib)
    predefined |= {_name(child): dict(child.attrib) for child in element if _name(child) in _CBE_GROUPS}
    properties = {
        context.get("name"): context.findtext("{*}*") for context in element.iterchildren("{*}contextDataElements")
    }
    return messages.event(
        element.sourceline or 0,
        element.get("extensionName"),
        element.get("creationTime"),
        _extended_data(element, "{*}extendedDataElements"),
        extra={PREDEFINED_DATA: predefined, PROPERTY_DATA: properties},
        xml=_as_bytes(element),
    )


def xml_fields(root: etree._Element) -> dict[str, Any]:
    """Return the extended data of a Common Base Event, or the attributes and children of any other element."""
    if _name(root) == "CommonBaseEvent":
        return _extended_data(root, "{*}extendedDataElements")
    by_name: dict[str, list[Any]] = {str(name).rpartition("}")[2]: [value] for name, value in root.attrib.items()}
    for child in root.iterchildren(etree.Element):
        fields, text = xml_fields(child), child.text
        own = {OWN_VALUE: text} if text and text.strip() else {}
        by_name.setdefault(_name(child), []).append(fields | own if fields else text)
    return {name: values[0] if len(values) == 1 else values for name, values in by_name.items()}


def _extended_data(parent: etree._Element, tag: str) -> dict[str, Any]:
    by_name: dict[str, list[Any]] = {}
    for element in parent.iterchildren(tag):
        values: list[Any] = [child.text or "" for child in element.iterchildren("{*}values", "{*}hexValue")]
        if children := _extended_data(element, "{*}children"):
            values = [children | {OWN_VALUE: values[0]} if values else children]
        by_name.setdefault(element.get("name", ""), []).extend(values or [None])
    return {name: values[0] if len(values) == 1 else values for name, values in by_name.items()}


def _is_empty_list(root: etree._Element) -> bool:
    return _name(root) in _LISTS and not len(root)


def _path(element: etree._Element, depth: int) -> tuple[str, ...]:
    return tuple(map(_name, reversed([element, *element.iterancestors()][: depth + 1])))


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _as_bytes(element: etree._Element) -> bytes:
    return etree.tostring(element, with_tail=False)


def xml_table(file: EventFile, options: ReadOptions) -> Table:
    """Return a file of Common Base Events or WSO2 events as a table, with the columns `type` and `time`."""

    def records() -> Generator[Record, None, None]:
        plain = ReadOptions(type=_ANY_TYPE, fields_by_column={OWN_TYPE: _ANY_TYPE}, usual=options.usual)
        for event in read_xml_events(file, replace(plain, encoding=options.encoding, zone=options.local_zone)):
            own = {"type": event.data.pop(_ANY_TYPE, None), "time": event.time}
            values = {name: value for name, value in own.items() if value} | flattened(event.data)
            yield Record(event.line, event.problem or values, event.extra)

    return record_table(records)
