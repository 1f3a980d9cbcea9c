"""This module derives the timing of a whole log from the summaries of its parts."""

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
    """The timing is what partitions must know of the whole log, to move their clocks as one engine would."""

    start: datetime | None
    end: datetime | None
    inherited: list[datetime]
    """This gives, for each part, the place in time that the events before it had reached."""
    borders: list[bytes]
    """These are the sort keys at which the results pass from one output part to the next."""


def timing_of(job: Job, parts_per_file: list[int], summaries: list[MapSummary]) -> Timing:
    options = job.options
    if options.keeps_arrival_order:
        first = next((summary.first for summary in summaries if summary.first), None)
    else:
        first = min((summary.earliest for summary in summaries if summary.earliest), default=None)
    start = options.start or first
    if start is None and (timeless := next((summary.timeless for summary in summaries if summary.timeless), None)):
        raise no_time_error(timeless)
    end = max(filter(None, (start, options.until, *(summary.latest for summary in summaries))), default=None)
    sample = sorted(time for summary in summaries for time in summary.sampled_times)
    borders = [time_key(sample[len(sample) * at // job.partitions]) for at in range(1, job.partitions) if sample]
    return Timing(start, end, _inherited(parts_per_file, summaries, options.keeps_arrival_order), borders)


def _inherited(parts_per_file: list[int], summaries: list[MapSummary], keeps_arrival_order: bool) -> list[datetime]:
    places, place, remaining = [], BEFORE_TIME, iter(summaries)
    for count in parts_per_file:
        place = place if keeps_arrival_order else BEFORE_TIME
        for summary in islice(remaining, count):
            places.append(place)
            place = max(place, summary.latest or place) if keeps_arrival_order else summary.last or place
    return places
