"""In the replay stage, which comes second, one engine replays all the events of a partition."""

import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from bamstudio.analysis.cubes import named
from bamstudio.dashboard.cube_views import cube_cells
from bamstudio.errors import InputError
from bamstudio.events.event import Event
from bamstudio.events.writers.json_text import event_record
from bamstudio.replay.results.folder import FAILED, INSTANCES, OUTBOUND
from bamstudio.replay.results.state_document import instance_record
from bamstudio.runtime.agenda import BEFORE_TIME
from bamstudio.runtime.agents.python_code import AcrossRootsError
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.runtime.recent_events import NO_EVENTS
from bamstudio.runtime.undelivered import Undelivered
from bamstudio.spark.job import Job
from bamstudio.spark.log_timing import Timing
from bamstudio.spark.shuffle_blocks import Block, Item, SpilledBlocks, packed
from bamstudio.spark.sort_keys import SortKeys

_BATCH = 5_000
FAILURES_REPORTED = 10


@dataclass
class PartitionSummary:
    """A partition summary tells the driver the counts, totals and first failures of one partition, or its error."""

    counts: Counter[str] = field(default_factory=Counter)
    tally: list[int] = field(default_factory=list)
    undelivered: Undelivered = field(default_factory=Undelivered)
    first_failures: list[Item] = field(default_factory=list)
    kpis: dict[str, list[Any]] = field(default_factory=dict)
    cells: dict[Any, Any] = field(default_factory=dict)
    error: InputError | None = None


def replay_partition(
    job: Job, timing: Timing, blocks: Iterable[Block]
) -> Iterator[tuple[int, Block | PartitionSummary]]:
    """Replay one partition, and yield blocks of its results under their output parts, and finally its summary."""
    summary = PartitionSummary()
    try:
        with tempfile.TemporaryFile() as scratch:
            yield from _Partition(job, timing, summary).replay(SpilledBlocks(blocks, scratch))
    except InputError as error:
        summary.error = error
    except AcrossRootsError as error:
        summary.error = InputError(f"It cannot be replayed on Spark. {error}", job.portable.path)
    yield job.partitions, summary


class _Partition:
    """This class runs the engine of one partition, and packs its results into blocks with their sort keys."""

    def __init__(self, job: Job, timing: Timing, summary: PartitionSummary) -> None:
        self._job, self._timing, self._summary = job, timing, summary
        self._engine = Engine(job.project, job.options.engine)
        self._engine.population.has_all_roots = False
        self._sort_keys = SortKeys(self._engine)

    def replay(self, spilled: SpilledBlocks) -> Iterator[tuple[int, Block]]:
        engine, timing = self._engine, self._timing
        if timing.start:
            engine.advance(timing.start)
        items = spilled.merged(adjust=self._with_inherited_times)
        while batch := list(islice(items, _BATCH)):
            engine.replay(self._advancing_clock(batch))
            yield from self._output(at_least=_BATCH)
        if timing.end:
            engine.advance(timing.end)
        for stage in engine.finishing():
            self._sort_keys.begin_ending(stage)
        yield from self._output(at_least=0)
        yield from self._instances()
        self._fill_summary()

    def _with_inherited_times(self, part: int, items: list[Item]) -> list[Item]:
        inherited = self._timing.inherited[part]
        if items[0][0] >= inherited:
            return items
        if self._job.options.keeps_arrival_order:
            return [(max(place, inherited), *rest) for place, *rest in items]
        return [(inherited if place == BEFORE_TIME else place, *rest) for place, *rest in items]

    def _advancing_clock(self, items: list[Item]) -> Iterator[Event]:
        """Yield the events, and first move the clock to where the events of all partitions would have moved it."""
        agenda, begin = self._engine.agenda, self._sort_keys.begin_event
        for place, position, event in items:
            if place > agenda.clock:
                agenda.advance(place)
            begin(place, position)
            yield event

    def _output(self, at_least: int) -> Iterator[tuple[int, Block]]:
        sort_keys, output, summary = self._sort_keys, self._job.output, self._summary
        sort_keys.collect()
        for name, items, as_record in (
            (OUTBOUND, sort_keys.outbound, event_record),
            (FAILED, sort_keys.failures, _fields),
        ):
            if len(items) < at_least:
                continue
            summary.counts[name] += len(items)
            if name == FAILED:
                summary.first_failures += items[: FAILURES_REPORTED - len(summary.first_failures)]
            if output.folder:
                yield from self._blocks_by_part(name, [(sort_key, as_record(result)) for sort_key, result in items])
            elif name == FAILED or output.outbound:
                yield from self._blocks_by_part(name, items)
            items.clear()

    def _instances(self) -> Iterator[tuple[int, Block]]:
        instances, output = self._engine.population.instances, self._job.output
        self._summary.counts[INSTANCES] = len(instances)
        for start in range(0, len(instances) if output.instances or output.folder else 0, _BATCH):
            items = [
                (self._sort_keys.of_instances[instance.number], self._portable(instance))
                for instance in instances[start : start + _BATCH]
            ]
            yield from self._blocks_by_part(INSTANCES, items)

    def _portable(self, instance: Instance) -> Any:
        if self._job.output.folder:
            return instance_record(instance, self._engine.now)
        for memory in instance.context.memories.values():
            instance.values[memory.slot] = NO_EVENTS
        parent = self._sort_keys.of_instances[instance.parent.number] if instance.parent else None
        return instance.context.id, parent, instance.created, instance.ended, instance.values

    def _blocks_by_part(self, name: str, items: list[Any]) -> Iterator[tuple[int, Block]]:
        for part, its_items in groupby(items, lambda item: bisect_right(self._timing.borders, item[0])):
            yield from ((part, block) for block in packed(name, list(its_items)))

    def _fill_summary(self) -> None:
        engine, output, summary = self._engine, self._job.output, self._summary
        summary.tally, summary.undelivered = engine.tally, engine.undelivered
        if output.folder or not output.instances:
            aggregates = engine.kpis.aggregates(engine.now) | engine.verdicts.aggregates(engine.now)
            summary.kpis = {name: aggregate.totals.digest() for name, aggregate in aggregates.items()}
        if output.cube:
            cube = named(engine.project.cubes, output.cube, "The model has no cube")
            summary.cells = cube_cells(cube, engine, list(map(cube.axis, output.by))).digest()


def _fields(failure: Any) -> dict[str, Any]:
    return dict(failure._asdict())
