"""This module streams the values of a JSON document, without holding the whole document in memory."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

from bamstudio import limits
from bamstudio.errors import ErrorCode
from bamstudio.events.readers.event_file import TOO_LARGE, BrokenFileError

TOO_DEEP = f"the event is nested deeper than the limit of {limits.DATA_DEPTH} levels"
_CHUNK = 1 << 18
_SPACE = re.compile(r"\s*")
_LIST_START = re.compile(r'\[|\{\s*"events"\s*:\s*\[')
_DECODER = json.JSONDecoder(parse_float=Decimal)


class JsonValues:
    """This iterator yields each top-level JSON value with its line number.

    A list, or a list under "events", is yielded item by item.
    """

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        while self._peek():
            opening = _LIST_START.match(self._buffer, self._position)
            if opening is None:
                yield self._line, self._value()
                continue
            self._move_to(opening.end())
            while self._peek() != "]":
                yield self._line, self._value()
                if self._peek() != "]":
                    self._expect(",")
            self._expect("]")
            if opening[0] != "[":
                self._skip_other_members()

    def _skip_other_members(self) -> None:
        while self._peek() == ",":
            for mark in ",:":
                self._expect(mark)
                self._value()
        self._expect("}")

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_cut_off = len(self._buffer) - error.pos < 20 or error.msg.startswith("Unterminated")
                if not (is_cut_off and self._read_more()):
                    self._move_to(error.pos)
                    problem = f"this is not valid JSON: {error.msg.lower()} at column {error.colno}"
                    raise BrokenFileError(problem.replace(" at at ", " at "), self._line) from error
            except RecursionError as error:
                raise BrokenFileError(TOO_DEEP, self._line) from error
            except (ValueError, ArithmeticError) as error:
                raise BrokenFileError("a number in this event is too long", self._line) from error
            else:
                self._move_to(end)
                return value

    def _peek(self) -> str:
        """Return the next character that is not a space, and buffer enough after it to tell how a value begins."""
        while True:
            self._move_to(_SPACE.match(self._buffer, self._position).end())  # type: ignore[union-attr]
            if len(self._buffer) - self._position > 200 or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _expect(self, mark: str) -> None:
        if self._peek() != mark:
            raise BrokenFileError(f"this is not valid JSON: '{mark}' is missing", self._line)
        self._position += 1

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        if len(self._buffer) - self._position > limits.EVENT_BYTES:
            raise BrokenFileError(TOO_LARGE, self._line, ErrorCode.EVENT_TOO_LARGE)
        more = self._text.read(_CHUNK)
        if more:
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.DATA_DEPTH):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        level = [inner for container in containers for inner in container]
        if not level:
            return False
    return True
