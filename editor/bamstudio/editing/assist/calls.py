"""Content assist for the calls that name parts of the model."""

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
    name: str
    strings: list[str]
    """For each argument so far, its text in quotes, if it has one."""


def open_calls(before_cursor: str) -> list[OpenCall]:
    """The innermost first. A mere bracket has a blank name."""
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
    """How the function around the cursor is called, and what it does. Blank outside any."""
    own = {f"{PYTHON_PREFIX}:{name}": each for name, each in python_functions(root).items()} if root else {}
    for call in open_calls(before_cursor):
        if call.name in own:
            return call.name + _python_signature(own[call.name])
        name = call.name.rpartition(":")[2]
        for spelling in (name, f"bs:{name}"):
            if function := find_function(spelling, in_schema_namespace=False):
                return f"{function.signature(spelling)}. {function.help}"
    return ""


def python_calls(root: Element) -> Iterator[Suggestion]:
    for name, function in python_functions(root).items():
        yield Suggestion(f"{PYTHON_PREFIX}:{name}(", _python_signature(function), function, closing=")")


def named_arguments(context: Element, before_cursor: str) -> list[Suggestion]:
    """What the argument at the cursor may name."""
    call, root = next(iter(open_calls(before_cursor)), OpenCall("", [""])), context.root
    name, position = call.name.rpartition(":")[2], len(call.strings) - 1
    if name.endswith("working-time"):
        return _quoted(root.of_kind(kinds.CALENDAR))
    if name == "recent-count" and not position:
        return [Suggestion(each.id, each.kind.noun, each) for each in context.of_kind(kinds.INBOUND)]
    if name == "lookup" and not position:
        return _quoted(list(lookup_sources(root).values()))
    source = lookup_sources(root).get(call.strings[0]) if name == "lookup" else None
    return _quoted(list(lookup_fields(source).values())) if source and position > len(source.keys) else []


def _quoted(elements: list[Element]) -> list[Suggestion]:
    return [Suggestion(f"'{each.id}'", each.value_type or each.kind.noun, each) for each in elements]


def _python_signature(function: Element) -> str:
    arguments = ", ".join(f"{each.id}: {each.value_type}" for each in function.children)
    return f"({arguments}) → {function.value_type}"
