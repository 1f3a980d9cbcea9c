"""This module reads and writes logs.yaml, which lists the logs of a project by their paths from its folder."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.files import files_under, read_text
from bamstudio.errors import ErrorCode, InputError, quoted
from bamstudio.events.readers.options import ALL, ONCE, ReadOptions
from bamstudio.project.folders import file_stamp, location_of
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, write_yaml

FILE_NAME = "logs.yaml"
FORMAT_VERSION = "1"
_ACCEPT, _FAIL = "accept", "fail"
_HIDDEN = (".", "_")


class ListedLog(NamedTuple):
    """A listed log is a file or a folder of files, with the line of the list that names it."""

    path: Path
    line: int = 0


@dataclass(frozen=True)
class LogList:
    """A log list holds a project's logs, and the choices about repeats and far times that were made for them."""

    file: Path
    logs: tuple[ListedLog, ...] = ()
    repeats: str | None = None
    accepts_far_times: bool = False

    def errors(self) -> list[InputError]:
        """Return an error for each log that is not there."""
        missing = (log for log in self.logs if not os.path.exists(log.path))
        return [
            InputError(f"The log {location_of(log.path, self.file.parent)} is missing.", self.file, log.line or None)
            for log in missing
        ]

    def files(self) -> list[Path]:
        """Return the files of all logs, or raise `InputError` if a log is missing."""
        for error in self.errors():
            raise error
        return [file for log in self.logs for file in log_files(log.path)]

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        accepts_far_times = options.accepts_far_times or self.accepts_far_times
        return replace(options, repeats=options.repeats or self.repeats, accepts_far_times=accepts_far_times)

    def with_logs(self, paths: Iterable[Path]) -> "LogList":
        """Return this list with the paths added that it lacks. A folder takes the place of the logs that it holds."""
        known = {Path(os.path.realpath(log.path)): log for log in self.logs}
        for path in paths:
            known.setdefault(Path(os.path.realpath(path)), ListedLog(path))

        def is_in_listed_folder(log: Path) -> bool:
            folders = (folder for folder in log.parents if folder in known)
            return any(not any(part.startswith(_HIDDEN) for part in log.relative_to(one).parts) for one in folders)

        return replace(self, logs=tuple(log for real, log in known.items() if not is_in_listed_folder(real)))

    def content(self) -> dict[str, object]:
        folder = Path(os.path.realpath(self.file.parent))
        logs = [location_of(Path(os.path.realpath(log.path.parent), log.path.name), folder) for log in self.logs]
        choices = {"repeats": self.repeats, "far_times": _ACCEPT if self.accepts_far_times else None}
        return {"version": FORMAT_VERSION, "logs": logs} | {name: value for name, value in choices.items() if value}

    def save(self) -> None:
        write_yaml(self.file, self.content())


def log_list(model: Path, read: Callable[[Path], str] = read_text) -> LogList:
    """Return the list of a model's project, which is empty if it has no logs.yaml."""
    file = model.with_name(FILE_NAME)
    if not file.is_file():
        return LogList(file)
    entries = (
        parse_yaml(read(file), file)
        .of_version(FORMAT_VERSION)
        .mapping(("version", "logs", "repeats", "far_times"), required=("logs",))
    )
    logs = tuple(ListedLog(_located(item.text(), file.parent), item.line) for item in entries["logs"].items())
    repeats, far_times = _choice(entries.get("repeats"), ONCE, ALL), _choice(entries.get("far_times"), _ACCEPT, _FAIL)
    return LogList(file, logs, repeats, far_times == _ACCEPT)


def required_logs(model: Path) -> LogList:
    """Return the list of a model's project, or raise `InputError` if it lists no log."""
    if (listed := log_list(model)).logs:
        return listed
    raise InputError(f"This project lists no logs in a {FILE_NAME}.", model, code=ErrorCode.NO_LOGS)


def log_files(path: Path) -> list[Path]:
    """Return a file itself, or the files under a folder, without the markers and checksums that Spark leaves."""
    if not path.is_dir():
        return [path]
    if files := files_under(path, hidden=_HIDDEN):
        return files
    raise InputError("This folder holds no files.", path)


def log_stamp(path: Path) -> tuple[int, int]:
    """Return a value that changes with a file or with any file under a folder. It is zeros if the log is missing."""
    with suppress(InputError):
        if os.path.isdir(path):
            stamps = tuple((file, file_stamp(file)) for file in log_files(path))
            return len(stamps), hash(stamps)
    return file_stamp(path)


def _located(written: str, folder: Path) -> Path:
    path = folder / written
    # Dropping "..", which would show in messages, is safe only if no link leads elsewhere.
    short = Path(os.path.normpath(path))
    return short if os.path.realpath(short) == os.path.realpath(path) else path


def _choice(node: YamlNode | None, *choices: str) -> str | None:
    if node and node.text() not in choices:
        raise node.error(f"{quoted(node.text())} is neither {' nor '.join(choices)}.")
    return node.text() if node else None
