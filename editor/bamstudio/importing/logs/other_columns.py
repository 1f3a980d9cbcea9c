"""This module learns from a log's values which of its other columns hold quantities, and which hold labels."""

import re
from typing import NamedTuple

from bamstudio.cancellation import checkpoint
from bamstudio.errors import quoted
from bamstudio.events.inference import CODE
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.importing.logs.column_names import names_an_id
from bamstudio.importing.logs.sample import Sample

_WITH_EXPONENT = re.compile(r"-?\d[.,]\d+[eE][+-]?\d+")
_MAX_CODES = 12
_MAX_LABELS = 100
_MAX_GROUPS = 1_000
_CASES_IN_A_GROUP = 4


class OtherColumns(NamedTuple):
    """This record classifies the columns that have no role."""

    numbers: dict[str, list[str]]
    """This maps each column that holds quantities to its distinct values."""
    labels: list[str]
    """These columns have few enough distinct values to group cases by."""
    texts: list[str]
    """These columns have too many distinct values for that, and hold no times."""
    remarks: list[str]


def classified(sample: Sample, columns: list[str], case: str) -> OtherColumns:
    """Classify the columns by the rows that name a case, which a row of units or of totals does not."""
    has_case = sample.all_cells(case).is_not_null()
    most_labels = min(max(sample.all_cells(case).n_unique() // _CASES_IN_A_GROUP, _MAX_LABELS), _MAX_GROUPS)
    found = OtherColumns({}, [], [], [])
    for column in columns:
        checkpoint()
        cells = sample.all_cells(column).filter(has_case).drop_nulls()
        values = cells.unique(maintain_order=True).to_list()
        text = next((value for value in values if not _is_quantity(value)), None)
        if text is None and column in sample.moments:
            continue  # The mean of a spreadsheet's day numbers says nothing.
        are_whole = text is None and all(map(str.isdigit, values))
        is_id = are_whole and names_an_id(column)
        if (
            text is None
            and not is_id
            and not sample.is_repeated(column)
            and (len(values) > _MAX_CODES or not are_whole)
        ):
            found.numbers[column] = values
        elif values and column not in sample.moments:
            is_label = len(values) <= (_MAX_GROUPS if is_id and 2 * len(values) <= cells.len() else most_labels)
            (found.labels if is_label else found.texts).append(column)
        first = values[:_MAX_LABELS]
        if text is not None and not names_an_id(column) and 2 * sum(map(_is_quantity, first)) > len(first):
            cause = f"{quoted(text)} at {sample.first_place(column, text)}"
            found.remarks.append(f"The column {column} is taken as text, because of {cause}.")
    return found


def _is_quantity(text: str) -> bool:
    return is_number(text) and bool(_WITH_EXPONENT.fullmatch(text) or not CODE.fullmatch(text))
