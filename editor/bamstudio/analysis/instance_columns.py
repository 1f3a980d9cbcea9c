"""This module says which columns a table of instances has, wherever such a table is shown or written."""

from collections.abc import Iterable
from typing import TypeVar

from bamstudio.analysis.correlation import full_key
from bamstudio.model.elements import Element, RuleValue

Cell = TypeVar("Cell")


class InstanceColumns:
    """This class lists the keys and values of one context in the two orders in which tables have them."""

    def __init__(self, context: Element) -> None:
        self.keys = full_key(context)
        """These are the keys of the context's ancestors, followed by its own."""
        self.values = context.values
        """These are the context's metrics, counters and stopwatches in document order, and its rules' values."""
        self.inherited_keys = [key for key in self.keys if key.context is not context]
        self.shown = [*self.keys, *(value for value in self.values if value not in self.keys and not value.is_hidden)]
        """These are the columns of a table for people, which has the keys first and leaves out hidden values."""
        self.exported = [
            *self.shown,
            *(value for value in self.values if isinstance(value, RuleValue) and value.is_hidden),
        ]
        """These are the columns of a spreadsheet, which has room for all values of the rules."""
        self.stored = [*self.inherited_keys, *self.values]
        """These are the columns of a table for other programs, which has every value."""

    def with_state(self, cells: Iterable[Cell], state: Cell) -> list[Cell]:
        """Build a row from one cell for each shown column, and insert the cell for the state after the keys."""
        row = list(cells)
        row.insert(len(self.keys), state)
        return row
