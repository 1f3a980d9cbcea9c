"""This module handles the cells of a time column that give less than a time: placeholders, and days alone."""

from collections.abc import Sequence

import polars as pl

from bamstudio.events.readers.tables.batches import ROW
from bamstudio.events.readers.tables.column_times import TIME, TIME_TEXT

_YEARS = "(0000|0001|1753|1899|1900|2999|4712|9999)"
_PLACEHOLDER = (
    rf"^({_YEARS}[-/.]?[0-9][0-9]?[-/.]?[0-9][0-9]?([T ]|$)|[0-9A-Za-z]+[-/. ]+[0-9A-Za-z]+[-/., ]+{_YEARS}\b|0{{8,}}$)"
)
"""This matches the dates that databases, spreadsheets and SAP write for "not yet" or "never"."""
_ZERO = r"^([0-2]$|(1970-01-01|0?1[-/.]0?1[-/.]1970)([T ][0-9][0-9]?:00|$))"
_DAY_ALONE = r"^[^:]*[-/ ][^:]*$|^[0-9]+\.[0-9]+\.[0-9]+$|^([0-9]{5}|[0-9]{8})$|[T ]0?0:00(:00(\.0+)?)?$"
_DAY = 86_400_000_000


def are_placeholders(texts: Sequence[pl.Expr]) -> list[pl.Expr]:
    """Tell for each of the times in a row whether it only stands for a step that has not happened.

    The start of 1970 is such a placeholder beside a time from another year, since simulated logs do begin then.
    """
    is_later = pl.any_horizontal(text.str.contains("20[0-9]{2}|^[0-9]{9}|^4[0-9]{4}[.,]") for text in texts)
    return [
        (text.str.contains(_PLACEHOLDER) | (text.str.contains(_ZERO) & is_later)).fill_null(False) for text in texts
    ]


def is_a_day_alone(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_DAY_ALONE)


def after_earlier_steps(frame: pl.DataFrame) -> pl.DataFrame:
    """Move a step that has only a day from midnight to the time of its row's earlier steps on that day."""
    time, is_vague = pl.col(TIME), is_a_day_alone(pl.col(TIME_TEXT))
    if not frame.select(is_vague.any()).item():
        return frame
    latest = time.cum_max().over(ROW)
    return frame.with_columns(pl.when(is_vague & (latest - time < _DAY)).then(latest).otherwise(time).alias(TIME))
