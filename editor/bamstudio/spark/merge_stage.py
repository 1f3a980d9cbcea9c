"""In the merge stage, which comes last, the partitions' results are put in order, in files or in the driver."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from bamstudio.analysis.cubes import named
from bamstudio.dashboard.cube_views import cube_cells
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.errors import InputError
from bamstudio.events.notices import Notices
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.folder import FAILED, INSTANCES, LISTS, OUTBOUND
from bamstudio.replay.results.spool import Spool
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.spark.job import Job
from bamstudio.spark.log_timing import Timing
from bamstudio.spark.replay_stage import FAILURES_REPORTED, PartitionSummary
from bamstudio.spark.shuffle_blocks import Block, SpilledBlocks


def write_part(job: Job, part: int, blocks: Iterable[Block]) -> Iterator[InputError]:
    """Merge one part of the results into the output folder, and yield the error if that fails.

    This runs in a worker.
    """
    assert job.output.folder
    try:
        with tempfile.TemporaryFile() as scratch:
            spilled = SpilledBlocks(blocks, scratch)
            for name in LISTS:
                job.output.folder.write(job.project, name, part, (record for _, record in spilled.merged(name)))
    except InputError as error:
        yield error


def gathered(
    job: Job,
    timing: Timing,
    summaries: list[PartitionSummary],
    parts: Iterable[Iterable[Block]],
    notices: Notices,
    scratch: IO[bytes],
) -> ReplayResult:
    """Combine the results of all partitions in the driver.

    The result's engine has run no event, but holds the instances or the totals of the engines that have.
    """
    engine = Engine(job.project, job.options.engine)
    result = ReplayResult(engine, Spool(scratch), Spool(scratch), FigureBuilder(engine), notices)
    for time in filter(None, (timing.start, timing.end)):
        engine.advance(time)
    _take_parts(result, parts)
    if job.output.folder:
        earliest = sorted(item for summary in summaries for item in summary.first_failures)[:FAILURES_REPORTED]
        result.failures.extend(failure for _, failure in earliest)
    engine.tally[:] = map(sum, zip(*(summary.tally for summary in summaries), strict=True))
    for summary in summaries:
        engine.undelivered.absorb(summary.undelivered)
    with exact_arithmetic():
        aggregates = engine.kpis.aggregates(engine.now) | engine.verdicts.aggregates(engine.now)
        for summary in (summary for summary in summaries if summary.kpis):
            for name, aggregate in aggregates.items():
                aggregate.totals.absorb(summary.kpis[name])
    counts = sum((summary.counts for summary in summaries), Counter[str]())
    return _with_cells(replace(result, counts=counts), job, summaries)


def _take_parts(result: ReplayResult, parts: Iterable[Iterable[Block]]) -> None:
    population = result.engine.population
    contexts = {context.id: context for context in population.contexts.values()}
    instances: dict[bytes, Instance] = {}
    for blocks in parts:
        with tempfile.TemporaryFile() as scratch:
            spilled = SpilledBlocks(blocks, scratch)
            result.outbound.extend(event for _, event in spilled.merged(OUTBOUND))
            result.failures.extend(failure for _, failure in spilled.merged(FAILED))
            for sort_key, (context, parent, created, ended, values) in spilled.merged(INSTANCES):
                instance = instances[sort_key] = Instance(contexts[context], instances.get(parent), created)
                instance.number, instance.values = len(instances), values
                instance.ended, instance.is_active = ended, ended is None
    population.refill(list(instances.values()), len(instances))


def _with_cells(result: ReplayResult, job: Job, summaries: list[PartitionSummary]) -> ReplayResult:
    if job.output.cube is None or result.engine.population.instances:
        return result
    cube = named(job.project.cubes, job.output.cube, "The model has no cube")
    cells = cube_cells(cube, result.engine, list(map(cube.axis, job.output.by)))
    for summary in summaries:
        cells.absorb(summary.cells)
    return replace(result, cells=cells)
