"""This module resolves the names in a parsed expression and gives each part its type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from bamstudio import limits
from bamstudio.errors import nearest_name, quoted
from bamstudio.expressions import syntax
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.codegen import constant_value
from bamstudio.expressions.constructors import conversion
from bamstudio.expressions.errors import EVALUATION_ERRORS, ExpressionError, UnknownNameError, WrongTypeError, cause_of
from bamstudio.expressions.functions import FUNCTIONS, SCHEMA_FUNCTIONS, Function, concatenation, find_function
from bamstudio.expressions.numeric import exact_arithmetic
from bamstudio.expressions.operators import OPERATORS
from bamstudio.expressions.overloads import Overload, WhenEmpty
from bamstudio.expressions.parser import parse, too_deep
from bamstudio.expressions.terms import Application, Choice, Clock, Constant, Junction, Term
from bamstudio.expressions.types import MOMENTS, SCHEMA_NAMESPACES, Type

_FUNCTION_NAMESPACE = "http://www.w3.org/2005/xpath-functions"
_PREDECLARED = {"": _FUNCTION_NAMESPACE, "fn": _FUNCTION_NAMESPACE, "xs": SCHEMA_NAMESPACES[0], "bs": "urn:bamstudio:1"}
PYTHON_PREFIX = "py"

Check = Callable[[syntax.Syntax, Type | None], Term]
"""A check is a callback that returns the term of an argument, converted to a type if one is wanted."""


class Scope(Protocol):
    """A scope tells the checker what the paths, calendars and model functions in an expression refer to."""

    @property
    def namespaces(self) -> Mapping[str, str]: ...

    def resolve(self, path: syntax.Path) -> Term: ...

    def calendar(self, name: str, start: int, end: int) -> Calendar: ...

    def call(self, tree: syntax.Call, check: Check) -> Term:
        """Check a call of a function that reads the model or that the model declares, and return its term."""


class Checker:
    """A checker turns one expression into a typed term. It raises `ExpressionError` at the first mistake."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._depth = 0
        self.certain_failures: dict[str, ExpressionError] = {}
        """This holds, by cause, the errors of constant parts that fail whenever they run.

        A condition may keep them from running.
        """
        self.malformed_constants: list[ExpressionError] = []
        """These are the errors of constants that are mistakes in the model, such as a malformed pattern."""

    def value(self, text: str, expected: Type | None = None) -> Term:
        """Check an expression that gives a value, and return its term, converted to the expected type, if any."""
        return self._value(parse(text), expected)

    def condition(self, text: str) -> Term:
        """Check an expression that is tested for truth, and return its term."""
        return self._test(parse(text))

    def _value(self, tree: syntax.Syntax, expected: Type | None) -> Term:
        term = self._term(tree)
        if term.type is Type.GROUP:
            raise _error(tree, "This is a group of fields. Name one of the fields in it.")
        if expected is None:
            return term
        if not expected.accepts(term.type):
            message = f"This gives {term.type.with_article}, but {expected.with_article} is needed."
            raise WrongTypeError(message + _conversion_advice(term.type, expected), tree.start, tree.end, term.type)
        return self._converted(tree, term, expected)

    def _term(self, tree: syntax.Syntax) -> Term:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise too_deep(tree.start, tree.end)
        match tree:
            case syntax.Literal():
                term: Term = Constant(tree.type, tree.value)
            case syntax.Path():
                term = self._scope.resolve(tree)
            case syntax.Conditional():
                term = self._choice(tree)
            case syntax.Operation(operator="and" | "or"):
                term = Junction(Type.BOOLEAN, tree.operator, tuple(map(self._test, _joined(tree, tree.operator))))
            case syntax.Operation():
                term = self._operation(tree, list(map(self._term, tree.operands)))
            case syntax.Call() if self._is_of_model(tree):
                term = self._scope.call(tree, self._value)
            case syntax.Call():
                term = self._call(tree, self._function(tree), list(map(self._term, tree.arguments)))
        self._depth -= 1
        return term

    def _test(self, tree: syntax.Syntax) -> Term:
        term = self._term(tree)
        if term.type in (*MOMENTS, Type.DURATION):
            raise _error(tree, f"A {term.type} is neither true nor false. Compare it, or use exists(…).")
        return term

    def _choice(self, tree: syntax.Conditional) -> Term:
        test, then, otherwise = self._test(tree.test), self._term(tree.then), self._term(tree.otherwise)
        common = then.type if then.type.accepts(otherwise.type) else otherwise.type
        if not common.accepts(then.type):
            message = f"'then' gives {then.type.with_article}, but 'else' gives {otherwise.type.with_article}."
            raise _error(tree.otherwise, f"{message} Both must give one type.")
        return Choice(common, test, self._converted(tree, then, common), self._converted(tree, otherwise, common))

    def _operation(self, tree: syntax.Operation, operands: list[Term]) -> Term:
        overload = _fitting(OPERATORS[tree.operator], operands)
        if overload is None:
            types = " and ".join(operand.type.with_article for operand in operands)
            raise _error(tree, f"'{tree.operator}' does not work on {types}.")
        return self._apply(tree, tree.operator, overload, operands)

    def _is_of_model(self, tree: syntax.Call) -> bool:
        is_python = tree.name.startswith(f"{PYTHON_PREFIX}:") and PYTHON_PREFIX not in self._scope.namespaces
        return is_python or bool(self._function(tree).model_signature)

    def _function(self, tree: syntax.Call) -> Function:
        prefix, _, name = tree.name.rpartition(":")
        span = tree.start, tree.start + len(tree.name)
        namespace = (prefix and self._scope.namespaces.get(prefix)) or _PREDECLARED.get(prefix)
        if namespace is None:
            raise UnknownNameError(f"The prefix {quoted(prefix)} is not declared.", *span)
        is_standard = namespace in SCHEMA_NAMESPACES or namespace.rstrip("/").endswith("xpath-functions")
        if is_standard and (function := find_function(name, namespace in SCHEMA_NAMESPACES)):
            return function
        if namespace == _PREDECLARED["bs"] and f"bs:{name}" in FUNCTIONS:
            return FUNCTIONS[f"bs:{name}"]
        nearest = nearest_name(tree.name if prefix == "bs" else name, [*FUNCTIONS, *SCHEMA_FUNCTIONS])
        raise UnknownNameError(f"There is no function {quoted(tree.name)}.", *span, nearest)

    def _call(self, tree: syntax.Call, function: Function, arguments: list[Term]) -> Term:
        if function.takes_items:
            return self._of_items(tree, function, arguments)
        overloads: Sequence[Overload] = function.overloads
        hidden: list[Term] = [Clock(Type.DATE_TIME)] if function.reads_clock else []
        if function is FUNCTIONS["concat"]:
            overloads = [concatenation(max(len(arguments), 2))]
            arguments = [self._converted(tree, argument, Type.STRING) for argument in arguments]
        overload = _fitting(overloads, hidden + arguments)
        if overload is None:
            taken = dict.fromkeys(
                _listed([parameter.type for parameter in candidate.parameters[len(hidden) :]])
                for candidate in overloads
            )
            given = _listed([argument.type for argument in arguments])
            raise _error(tree, f"{tree.name} takes {' or '.join(taken)}, not {given}.")
        if function.takes_calendar:
            return self._apply(tree, tree.name, self._with_calendar(overload, tree.arguments[-1]), arguments[:-1])
        return self._apply(tree, tree.name, overload, hidden + arguments)

    def _of_items(self, tree: syntax.Call, function: Function, items: list[Term]) -> Term:
        if all(item.type is Type.EMPTY for item in items):
            return Constant(Type.EMPTY, None)
        overloads = [replace(variant, parameters=variant.parameters * len(items)) for variant in function.overloads]
        if (overload := _fitting(overloads, items)) is None:
            raise _error(tree, f"{tree.name} takes values of one type, not {_listed([item.type for item in items])}.")
        return self._apply(tree, tree.name, overload, items)

    def _with_calendar(self, overload: Overload, name: syntax.Syntax) -> Overload:
        if not (isinstance(name, syntax.Literal) and isinstance(name.value, str)):
            raise _error(name, "Write the calendar's id here, in quotes.")
        assert callable(overload.python)
        calendar = self._scope.calendar(name.value, name.start + 1, name.end - 1)
        return replace(overload, parameters=overload.parameters[:-1], python=partial(overload.python, calendar))

    def _converted(self, tree: syntax.Syntax, term: Term, target: Type) -> Term:
        if term.type in (target, Type.EMPTY, Type.GROUP):
            return term
        return self._apply(tree, target, conversion(term.type, target), [term])

    def _apply(self, tree: syntax.Syntax, name: str, overload: Overload, arguments: list[Term]) -> Term:
        pairs = list(zip(overload.parameters, arguments, strict=True))
        if any(
            argument.type is Type.EMPTY and parameter.when_empty is WhenEmpty.RESULT_IS_EMPTY
            for parameter, argument in pairs
        ):
            return Constant(Type.EMPTY, None)
        converted = tuple(self._converted(tree, argument, parameter.type) for parameter, argument in pairs)
        term = Application(overload.result, name, overload, converted)
        if all(isinstance(argument, Constant) for argument in converted):
            return self._folded(tree, term) or term
        if (
            overload.checks_constants
            and converted[1:]
            and all(isinstance(argument, Constant) for argument in converted[1:])
        ):
            self._folded(tree, Application(term.type, name, overload, (Constant(Type.STRING, ""), *converted[1:])))
        return term

    def _folded(self, tree: syntax.Syntax, term: Application) -> Constant | None:
        try:
            with exact_arithmetic():
                return Constant(term.type, constant_value(term))
        except EVALUATION_ERRORS as error:
            cause = cause_of(error)
            failure = _error(tree, f"{cause[0].upper()}{cause[1:]}.")
            self.certain_failures.setdefault(cause, failure)
            if term.overload.checks_constants:
                self.malformed_constants.append(failure)
            return None


