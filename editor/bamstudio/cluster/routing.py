"""Which partition an event belongs to."""

from collections.abc import Callable, Sequence
from typing import Any
from zlib import crc32

from bamstudio.analysis.correlation import root_key_probes
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.expressions.errors import EVALUATION_ERRORS
from bamstudio.model.elements import Element
from bamstudio.project.partitioning import key_recipe
from bamstudio.runtime.compiler.frames import Frame
from bamstudio.runtime.compiler.routes import root_test, subscribers
from bamstudio.runtime.compiler.source import Source
from bamstudio.runtime.engine import Engine

_KeyOf = Callable[[Event], Sequence[Any]]
_SPREAD = 0x9E3779B97F4A7C15
"""Keys that are all multiples of ten, say, must not all meet in one partition."""


class Router:
    """For a model that can be partitioned. Use it inside `exact_arithmetic`."""

    def __init__(self, engine: Engine, partitions: int) -> None:
        self._engine, self._analysis, self._partitions = engine, engine.project.analysis, partitions
        self._by_type = {name: self._reader(events) for name, events in subscribers(self._analysis).items()}

    def partition_of(self, event: Event, otherwise: int) -> int:
        """An event without a key meets no instance, so it fares the same anywhere."""
        try:
            key = self._by_type.get(event.type, self._by_type[None])(event)
        except EVALUATION_ERRORS:
            key = ()
        if not key or None in key:
            return otherwise % self._partitions
        code = 0
        for part in key:
            # Python's own hash of text differs from process to process; that of numbers and zoned times does not.
            code = 31 * code + (crc32(part.encode(errors="replace")) if type(part) is str else hash(part))
        return (code * _SPREAD >> 32) % self._partitions

    def _reader(self, events: list[Element]) -> _KeyOf:
        distinct = {key_recipe(each, self._analysis): each for each in events}
        if len(distinct) == 1:
            return self._compiled(events[0])
        ways = [(root_test(each, self._analysis.shapes[each]), self._compiled(each)) for each in events]

        def only_key(event: Event) -> Sequence[Any]:
            keys = {tuple(key_of(event)) for fits, key_of in ways if fits is None or fits(event)}
            if len(keys) > 1:
                raise InputError("This event goes to several root keys, so Spark cannot replay it.", event.source)
            return next(iter(keys), ())

        return only_key

    def _compiled(self, event: Element) -> _KeyOf:
        assert event.context
        frame = Frame(Source(), self._engine.population, {}, event.context, reads_event_directly=True)
        parts = "".join(f"{frame.stored(probe)}, " for probe in root_key_probes(event, self._analysis))
        key_of: _KeyOf = frame.source.namespace.evaluate(f"lambda event: ({parts})")
        return key_of
