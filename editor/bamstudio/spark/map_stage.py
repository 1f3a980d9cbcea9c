"""In the map stage, which comes first, each task reads one part of a file and assigns its events to partitions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate, islice
from typing import NamedTuple

import polars as pl

from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.notices import Notices
from bamstudio.events.readers.event_file import EventFile, WholeFileNeededError
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.read import Log
from bamstudio.events.readers.tables.frame_store import FrameStore
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.replay.logs.expectations import expectations_of
from bamstudio.replay.logs.log_reader import LogReader
from bamstudio.replay.logs.missing_fields import MissingFields
from bamstudio.replay.logs.ordering import Ranked
from bamstudio.replay.logs.plan import KeyReader, PartPlan, Plan, content_notices, plan_logs
from bamstudio.replay.logs.survey import LogSurvey
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.engine import Engine
from bamstudio.spark.job import Job
from bamstudio.spark.routing import Router
from bamstudio.spark.shuffle_blocks import Block, Item, packed

_EVENTS_AT_ONCE = 50_000
_SAMPLE_EVERY = 1_000
_BITS = 40
"""An event's position is made of its part's slot, its rank and its number. The last two have this many bits each."""


class MapTask(NamedTuple):
    """A map task names the part of a file to read, its plan, and where its events stand among those of equal time."""

    number: int
    file: EventFile
    plan: PartPlan
    slot: int
    reversed_slot: int
    """This slot takes the events of a reversed file that have a time."""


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
    notices: Notices = field(default_factory=Notices)
    survey: LogSurvey = field(default_factory=lambda: LogSurvey(MissingFields({})))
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


def map_tasks(split: list[list[EventFile]], plan: Plan | None = None) -> list[MapTask]:
    """Return a task for each part of each file. Without a plan, the files are taken as they stand."""
    order = plan.order if plan else range(len(split))
    starts = dict(zip(order, accumulate((2 * len(split[file]) for file in order), initial=0), strict=False))
    tasks: list[MapTask] = []
    for file, parts in enumerate(split):
        middle = starts[file] + len(parts)
        for at, part in enumerate(parts):
            its_plan = plan.parts[file][at] if plan else PartPlan()
            tasks.append(MapTask(len(tasks), part, its_plan, middle + at, middle - 1 - at))
    return tasks


def map_split(job: Job, task: MapTask) -> Iterator[tuple[int, Block | MapSummary]]:
    """Read one part, and yield blocks of its events under their partitions, and finally its summary.

    Each item of a block is an event's place in time, its position among all events, and the event.
    """
    summary = MapSummary(task.number)
    try:
        engine = Engine(job.project, job.options.engine)
        reader = _loaded(engine, task.file, replace(job.options.reading, notify=summary.notices.add))
        summary.survey = reader.survey
        events = reader.ranked(task.plan, is_surveying=True)
        yield from _blocks(job, task, Router(engine, job.partitions), events, summary)
    except (InputError, WholeFileNeededError) as error:
        summary.error = error
    yield job.partitions, summary


def keys_of(job: Job, file: EventFile, periods: list[tuple[int, int]]) -> pl.DataFrame:
    """Return the keys by which the repeats in one part of a file are found."""
    return _loaded(Engine(job.project, job.options.engine), file, job.options.reading).keys(periods)


def plan_of(job: Job, split: list[list[EventFile]], summaries: list[MapSummary], read_keys: KeyReader) -> Plan:
    """Return the plan for the files, from the summaries of a first reading of their parts."""
    names, remaining = [parts[0].name for parts in split], iter(summaries)
    surveys = [[summary.survey for summary in islice(remaining, len(parts))] for parts in split]
    plan = plan_logs(names, surveys, read_keys, job.options.reading, not job.options.keeps_arrival_order)
    plan.notices += content_notices(names, plan.surveys, expectations_of(Engine(job.project, job.options.engine)).texts)
    return plan


def _loaded(engine: Engine, file: EventFile, options: ReadOptions) -> LogReader:
    reader = LogReader(Log(file, options, engine.project.catalog), expectations_of(engine), FrameStore())
    for _ in reader.loading():
        pass
    return reader


def _blocks(
    job: Job, task: MapTask, router: Router, events: Iterator[Ranked], summary: MapSummary
) -> Iterable[tuple[int, Block]]:
    number, place, keeps_order = 0, BEFORE_TIME, job.options.keeps_arrival_order
    forward, backward = task.slot << _BITS, (task.reversed_slot + 1) << _BITS
    while batch := list(islice(events, _EVENTS_AT_ONCE)):
        summary.add([event for _, event in batch])
        by_partition: list[list[Item]] = [[] for _ in range(job.partitions)]
        with exact_arithmetic():
            for rank, event in batch:
                number += 1
                position = ((backward if rank < 0 else forward) + rank << _BITS) + number
                if (time := event.time) is not None and (not keeps_order or time > place):
                    place = time
                by_partition[router.partition_of(event, number)].append((place, position, event))
        for partition, items in enumerate(by_partition):
            items.sort()
            yield from ((partition, block) for block in packed(summary.number, items))
