"""Tells a row that sums up a table from the rows that it sums."""

import re
from collections.abc import Sequence
from typing import Any

from bamstudio.events.readers.tables.numbers import is_number

_LABEL = re.compile(
    r"((grand |sub-?)?total[es]?|totaal|sum|suma|somme|(gesamt|zwischen)?(summe|ergebnis)|gesamt) ?(:.*)?",
    re.IGNORECASE,
)


def total_label(cells: Sequence[Any], time_column: int) -> str:
    """Blank unless the row has no time, and holds only a word such as Total and then numbers."""
    label, *figures = [each for each in cells if each not in ("", None)] or [""]
    if not (isinstance(label, str) and _LABEL.fullmatch(label) and cells[time_column] in ("", None, label)):
        return ""
    return label if all(is_number(str(each)) for each in figures) else ""
