"""In the map stage, which comes first, each task reads one part of a file and assigns its events to partitions."""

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
    """A map summary tells the driver the times, notices and error that a task found in one part of a file."""

    number: int
    first: datetime | None = None
    earliest: datetime | None = None
    latest: datetime | None = None
    last: datetime | None = None
    """`first` and `last` are the times of the first and last timed event. All four are None if there is none."""
    sampled_times: list[datetime] = field(default_factory=list)
    timeless: Event | None = None
    notices: dict[str, None] = field(default_factory=dict)
    error: InputError | WholeFileNeededError | None = None

    def add(self, events: list[Event]) -> None:
        """Add the times of a batch of events to the summary."""
        times = [event.time for event in events if event.time]
        if not times:
            self.timeless = self.timeless or next((event for event in events if event.problem is None), None)
            return
        self.first, self.last = self.first or times[0], times[-1]
        self.earliest, self.latest = (
            min(self.earliest or times[0], min(times)),
            max(self.latest or times[0], max(times)),
        )
        self.sampled_times += times[::_SAMPLE_EVERY]


def map_split(job: Job, number: int, file: EventFile) -> Iterator[tuple[int, Block | MapSummary]]:
    """Read one part, and yield blocks of its events under their partitions, and finally its summary.

    Each item of a block is an event's place in time, its position among all events, and the event.
    """
    summary = MapSummary(number)
    reading = replace(job.options.reading, notify=summary.notices.setdefault)
    try:
        engine = Engine(job.project, job.options.engine)
        events = engine.timed(read_events(file, reading, job.project.catalog))
        yield from _blocks(job, Router(engine, job.partitions), iter(events), summary)
    except (InputError, WholeFileNeededError) as error:
        summary.error = error
    yield job.partitions, summary


def _blocks(job: Job, router: Router, events: Iterator[Event], summary: MapSummary) -> Iterable[tuple[int, Block]]:
    position, place, keeps_order = summary.number * _POSITIONS_IN_A_PART, BEFORE_TIME, job.options.keeps_arrival_order
    while batch := list(islice(events, _EVENTS_AT_ONCE)):
        summary.add(batch)
        by_partition: list[list[Item]] = [[] for _ in range(job.partitions)]
        with exact_arithmetic():
            for event in batch:
                position += 1
                if (time := event.time) is not None and (not keeps_order or time > place):
                    place = time
                by_partition[router.partition_of(event, position)].append((place, position, event))
        for partition, items in enumerate(by_partition):
            items.sort()
            yield from ((partition, block) for block in packed(summary.number, items))
