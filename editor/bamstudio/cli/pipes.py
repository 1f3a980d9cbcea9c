"""Event files that may come through a pipe."""

import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from bamstudio.errors import InputError
from bamstudio.events.readers.event_file import EventFile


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
