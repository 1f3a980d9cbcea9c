"""This module writes the conditions under which the steps of one occurrence run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bamstudio.model.elements import Element
from bamstudio.runtime.compiler.source import SourceBuilder

ALWAYS = "True"


class Guards:
    """This class knows, as source, whether an occurrence has happened and whether each value has been updated.

    Usually both are certain. They are not after an agent, a rule, a control with a condition or a map that folds.
    """

    def __init__(self, source: SourceBuilder) -> None:
        self._source = source
        self._tests: dict[Element, dict[str, None]] = {}

    def note(self, element: Element, test: str) -> None:
        """Note that an occurrence has happened, or a value has been updated, if a test is true."""
        self._tests.setdefault(element, {})[test] = None

    def tests_of(self, cause: Element) -> list[str]:
        """Return the tests of which one is true if this has happened or been updated."""
        return list(self._tests.get(cause, ()))

    def any_of(self, causes: Iterable[Element]) -> str:
        """Return source that tests whether any of these has happened or been updated."""
        tests = dict.fromkeys(test for cause in causes for test in self._tests.get(cause, ()))
        if ALWAYS in tests:
            return ALWAYS
        return next(iter(tests)) if len(tests) == 1 else self.evaluated(" or ".join(tests) or "False")

    def evaluated(self, test: str, element: Element | None = None) -> str:
        """Write code that makes a test now, and return the variable that has its result."""
        variable = self._source.namespace.fresh("has")
        self._source.add(f"{variable} = {test}", element)
        return variable

    @contextmanager
    def only_if(self, test: str) -> Iterator[None]:
        if test == ALWAYS:
            yield
        else:
            with self._source.block(f"if {test}"):
                self._source.add("pass")
                yield


def both(guard: str, test: str) -> str:
    return test if guard == ALWAYS else f"({guard}) and {test}"
