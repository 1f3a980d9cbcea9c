"""This module has Polars split the regular lines of a CSV or TSV file, and leaves the others to the splitter."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from bamstudio import limits
from bamstudio.events.readers.tables.batches import LINE, PROBLEM, Batch, batches_of_rows, cell
from bamstudio.events.readers.tables.delimited import Splitter
from bamstudio.events.readers.tables.rows import Header

_MAX_REGULAR_WIDTH = 500


def delimited_batches(splitter: Splitter, header: Header) -> Iterator[Batch]:
    """Yield the rows below the header, a batch for each block of the file."""
    blocks = splitter.file.blocks(splitter.encoding, limits.EVENT_BYTES)
    for first, lines in blocks:
        skipped = max(0, header.line + 1 - first)
        # The header itself may run over several lines, which only the splitter can tell.
        is_below = not any(line is None or line.count('"') % 2 for line in lines[:skipped])
        frame = _regular(lines[skipped:], first + skipped, splitter.separator, len(header.names)) if is_below else None
        if frame is None:
            yield from batches_of_rows(header, splitter.rows_of((first, lines), blocks))
        else:
            yield Batch(header.names, frame)


def _regular(lines: Sequence[str | None], first: int, separator: str, width: int) -> pl.DataFrame | None:
    """Split the lines at once, or return None unless each is empty or a whole row with a cell for every column."""
    if not lines or lines[-1] is None or not 1 < width <= _MAX_REGULAR_WIDTH:
        return None
    try:
        numbered = pl.DataFrame({"text": pl.Series(lines, dtype=pl.String)}).with_row_index(LINE, first)
    except (UnicodeError, TypeError):
        return None
    filled, mark = numbered.filter(pl.col("text") != ""), re.escape(separator).replace("\\\t", "\t")
    one_cell = f'(?:[^"{mark}\ufeff]*|"(?:[^"]|"")*")'
    if filled.is_empty() or not filled["text"].str.contains(f"^{one_cell}(?:{mark}{one_cell}){{{width - 1}}}$").all():
        return None
    cells = pl.read_csv(
        filled["text"].str.join("\n").item().encode(),
        has_header=False,
        separator=separator,
        schema={cell(position): pl.String for position in range(width)},
    )
    return cells.with_columns(filled[LINE].cast(pl.Int64), pl.lit(None, pl.String).alias(PROBLEM))
