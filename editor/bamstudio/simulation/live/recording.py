"""The values that instances have had, for charts."""

from datetime import datetime, timedelta
from typing import Any

from bamstudio.expressions.display import readable
from bamstudio.model.elements import Element
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.population import Journal
from bamstudio.simulation.live.snapshot import Line

_POINTS_IN_ALL = 400_000
_POINTS_OF_ONE = range(8, 2_000)


class Recording:
    def __init__(self) -> None:
        self._points: dict[Instance, list[tuple[datetime, list[Any]]]] = {}

    def record(self, journal: Journal, clock: datetime) -> None:
        fair_share = _POINTS_IN_ALL // (len(self._points) + 1)
        most = max(_POINTS_OF_ONE.start, min(fair_share, _POINTS_OF_ONE.stop))
        for instance in dict.fromkeys(instance for instance, _ in journal):
            points = self._points.setdefault(instance, [])
            if len(points) >= most:
                del points[1::2]
            points.append((clock, instance.values.copy()))

    def line(self, instance: Instance, member: Element, clock: datetime) -> Line:
        context = instance.context
        stopwatch, slot = context.stopwatches.get(member), context.slots[member]
        points = self._points.get(instance, []) + [(clock, instance.values)] * instance.is_active
        line = Line(key_label(instance), [], [])
        for position, (time, values) in enumerate(points):
            # Each point shows the value just before it too: a metric then steps, and a stopwatch climbs.
            for state in (points[position - 1][1], values) if position else (values,):
                value = stopwatch.read(state, time) if stopwatch else state[slot]
                line.times.append(time.timestamp())
                line.values.append(_as_float(value))
        return line


def key_label(instance: Instance) -> str:
    return ", ".join(map(readable, instance.key))


def _as_float(value: Any) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    try:
        return float("nan" if value is None else value)
    except OverflowError:
        return float("nan")
