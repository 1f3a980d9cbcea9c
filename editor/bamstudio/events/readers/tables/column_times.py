"""This module reads a whole column of times. Polars does the arithmetic, and a time reader sees each date only once."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache

import msgspec
import polars as pl

from bamstudio.errors import InputError
from bamstudio.events.readers.times import EPOCH, PARTS, TimeReader
from bamstudio.expressions.errors import EvaluationError

TIME = "time"
"""This column holds each event's time, as microseconds since 1970 in UTC."""
TIME_TEXT = "time text"
"""This column holds each event's time as it is written."""
LATER = "later"
"""For a local time in the hour that comes twice when summer time ends, this column holds the second instant."""
REASON = "reason"
MICROSECOND = timedelta(microseconds=1)
_SECOND, _MINUTE, _HOUR = 1_000_000, 60_000_000, 3_600_000_000
_QUARTER_HOUR = 15 * _MINUTE
"""Since zones have had names, their offsets have changed only at multiples of this."""
_EXACT_AS_FLOAT = 2**32 * _SECOND
"""Up to this time, in 2106, a float of seconds rounds to the right microsecond. msgspec converts floats fastest."""
_LOCAL_EPOCH = EPOCH.replace(tzinfo=None)
_RANGE = (datetime.min - _LOCAL_EPOCH) // MICROSECOND, (datetime.max - _LOCAL_EPOCH) // MICROSECOND
_ISO_WITH_OFFSET = (
    r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,6})?(Z|[+-](0[0-9]|1[0-3]):[0-9]{2})$"
)
_WRITTEN = {"wall": pl.Int64, "offset": pl.Int64}
_CLOCK = r"^[0-9][0-9]?:[0-9][0-9]"


def microseconds_of(moment: datetime) -> int:
    return (moment - EPOCH) // MICROSECOND


def moments_of(times: pl.Series) -> list[datetime | None]:
    """Convert a column of microseconds to times in UTC."""
    counts = times.to_list()
    if not counts or times.has_nulls() or min(counts) < 0 or max(counts) >= _EXACT_AS_FLOAT:
        return [None if count is None else EPOCH + MICROSECOND * count for count in counts]
    return msgspec.convert([count / _SECOND for count in counts], list[datetime | None], strict=False)


def read_times(texts: pl.Series, lines: pl.Series, reader: TimeReader, zone: tzinfo | None) -> pl.DataFrame:
    """Return the columns `TIME` and `LATER` for these texts, and the `REASON` why a text is not a time."""
    if reader.pattern is None and texts.str.contains(_ISO_WITH_OFFSET).all():
        times = texts.str.to_datetime("%+", time_unit="us", strict=False, cache=False).dt.epoch("us")
        if times.null_count() == texts.null_count() and times.is_between(*_RANGE).all():
            nothing = pl.lit(None, pl.Int64).alias(LATER), pl.lit(None, pl.String).alias(REASON)
            return times.to_frame(TIME).with_columns(*nothing)
    frame = pl.DataFrame({"text": texts, "line": lines})
    if reader.pattern is None:
        frame = _by_parts(frame, reader)
    else:
        frame = frame.with_columns(pl.lit(None, pl.Int64).alias(name) for name in _WRITTEN)
    frame = _placed(_with_the_rest(frame, reader), zone)
    is_too_far = ~pl.col(TIME).is_between(*_RANGE)
    too_far = pl.format("the time '{}' is out of range", "text")
    return frame.select(
        pl.when(~is_too_far).then(TIME).alias(TIME),
        LATER,
        pl.when(is_too_far).then(too_far).otherwise(REASON).alias(REASON),
    )


def with_day(clock: pl.Expr, day: pl.Expr, clock_digits: int | None) -> pl.Expr:
    """Return the text of a time whose day and time of day have a column each.

    With `clock_digits`, which is 4 or 6, the time of day may also be a number, as SAP and spreadsheets write it.
    """
    if clock_digits:
        seconds = (
            (clock.str.replace(",", ".").cast(pl.Float64, strict=False) * 86_400).round().cast(pl.Int64, strict=False)
        )
        of_fraction = pl.format("{}:{}:{}", *(part.cast(pl.String).str.zfill(2) for part in _clock_parts(seconds)))
        of_digits = clock.str.zfill(clock_digits).str.pad_end(6, "0").str.replace("(..)(..)(..)", "$1:$2:$3")
        other = clock.str.replace(r"^(1899-12-3[01]|1900-01-01|1970-01-01)[T ]", "").str.replace(
            r"^(?:PT)?([0-9]{1,2})[.Hh]([0-9]{2})[.Mm]([0-9]{2})[Ss]?$", "$1:$2:$3"
        )
        clock = (
            pl.when(clock.str.contains(r"^[0-9]{1,6}$"))
            .then(of_digits)
            .when(clock.str.contains(r"^0?[.,][0-9]+$"))
            .then(of_fraction)
            .otherwise(other)
        )
    bare_day = day.str.replace(r"[T ]0?0:00(:00(\.0+)?)?Z?$", "")
    joined = pl.concat_str(bare_day, clock, separator=" ", ignore_nulls=True)
    return pl.when(clock.is_null()).then(day).when(clock.str.contains(_CLOCK)).then(joined).otherwise(clock)


