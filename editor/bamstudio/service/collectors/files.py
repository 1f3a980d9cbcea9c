"""This module follows a growing log through its rotations, and finds the gaps that they leave."""

import errno
import os
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace as with_changes
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from bamstudio.errors import InputError
from bamstudio.events.catalog import Catalog
from bamstudio.events.event import Event
from bamstudio.project.formats.service_settings import FileSource
from bamstudio.service.collectors.collected import Collected
from bamstudio.service.collectors.file_cursors import Cursor
from bamstudio.service.collectors.file_rows import RowReader, Rows
from bamstudio.service.collectors.log_files import DAMAGE, LogFile, LogFolder, MovedError, digest_of
from bamstudio.service.collectors.reading import Reading, stored_form
from bamstudio.service.collectors.repeated_hour import RepeatedHour
from bamstudio.service.store.stored_events import identity_of

_FILES_FOLLOWED = 4
_REOPENING_SECONDS = 2
"""A writer is given this long to leave a rotated file, so that its last lines come before those of the new file."""
_REWRITING_SECONDS = 1
"""What was read must be missing for this long before it counts as gone, since a file may be half rewritten."""
_STALE_SECONDS = 10


class _Position(msgspec.Struct):
    """A position has a cursor for each of the last few files, oldest first."""

    cursors: list[Cursor] = []
    since: int = 0
    """A rotated file without a cursor is new only if it was last written after this time, in nanoseconds."""
    header: str | None = None
    empty_file: int | None = None
    """This is the inode of the last file that was rotated without any rows, which may yet get some."""
    at_since: list[str] | None = None
    """These are the digests of the old files of that very time, if known. A file system gives many writes one time."""

    def is_new(self, file: LogFile) -> bool:
        """Tell whether a rotated file that has no cursor is still to be read."""
        if file.modified == self.since and self.at_since is not None:
            return digest_of(file) not in self.at_since
        return file.modified > self.since

    def pass_over(self, files: Collection[LogFile], until: int | None = None) -> None:
        """Count these files as old, or only those that were last written to by some time."""
        until = max((file.modified for file in files), default=0) if until is None else until
        if until > self.since:
            self.since, self.at_since = until, []
        if until == self.since and self.at_since is not None:
            self.at_since = sorted({*self.at_since, *(digest_of(file) for file in files if file.modified == until)})


class _Survey(msgspec.Struct):
    """A survey says which of a log's files each cursor is in, and which files are still to be read."""

    current: LogFile | None
    rotated: list[LogFile]
    followed: list[tuple[Cursor, LogFile]] = []
    lost: list[Cursor] = []
    """No file has what these cursors have read, and they had not reached an end."""
    unread: list[LogFile] = []
    copies: list[LogFile] = []
    """These files were passed over, because what they have is read from another."""

    @property
    def follows_current(self) -> bool:
        return any(file == self.current for _, file in self.followed)

    @property
    def others(self) -> list[LogFile]:
        """Return the rotated files that no cursor is in."""
        taken = {file.path for _, file in self.followed}
        return [file for file in self.rotated if file.path not in taken]


