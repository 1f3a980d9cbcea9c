"""Event files as a command line names them: a file, a folder of them, or a pipe."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import click

from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile


def event_files(names: Iterable[str], temporaries: ExitStack) -> list[EventFile]:
    """A folder stands for all the files under it, but for the markers and checksums that Spark and others leave."""
    files = []
    for name in names:
        if not Path(name).is_dir():
            files.append(event_file(name, temporaries))
            continue
        found = sorted(each for each in Path(name).rglob("*") if each.is_file())
        shown = [each for each in found if not any(part[0] in "._" for part in each.relative_to(name).parts)]
        if not shown:
            raise InputError("This folder holds no files.", name)
        files += map(EventFile, shown)
    return files


def event_file(name: str, temporaries: ExitStack) -> EventFile:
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