def _clock_parts(seconds: pl.Expr) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    return seconds // 3600, seconds // 60 % 60, seconds % 60


def _by_parts(frame: pl.DataFrame, reader: TimeReader) -> pl.DataFrame:
    """Add the time on the wall and the stated offset, for the texts that have a time of day."""
    parts = frame.select("line", pl.col("text").str.extract_groups(PARTS)).unnest("text")
    known = []
    for before, after, line in (
        parts.drop_nulls("hour")
        .unique(["before", "after"], keep="first", maintain_order=True)
        .select("before", "after", "line")
        .rows()
    ):
        try:
            day, half, offset = reader.surroundings(before, after)
        except (ValueError, ArithmeticError):
            continue
        except InputError as error:
            raise error.at(None, line) from error
        midnight = (day - _LOCAL_EPOCH.date()) // MICROSECOND
        known.append((before, after, midnight, half, None if offset is None else offset // MICROSECOND))
    schema = {"before": pl.String, "after": pl.String, "midnight": pl.Int64, "half": pl.String, "offset": pl.Int64}
    parts = parts.join(pl.DataFrame(known, schema, orient="row"), ["before", "after"], "left", maintain_order="left")
    hour, minute, second = (pl.col(name).cast(pl.Int64).fill_null(0) for name in ("hour", "minute", "second"))
    fraction = pl.col("fraction").str.slice(0, 6).str.pad_end(6, "0").cast(pl.Int64).fill_null(0)
    has_half = pl.col("half") != ""
    is_valid = (minute < 60) & (second < 60) & (hour <= pl.when(has_half).then(12).otherwise(23))
    hour = pl.when(has_half).then(hour % 12 + 12 * (pl.col("half") == "P")).otherwise(hour)
    wall = pl.col("midnight") + hour * _HOUR + minute * _MINUTE + second * _SECOND + fraction
    return frame.hstack(parts.select(pl.when(is_valid).then(wall).alias("wall"), "offset"))


def _with_the_rest(frame: pl.DataFrame, reader: TimeReader) -> pl.DataFrame:
    """Read the texts that have no time yet one by one, and add the reasons for those that are no times."""
    is_unread = pl.col("wall").is_null()
    unread = frame.filter(is_unread).drop_nulls("text").unique("text", keep="first", maintain_order=True)
    rows: list[tuple[str, int | None, int | None, str | None]] = []
    for text, line in unread.select("text", "line").rows():
        try:
            written = reader.as_written(text)
        except EvaluationError as error:
            rows.append((text, None, None, str(error)))
        except InputError as error:
            raise error.at(None, line) from error
        else:
            offset, wall = written.utcoffset(), (written.replace(tzinfo=None) - _LOCAL_EPOCH) // MICROSECOND
            rows.append((text, wall, None if offset is None else offset // MICROSECOND, None))
    rest = pl.DataFrame(rows, {"text": pl.String, **_WRITTEN, REASON: pl.String}, orient="row")
    joined = frame.join(rest, "text", "left", suffix=" too", maintain_order="left")
    return joined.with_columns(pl.when(is_unread).then(f"{name} too").otherwise(name).alias(name) for name in _WRITTEN)


def _placed(frame: pl.DataFrame, zone: tzinfo | None) -> pl.DataFrame:
    """Add the instants, by the stated offset or else by that of the zone."""
    wall, offset = pl.col("wall"), pl.col("offset")
    frame = frame.with_columns(quarter=pl.when(offset.is_null()).then(wall // _QUARTER_HOUR))
    quarters = frame["quarter"].drop_nulls().unique().to_list() if zone else []
    rows = [(quarter, *_offsets(zone or UTC, quarter)) for quarter in quarters]
    offsets = pl.DataFrame(rows, dict.fromkeys(("quarter", "first", "second"), pl.Int64), orient="row")
    return frame.join(offsets, "quarter", "left", maintain_order="left").with_columns(
        (wall - pl.coalesce(offset, "first", 0)).alias(TIME),
        pl.when(pl.col("first") > pl.col("second")).then(wall - pl.col("second")).alias(LATER),
    )


@lru_cache(maxsize=65_536)
def _offsets(zone: tzinfo, quarter: int) -> tuple[int, int]:
    """Return a zone's offsets for the first and the second time that its clocks show this quarter of an hour."""
    with suppress(OverflowError):
        wall = _LOCAL_EPOCH + MICROSECOND * (quarter * _QUARTER_HOUR)
        first, second = (zone.utcoffset(wall.replace(fold=fold)) or timedelta() for fold in (0, 1))
        return first // MICROSECOND, second // MICROSECOND
    return 0, 0
