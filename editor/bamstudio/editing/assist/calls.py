"""This module gives content assist inside function calls: signatures, and arguments that name model elements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.analysis.model_calls import lookup_fields, lookup_sources, python_functions
from bamstudio.editing.assist.suggestions import Suggestion
from bamstudio.expressions.checker import PYTHON_PREFIX
from bamstudio.expressions.functions import find_function
from bamstudio.expressions.parser import NAME, STRING
from bamstudio.model import kinds
from bamstudio.model.elements import Element

_TOKEN = re.compile(rf"(?P<string>{STRING})|\(:.*?:\)|(?:(?P<name>(?:{NAME}:)?{NAME})\s*)?\(|[),]", re.DOTALL)


class OpenCall(NamedTuple):
    """An open call is a function call whose closing bracket has not been typed yet."""

    name: str
    strings: list[str]
    """This holds the string literal of each argument so far, or an empty string if it has none."""


def open_calls(before_cursor: str) -> list[OpenCall]:
    """Return the calls that are open at the cursor, innermost first. A plain bracket has a blank name."""
    calls: list[OpenCall] = []
    for token in _TOKEN.finditer(before_cursor):
        if token["string"]:
            for call in calls[:1]:
                call.strings[-1] = token[0][1:-1]
        elif token[0].endswith("("):
            calls.insert(0, OpenCall(token["name"] or "", [""]))
        elif token[0] == ")":
            del calls[:1]
        elif token[0] == "," and calls:
            calls[0].strings.append("")
    return calls


def signature_at(before_cursor: str, root: Element | None = None) -> str:
    """Return the signature and help of the function around the cursor, or an empty string outside any call."""
    python_by_name = (
        {f"{PYTHON_PREFIX}:{name}": function for name, function in python_functions(root).items()} if root else {}
    )
    for call in open_calls(before_cursor):
        if call.name in python_by_name:
            return call.name + _python_signature(python_by_name[call.name])
        name = call.name.rpartition(":")[2]
        for spelling in (name, f"bs:{name}"):
            if function := find_function(spelling, in_schema_namespace=False):
                return f"{function.signature(spelling)}. {function.help}"
    return ""


def python_calls(root: Element) -> Iterator[Suggestion]:
    """Suggest a call to each Python function that the model declares."""
    for name, function in python_functions(root).items():
        yield Suggestion(f"{PYTHON_PREFIX}:{name}(", _python_signature(function), function, closing=")")


def named_arguments(context: Element, before_cursor: str) -> list[Suggestion]:
    """Suggest the calendars, events, lookup sources or fields that the argument at the cursor may name."""
    call, root = next(iter(open_calls(before_cursor)), OpenCall("", [""])), context.root
    name, position = call.name.rpartition(":")[2], len(call.strings) - 1
    if name.endswith("working-time"):
        return _quoted(root.of_kind(kinds.CALENDAR))
    if name == "recent-count" and not position:
        return [Suggestion(event.id, event.kind.noun, event) for event in context.of_kind(kinds.INBOUND)]
    if name == "lookup" and not position:
        return _quoted(list(lookup_sources(root).values()))
    source = lookup_sources(root).get(call.strings[0]) if name == "lookup" else None
    return _quoted(list(lookup_fields(source).values())) if source and position > len(source.keys) else []


def _quoted(elements: list[Element]) -> list[Suggestion]:
    return [Suggestion(f"'{element.id}'", element.value_type or element.kind.noun, element) for element in elements]


def _python_signature(function: Element) -> str:
    arguments = ", ".join(f"{argument.id}: {argument.value_type}" for argument in function.children)
    return f"({arguments}) → {function.value_type}"
