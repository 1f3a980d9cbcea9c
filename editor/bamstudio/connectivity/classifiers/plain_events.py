"""This module recognises the messages that are events of the model already, and so need no stylesheet."""

from itertools import islice

from lxml import etree

from bamstudio import limits
from bamstudio.connectivity.classifiers.xml_view import is_xml, xml_view
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import PREDEFINED_DATA, part_selector
from bamstudio.events.readers.event_file import EventBytes
from bamstudio.events.readers.messages import key_like
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import read_events
from bamstudio.events.shape import EventPart
from bamstudio.model import fields
from bamstudio.project.loading import Project

_STATED_TYPES = "/json/type/text() | /json/*/type/text() | //@extensionName"


class Recogniser:
    """A recogniser reads a message as events if the model knows their type or their XML."""

    def __init__(self, project: Project, default_type: str) -> None:
        self._catalog, self._zone = project.catalog, project.model.zone
        self._default_type = default_type
        self._types: set[str] = set()
        self._roots: set[str] = set()
        self._parts: list[EventPart] = []
        self._takes_every_type = False
        for event in project.analysis.inbound_events:
            if shape := project.analysis.shapes.get(event):
                if root := shape.root_tag(event.get(fields.ROOT_ELEMENT)):
                    self._roots.add(root)
                else:
                    self._parts += shape.parts.values()
                self._types.add(event.get(fields.EVENT_TYPE))
                self._takes_every_type |= not (root or shape.parts or event.get(fields.EVENT_TYPE))

    def knows(self, type_name: str | None) -> bool:
        """Return whether the project defines this event type, or an inbound event accepts it."""
        if not type_name:
            return False
        return self._takes_every_type or type_name in self._types or self._catalog.find(type_name) is not None

    def events(self, text: str, name: str, formats: tuple[str, ...]) -> list[Event]:
        """Return a message's events, or [] if its shape is unknown. Raises `InputError` for a known but invalid one."""
        if not set(formats) & ({"cbe", "xml"} if is_xml(text) else {"json"}):
            return []
        events = self._read(text, name, None)
        is_known = any(self._is_known(event, formats) for event in events)
        if not is_known and self._default_type and not any(map(self._states_type, events)):
            events = self._read(text, name, self._default_type)
            is_known = any(self._fits_default_type(event, formats) for event in events)
        invalid = next((event for event in events if event.problem), None)
        if invalid and (is_known or self._was_meant_as_event(text)):
            raise InputError(str(invalid.problem), None, invalid.line)
        return events if is_known else []

    def _read(self, text: str, name: str, type_name: str | None) -> list[Event]:
        options = ReadOptions(type=type_name, encoding="utf-8", model_zone=self._zone, is_one_message=True)
        try:
            read = read_events(EventBytes(text.encode(), "message"), options, self._catalog)
            events = list(islice(read, limits.REQUEST_EVENTS + 1))
        except InputError as error:
            return [Event(None, None, {}, name, error.line or 0, problem=error.message)]
        if len(events) > limits.REQUEST_EVENTS:
            raise InputError(f"The message is over the limit of {limits.REQUEST_EVENTS:,} events.")
        for event in events:
            event.file = name
        return events

    def _is_known(self, event: Event, formats: tuple[str, ...]) -> bool:
        if event.problem or not _is_in(event, formats):
            return False
        return self.knows(event.type) or (event.xml is not None and self._reads(etree.fromstring(event.xml)))

    def _reads(self, root: etree._Element) -> bool:
        return root.tag in self._roots or any(part_selector(part.path, part.namespaces)(root) for part in self._parts)

    def _states_type(self, event: Event) -> bool:
        """Return whether an event names its type, rather than having a data field that happens to be called `type`."""
        definition = self._catalog.find(self._default_type)
        return bool(event.type) and not (definition and key_like(definition.fields, "type"))

    def _fits_default_type(self, event: Event, formats: tuple[str, ...]) -> bool:
        definition = self._catalog.find(self._default_type)
        has_field = definition is not None and any(key_like(event.data, name) for name in definition.fields)
        return has_field and _is_in(event, formats)

    def _was_meant_as_event(self, text: str) -> bool:
        """Return whether an unreadable message looks like an event of the model. The readers do not give its type."""
        view = xml_view(text)
        if any(self.knows(str(stated)) for stated in view.xpath(_STATED_TYPES)):
            return True
        definition = self._catalog.find(self._default_type)
        members = {str(child.tag): child for child in view} if not is_xml(text) else {}
        is_typed = key_like(members, "type") is not None
        return not is_typed and definition is not None and any(key_like(members, name) for name in definition.fields)


def _is_in(event: Event, formats: tuple[str, ...]) -> bool:
    is_common_base_event = event.xml is not None and PREDEFINED_DATA in (event.extra or {})
    return is_common_base_event or formats != ("cbe",)
