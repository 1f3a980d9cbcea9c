"""This module places the local times of the hour that comes twice when summer time ends, by the order of the rows."""

from collections.abc import Iterable

import polars as pl

from bamstudio.events.readers.directions import Directions
from bamstudio.events.readers.tables.column_times import LATER, TIME


def in_second_hour(frames: Iterable[pl.DataFrame]) -> list[int]:
    """Return the numbers of the events that belong to the second of the two hours, since the clock has gone back.

    The frames have the columns `number`, `row`, `case`, `TIME` and `LATER`.
    """
    directions, nearby = Directions(), []
    for frame in frames:
        timed = frame.drop_nulls(TIME)
        is_clear = pl.col(LATER).is_null()
        directions.add(timed.filter(is_clear, pl.col("row").is_first_distinct()).select(TIME, "case"))
        is_far_from_it = is_clear & is_clear.shift(1, fill_value=False) & is_clear.shift(-1, fill_value=False)
        nearby.append(timed.filter(~is_far_from_it).select("number", "row", "case", TIME, LATER))
    is_newest_first = bool(directions.is_newest_first)
    rows = pl.concat(nearby).sort("row", descending=is_newest_first, maintain_order=True).rows()
    # Where cases stand one after another, the row before says nothing about the first row of a case.
    is_sorted = not (directions.rises if is_newest_first else directions.falls)
    found, before, case_before = [], None, None
    for number, _, case, time, later in rows:
        if later is not None and before is not None and time < before <= later and (is_sorted or case == case_before):
            found.append(number)
            time = later
        before, case_before = time, case
    return found
