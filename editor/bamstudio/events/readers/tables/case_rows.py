"""This module brings the cases, activities and transitions in a log of cases to one spelling."""

import unicodedata
from collections import Counter
from functools import partial

import polars as pl

from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.batches import cell
from bamstudio.events.readers.tables.cells import KEPT_AS_TEXT
from bamstudio.events.readers.tables.columns import COMPLETED, STARTED, Columns

CASE, ACTIVITY, TRANSITION = "case", "activity", "transition"
"""These columns of an event frame hold what identifies an event in a log of cases. In other logs they are null."""
ROUNDED_ID = r"^[1-9]([.,][0-9]+)?[Ee]\+[0-9]{2}$"
"""This pattern matches a long number of which a spreadsheet has saved only the first digits."""
_NO_VALUE = ["NULL", "null", "(null)", "\\N", "nan", "NaN", "<NA>"]
"""Databases and data frames write these for an empty cell."""
_NO_CASE = [*_NO_VALUE, "Null", "None", "n/a", "N/A", "-"]
_SYNONYMS = {"started": STARTED, "completed": COMPLETED}


def activity_key(name: str) -> str:
    """Return an activity's name in the form in which names are compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def as_typed(texts: pl.Series) -> pl.Series:
    """Return texts without the marks that keep a spreadsheet from taking them for numbers or formulas."""
    has_marks = texts.str.starts_with("=").any() or texts.str.starts_with("'").any()
    return texts.str.replace(KEPT_AS_TEXT, "${1}${2}") if has_marks else texts


def plain_ids(texts: pl.Series, digits: int | None = None) -> pl.Series:
    """Return the ids of cases without what other programs do to numbers, which is to add `.0` or drop zeros.

    With `digits`, an id that is a number gets as many leading zeros as it takes to have that length.
    """
    texts = _emptied(as_typed(texts), _NO_CASE)
    if texts.str.ends_with(".0").any():
        texts = texts.str.replace(r"^([0-9]+)\.0$", "${1}")
    if digits and (digits > 1 or texts.str.starts_with("0").any()):
        padded = texts.str.strip_chars_start("0").str.zfill(digits)
        texts = padded.zip_with(texts.str.contains("^[0-9]+$").fill_null(False), texts)
    return texts


def _emptied(texts: pl.Series, marks: list[str]) -> pl.Series:
    is_mark = texts.is_in(marks).fill_null(False)
    return texts.set(is_mark, None) if is_mark.any() else texts


def plain_transitions(texts: pl.Series) -> pl.Series:
    """Return lifecycle transitions in lower case. A row that names none completes its activity, as in XES."""
    return texts.str.to_lowercase().replace(_SYNONYMS).fill_null(COMPLETED)


class CaseRows:
    """This class adds the columns `CASE`, `ACTIVITY` and `TRANSITION` to the frames of one table."""

    def __init__(self, columns: Columns, options: ReadOptions) -> None:
        self._columns, self._digits = columns, options.case_digits
        self._known = set(options.activities)
        self._by_key = {activity_key(name): name for name in reversed(options.activities)}
        self.activities: Counter[str] = Counter()

    def with_roles(self, frame: pl.DataFrame) -> pl.DataFrame:
        roles = (
            (CASE, self._columns.case, partial(plain_ids, digits=self._digits)),
            (ACTIVITY, self._columns.activity, self._as_known),
            (TRANSITION, self._columns.lifecycle, plain_transitions),
        )
        added: dict[str, pl.Series | pl.Expr] = {}
        for name, position, tidy in roles:
            if position is None:
                added[name] = pl.lit(COMPLETED if name == TRANSITION else None, pl.String)
            else:
                added[name] = added[cell(position)] = tidy(frame[cell(position)])
        return frame.with_columns(**added)

    def _as_known(self, texts: pl.Series) -> pl.Series:
        texts, renamed = _emptied(as_typed(texts), _NO_VALUE), {}
        for name, count in texts.drop_nulls().value_counts().rows():
            known = name if name in self._known else self._by_key.get(activity_key(name), name)
            self.activities[known] += count
            if known != name:
                renamed[name] = known
        return texts.replace(renamed) if renamed else texts
