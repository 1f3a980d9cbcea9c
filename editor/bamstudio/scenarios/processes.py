"""This module runs long work on a project in a process of its own, which can be ended at any moment."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

from bamstudio.cancellation import checkpoint
from bamstudio.errors import InputError
from bamstudio.project.loading import Project, load_project, project_of_texts

Report = Callable[[Any], None]
"""Work calls this with its progress and its partial results, which must be plain data that can be pickled."""
Work = Callable[..., object]
"""Work is a function of a module. It is called as `work(project, report, *arguments)`."""
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class ProjectSource:
    """A project's source is what another process needs to build that project."""

    path: Path
    texts: Mapping[Path, str] | None = None
    """These are the `sources` of a snapshot. Without them, the files are read."""
    overrides: Mapping[str, object] = field(default_factory=dict)
    trusts_code: bool = False

    def project(self) -> Project:
        if self.texts is None:
            return load_project(self.path, self.overrides, self.trusts_code)
        return project_of_texts(self.path, self.texts, self.overrides, self.trusts_code)


class ProcessEndedError(InputError):
    """This error says that a process crashed, or was silent for too long, before its work was done."""


def reports_of(
    work: Work, source: ProjectSource, *arguments: object, patience: Callable[[], float | None] = lambda: None
) -> Generator[Any, None, None]:
    """Run work in a new process, and yield each of its reports, and then its result unless that is None.

    An `InputError` of the work is raised here. `patience` gives the seconds for which to await the next report.
    The process ends when the generator is closed or cancelled.
    """
    context = multiprocessing.get_context("spawn")
    own_end, other_end = context.Pipe(duplex=False)
    process = context.Process(target=_do, args=(other_end, work, source, arguments), daemon=True)
    process.start()
    other_end.close()
    try:
        while (report := _next_report(own_end, patience())) is not None:
            if isinstance(report, InputError):
                raise report
            yield report
    finally:
        process.kill()
        process.join()
        own_end.close()


def _next_report(connection: Connection, patience: float | None) -> Any:
    waited = 0.0
    checkpoint()
    # Counting polls, and not the clock, leaves out the time for which the computer was asleep.
    while not connection.poll(_POLL_SECONDS):
        checkpoint()
        waited += _POLL_SECONDS
        if patience is not None and waited > patience:
            raise ProcessEndedError("The model's run did not end.")
    try:
        return connection.recv()
    except (EOFError, OSError) as error:
        raise ProcessEndedError("The process that ran the model ended before its work was done.") from error


def _do(connection: Connection, work: Work, source: ProjectSource, arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which then ends this process.
    sys.stdout = sys.stderr  # What a model's Python code prints is not part of a command's results.
    multiprocessing.current_process().daemon = False  # A daemon may not start the helper that runs XPath and XSLT.
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        result = work(source.project(), connection.send, *arguments)
    except InputError as error:
        result = error
    if result is not None:
        connection.send(result)
    connection.send(None)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
