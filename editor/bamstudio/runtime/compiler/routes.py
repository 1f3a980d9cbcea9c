"""This module generates the code that passes an event to the inbound events that subscribe to its type."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from bamstudio.analysis.analysis import Analysis
from bamstudio.analysis.correlation import contexts_down_to, root_key_probes
from bamstudio.events.event import Event
from bamstudio.events.fields import xml_root
from bamstudio.events.shape import EventShape
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.linkage import Linkage
from bamstudio.runtime.compiler.receivers import receiver_name
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.outcomes import Fate
from bamstudio.runtime.trace import StepKind

_IGNORING_ERRORS = suppress(*EVALUATION_ERRORS)


def subscribers(analysis: Analysis) -> dict[str | None, list[Element]]:
    """Return the inbound events that each type name reaches, in order. Under None are those that take any type."""
    names = {event: _type_names(event, analysis.shapes[event]) for event in analysis.inbound_events}
    by_type: dict[str | None, list[Element]] = {name: [] for type_names in names.values() for name in type_names} | {
        None: []
    }
    for event, its_names in names.items():
        for name in its_names or by_type:
            by_type[name].append(event)
    return by_type


class RouteWriter:
    """This class writes, for one event type, the functions that route an event and find its time and sequence."""

    def __init__(self, linkage: Linkage, source: SourceBuilder, frame_for: Callable[[Element], Frame]) -> None:
        self._linkage = linkage
        self._analysis = linkage.analysis
        self._source = source
        self._frame_for = frame_for

    def write_route(self, name: str, events: Sequence[Element]) -> None:
        """Write a function that passes an event to each of these inbound events, and returns the bits of its fate."""
        source = self._source
        with source.block(f"def {name}(event, now)"):
            source.add(f"at, fate = event.time, {Fate.UNKNOWN_TYPE:d}")
            bound = set()
            for event in events:
                frame = self._frame_for(event)
                with self._if_root_fits(event, frame) as is_conditional:
                    field_tuple = frame.tuples[event]
                    if field_tuple not in bound:
                        field_tuple.write_binding(source)
                    if not is_conditional:
                        bound.add(field_tuple)
                    source.add(f"fields = {field_tuple.name}")
                    receive = f"{receiver_name(event)}(fields, at, now)"
                    test = self._filter(event, frame)
                    if condition := self._analysis.term(event, fields.FILTER):
                        test = frame.observed(test, StepKind.FILTER, event, fields.FILTER, condition)
                    source.add(f"fate |= {receive} if {test} else {Fate.FILTERED:d}", event)
            self._linkage.write_update_stale(source)
            source.add("return fate")

    def write_creation_time(self, name: str, events: Sequence[Element]) -> None:
        """Write a function that returns the time from the first inbound event that accepts the event and finds one."""
        with self._source.block(f"def {name}(event, now)"):
            for event in events:
                if path := self._analysis.term(event, fields.CREATION_TIME_PATH):
                    with self._if_accepted(event) as frame:
                        self._source.add(f"if (time := {frame.stored(path)}) is not None: return time", event)
            # An event that every filter rejects still moves the clock, so its time must come from the same paths.
            for event in events:
                if (path := self._analysis.term(event, fields.CREATION_TIME_PATH)) and event.get(fields.FILTER):
                    frame = replace(self._frame_for(event), reads_event_directly=True)
                    with self._if_root_fits(event), self._source.block(f"with {self._source.bind(_IGNORING_ERRORS)}"):
                        self._source.add(f"if (time := {frame.stored(path)}) is not None: return time", event)
            self._source.add("return None")

    def write_sequence_place(self, name: str, events: Sequence[Element]) -> None:
        """Write a function that returns the event's group and sequence indicator, or None when nothing accepts it."""
        with self._source.block(f"def {name}(event, now)"):
            for event in events:
                with self._if_accepted(event) as frame:
                    root = self._source.bind(contexts_down_to(event)[0])
                    group = "".join(f"{frame.stored(probe)}, " for probe in root_key_probes(event, self._analysis))
                    path = self._analysis.term(event, fields.SEQUENCE_PATH)
                    indicator = frame.generator.value(path) if path else "event.time"
                    self._source.add(f"return ({root}, {group}), {indicator}", event)
            self._source.add("return None")

    @contextmanager
    def _if_accepted(self, event: Element) -> Iterator[Frame]:
        frame = replace(self._frame_for(event), reads_event_directly=True)
        with self._if_root_fits(event), self._source.block(f"if {self._filter(event, frame)}", event):
            yield frame

    @contextmanager
    def _if_root_fits(self, event: Element, observer: Frame | None = None) -> Iterator[bool]:
        if (fits := root_test(event, self._analysis.shapes[event])) is None:
            yield False
            return
        test = f"{self._source.bind(fits)}(event)"
        with self._source.block(f"if {observer.observed(test, StepKind.ROOT, event) if observer else test}"):
            yield True

    def _filter(self, event: Element, frame: Frame) -> str:
        condition = self._analysis.term(event, fields.FILTER)
        return frame.generator.test(condition) if condition else "True"


def root_test(event: Element, shape: EventShape) -> Callable[[Event], bool] | None:
    """Return a test of whether an event has the root element that an inbound event names, or None if it names none."""
    tag = shape.root_tag(event.get(fields.ROOT_ELEMENT))
    return partial(_has_root, tag, shape, bool(event.get(fields.EVENT_TYPE))) if tag else None


def _type_names(event: Element, shape: EventShape) -> tuple[str, ...]:
    if shape.definition:
        return shape.definition.name, *shape.definition.aliases
    return (name,) if (name := event.get(fields.EVENT_TYPE)) else ()


def _has_root(tag: str, shape: EventShape, has_type: bool, event: Event) -> bool:
    if event.xml is not None:
        return xml_root(event.xml).tag == tag
    return has_type or not shape.parts or not shape.parts.keys().isdisjoint(event.data)
