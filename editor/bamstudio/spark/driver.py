"""The driver lays out the stages of a replay, and leaves their scheduling and their retries to Spark."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import ceil
from typing import IO, Any

from bamstudio import garbage_collection, limits
from bamstudio.errors import InputError
from bamstudio.events.notices import Notice, Notices
from bamstudio.events.readers.event_file import EventFile, WholeFileNeededError
from bamstudio.events.readers.options import ignore_notice
from bamstudio.project.loading import Project
from bamstudio.replay.log_replay import ReplayOptions, ReplayResult
from bamstudio.replay.logs.plan import KeyRequest, Plan
from bamstudio.runtime.engine import Engine
from bamstudio.spark.file_splits import lines_in, numbered, parts_of
from bamstudio.spark.job import Job, PortableProject
from bamstudio.spark.log_timing import Timing, timing_of
from bamstudio.spark.map_stage import MapSummary, MapTask, keys_of, map_split, map_tasks, plan_of
from bamstudio.spark.merge_stage import gathered, write_part
from bamstudio.spark.output_options import OutputOptions
from bamstudio.spark.partitioning import obstacle_to_partitioning, verdict
from bamstudio.spark.replay_stage import replay_partition

_MAX_PART_BYTES, _MIN_PART_BYTES = 32 * limits.MEGABYTE, limits.MEGABYTE
_PARTITION_BYTES = 256 * limits.MEGABYTE


def require_partitionable(project: Project, options: ReplayOptions) -> None:
    """Raise `InputError` unless this project, with these options, can be replayed on Spark."""
    if finding := obstacle_to_partitioning(project):
        line, column = project.model.lines.position(finding.span.start)
        raise InputError(f"{finding.element.path}: {verdict(finding)}", project.model.path, line, column)
    if not options.engine.retry_delay:
        raise InputError("On Spark, the retry delay must be more than zero.")
    Engine(project, options.engine)  # Code that is not trusted, or does not load, is refused here and not by each task.


class SparkReplay:
    """A Spark replay gives the same result as a local one, by running the map, replay and merge stages."""

    def __init__(self, spark: Any, project: Project, options: ReplayOptions, output: OutputOptions) -> None:
        """Prepare a replay on `spark`, which is a `SparkContext`."""
        self._spark, self._project, self._options, self._output = spark, project, options, output
        self._notify = options.reading.notify

    def run(
        self, files: list[EventFile], scratch: IO[bytes], partitions: int | None = None, part_bytes: int | None = None
    ) -> ReplayResult:
        size, cores = sum(file.size for file in files), self._spark.defaultParallelism
        partitions = partitions or cores * ceil((size + 1) / cores / _PARTITION_BYTES)
        part_bytes = part_bytes or max(_MIN_PART_BYTES, min(_MAX_PART_BYTES, size // cores + 1))
        options = replace(self._options, reading=replace(self._options.reading, notify=ignore_notice))
        job = Job(PortableProject.of(self._project), options, self._output, partitions)

        split = numbered([self._parts(file, part_bytes) for file in files], self._count_lines)
        events, summaries = self._run_map_stage(job, split, None)
        plan = plan_of(job, split, summaries, partial(self._read_keys, job, split))
        if not plan.changes_nothing:
            events, summaries = self._run_map_stage(job, split, plan)
        notices = Notices(chain(plan.notices, *(summary.notices for summary in summaries)))
        timing = timing_of(job, list(map(len, split)), summaries)
        results = _shuffled(events, job, partial(_replay_task, job, timing))
        replayed = self._summaries(results, job)
        _raise_first(summary.error for summary in replayed)
        if self._output.folder:
            writing = results.mapPartitionsWithIndex(partial(_write_task, job))
            _raise_first(writing.collect())
        wanted = range(0 if self._output.folder else partitions)
        parts = (self._values(results, partition) for partition in wanted)
        return gathered(job, timing, replayed, parts, notices, scratch)

    def _parts(self, file: EventFile, part_bytes: int) -> list[EventFile]:
        file = EventFile(file.path.absolute(), file.name)
        try:
            return parts_of(file, part_bytes, self._options.reading, self._project.catalog)
        except WholeFileNeededError as reason:
            return self._whole(file, reason)

    def _whole(self, file: EventFile, reason: Exception) -> list[EventFile]:
        self._notify(Notice(f"{file.name} is read by a single task, since {reason}."))
        return [file.limited_to(None)]

    def _read_keys(self, job: Job, split: list[list[EventFile]], requests: list[KeyRequest]) -> list[Any]:
        wanted = [(split[file][part], periods) for file, part, periods in requests]
        keys: list[Any] = self._spark.parallelize(wanted, len(wanted)).map(partial(_keys_task, job)).collect()
        return keys

    def _count_lines(self, parts: Sequence[EventFile]) -> list[int]:
        counts: list[int] = self._spark.parallelize(parts, max(1, len(parts))).map(lines_in).collect()
        return counts

    def _run_map_stage(self, job: Job, split: list[list[EventFile]], plan: Plan | None) -> tuple[Any, list[MapSummary]]:
        """Run the map stage, and return the shuffled events with the summary of each part.

        If a file turns out to need reading as a whole, it is put back together in `split` and the stage runs again.
        """
        while True:
            owners = [at for at, parts in enumerate(split) for _ in parts]
            tasks = map_tasks(split, plan)
            events = _shuffled(self._spark.parallelize(tasks, len(tasks)), job, partial(_map_task, job))
            summaries = sorted(self._summaries(events, job), key=lambda summary: summary.number)
            unsplittable = {
                owners[summary.number]: summary.error
                for summary in summaries
                if isinstance(summary.error, WholeFileNeededError)
            }
            if not unsplittable:
                break
            for at, reason in unsplittable.items():
                split[at] = self._whole(split[at][0], reason)
        _raise_first(summary.error for summary in summaries)
        return events, summaries

    def _summaries(self, shuffled: Any, job: Job) -> list[Any]:
        """Fetch the summaries of a stage's tasks. That runs the stage, whose output Spark then keeps for the next."""
        return self._values(shuffled, job.partitions)

    def _values(self, shuffled: Any, partition: int) -> list[Any]:
        return [value for _, value in self._spark.runJob(shuffled, iter, [partition])]


def _shuffled(source: Any, job: Job, task: Callable[[int, Iterator[Any]], Iterator[tuple[int, Any]]]) -> Any:
    return source.mapPartitionsWithIndex(task).partitionBy(job.partitions + 1, int)


def _map_task(job: Job, _index: int, tasks: Iterator[MapTask]) -> Iterator[tuple[int, Any]]:
    _collect_garbage_rarely()
    for task in tasks:
        yield from map_split(job, task)


def _keys_task(job: Job, wanted: tuple[EventFile, list[tuple[int, int]]]) -> Any:
    return keys_of(job, *wanted)


def _replay_task(job: Job, timing: Timing, index: int, pairs: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    if index < job.partitions:
        _collect_garbage_rarely()
        yield from replay_partition(job, timing, (block for _, block in pairs))


def _write_task(job: Job, index: int, pairs: Iterator[tuple[int, Any]]) -> Iterator[InputError]:
    if index < job.partitions:
        yield from write_part(job, index, (block for _, block in pairs))


def _collect_garbage_rarely() -> None:
    """Free the engine of this worker's last task, which is full of cycles, and tune the collector for a replay."""
    garbage_collection.free_dropped()
    garbage_collection.tune(garbage_collection.REPLAY)


def _raise_first(errors: Iterable[Exception | None]) -> None:
    if error := next(filter(None, errors), None):
        raise error
