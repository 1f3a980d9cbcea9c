"""Checks the calls that read a model: `bs:recent-*`, `bs:lookup`, and its own Python functions."""

from datetime import timedelta
from typing import TYPE_CHECKING

from bamstudio.analysis.findings import AlreadyReportedError
from bamstudio.analysis.reads import FieldRead, InstanceLookup, PythonCall, RecentRead, TableLookup
from bamstudio.errors import counted, nearest_name, quoted
from bamstudio.expressions.checker import PYTHON_PREFIX, Check
from bamstudio.expressions.errors import ExpressionError, UnknownNameError
from bamstudio.expressions.syntax import Call, Literal, Path, Syntax
from bamstudio.expressions.terms import Constant, Term
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.model import kinds
from bamstudio.model.elements import Element

if TYPE_CHECKING:
    from bamstudio.analysis.scope import ModelScope

_ADDABLE = (*NUMBERS, Type.DURATION)


def model_call(scope: "ModelScope", tree: Call, check: Check) -> Term:
    prefix, _, name = tree.name.partition(":")
    if prefix == PYTHON_PREFIX:
        return _python_call(scope, tree, name, check)
    if name == "lookup":
        return _lookup(scope, tree, check)
    return _recent(scope, tree, name.removeprefix("recent-"), check)


def lookup_sources(root: Element) -> dict[str, Element]:
    """The root contexts and the tables."""
    contexts = (each for part in root.of_kind(kinds.DETAILS) for each in part.of_kind(kinds.CONTEXT))
    return {each.id: each for each in (*contexts, *root.of_kind(kinds.TABLE))}


def lookup_fields(source: Element) -> dict[str, Element]:
    return {each.id: each for each in source.of_kind(*kinds.VALUES, kinds.COLUMN)}


def python_functions(root: Element) -> dict[str, Element]:
    return {each.id: each for each in root.of_kind(kinds.PYTHON_FUNCTION)}


def _recent(scope: "ModelScope", tree: Call, function: str, check: Check) -> Term:
    wanted = "an inbound event" if function == "count" else "a field of an inbound event"
    if len(tree.arguments) != 2 or not isinstance(path := tree.arguments[0], Path):
        raise _error(tree, f"{tree.name} takes {wanted} and a duration.")
    if scope.restriction or (scope.own_event and scope.own_event.kind is kinds.INBOUND) or scope.reads_only_own_event:
        raise _error(tree, f"{tree.name} works in maps, triggers and outbound events. Keep its result in a metric.")
    event, read = scope.past_event(path)
    if (read is None) != (function == "count"):
        raise _error(path, f"{tree.name} takes {wanted}.")
    length = check(tree.arguments[1], Type.DURATION)
    if not (isinstance(length, Constant) and isinstance(length.value, timedelta) and length.value > timedelta(0)):
        raise _error(tree.arguments[1], "This must be a fixed length above zero: a parameter, or as duration('PT1H').")
    type_ = _recent_type(function, read, path) if read else Type.INTEGER
    return RecentRead(type_, function, event, read.field if read else None, length.value)


def _recent_type(function: str, read: FieldRead, path: Path) -> Type:
    if read.type in (Type.GROUP, Type.BOOLEAN) or (function in ("sum", "avg") and read.type not in _ADDABLE):
        raise _error(path, f"bs:recent-{function} does not work on {read.type.with_article}.")
    return Type.DECIMAL if (function, read.type) == ("avg", Type.INTEGER) else read.type


def _lookup(scope: "ModelScope", tree: Call, check: Check) -> Term:
    if len(tree.arguments) < 3:
        raise _error(tree, f"{tree.name} takes the id of a context or a table, a key, and the id of a value.")
    name, *key, field = tree.arguments
    source = _named(name, lookup_sources(scope.element.root), "root context or reference table")
    value = _named(field, lookup_fields(source), f"value of {source.id} named")
    if source.kind is kinds.CONTEXT and (scope.restriction or scope.reads_only_own_event):
        raise _error(name, "Only tables can be looked up here. Keep the value in a metric, and read that.")
    if not source.keys or value.value_type is None:
        raise AlreadyReportedError
    if len(key) != len(source.keys):
        columns = ", ".join(each.id for each in source.keys)
        raise _error(tree, f"The key of {source.id} is [{columns}], but the call gives {counted(len(key), 'part')}.")
    lookup = TableLookup if source.kind is kinds.TABLE else InstanceLookup
    return lookup(value.value_type, value, _arguments(key, source.keys, check))


def _python_call(scope: "ModelScope", tree: Call, name: str, check: Check) -> Term:
    functions = python_functions(scope.element.root)
    if name not in functions:
        nearest = nearest_name(tree.name, (f"{PYTHON_PREFIX}:{known}" for known in functions))
        advice = "" if nearest else " Add it to the model."
        message = f"There is no Python function {quoted(name)}.{advice}"
        raise UnknownNameError(message, tree.start, tree.start + len(tree.name), nearest)
    function = functions[name]
    if len(tree.arguments) != len(function.children):
        taken = counted(len(function.children), "argument")
        raise _error(tree, f"{tree.name} takes {taken}, not {len(tree.arguments)}.")
    if function.value_type is None:
        raise AlreadyReportedError
    return PythonCall(function.value_type, function, _arguments(list(tree.arguments), function.children, check))


def _arguments(given: list[Syntax], declared: list[Element], check: Check) -> tuple[Term, ...]:
    if not all(each.value_type for each in declared):
        raise AlreadyReportedError
    return tuple(check(tree, each.value_type) for tree, each in zip(given, declared, strict=True))


def _named(tree: Syntax, candidates: dict[str, Element], noun: str) -> Element:
    if not (isinstance(tree, Literal) and isinstance(tree.value, str)):
        raise _error(tree, "Write an id here, in quotes.")
    if tree.value not in candidates:
        message = f"There is no {noun} {quoted(tree.value)}."
        raise UnknownNameError(message, tree.start + 1, tree.end - 1, nearest_name(tree.value, candidates))
    return candidates[tree.value]


def _error(tree: Syntax, message: str) -> ExpressionError:
    return ExpressionError(message, tree.start, tree.end)
