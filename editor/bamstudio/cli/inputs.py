"""This module opens the event files that a command line names: a file, a folder of them, or a pipe."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import click

from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.formats.log_list import log_files


def event_files(names: Iterable[str], temporaries: ExitStack) -> list[EventFile]:
    """Return the named event files. A folder stands for the files under it."""
    files: list[EventFile] = []
    for name in names:
        files += map(EventFile, log_files(Path(name))) if Path(name).is_dir() else [event_file(name, temporaries)]
    return files


def input_paths(names: Iterable[str], files: Iterable[EventFile]) -> list[Path]:
    """Return the paths that the events are read from, including a file that standard input is redirected from."""
    return [*(file.path for file in files), *(Path("/dev/stdin") for name in names if name == "-")]


def event_file(name: str, temporaries: ExitStack) -> EventFile:
    """Return one event file. Standard input (`-`) or another pipe is first copied to a temporary file."""
    path = Path(name)
    if name != "-" and (path.is_file() or path.is_dir() or not path.exists()):
        return EventFile(path)
    # A pipe can be read only once, but a log may have to be read again to be sorted.
    copy = Path(temporaries.enter_context(tempfile.TemporaryDirectory())) / "events"
    try:
        with click.open_file(name, "rb") as pipe, copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
    except OSError as error:
        raise InputError(f"Cannot read this input: {error.strerror}.", name) from error
    return EventFile(copy, "<stdin>" if name == "-" else name)
