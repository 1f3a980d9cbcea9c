"""This module loads and calls a project's Python files, and reports their errors by their own files and lines."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from pathlib import Path
from traceback import format_exception_only, walk_tb
from types import ModuleType
from typing import Any

from bamstudio import limits
from bamstudio.errors import InputError, quoted, shortened
from bamstudio.events.conversion import convert, in_stored_form
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.types import Type, Value, to_python
from bamstudio.extras import IS_BUNDLE
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.project.folders import located_file
from bamstudio.project.formats.python_files import python_elements, python_name
from bamstudio.project.loading import Project
from bamstudio.runtime.agents.interface import Agent

_MAX_CALLS_SHOWN = 6


class AcrossRootsError(BaseException):
    """An agent raises this by looking up an instance when other engines hold some of the instances, as on Spark.

    It ends the run, so it is a `BaseException` that gets past the agent's own `except Exception`.
    """


class PythonCode:
    """This class holds the agent classes and functions that a project's Python files define."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._named: dict[Element, Any] = {}
        self._folders: set[Path] = set()

    def load(self) -> None:
        """Load the files anew, so that no run sees what another has left in them. Raises `InputError`."""
        modules: dict[Path, ModuleType] = {}
        for element in python_elements(self._project):
            path, name = located_file(element, fields.PYTHON_FILE).absolute(), python_name(element)
            self._folders.add(path.parent)
            if path not in modules:
                modules[path] = self._module(path, self._project.read(located_file(element, fields.PYTHON_FILE)))
            found = self._named[element] = getattr(modules[path], name, None)
            if element.kind is kinds.PYTHON_FUNCTION and not callable(found):
                raise InputError(f"{name} is not a function.", path)
            if element.kind is kinds.PYTHON_AGENT:
                _check_agent(found, name, path)

    def call_function(self, function: Element, *arguments: Value) -> Value:
        assert function.value_type
        result = self.call(function, lambda python: python(*map(to_python, arguments)))
        try:
            return from_python(function.value_type, result)
        except ValueError as error:
            raise EvaluationError(f"in the result of py:{function.id}, {error}") from error

    def call(self, element: Element, use: Callable[[Any], Any]) -> Any:
        """Call `use` with the element's class or function, and turn what the code raises into an `EvaluationError`."""
        if element not in self._named:
            raise EvaluationError("the project's Python code is not loaded")
        try:
            with exact_arithmetic():  # A fresh copy, which the code may change.
                return use(self._named[element])
        except (KeyboardInterrupt, AcrossRootsError):
            raise
        except BaseException as error:
            raise EvaluationError(self._trace(error)) from error

    def _module(self, path: Path, text: str) -> ModuleType:
        module = ModuleType(f"_bamstudio_project_{path.stem}")
        module.__file__ = str(path)
        try:
            with _importable(module, path.parent):
                exec(compile(text, path, "exec"), vars(module))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise InputError(f"This file cannot be loaded: {self._trace(error)}.", path) from error
        return module

    def _trace(self, error: BaseException) -> str:
        calls = [
            f"{Path(frame.f_code.co_filename).name}:{line} in {frame.f_code.co_qualname}"
            for frame, line in walk_tb(error.__traceback__)
            if Path(frame.f_code.co_filename).parent in self._folders
        ]
        what = shortened(" ".join(format_exception_only(error)[-1].split()), 500).removesuffix(".")
        if IS_BUNDLE and isinstance(error, ModuleNotFoundError):
            what += "; the desktop bundle takes no further packages, so install BAM Studio with pip to use others"
        where = ", called from ".join(reversed(calls[-_MAX_CALLS_SHOWN:]))
        return f"{what} (at {where})" if where else what


def from_python(type_: Type, given: Any) -> Value:
    """Convert a value from a user's code to a value of the given type. Raises `ValueError` if it does not fit."""
    plain = given.item() if type(given).__module__ == "numpy" else given
    if isinstance(plain, str) and len(plain) > limits.STRING_CHARACTERS:
        raise ValueError(f"the text is over the limit of {limits.STRING_CHARACTERS:,} characters")
    try:
        return in_stored_form(convert(type_, plain))
    except (EvaluationError, ArithmeticError, AttributeError, TypeError) as error:
        raise ValueError(f"{quoted(given)} is not {type_.with_article}") from error


def _check_agent(found: object, name: str, path: Path) -> None:
    if not (isinstance(found, type) and issubclass(found, Agent)):
        raise InputError(f"{name} is not a subclass of bamstudio.Agent.", path)
    if any(test(found.process) for test in (iscoroutinefunction, isgeneratorfunction, isasyncgenfunction)):
        raise InputError(f"{name}.process would never run. Write it without async and yield.", path)


@contextmanager
def _importable(module: ModuleType, folder: Path) -> Iterator[None]:
    """Let a file import those beside it while it loads. They are forgotten afterwards, like the file itself."""
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.append(str(folder))
    try:
        with redirect_stdout(sys.stderr):  # Standard output is for results.
            yield
    finally:
        for name in [added for added in sys.modules.keys() - before if _is_from(folder, added)]:
            vars(sys.modules.pop(name)).setdefault("print", partial(print, file=sys.stderr))
        sys.path.remove(str(folder))
        for searched in [entry for entry in sys.path_importer_cache if Path(entry).is_relative_to(folder)]:
            del sys.path_importer_cache[searched]


def _is_from(folder: Path, module_name: str) -> bool:
    """Tell whether a module's top package lies directly in the folder. Installed packages may lie deeper in it."""
    top = sys.modules.get(module_name.partition(".")[0])
    places = getattr(top, "__path__", None) or [getattr(top, "__file__", None) or ""]
    return any(Path(place).parent == folder for place in places)
