"""This module assembles generated Python source and executes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb

from bamstudio.expressions.codegen import Namespace
from bamstudio.model.elements import Element

_FILE_NAME = "<monitor model>"


class SourceBuilder:
    """A source builder collects lines of Python, and remembers the model element that each line is for."""

    def __init__(self) -> None:
        self.namespace = Namespace()
        self.bind = self.namespace.bind
        self._lines: list[str] = []
        self._elements: list[Element | None] = []
        self._indent = ""

    def add(self, line: str, element: Element | None = None) -> None:
        self._lines.append(self._indent + line)
        self._elements.append(element)

    @contextmanager
    def block(self, header: str, element: Element | None = None) -> Iterator[None]:
        self.add(f"{header}:", element)
        outer, self._indent = self._indent, self._indent + "    "
        yield
        self._indent = outer

    def execute(self) -> None:
        exec(compile("\n".join(self._lines), _FILE_NAME, "exec"), self.namespace.variables)

    def element_at_fault(self, error: BaseException) -> Element | None:
        """Return the element whose line raised the error. It is found from the traceback, so success costs nothing."""
        lines = [
            line
            for frame, line in walk_tb(error.__traceback__)
            if frame.f_globals is self.namespace.variables and frame.f_code.co_filename == _FILE_NAME
        ]
        return next(filter(None, (self._elements[line - 1] for line in reversed(lines))), None)


def tuple_or_single(parts: list[str]) -> str:
    """Return source for the key that `lookup_key` would make of these parts."""
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)},)"
