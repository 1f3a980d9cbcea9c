"""This module streams the values of a JSON document, without holding the whole document in memory."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, TextIO

from bamstudio import limits
from bamstudio.errors import ErrorCode
from bamstudio.events import wso2
from bamstudio.events.readers.event_file import TOO_LARGE, BrokenFileError, EventFile
from bamstudio.events.readers.options import ReadOptions

TOO_DEEP = f"the event is nested deeper than the limit of {limits.DATA_DEPTH} levels"
_CHUNK = 1 << 18
_SPACE = re.compile(r"\s*")
_NAMES_OF_AN_EVENT = {"type", "time", "specversion", *(name.lower() for name in wso2.SECTIONS)}
_CERTAINLY_THE_LOG = 1_000
_DECODER = json.JSONDecoder(parse_float=Decimal)


class JsonScanner:
    """A JSON scanner walks through a document. Each value that it stops at has to be read or skipped."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self.line = 1

    def items(self) -> Iterator[int]:
        """Stop at each item of the list that begins here, and yield its line."""
        for _ in self._entries("[", "]"):
            yield self.line

    def members(self) -> Iterator[str]:
        """Stop at the value of each member of the object that begins here, and yield its name."""
        for _ in self._entries("{", "}"):
            name = str(self.value())
            self._expect(":")
            self.peek()
            yield name

    def skip(self) -> int:
        """Pass over a value of any size, and return the number of objects directly in it, if it is a list."""
        if self.peek() == "[":
            return sum(isinstance(self.value(), dict) for _ in self.items())
        for _ in self.members() if self.peek() == "{" else [None]:
            self.value()
        return 0

    def enter(self, path: Sequence[str]) -> bool:
        """Go to the value at this path of member names, and tell whether there is one."""
        for wanted in path:
            for name in self.members() if self.peek() == "{" else ():
                if name == wanted:
                    break
                self.skip()
            else:
                return False
        return True

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_cut_off = len(self._buffer) - error.pos < 20 or error.msg.startswith("Unterminated")
                if not (is_cut_off and self._read_more()):
                    self._move_to(error.pos)
                    problem = f"this is not valid JSON: {error.msg.lower()} at column {error.colno}"
                    raise BrokenFileError(problem.replace(" at at ", " at "), self.line) from error
            except RecursionError as error:
                raise BrokenFileError(TOO_DEEP, self.line) from error
            except (ValueError, ArithmeticError) as error:
                raise BrokenFileError("a number in this event is too long", self.line) from error
            else:
                self._move_to(end)
                return value

    def peek(self) -> str:
        """Return the next character that is not a space, and buffer enough after it to tell how a value begins."""
        while True:
            self._move_to(_SPACE.match(self._buffer, self._position).end())  # type: ignore[union-attr]
            if len(self._buffer) - self._position > 200 or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise BrokenFileError(f"this is not valid JSON: '{mark}' is missing", self.line)
        self._position += 1

    def _move_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        if len(self._buffer) - self._position > limits.EVENT_BYTES:
            raise BrokenFileError(TOO_LARGE, self.line, ErrorCode.EVENT_TOO_LARGE)
        more = self._text.read(_CHUNK)
        if more:
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)


def json_values(file: EventFile, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """Yield the values of a document with their lines. A list is yielded item by item, also if an object wraps it."""
    path = _wrapped_list(file, options)
    with file.open_text(options.encoding) as text:
        scanner = JsonScanner(text)
        while scanner.peek():
            if path and scanner.enter(path):
                yield from ((line, scanner.value()) for line in scanner.items())
                return
            for line in scanner.items() if scanner.peek() == "[" else [scanner.line]:
                yield line, scanner.value()


def _wrapped_list(file: EventFile, options: ReadOptions) -> tuple[str, ...]:
    """Return the path of the longest list of objects in a document that is one object, and no event itself."""
    lengths: dict[tuple[str, ...], int] = {}
    with file.open_text(options.encoding) as text, suppress(BrokenFileError):
        scanner = JsonScanner(text)
        for path in _lists(scanner, ()):
            if path == ("events",):
                return path
            if options.is_one_message or path[0].lower() in _NAMES_OF_AN_EVENT:
                return ()
            lengths[path] = 0
            for _ in scanner.items() if scanner.peek() == "[" else [None]:
                lengths[path] += scanner.peek() == "{"
                scanner.value()
                if lengths[path] == _CERTAINLY_THE_LOG:
                    return path
        if scanner.peek():
            return ()
    return max(lengths, key=lengths.__getitem__) if any(lengths.values()) else ()


def _lists(scanner: JsonScanner, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Stop at each list in an object or in its objects, and at each member that only an event has."""
    for name in scanner.members() if scanner.peek() == "{" else ():
        if scanner.peek() == "[" or (not path and name.lower() in _NAMES_OF_AN_EVENT):
            yield (*path, name)
        elif scanner.peek() == "{" and not path:
            yield from _lists(scanner, (name,))
        else:
            scanner.skip()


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
