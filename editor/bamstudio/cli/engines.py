"""This module has the two ways in which `run` replays a log: in this process, or on Spark."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any

from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.loading import Project
from bamstudio.replay.log_replay import Replay, ReplayOptions, ReplayResult
from bamstudio.replay.results.folder import LISTS, ResultFolder
from bamstudio.replay.results.state_document import state_document
from bamstudio.spark.output_options import OutputOptions


def replay_locally(
    project: Project, files: list[EventFile], options: ReplayOptions, folder: ResultFolder | None, scratch: IO[bytes]
) -> ReplayResult:
    """Replay the files in this process, and write the lists of results to `folder` if there is one."""
    if folder:
        folder.check()
    with _progress_bar(sum(file.size for file in files)) as on_progress:
        result = Replay(project, files, options, scratch).run(on_progress)
    if folder is None:
        return result
    document = state_document(result.engine, result.outbound, result.failures)
    for name in LISTS:
        folder.write(project, name, 0, document[name])
    lengths = len(result.engine.population.instances), len(result.outbound), len(result.failures)
    return replace(result, counts=Counter(dict(zip(LISTS, lengths, strict=True))))


def replay_on_spark(
    project: Project,
    files: list[EventFile],
    options: ReplayOptions,
    output: OutputOptions,
    scratch: IO[bytes],
    master: str | None,
    partitions: int | None,
) -> ReplayResult:
    from bamstudio.spark.driver import SparkReplay, require_partitionable
    from bamstudio.spark.session import spark_context

    require_partitionable(project, options)
    if output.folder:
        output.folder.check()
    with spark_context(master) as spark:
        return SparkReplay(spark, project, options, output).run(files, scratch, partitions)


@contextmanager
def _progress_bar(total_bytes: int) -> Iterator[Callable[[int], Any]]:
    if not sys.stderr.isatty():
        yield lambda _bytes_read: None
        return
    from tqdm import tqdm

    with tqdm(total=total_bytes, desc="Replaying", unit="B", unit_scale=True, delay=1, leave=False, miniters=0) as bar:
        yield lambda bytes_read: bar.update(bytes_read - bar.n)
