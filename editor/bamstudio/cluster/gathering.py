"""The last stage: the results of the partitions are put in order, in files or in the driver."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from bamstudio.analysis.cubes import named
from bamstudio.cluster.blocks import Block, Shelf
from bamstudio.cluster.job import Job
from bamstudio.cluster.partition import FAILURES_REPORTED, Replayed
from bamstudio.cluster.timing import Timing
from bamstudio.errors import InputError
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.reporting.board import Board
from bamstudio.reporting.cube_views import cube_cells
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.instances import Instance
from bamstudio.simulation.replay import Outcome
from bamstudio.simulation.result_folder import FAILED, INSTANCES, LISTS, OUTBOUND
from bamstudio.simulation.spool import Spool


def write_part(job: Job, part: int, blocks: Iterable[Block]) -> Iterator[InputError]:
    """In a worker."""
    assert job.wishes.folder
    try:
        with tempfile.TemporaryFile() as scratch:
            shelf = Shelf(blocks, scratch)
            for name in LISTS:
                job.wishes.folder.write(job.project, name, part, (record for _, record in shelf.merged(name)))
    except InputError as error:
        yield error


def gathered(
    job: Job, timing: Timing, reports: list[Replayed], parts: Iterable[Iterable[Block]], scratch: IO[bytes]
) -> Outcome:
    """Its engine has run no event, but holds the instances or the totals of those that have."""
    engine = Engine(job.project, job.options.engine)
    outcome = Outcome(engine, Spool(scratch), Spool(scratch), Board(engine))
    if timing.end:
        engine.advance(timing.end)
    _take_parts(outcome, parts)
    if job.wishes.folder:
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


def _take_parts(outcome: Outcome, parts: Iterable[Iterable[Block]]) -> None:
    population = outcome.engine.population
    contexts = {each.id: each for each in population.contexts.values()}
    instances: dict[bytes, Instance] = {}
    for blocks in parts:
        with tempfile.TemporaryFile() as scratch:
            shelf = Shelf(blocks, scratch)
            outcome.outbound.extend(event for _, event in shelf.merged(OUTBOUND))
            outcome.failures.extend(failure for _, failure in shelf.merged(FAILED))
            for stamp, (context, parent, created, ended, values) in shelf.merged(INSTANCES):
                instance = instances[stamp] = Instance(contexts[context], instances.get(parent), created)
                instance.number, instance.values = len(instances), values
                instance.ended, instance.is_active = ended, ended is None
    population.refill(list(instances.values()), len(instances))


def _with_cells(outcome: Outcome, job: Job, reports: list[Replayed]) -> Outcome:
    if job.wishes.cube is None or outcome.engine.population.instances:
        return outcome
    cube = named(job.project.cubes, job.wishes.cube, "The model has no cube")
    cells = cube_cells(cube, outcome.engine, list(map(cube.axis, job.wishes.by)))
    for report in reports:
        cells.absorb(report.cells)
    return replace(outcome, cells=cells)
