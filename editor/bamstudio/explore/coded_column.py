"""This module holds a column of cases in a form that Polars can sort, group and filter without rounding."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from bamstudio.errors import InputError
from bamstudio.explore.columns import Column


class CodedColumn:
    """A coded column lists its distinct values in ascending order, and has each case's position in that list.

    Polars has no type for decimals of any precision, so it only ever sees those positions.
    """

    def __init__(self, column: Column, values_of_cases: Sequence[Any]) -> None:
        self.column = column
        self.values: list[Any] = sorted(set(values_of_cases) - {None, ""})
        """These leave out the empty value, and the empty text, which counts as the same."""
        self.codes = pl.Series(column.name, list(map(self._positions.get, values_of_cases)), dtype=pl.UInt32)
        """This has a position, or null, for each case of the whole log."""

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {value: code for code, value in enumerate(self.values)}

    def code_of(self, value: Any) -> int | None:
        """Return the position of a value, or None if no case has it."""
        return self._positions.get(value)

    def require_comparable(self, bound: Any) -> None:
        """Raise `InputError` for a bound that was chosen when the column had another type."""
        try:
            sorted([*self.values[:1], bound] if bound is not None else [])
        except TypeError as error:
            raise InputError(f"The filter on {self.column.title} no longer fits the type of that value.") from error
