"""The last stage: the results of the partitions are put in order, in files or in the driver."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from bamstudio.analysis.cubes import named
from bamstudio.dashboard.cube_views import cube_cells
from bamstudio.dashboard.figure_builder import FigureBuilder
from bamstudio.errors import InputError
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
    """In a worker."""
    assert job.output.folder
    try:
        with tempfile.TemporaryFile() as scratch:
            spilled = SpilledBlocks(blocks, scratch)
            for name in LISTS:
                job.output.folder.write(job.project, name, part, (record for _, record in spilled.merged(name)))
    except InputError as error:
        yield error


def gathered(
    job: Job, timing: Timing, reports: list[PartitionSummary], parts: Iterable[Iterable[Block]], scratch: IO[bytes]
) -> ReplayResult:
    """Its engine has run no event, but holds the instances or the totals of those that have."""
    engine = Engine(job.project, job.options.engine)
    outcome = ReplayResult(engine, Spool(scratch), Spool(scratch), FigureBuilder(engine))
    if timing.end:
        engine.advance(timing.end)
    _take_parts(outcome, parts)
    if job.output.folder:
        earliest = sorted(item for report in reports for item in report.first_failures)[:FAILURES_REPORTED]
        outcome.failures.extend(failure for _, failure in earliest)
    engine.tally[:] = map(sum, zip(*(each.tally for each in reports), strict=True))
    engine.unknown_types = sum((each.unknown_types for each in reports), Counter())
    with exact_arithmetic():
        for report in (each for each in reports if each.kpis):
            for name, aggregate in engine.kpis.aggregates(engine.now).items():
                aggregate.totals.absorb(report.kpis[name])
    counts = sum((each.counts for each in reports), Counter[str]())
    return _with_cells(replace(outcome, counts=counts), job, reports)


def _take_parts(outcome: ReplayResult, parts: Iterable[Iterable[Block]]) -> None:
    population = outcome.engine.population
    contexts = {each.id: each for each in population.contexts.values()}
    instances: dict[bytes, Instance] = {}
    for blocks in parts:
        with tempfile.TemporaryFile() as scratch:
            spilled = SpilledBlocks(blocks, scratch)
            outcome.outbound.extend(event for _, event in spilled.merged(OUTBOUND))
            outcome.failures.extend(failure for _, failure in spilled.merged(FAILED))
            for sort_key, (context, parent, created, ended, values) in spilled.merged(INSTANCES):
                instance = instances[sort_key] = Instance(contexts[context], instances.get(parent), created)
                instance.number, instance.values = len(instances), values
                instance.ended, instance.is_active = ended, ended is None
    population.refill(list(instances.values()), len(instances))


def _with_cells(outcome: ReplayResult, job: Job, reports: list[PartitionSummary]) -> ReplayResult:
    if job.output.cube is None or outcome.engine.population.instances:
        return outcome
    cube = named(job.project.cubes, job.output.cube, "The model has no cube")
    cells = cube_cells(cube, outcome.engine, list(map(cube.axis, job.output.by)))
    for report in reports:
        cells.absorb(report.cells)
    return replace(outcome, cells=cells)
