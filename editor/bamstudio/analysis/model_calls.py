"""This module checks the calls that read a model: `bs:recent-*`, `bs:lookup` and the model's own Python functions."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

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
from bamstudio.suggestion_budget import within_budget

_ADDABLE = (*NUMBERS, Type.DURATION)


class CallSite(NamedTuple):
    """A call site says which model a call stands in, and what may be read at that place."""

    root: Element
    allows_recent_events: bool
    allows_instance_lookup: bool
    past_event: Callable[[Path], tuple[Element, FieldRead | None]]
    """This resolves the path in a `bs:recent-*` call to an inbound event, and to a field if it names one."""


def model_call(site: CallSite, tree: Call, check: Check) -> Term:
    """Check a call of `bs:recent-*`, `bs:lookup` or a Python function, and return its term."""
    prefix, _, name = tree.name.partition(":")
    if prefix == PYTHON_PREFIX:
        return _python_call(site, tree, name, check)
    if name == "lookup":
        return _lookup(site, tree, check)
    return _recent(site, tree, name.removeprefix("recent-"), check)


def lookup_sources(root: Element) -> dict[str, Element]:
    """Return the root contexts and the reference tables that `bs:lookup` can read, by id."""
    contexts = (context for part in root.of_kind(kinds.DETAILS) for context in part.of_kind(kinds.CONTEXT))
    return {source.id: source for source in (*contexts, *root.of_kind(kinds.TABLE))}


def lookup_fields(source: Element) -> dict[str, Element]:
    """Return the values of a context, or the columns of a table, that `bs:lookup` can read, by id."""
    return {value.id: value for value in (*source.values, *source.of_kind(kinds.COLUMN))}


def python_functions(root: Element) -> dict[str, Element]:
    return {function.id: function for function in root.of_kind(kinds.PYTHON_FUNCTION)}


def _recent(site: CallSite, tree: Call, function: str, check: Check) -> Term:
    wanted = "an inbound event" if function == "count" else "a field of an inbound event"
    if len(tree.arguments) != 2 or not isinstance(path := tree.arguments[0], Path):
        raise _error(tree, f"{tree.name} takes {wanted} and a duration.")
    if not site.allows_recent_events:
        raise _error(tree, f"{tree.name} works in maps, triggers and outbound events. Keep its result in a metric.")
    event, read = site.past_event(path)
    if (read is None) != (function == "count"):
        raise _error(path, f"{tree.name} takes {wanted}.")
    duration = check(tree.arguments[1], Type.DURATION)
    if not (isinstance(duration, Constant) and isinstance(duration.value, timedelta) and duration.value > timedelta(0)):
        raise _error(
            tree.arguments[1], "This must be a fixed duration above zero: a parameter, or as duration('PT1H')."
        )
    type_ = _recent_type(function, read, path) if read else Type.INTEGER
    return RecentRead(type_, function, event, read.field if read else None, duration.value)


def _recent_type(function: str, read: FieldRead, path: Path) -> Type:
    if read.type in (Type.GROUP, Type.BOOLEAN) or (function in ("sum", "avg") and read.type not in _ADDABLE):
        raise _error(path, f"bs:recent-{function} does not work on {read.type.with_article}.")
    return Type.DECIMAL if (function, read.type) == ("avg", Type.INTEGER) else read.type


def _lookup(site: CallSite, tree: Call, check: Check) -> Term:
    if len(tree.arguments) < 3:
        raise _error(tree, f"{tree.name} takes the id of a context or a table, a key, and the id of a value.")
    name, *key, field = tree.arguments
    source = _named(name, lookup_sources(site.root), "root context or reference table")
    value = _named(field, lookup_fields(source), f"value of {source.id} named")
    if source.kind is kinds.CONTEXT and not site.allows_instance_lookup:
        raise _error(name, "Only tables can be looked up here. Keep the value in a metric, and read that.")
    if not source.keys or value.value_type is None:
        raise AlreadyReportedError
    if len(key) != len(source.keys):
        columns = ", ".join(column.id for column in source.keys)
        raise _error(tree, f"The key of {source.id} is [{columns}], but the call gives {counted(len(key), 'part')}.")
    lookup = TableLookup if source.kind is kinds.TABLE else InstanceLookup
    return lookup(value.value_type, value, _arguments(key, source.keys, check))


def _python_call(site: CallSite, tree: Call, name: str, check: Check) -> Term:
    functions = python_functions(site.root)
    if name not in functions:
        nearest = nearest_name(tree.name, within_budget(f"{PYTHON_PREFIX}:{known}" for known in functions))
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
    if not all(parameter.value_type for parameter in declared):
        raise AlreadyReportedError
    return tuple(check(tree, parameter.value_type) for tree, parameter in zip(given, declared, strict=True))


def _named(tree: Syntax, candidates: dict[str, Element], noun: str) -> Element:
    if not (isinstance(tree, Literal) and isinstance(tree.value, str)):
        raise _error(tree, "Write an id here, in quotes.")
    if tree.value not in candidates:
        message = f"There is no {noun} {quoted(tree.value)}."
        raise UnknownNameError(
            message, tree.start + 1, tree.end - 1, nearest_name(tree.value, within_budget(candidates))
        )
    return candidates[tree.value]


def _error(tree: Syntax, message: str) -> ExpressionError:
    return ExpressionError(message, tree.start, tree.end)