class FileCollector:
    """A file collector reads the files of one log in the order in which they were written."""

    def __init__(
        self, source: FileSource, catalog: Catalog, batch_size: int, collected: Collected, other_logs: Collection[Path]
    ) -> None:
        self._path, self._collected = source.path, collected
        self._folder = LogFolder(source.path, source.rotated_folder, other_logs)
        self._reader = RowReader(source, catalog, batch_size, RepeatedHour(source.reading, collected.clock))
        self._noticed: dict[str, tuple[Any, float]] = {}
        self._was_watching = False

    def read(self, position: Any) -> Reading:
        try:
            if position is None:  # What was rotated before the first start is history.
                state = _Position()
                state.pass_over(self._folder.rotated(True))
            else:
                state = msgspec.convert(position, _Position)
            return self._read(state) or Reading(position)
        except MovedError:
            return Reading(position)
        except OSError as error:
            raise _unreadable(error.filename or self._path, error.strerror or str(error)) from error

    def upgraded(self, position: Any) -> Reading:
        self._collected.remember_ids_from(self._path.name)
        cursor = Cursor([position["file"]], "", position["offset"], position["line"], fingerprint=position["head"])
        try:
            survey = self._survey(_Position([cursor] if cursor.offset else []))
            file = next((file for _, file in survey.followed), None)
            if file and position["header"] is not None:
                with file.open() as content:
                    cursor.header = content.read(position["header"]).decode("latin-1")
        except OSError as error:
            raise _unreadable(error.filename or self._path, error.strerror or str(error)) from error
        if not cursor.offset:
            file = next((old for old in survey.others if [old.inode] == cursor.stamp and not old.is_compressed), None)
        if file and file in survey.rotated:
            since = max((old.modified for old in survey.rotated[: survey.rotated.index(file)]), default=0)
        elif not file and (last_running := self._collected.last_running()):
            since = int(last_running.timestamp() * 1e9)
        else:
            since = max((old.modified for old in survey.rotated), default=0)
        return Reading(stored_form(_Position([cursor] if cursor.offset else [], since, cursor.header)))

    def _read(self, state: _Position) -> Reading | None:
        """Read the next batch, or return None if the collector has to wait a moment."""
        survey = self._survey(state)
        if state.cursors and not (survey.current or survey.rotated):
            raise _unreadable(self._path, os.strerror(errno.ENOENT))
        if survey.lost and not self._has_lasted(("lost", survey.lost[0].fingerprint), _REWRITING_SECONDS):
            return None
        gaps = list(self._gaps(state, survey))
        self._choose_unread(state, survey)
        reading = self._next_batch(state, survey)
        if reading is None:
            return None
        if survey.lost and self._collected.known(reading.identities):
            gaps = []  # The file was rewritten with the events that it had.
        self._was_watching = True
        self._keep_cursors(state, survey)
        return with_changes(reading, position=stored_form(state), gaps=[*gaps, *reading.gaps])

    def _survey(self, state: _Position) -> _Survey:
        current = self._folder.current()
        last = state.cursors[-1] if state.cursors else None
        goes_on = bool(current and last and [current.inode] == last.stamp and last.is_in(current))
        survey = _Survey(current, self._rotated(current, not (goes_on and self._was_watching)))
        for cursor in reversed(state.cursors):
            if file := current if cursor is last and goes_on else self._file_of(cursor, survey):
                survey.followed.insert(0, (cursor, file))
            elif not cursor.is_finished:
                survey.lost.append(cursor)
        if len(survey.followed) < len(state.cursors):
            self._require_same_files(survey)
        return survey

    def _rotated(self, current: LogFile | None, looks_for_subfolders: bool) -> list[LogFile]:
        files = self._folder.rotated(looks_for_subfolders)
        return [file for file in files if not (current and file.inode == current.inode)]

    def _file_of(self, cursor: Cursor, survey: _Survey) -> LogFile | None:
        others = survey.others[::-1]
        if untouched := next((file for file in others if file.stamp == cursor.stamp), None):
            return untouched
        if not cursor.offset:
            return None
        current = [survey.current] if survey.current and not survey.follows_current else []
        candidates = [*others, *current] if cursor.is_finished else [*current, *others]
        if found := cursor.find_among(sorted(candidates, key=lambda file: file.inode != cursor.stamp[0])):
            return found
        with suppress(PermissionError):
            if copy := next(filter(cursor.is_past_end_of, others), None):
                return copy
        taken = {file.path for _, file in survey.followed}
        return cursor.find_among(file for file in self._folder.renamed(cursor.stamp[0]) if file.path not in taken)

    def _require_same_files(self, survey: _Survey) -> None:
        """Raise `MovedError` if a rotation is under way, during which a listing can lack a file."""
        before, now = survey.rotated, self._rotated(survey.current, False)
        if {(file.path, file.inode) for file in before} != {(file.path, file.inode) for file in now}:
            raise MovedError
        if not all(cursor.is_in(file) for cursor, file in survey.followed if file == survey.current):
            raise MovedError

    def _choose_unread(self, state: _Position, survey: _Survey) -> None:
        """List the rotated files that are new. If there has been no rotation, any that seem so are copies."""
        were_all_copied = any(
            cursor.is_finished and (cursor.name, cursor.stamp[1]) == (file.path.name, file.size)
            for cursor, file in survey.followed
            if cursor.stamp[2:] != [file.modified]
        )
        if survey.follows_current or were_all_copied:
            state.pass_over(survey.others)
        survey.unread = [
            file
            for file in survey.others
            if state.is_new(file) or (file.inode == state.empty_file and not file.is_compressed)
        ]

    def _next_batch(self, state: _Position, survey: _Survey) -> Reading | None:
        """Read from the oldest file that has something new, and note its cursor in the survey."""
        for at, (cursor, file) in enumerate(survey.followed):
            if file == survey.current or (cursor.is_finished and cursor.stamp == file.stamp):
                continue
            rows = self._rotated_rows(file, cursor, state)
            survey.followed[at] = rows.cursor, file
            if rows.cursor.offset > cursor.offset or rows.damage:
                return _reading(rows, file, is_last=False)
        while survey.unread:
            if _is_copy(file := survey.unread.pop(0), survey):
                survey.copies.append(file)
            rows = Rows([], Cursor([])) if file in survey.copies else self._rotated_rows(file, Cursor([]), state)
            if rows.cursor.offset or rows.damage:
                self._require_same_files(survey)
                gaps = list(_missing_numbers(file, survey))
                survey.followed.insert(len(survey.followed) - survey.follows_current, (rows.cursor, file))
                return with_changes(reading := _reading(rows, file, is_last=False), gaps=[*gaps, *reading.gaps])
            if not (file.is_compressed or survey.follows_current):
                state.empty_file = file.inode
        return self._current_batch(state, survey)

    def _rotated_rows(self, file: LogFile, cursor: Cursor, state: _Position) -> Rows:
        is_complete = file.is_compressed or file.age > _REOPENING_SECONDS or self._is_quiet(file)
        rows = self._reader.read(file, replace(cursor, stamp=file.stamp), is_complete, state.header)
        rows.cursor.name, rows.cursor.is_finished = file.path.name, not (rows.has_more or rows.has_rest)
        return rows

    def _current_batch(self, state: _Position, survey: _Survey) -> Reading | None:
        if not (file := survey.current):
            problem = _unreadable(self._path, os.strerror(errno.ENOENT))
            if not self._path.parent.is_dir():
                raise problem
            return Reading(None, is_drained=True, problem="" if survey.followed else str(problem))
        cursor = next((cursor for cursor, followed in survey.followed if followed == file), Cursor([]))
        if not cursor.offset and file.size and survey.followed and self._may_be_written(survey.followed[-1][1]):
            return None
        rows = self._reader.read(file, replace(cursor, stamp=[file.inode], is_finished=False), False, state.header)
        if not cursor.offset:
            self._require_same_files(survey)
            if not all(_is_copy(copy, survey) for copy in survey.copies):
                raise MovedError
        if rows.cursor.offset:
            survey.followed = [*(pair for pair in survey.followed if pair[1] != file), (rows.cursor, file)]
        return _reading(rows, file, is_last=True)

    def _keep_cursors(self, state: _Position, survey: _Survey) -> None:
        """Put the cursors of the last few files into the position. The files before those count as read for good."""
        followed, waiting = list(survey.followed), survey.unread
        if any(file.inode == state.empty_file for _, file in followed):
            state.empty_file = None
        while len(followed) > _FILES_FOLLOWED and followed[0][0].is_finished:
            if any(file.modified <= followed[0][1].modified for file in waiting):
                break
            state.pass_over(survey.rotated, followed.pop(0)[1].modified)
        state.cursors = [cursor for cursor, _ in followed]
        state.header = next((cursor.header for cursor in reversed(state.cursors) if cursor.header), state.header)

    def _gaps(self, state: _Position, survey: _Survey) -> Iterator[str]:
        name = self._path.name
        for cursor in survey.lost:
            yield (
                f"{name} was emptied, replaced or rotated away after line {cursor.line - 1} had been read, and no "
                "file beside it has those lines. Any lines that came after them are lost."
            )
        has_new_files_only = survey.rotated and all(map(state.is_new, survey.rotated))
        knew_files = state.since or state.cursors
        if knew_files and has_new_files_only and not (self._was_watching or survey.followed or survey.lost):
            yield (
                f"{name} was rotated while the service was down, and all the files that it knew have been deleted. "
                f"Any that came between those and {survey.rotated[0].path.name} are lost."
            )

    def _may_be_written(self, file: LogFile) -> bool:
        """Tell whether a rotated file's writer may not have moved on to the new file yet."""
        is_recent = not file.is_compressed and file.age < _STALE_SECONDS
        return is_recent and not self._has_lasted(("rotated", file.inode), _REOPENING_SECONDS)

    def _is_quiet(self, file: LogFile) -> bool:
        """Tell whether a file that is dated in the future has stayed the same for a while."""
        return file.age < 0 and self._has_lasted(("quiet", *file.stamp), _REOPENING_SECONDS)

    def _has_lasted(self, what: tuple[Any, ...], seconds: float) -> bool:
        """Tell whether something was first noticed at least this long ago."""
        if self._noticed.get(what[0], (None,))[0] != what:
            self._noticed[what[0]] = what, time.monotonic()
        return time.monotonic() - self._noticed[what[0]][1] >= seconds


