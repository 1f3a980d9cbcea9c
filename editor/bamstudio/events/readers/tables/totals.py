"""This module recognises a row of totals, so that it can be told from the rows that it sums."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from bamstudio.events.readers.tables.numbers import is_number, readings_of

LABEL = r"(?i)^((grand |sub-?)?total[es]?|totaal|sum|suma|somme|(gesamt|zwischen)?(summe|ergebnis)|gesamt) ?(:.*)?$"
"""This pattern matches the word with which a row of totals begins."""


def total_label(cells: Sequence[Any]) -> str:
    """Return the label of a row that holds only a word such as Total and then numbers, or else an empty string."""
    label, *figures = [cell for cell in cells if cell not in ("", None)] or [""]
    is_total = isinstance(label, str) and re.match(LABEL, label) and all(is_number(str(figure)) for figure in figures)
    return label if is_total else ""


def adds_up(total: str, cells: Iterable[str]) -> bool:
    """Tell whether a number is the sum of two or more others, under either decimal mark."""
    parts = list(map(readings_of, cells))
    for mark, expected in readings_of(total).items():
        with suppress(ArithmeticError):
            terms = [Decimal(readings[mark]) for readings in parts if mark in readings]
            if sum(map(bool, terms)) > 1 and sum(terms) == Decimal(expected):
                return True
    return False
