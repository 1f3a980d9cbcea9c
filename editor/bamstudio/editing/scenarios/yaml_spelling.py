"""This module spells new values in YAML, in the style that people use in scenarios."""

import re
import sys
from collections.abc import Iterator
from typing import Any

import yaml

_WIDTH = 120
_SAFE_WITHOUT_QUOTES = re.compile(r"-?\w(?:[\w./+-]|[: ](?=\w))*")
# We would read most of these as text, but other programs and people would not.
_MISLEADING = re.compile(r"0\d+|null|yes|no|on|off", re.IGNORECASE)


def inline(value: Any) -> str:
    """Return a value on one line. It consists of strings, None, lists and dictionaries."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(name)}: {inline(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if value is None:
        return "null"
    return value if _SAFE_WITHOUT_QUOTES.fullmatch(value) and not _MISLEADING.fullmatch(value) else in_quotes(value)


def in_quotes(text: str) -> str:
    node = yaml.ScalarNode(yaml.resolver.BaseResolver.DEFAULT_SCALAR_TAG, text, style='"')
    return str(yaml.serialize(node, None, yaml.BaseDumper, allow_unicode=True, width=sys.maxsize)).rstrip("\n")


def item_lines(value: Any, indent: int, prefers_block: bool = False) -> Iterator[str]:
    """Yield the lines of one item of a block list."""
    line = f"{' ' * indent}- {inline(value)}"
    if not (isinstance(value, dict) and value):
        yield line
    elif prefers_block or len(value) == 1 or len(line) > _WIDTH or any(map(_lists_mappings, value.values())):
        first, *rest = (line for name, item in value.items() for line in entry_lines(name, item, indent + 2))
        yield from (f"{' ' * indent}- {first.lstrip(' ')}", *rest)
    else:
        yield line


def entry_lines(name: str, value: Any, indent: int) -> Iterator[str]:
    """Yield the lines of one entry of a block mapping."""
    head = f"{' ' * indent}{inline(name)}:"
    line = f"{head} {inline(value)}"
    if value and isinstance(value, list) and (_lists_mappings(value) or len(line) > _WIDTH):
        yield from (head, *(line for item in value for line in item_lines(item, indent + 2)))
    elif value and isinstance(value, dict) and len(line) > _WIDTH:
        yield from (head, *(line for inner, item in value.items() for line in entry_lines(inner, item, indent + 2)))
    else:
        yield line


def _lists_mappings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