def _error(tree: syntax.Syntax, message: str) -> ExpressionError:
    return ExpressionError(message, tree.start, tree.end)


def _joined(tree: syntax.Syntax, operator: str) -> list[syntax.Syntax]:
    """Return the operands of a chain such as `a or b or c`, which may be long without being deep."""
    operands = []
    while isinstance(tree, syntax.Operation) and tree.operator == operator:
        tree, right = tree.operands
        operands.append(right)
    return [tree, *reversed(operands)]


def _fitting(overloads: Sequence[Overload], arguments: Sequence[Term]) -> Overload | None:
    """Return the overload for exactly these argument types, or else the first that accepts them."""
    given = [argument.type for argument in arguments]
    accepting = None
    for overload in overloads:
        taken = [parameter.type for parameter in overload.parameters]
        if taken == given:
            return overload
        if accepting is None and len(taken) == len(given) and all(map(Type.accepts, taken, given)):
            accepting = overload
    return accepting


def _listed(types: Sequence[Type]) -> str:
    return f"({', '.join(types)})"


def _conversion_advice(source: Type, target: Type) -> str:
    convertible = any(overload.parameters[0].type is source for overload in SCHEMA_FUNCTIONS[target].overloads)
    return f" Convert it with {target}(…)." if convertible else ""
