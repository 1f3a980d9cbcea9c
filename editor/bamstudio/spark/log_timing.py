"""What the partitions must know of the log as a whole, to move their clocks as one engine would."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from bamstudio.replay.log_replay import no_time_error
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.spark.job import Job
from bamstudio.spark.map_stage import MapSummary
from bamstudio.spark.sort_keys import time_key


@dataclass(frozen=True)
class Timing:
    start: datetime | None
    end: datetime | None
    inherited: list[datetime]
    """For each part, the place in time that the events before it had reached."""
    borders: list[bytes]
    """The stamps at which the results pass from one part to the next."""


def timing_of(job: Job, parts_per_file: list[int], reports: list[MapSummary]) -> Timing:
    options = job.options
    if options.keeps_arrival_order:
        first = next((each.first for each in reports if each.first), None)
    else:
        first = min((each.earliest for each in reports if each.earliest), default=None)
    start = options.start or first
    if start is None and (timeless := next((each.timeless for each in reports if each.timeless), None)):
        raise no_time_error(timeless)
    end = max(filter(None, (start, options.until, *(each.latest for each in reports))), default=None)
    sample = sorted(time for each in reports for time in each.sampled_times)
    borders = [time_key(sample[len(sample) * at // job.partitions]) for at in range(1, job.partitions) if sample]
    return Timing(start, end, _inherited(parts_per_file, reports, options.keeps_arrival_order), borders)


def _inherited(parts_per_file: list[int], reports: list[MapSummary], keeps_arrival_order: bool) -> list[datetime]:
    places, place, remaining = [], BEFORE_TIME, iter(reports)
    for count in parts_per_file:
        place = place if keeps_arrival_order else BEFORE_TIME
        for report in islice(remaining, count):
            places.append(place)
            place = max(place, report.latest or place) if keeps_arrival_order else report.last or place
    return places
