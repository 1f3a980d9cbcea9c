"""This module cuts large files into parts that tasks can read independently."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from bamstudio import limits
from bamstudio.events.catalog import Catalog
from bamstudio.events.readers.event_file import EventFile, FileRange, WholeFileNeededError
from bamstudio.events.readers.log_formats import PARQUET, format_of
from bamstudio.events.readers.options import ReadOptions, ignore_notice
from bamstudio.events.readers.read import read_events, reading_errors
from bamstudio.events.readers.tables.parquet import row_count

_USUAL_EVENT_BYTES = 128
LineCounter = Callable[[Sequence[EventFile]], Sequence[int]]
"""A line counter returns `lines_in` for each of the given parts."""


def parts_of(file: EventFile, part_bytes: int, options: ReadOptions, catalog: Catalog) -> list[EventFile]:
    """Split a file into parts of about `part_bytes`, whose lines are not yet numbered.

    Raises `WholeFileNeededError` if the file cannot be split.
    """
    with reading_errors(file, options):
        if format_of(file, options) is PARQUET:
            rows, size = row_count(file), part_bytes // _USUAL_EVENT_BYTES + 1
            return [file.limited_to(FileRange(start, start + size, start + 1)) for start in range(0, rows or 1, size)]
    if file.size <= part_bytes:
        return [file]
    list(read_events(file.limited_to(FileRange(0, 0, 0)), replace(options, notify=ignore_notice), catalog))
    ends = dict.fromkeys([0, *_line_starts(file, part_bytes), file.size])
    return [file.limited_to(FileRange(start, end, 0)) for start, end in pairwise(ends)]


def numbered(files: list[list[EventFile]], count_lines: LineCounter) -> list[list[EventFile]]:
    """Give each part the number of its first line, so that a failure can name its line, and return the files."""
    unnumbered = [parts for parts in files if parts[0].part and not parts[0].part.first_line]
    counts = iter(count_lines([part for parts in unnumbered for part in parts[:-1]]) if unnumbered else ())
    for parts in unnumbered:
        firsts = accumulate([next(counts) for _ in parts[:-1]], initial=1)
        for part, first in zip(parts, firsts, strict=True):
            part.part = part.part and part.part._replace(first_line=first)
    return files


def lines_in(file: EventFile) -> int:
    """Count the line ends in one part of a file."""
    assert file.part
    with file.open_bytes() as stream:
        stream.seek(file.part.start)
        content = stream.read(file.part.end - file.part.start)
    return content.count(b"\n") + content.count(b"\r") - content.count(b"\r\n")


def _line_starts(file: EventFile, part_bytes: int) -> Iterator[int]:
    with file.open_bytes() as stream:
        for position in range(part_bytes, file.size, part_bytes):
            stream.seek(position)
            if stream.readline(limits.EVENT_BYTES).endswith(b"\n"):
                yield min(stream.tell(), file.size)
            elif stream.tell() < file.size:
                raise WholeFileNeededError("its lines are too long, or do not end with a line feed")
