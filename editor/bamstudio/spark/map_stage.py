"""The first stage: a task reads one part of a file, and deals its events out to the partitions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.readers.event_file import EventFile, WholeFileNeededError
from bamstudio.events.readers.read import read_events
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.engine import Engine
from bamstudio.spark.job import Job
from bamstudio.spark.routing import Router
from bamstudio.spark.shuffle_blocks import Block, Item, packed

_EVENTS_AT_ONCE = 50_000
_SAMPLE_EVERY = 1_000
_POSITIONS_IN_A_PART = 2**36


@dataclass
class MapSummary:
    """What the driver learns of a part."""

    number: int
    first: datetime | None = None
    earliest: datetime | None = None
    latest: datetime | None = None
    last: datetime | None = None
    """The first and the last go by position. All four are None when no event has a time."""
    sampled_times: list[datetime] = field(default_factory=list)
    timeless: Event | None = None
    notices: dict[str, None] = field(default_factory=dict)
    error: InputError | WholeFileNeededError | None = None

    def note(self, events: list[Event]) -> None:
        times = [each.time for each in events if each.time]
        if not times:
            self.timeless = self.timeless or next((each for each in events if each.problem is None), None)
            return
        self.first, self.last = self.first or times[0], times[-1]
        self.earliest, self.latest = (
            min(self.earliest or times[0], min(times)),
            max(self.latest or times[0], max(times)),
        )
        self.sampled_times += times[::_SAMPLE_EVERY]


def map_split(job: Job, number: int, file: EventFile) -> Iterator[tuple[int, Block | MapSummary]]:
    """An item is the event's place in time, its position among all events, and the event."""
    report = MapSummary(number)
    reading = replace(job.options.reading, notify=report.notices.setdefault)
    try:
        engine = Engine(job.project, job.options.engine)
        events = engine.timed(read_events(file, reading, job.project.catalog))
        yield from _blocks(job, Router(engine, job.partitions), iter(events), report)
    except (InputError, WholeFileNeededError) as error:
        report.error = error
    yield job.partitions, report


def _blocks(job: Job, router: Router, events: Iterator[Event], report: MapSummary) -> Iterable[tuple[int, Block]]:
    position, place, keeps_order = report.number * _POSITIONS_IN_A_PART, BEFORE_TIME, job.options.keeps_arrival_order
    while batch := list(islice(events, _EVENTS_AT_ONCE)):
        report.note(batch)
        by_partition: list[list[Item]] = [[] for _ in range(job.partitions)]
        with exact_arithmetic():
            for event in batch:
                position += 1
                if (time := event.time) is not None and (not keeps_order or time > place):
                    place = time
                by_partition[router.partition_of(event, position)].append((place, position, event))
        for partition, items in enumerate(by_partition):
            items.sort()
            yield from ((partition, block) for block in packed(report.number, items))
