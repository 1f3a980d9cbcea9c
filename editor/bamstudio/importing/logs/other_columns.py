"""This module learns from a log's values which of its other columns hold quantities, and which hold labels."""

from collections.abc import Iterator

from bamstudio.errors import quoted
from bamstudio.events.event import Event
from bamstudio.events.inference import CODE
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.importing.logs.format_inference import InferredFormats
from bamstudio.importing.logs.sample import Sample, as_text

_MAX_CODES = 12
_MAX_DISTINCT_VALUES = 100


class OtherColumns:
    """This class classifies the columns other than case, activity and time by the values that it sees."""

    def __init__(self, columns: list[str], sample: Sample, formats: InferredFormats) -> None:
        self._sample = sample
        self._formats = formats
        self._values: dict[str, set[str]] = {column: set() for column in columns}
        self._texts: dict[str, str] = {}
        """This maps a column to a description of its first value that is not a quantity, and where it is."""

    def see(self, event: Event) -> None:
        for column, seen in self._values.items():
            cell = event.data.get(self._sample.fields[column])
            if (text := as_text(cell)) and text not in seen:
                if column not in self._texts and not _is_quantity(text):
                    self._texts[column] = f"{quoted(text)} at {event.source}"
                if column not in self._texts and self._sample.is_table:
                    self._formats.see_number(column, cell)
                if len(seen) <= _MAX_DISTINCT_VALUES:
                    seen.add(text)

    @property
    def numbers(self) -> list[str]:
        """Return the columns that hold quantities. One with only a few whole numbers is taken to hold codes."""
        return [
            column
            for column, seen in self._values.items()
            if column not in self._texts and (len(seen) > _MAX_CODES or not all(map(str.isdigit, seen)))
        ]

    @property
    def labels(self) -> list[str]:
        """Return the remaining columns that have few enough distinct values to group cases by."""
        numbers = self.numbers
        return [
            column
            for column, seen in self._values.items()
            if column not in numbers and 0 < len(seen) <= _MAX_DISTINCT_VALUES
        ]

    def notices(self) -> Iterator[str]:
        """Yield a notice for each column that is mostly numbers, but is taken as text."""
        for column, cause in self._texts.items():
            if 2 * sum(map(_is_quantity, self._values[column])) > len(self._values[column]):
                yield f"The column {column} is taken as text, because of {cause}."


def _is_quantity(text: str) -> bool:
    return is_number(text) and not CODE.fullmatch(text)
