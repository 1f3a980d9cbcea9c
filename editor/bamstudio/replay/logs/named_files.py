"""This module opens the files of some logs under the short names by which the window refers to them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bamstudio.events.readers.event_file import EventFile
from bamstudio.project.formats.log_list import log_files


def named_files(logs: Iterable[Path]) -> list[EventFile]:
    """Return the files of these files and folders. A name is a whole path only if it would otherwise stand twice."""
    files = [(file, file.relative_to(log.parent).as_posix()) for log in logs for file in log_files(log)]
    uses = Counter(name for _, name in files)
    return [EventFile(file, name if uses[name] == 1 else None) for file, name in files]
