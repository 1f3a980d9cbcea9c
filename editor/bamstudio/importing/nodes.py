"""These helpers build the XML nodes and the expressions of a new model."""

from collections.abc import Iterable

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.templates.elements import new_map

_TESTS_IN_A_GROUP = 30


def node(tag: str, /, *children: NewNode | None, **attributes: str | None) -> NewNode:
    """Return a new XML node, leaving out the children and attributes that are None."""
    given = {name: value for name, value in attributes.items() if value is not None}
    return NewNode(tag, given, list(filter(None, children)))


def description(*sentences: str) -> NewNode | None:
    """Return a description node with these sentences, or None if all of them are blank."""
    text = " ".join(filter(None, sentences))
    return NewNode("description", text=text) if text else None


def literal(text: str) -> str:
    """Return text as a string literal of the expression language."""
    doubled = text.replace("'", "''")
    return f"'{doubled}'"


def mapping(expression: str, on: str = "") -> NewNode:
    """Return a map node that assigns an expression. `on` names its trigger, if it has one."""
    written = new_map(expression)
    if on:
        written.children.insert(0, node("trigger", ref=on))
    return written


def is_any_of(value: str, texts: Iterable[str]) -> str:
    """Return the condition that a value equals one of some texts."""
    return _any_of([f"{value} = {literal(text)}" for text in texts])


def _any_of(tests: list[str]) -> str:
    """Join tests with `or`. Many are put in groups, since each `or` is a level of nesting."""
    if len(tests) <= _TESTS_IN_A_GROUP:
        return " or ".join(tests)
    starts = range(0, len(tests), _TESTS_IN_A_GROUP)
    return _any_of([f"({_any_of(tests[start : start + _TESTS_IN_A_GROUP])})" for start in starts])
