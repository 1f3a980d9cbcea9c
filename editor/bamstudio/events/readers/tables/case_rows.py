"""This module brings the cases, activities and transitions in a log of cases to one spelling."""

import unicodedata
from collections import Counter

import polars as pl

from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.tables.batches import cell
from bamstudio.events.readers.tables.cells import KEPT_AS_TEXT
from bamstudio.events.readers.tables.columns import COMPLETED, STARTED, Columns

CASE, ACTIVITY, TRANSITION = "case", "activity", "transition"
"""These columns of an event frame hold what identifies an event in a log of cases. In other logs they are null."""
_SYNONYMS = {"started": STARTED, "completed": COMPLETED}


def activity_key(name: str) -> str:
    """Return an activity's name in the form in which names are compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def as_typed(texts: pl.Series) -> pl.Series:
    """Return texts without the marks that keep a spreadsheet from taking them for numbers or formulas."""
    has_marks = texts.str.starts_with("=").any() or texts.str.starts_with("'").any()
    return texts.str.replace(KEPT_AS_TEXT, "${1}${2}") if has_marks else texts


def plain_transitions(texts: pl.Series) -> pl.Series:
    """Return lifecycle transitions in lower case. A row that names none completes its activity, as in XES."""
    return texts.str.to_lowercase().replace(_SYNONYMS).fill_null(COMPLETED)


class CaseRows:
    """This class adds the columns `CASE`, `ACTIVITY` and `TRANSITION` to the frames of one table."""

    def __init__(self, columns: Columns, options: ReadOptions) -> None:
        self._columns = columns
        self._known = set(options.activities)
        self._by_key = {activity_key(name): name for name in reversed(options.activities)}
        self.activities: Counter[str] = Counter()

    def with_roles(self, frame: pl.DataFrame) -> pl.DataFrame:
        roles = (
            (CASE, self._columns.case, as_typed),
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
        texts, renamed = as_typed(texts), {}
        for name, count in texts.drop_nulls().value_counts().rows():
            known = name if name in self._known else self._by_key.get(activity_key(name), name)
            self.activities[known] += count
            if known != name:
                renamed[name] = known
        return texts.replace(renamed) if renamed else texts
