"""This module decides which partition an event belongs to."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from zlib import crc32

from bamstudio.analysis.correlation import root_key_probes
from bamstudio.analysis.reads import FieldRead
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.fields import CREATION_TIME
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.routes import root_test, subscribers
from bamstudio.runtime.compiler.source import SourceBuilder
from bamstudio.runtime.engine import Engine
from bamstudio.spark.partitioning import key_signature

_KeyOf = Callable[[Event], Sequence[Any]]
_SPREAD = 0x9E3779B97F4A7C15
"""This multiplier mixes the hash, so that keys that are all multiples of ten, say, do not share one partition."""


class Router:
    """A router assigns events to partitions by the hash of their root key.

    The model must be one that can be partitioned. Use the router inside `exact_arithmetic`.
    """

    def __init__(self, engine: Engine, partitions: int) -> None:
        self._engine, self._analysis, self._partitions = engine, engine.project.analysis, partitions
        self._reorders = engine.reorderer is not None
        by_type = subscribers(self._analysis)
        self._by_type = {name: self._reader(events) for name, events in by_type.items()}
        self._needs_time = {name: any(map(self._has_time_in_key, events)) for name, events in by_type.items()}

    def partition_of(self, event: Event, otherwise: int) -> int:
        """Return the event's partition. The number `otherwise` spreads the events whose fate is the same anywhere."""
        if event.problem is not None:
            return otherwise % self._partitions
        if event.time is None and self._needs_time.get(event.type, self._needs_time[None]):
            message = "This event has no time, and its root key depends on that, so Spark cannot replay it."
            raise InputError(message, event.file, event.line or None)
        try:
            key = self._by_type.get(event.type, self._by_type[None])(event)
        except EVALUATION_ERRORS:
            key = ()
        if not self._groups_events(key):
            return otherwise % self._partitions
        code = 0
        for part in key:
            # Python's own hash of text differs from process to process; that of numbers and zoned times does not.
            code = 31 * code + (crc32(part.encode(errors="replace")) if isinstance(part, str) else hash(part or 0))
        return (code * _SPREAD >> 32) % self._partitions

    def _groups_events(self, key: Sequence[Any]) -> bool:
        """Tell whether the events with this key must all go to one partition.

        An empty key finds no instance, but when events are reordered, those that have it are put in sequence together.
        """
        return bool(key) and (self._reorders or None not in key)

    def _has_time_in_key(self, event: Element) -> bool:
        parts = (part for probe in root_key_probes(event, self._analysis) for part in probe.walk())
        return any(isinstance(part, FieldRead) and part.field == CREATION_TIME for part in parts)

    def _reader(self, events: list[Element]) -> _KeyOf:
        distinct = {key_signature(event, self._analysis): event for event in events}
        if len(distinct) == 1:
            return self._compiled(events[0])
        readers = [(root_test(event, self._analysis.shapes[event]), self._compiled(event)) for event in events]

        def only_key(event: Event) -> Sequence[Any]:
            keys = set()
            for fits, key_of in readers:
                with suppress(*EVALUATION_ERRORS):  # A filter may keep the engine from ever reading this key.
                    if (fits is None or fits(event)) and self._groups_events(key := key_of(event)):
                        keys.add(key)
            if len(keys) > 1:
                raise InputError("This event goes to several root keys, so Spark cannot replay it.", event.source)
            return next(iter(keys), ())

        return only_key

    def _compiled(self, event: Element) -> _KeyOf:
        assert event.context
        frame = Frame(SourceBuilder(), self._engine.population, {}, event.context, reads_event_directly=True)
        parts = "".join(f"{frame.stored(probe)}, " for probe in root_key_probes(event, self._analysis))
        key_of: _KeyOf = frame.source.namespace.evaluate(f"lambda event: ({parts})")
        return key_of
