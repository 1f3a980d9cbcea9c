"""This module generates Python source for a checked expression.

No text of a model ever enters that source. Strings, like all other objects, are bound to generated names in a
namespace.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, groupby
from typing import Any, NoReturn

from bamstudio.expressions import temporal
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.overloads import Parameter, WhenEmpty
from bamstudio.expressions.terms import Application, Choice, Clock, Constant, Junction, Read, Term
from bamstudio.expressions.types import Type

CLOCK_VARIABLE = "now"
_LEVELS_PER_FUNCTION = 25  # Python's parser allows 200 nested brackets, and one level may take several


class Namespace:
    """A namespace holds the global variables of generated code."""

    def __init__(self) -> None:
        self.variables: dict[str, Any] = {}
        self._names: dict[int, str] = {}
        self._numbers = count()

    def bind(self, value: object) -> str:
        """Return source for a value: a literal for None, a boolean or a small integer, or else a variable."""
        if value is None or isinstance(value, bool) or (type(value) is int and value.bit_length() < 64):
            return f"({value!r})"
        if id(value) not in self._names:
            name = self._names[id(value)] = self.fresh("bound")
            self.variables[name] = value
        return self._names[id(value)]

    def fresh(self, stem: str) -> str:
        """Return a new, unique variable name that begins with `stem`."""
        return f"{stem}_{next(self._numbers)}"

    def evaluate(self, source: str) -> Any:
        return eval(source, self.variables)


@dataclass(frozen=True, slots=True)
class Code:
    """This class holds the Python source of a value, and guards that test whether the value is empty.

    `value` may run only when no guard holds. Keeping the guards apart lets a whole formula test each input once, and
    then compute at Python's own speed.
    """

    value: str
    guards: tuple[str, ...] = ()
    or_none: str | None = None
    """This is source that gives the value or None with no test, if there is such source."""

    @property
    def is_empty(self) -> str:
        """Return source that tests whether the value is empty. It is blank if there are no guards."""
        return " or ".join(self.guards)

    def or_else(self, fallback: str) -> str:
        """Return source that gives the value, or `fallback` when the value is empty."""
        if fallback == "None" and self.or_none:
            return self.or_none
        if fallback == "None" and self.guards[-1:] == (f"{self.value} is None",):
            return Code(self.value, self.guards[:-1]).or_else("None")
        return f"({fallback} if {self.is_empty} else {self.value})" if self.guards else self.value


class Generator:
    """A generator translates terms into Python source.

    Its `read` callback gives the code for each read of the model.
    """

    def __init__(self, namespace: Namespace, read: Callable[[Read], Code]) -> None:
        self._namespace = namespace
        self._read = read
        self._depth = 0

    def value(self, term: Term) -> str:
        """Return source that gives the term's value, or None when that is empty."""
        return self.code(term).or_else("None")

    def test(self, term: Term) -> str:
        """Return source whose truth in Python is the term's truth in XPath."""
        return self.code(term).or_else("False")

    def code(self, term: Term) -> Code:
        self._depth += 1
        code = self._code(term)
        if self._depth % _LEVELS_PER_FUNCTION == 0 and term.parts:
            code = self.maybe_empty(self._outlined(code.or_else("None")))
        self._depth -= 1
        return code

    def maybe_empty(self, source: str) -> Code:
        """Return code for source that may give None, with a guard that evaluates it once and keeps the result."""
        held = self._namespace.fresh("held")
        return Code(held, (f"({held} := {source}) is None",), source)

    def _code(self, term: Term) -> Code:
        match term:
            case Constant(value=None):
                return self.maybe_empty("None")
            case Constant():
                return Code(self._namespace.bind(term.value))
            case Clock():
                return Code(CLOCK_VARIABLE)
            case Read():
                return self._read(term)
            case Junction():
                tests = self._alternatives(term.operands) if term.operator == "or" else map(self.test, term.operands)
                return Code(f"(True if {f' {term.operator} '.join(tests)} else False)")
            case Choice():
                then, otherwise = self.code(term.then), self.code(term.otherwise)
                source = f"({then.or_else('None')} if {self.test(term.test)} else {otherwise.or_else('None')})"
                return self.maybe_empty(source) if then.guards or otherwise.guards else Code(source)
        assert isinstance(term, Application)
        return self._application(term)

    def _alternatives(self, operands: tuple[Term, ...]) -> Iterator[str]:
        """Yield the tests that `or` joins. Neighbours that compare one read with fixed texts become one look-up."""
        for read, neighbours in groupby(operands, _read_compared_with_text):
            tests = list(neighbours)
            if read and len(tests) > 1:
                texts = frozenset(part.value for test in tests for part in test.parts if isinstance(part, Constant))
                yield f"({self.value(read)} in {self._namespace.bind(texts)})"
            else:
                yield from map(self.test, tests)

    def _application(self, term: Application) -> Code:
        if _read_compared_with_text(term):  # None equals no text, so it needs no guard.
            return Code(f"({' == '.join(map(self.value, term.arguments))})")
        overload = term.overload
        arguments = [self._argument(term, *pair) for pair in zip(overload.parameters, term.arguments, strict=True)]
        values = [argument.value for argument in arguments]
        if isinstance(overload.python, str):
            source = f"({overload.python.format(*values)})"
        else:
            source = f"{self._namespace.bind(overload.python)}({', '.join(values)})"
        code = Code(source, tuple(dict.fromkeys(guard for argument in arguments for guard in argument.guards)))
        if any(parameter.when_empty is WhenEmpty.RESULT_IS_FALSE for parameter in overload.parameters):
            return Code(code.or_else("False"))
        return self.maybe_empty(code.or_else("None")) if overload.may_be_empty else code

    def _argument(self, term: Application, parameter: Parameter, argument: Term) -> Code:
        code = self.code(argument)
        bind = self._namespace.bind
        if parameter.needs_zone and not argument.is_in_utc:
            code = Code(f"{bind(temporal.zoned)}({code.value})", code.guards)
        match parameter.when_empty:
            case WhenEmpty.READS_AS_BLANK:
                return Code(code.or_else("''"))
            case WhenEmpty.IS_PASSED:
                # Python warns of a literal beside `is`, so a constant goes through a variable here.
                passed = code.or_else("None")
                return Code(
                    f"({self._namespace.fresh('held')} := {passed})" if isinstance(argument, Constant) else passed
                )
            case WhenEmpty.FAILS:
                return Code(code.or_else(f"{bind(_refuse_empty)}({bind(term.name)})"))
        return code

    def _outlined(self, source: str) -> str:
        names = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        inputs = ", ".join(sorted({name.id for name in names} - assigned - self._namespace.variables.keys()))
        function = self._namespace.evaluate(f"lambda {inputs}: {source}")
        return f"{self._namespace.bind(function)}({inputs})"


def _read_compared_with_text(term: Term) -> Read | None:
    """Return the read of a term that has the form `read = 'text'`, or None if it has another form."""
    match term:
        case Application(name="=", arguments=(Read(type=Type.STRING, parts=()) as read, Constant(value=str()))):
            return read
    return None


def _refuse_empty(function: str) -> NoReturn:
    raise EvaluationError(f"{function}() got an empty value where it needs one")


def reads_nothing(read: Read) -> Code:
    """Raise `ValueError`. This is the `read` callback for terms that must be constant."""
    raise ValueError(f"{read} is not constant")


def constant_value(term: Term, now: object = None) -> Any:
    """Compute a term that reads nothing but the clock."""
    namespace = Namespace()
    namespace.variables[CLOCK_VARIABLE] = now
    return namespace.evaluate(Generator(namespace, reads_nothing).value(term))
