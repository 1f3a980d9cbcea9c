"""This module reads all rows below a table's header into columns, without the rows and cells that hold no data."""

from collections.abc import Iterator

import polars as pl

from bamstudio.errors import ErrorCode
from bamstudio.events.notices import MAX_EXAMPLES, Outcome
from bamstudio.events.readers.event_file import BrokenFileError, EventFile
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.batches import LINE, PROBLEM, Batch, batches_of_rows, cell, frame_of
from bamstudio.events.readers.tables.frame_store import FrameStore, StoredFrame
from bamstudio.events.readers.tables.rows import Header

_SPREADSHEET_ERRORS = (
    *("#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#N/D", "#N/B", "#VALEUR!", "#VALORE!"),
)


class LoadedTable:
    """A loaded table holds the cells of a file as trimmed text, with null for an empty cell."""

    def __init__(self, header: Header, source: EventFile, options: ReadOptions, store: FrameStore) -> None:
        self.header, self.source, self.store = header, source, store
        self.names = header.names
        """These are the names of all columns. Records can bring new ones, so the list is complete only after `load`."""
        self._options = options
        self._frames: list[StoredFrame] = []

    def load(self) -> Iterator[None]:
        """Read the rows, and yield after each batch."""
        count = 0
        for names, frame in self._batches():
            self.names = names
            if (frame := self._cleaned(frame)).height:
                self._frames.append(self.store.put(frame))
            yield
            if self._options.row_limit and (count := count + frame.height) >= self._options.row_limit:
                return

    def frames(self) -> Iterator[pl.DataFrame]:
        """Yield the frames of the batches, each with a column for every name."""
        for stored in self._frames:
            frame = stored()
            lacking = {cell(position) for position in range(len(self.names))}.difference(frame.columns)
            yield frame.with_columns(pl.lit(None, pl.String).alias(name) for name in lacking) if lacking else frame

    def texts(self, position: int) -> pl.Series:
        """Return all cells of one column."""
        return pl.concat(
            [pl.Series(cell(position), [], pl.String), *(frame[cell(position)] for frame in self.frames())]
        )

    def note(
        self, lines: pl.Series, reason: str, outcome: Outcome = Outcome.USED, code: ErrorCode | None = None
    ) -> None:
        """Give a notice about the rows on these lines, if there are any."""
        if lines.len():
            places = [f"{self.source.name}:{line}" for line in lines.unique().sort().head(MAX_EXAMPLES)]
            self._options.note(reason, places, lines.len(), outcome, code)

    def _batches(self) -> Iterator[Batch]:
        header, table = self.header, self.header.table
        try:
            yield from table.batches(header) if table.batches else batches_of_rows(header, table.rows())
        except BrokenFileError as error:
            yield Batch(self.names, frame_of([(error.line, f"{error}. The rest of the file was not read")], 0))

    def _cleaned(self, frame: pl.DataFrame) -> pl.DataFrame:
        names = {cell(position): name for position, name in enumerate(self.names) if cell(position) in frame}
        if not names:
            return frame
        cells = pl.col(*names)
        frame = frame.with_columns(cells.str.strip_chars()).with_columns(pl.when(cells != "").then(cells).name.keep())
        is_empty = pl.all_horizontal(cells.is_null()) & pl.col(PROBLEM).is_null()
        # Files that were joined repeat their header.
        is_header = pl.all_horizontal(pl.col(column).eq_missing(name or None) for column, name in names.items())
        flags = frame.select(
            is_dropped=is_empty | is_header, has_hash=pl.any_horizontal(cells.str.starts_with("#")).fill_null(False)
        )
        if flags["has_hash"].any():
            frame = self._without_errors(frame, cells)
        return frame.filter(~flags["is_dropped"]) if flags["is_dropped"].any() else frame

    def _without_errors(self, frame: pl.DataFrame, cells: pl.Expr) -> pl.DataFrame:
        is_error = cells.is_in(_SPREADSHEET_ERRORS)
        lines = frame.filter(pl.any_horizontal(is_error))[LINE]
        self.note(lines, "a cell with a spreadsheet's error, such as #N/A, is read as empty.")
        return frame.with_columns(pl.when(~is_error).then(cells).name.keep())
