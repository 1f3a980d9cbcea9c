"""This module sorts frames that together may not fit into memory."""

from collections.abc import Iterable, Iterator

import polars as pl

from bamstudio.events.readers.tables.frame_store import FrameStore

_CELLS_IN_A_RUN = 4_000_000
_ROWS_IN_A_PIECE = 4_096
_ROWS_MERGED = 50_000


def sorted_frames(frames: Iterable[pl.DataFrame], by: list[str], store: FrameStore) -> Iterator[pl.DataFrame]:
    """Yield all rows in the order of these columns, which must tell any two rows apart."""
    pieces = []
    for run, is_all in _runs(frames):
        run = run.sort(by)
        if is_all:
            yield run
            return
        pieces += [(piece.select(by).row(0), store.put(piece)) for piece in run.iter_slices(_ROWS_IN_A_PIECE)]
        del run  # Otherwise it would stay in memory while the next is gathered.
    pieces.sort(key=lambda piece: piece[0], reverse=True)
    pending: list[pl.DataFrame] = []
    while pieces:
        # Loading at least as much as is left over keeps the sorting from growing with the number of runs.
        for _ in range(max(sum(map(len, pending)), _ROWS_MERGED) // _ROWS_IN_A_PIECE):
            pending += [pieces.pop()[1]()] if pieces else []
        rows = pl.concat(pending, how="diagonal").sort(by)
        ready = rows.select(_is_before(by, pieces[-1][0]).sum()).item() if pieces else rows.height
        yield rows.head(ready)
        pending = [rows.slice(ready).shrink_to_fit()]


def _runs(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Join the frames into runs that fit into memory, and yield each with whether it is the only one."""
    run: list[pl.DataFrame] = []
    cells, is_first = 0, True
    for frame in frames:
        if cells > _CELLS_IN_A_RUN:
            yield _emptied(run), False
            cells, is_first = 0, False
        run.append(frame)
        cells += frame.height * frame.width
    if run:
        yield _emptied(run), is_first


def _emptied(frames: list[pl.DataFrame]) -> pl.DataFrame:
    """Return the frames as one, and empty the list, so that their memory is free as soon as they are sorted."""
    joined = pl.concat(frames, how="diagonal")
    frames.clear()
    return joined


def _is_before(columns: list[str], values: tuple[int, ...]) -> pl.Expr:
    first = pl.col(columns[0])
    if len(columns) == 1:
        return first < values[0]
    return (first < values[0]) | ((first == values[0]) & _is_before(columns[1:], values[1:]))