def _reading(rows: Rows, file: LogFile, is_last: bool) -> Reading:
    gaps = []
    if rows.damage:
        gaps.append(f"{file.path.name} cannot be read from line {rows.cursor.line} on: {rows.damage.rstrip('.')}.")
    return Reading(None, rows.events, _identities(rows.events), is_last and not rows.has_more, gaps, rows.problem)


def _identities(events: list[Event]) -> list[str | None]:
    """Return the identities of the events that have ids. Those that one line unfolds into share its id."""
    identities, given = list(map(identity_of, events)), Counter[tuple[int, str]]()
    for at, identity in enumerate(identities):
        if identity:
            if count := given[events[at].line, identity]:
                identities[at] = f"{identity} {count}"
            given[events[at].line, identity] += 1
    return identities


def _is_copy(file: LogFile, survey: _Survey) -> bool:
    """Tell whether a file begins like one that is read anyway, as it does while rotation is still copying that."""
    with suppress(*DAMAGE):
        beginning = file.beginning()
        originals = [survey.current, *(followed for cursor, followed in survey.followed if cursor.offset)]
        return any(original.beginning().startswith(beginning) for original in originals if original)
    return False


def _missing_numbers(file: LogFile, survey: _Survey) -> Iterator[str]:
    """Say so if a numbered file is missing between the last one that was read and this one."""
    before = survey.followed[-1][1] if survey.followed else file
    between = range(0) if before.number is None or file.number is None else range(file.number, before.number)
    if set(between) - {rotated.number for rotated in survey.rotated}:
        yield f"A file between {before.path.name} and {file.path.name} was deleted before it could be read."


def _unreadable(path: Path | str, reason: str) -> InputError:
    return InputError(f"Cannot read this file: {reason}.", path)
