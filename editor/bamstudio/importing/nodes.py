"""Shorthand for writing the XML and the expressions of a new model."""

from bamstudio.document.rewriting import NewNode
from bamstudio.editing.templates.elements import new_map


def node(tag: str, /, *children: NewNode | None, **attributes: str | None) -> NewNode:
    """What is None is left out."""
    given = {name: value for name, value in attributes.items() if value is not None}
    return NewNode(tag, given, list(filter(None, children)))


def description(*sentences: str) -> NewNode | None:
    text = " ".join(filter(None, sentences))
    return NewNode("description", text=text) if text else None


def literal(text: str) -> str:
    doubled = text.replace("'", "''")
    return f"'{doubled}'"


def mapping(expression: str, on: str = "") -> NewNode:
    written = new_map(expression)
    if on:
        written.children.insert(0, node("trigger", ref=on))
    return written
