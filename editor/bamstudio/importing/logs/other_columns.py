"""Learns from a log's values which of its further columns hold quantities, and which hold labels."""

from collections.abc import Iterator

from bamstudio.errors import quoted
from bamstudio.events.event import Event
from bamstudio.events.inference import CODE
from bamstudio.events.readers.tables.numbers import is_number
from bamstudio.importing.logs.format_inference import InferredFormats
from bamstudio.importing.logs.sample import Sample, as_text

_MOST_CODES = 12
_MOST_DIFFERENT_VALUES = 100


class OtherColumns:
    def __init__(self, columns: list[str], sample: Sample, formats: InferredFormats) -> None:
        self._sample = sample
        self._formats = formats
        self._values: dict[str, set[str]] = {each: set() for each in columns}
        self._texts: dict[str, str] = {}
        """By column, the first value that is no quantity, and where it is."""

    def see(self, event: Event) -> None:
        for column, seen in self._values.items():
            cell = event.data.get(self._sample.fields[column])
            if (text := as_text(cell)) and text not in seen:
                if column not in self._texts and not _is_quantity(text):
                    self._texts[column] = f"{quoted(text)} at {event.source}"
                if column not in self._texts and self._sample.is_table:
                    self._formats.see_number(column, cell)
                if len(seen) <= _MOST_DIFFERENT_VALUES:
                    seen.add(text)

    @property
    def numbers(self) -> list[str]:
        return [
            each
            for each, seen in self._values.items()
            if each not in self._texts and (len(seen) > _MOST_CODES or not all(map(str.isdigit, seen)))
        ]

    @property
    def labels(self) -> list[str]:
        numbers = self.numbers
        return [
            each
            for each, seen in self._values.items()
            if each not in numbers and 0 < len(seen) <= _MOST_DIFFERENT_VALUES
        ]

    def doubts(self) -> Iterator[str]:
        for column, cause in self._texts.items():
            if 2 * sum(map(_is_quantity, self._values[column])) > len(self._values[column]):
                yield f"The column {column} is taken as text, because of {cause}."


def _is_quantity(text: str) -> bool:
    return is_number(text) and not CODE.fullmatch(text)
