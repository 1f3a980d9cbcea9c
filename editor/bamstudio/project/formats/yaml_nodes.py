"""This module reads and writes YAML. Values are read as text, so `007` and `no` survive, and errors have a line."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import yaml

from bamstudio import limits
from bamstudio.document.files import read_text, replacing
from bamstudio.document.text import Replacement
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.events.conversion import convert
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type

NULLS = ("", "~", "null", "Null", "NULL")
_TOO_MANY_VALUES = f"This file is over the limit of {limits.YAML_VALUES:,} values."
_TOO_DEEP = f"This file is nested deeper than the limit of {limits.DATA_DEPTH} levels."
# Text pasted from a web page or a mail has no-break spaces in its indentation and around its values.
_STRAY_SPACE = re.compile(r"(?:^|[-:,\[{]) *[\u00a0\u202f]|[\u00a0\u202f]\r?$", re.MULTILINE)


@dataclass(frozen=True)
class YamlNode:
    """A YAML node is a value together with its file and position, so that an error can point to it."""

    node: yaml.Node
    file: Path

    @property
    def line(self) -> int:
        return int(self.node.start_mark.line) + 1

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    def error(self, message: str) -> InputError:
        """Return an error that points to this node, for the caller to raise."""
        mark = self.node.start_mark
        return InputError(_stray_space_hint(mark.buffer or "") + message, self.file, self.line, mark.column + 1)

    def text(self) -> str:
        value = self.plain()
        if not isinstance(value, str):
            raise self.error("A single value is needed here.")
        return value

    def typed(self, type_: Type) -> Any:
        return self.parsed(partial(convert, type_))

    def parsed(self, parse: Callable[[str], Any]) -> Any:
        """Return the result of `parse` on this node's text, and report a failure at this node.

        `parse` raises `EvaluationError` or `InputError`, with a clause that says what is wrong.
        """
        text = self.text()
        if not text.strip():
            raise self.error("A value is needed here.")
        try:
            return parse(text)
        except (EvaluationError, InputError) as error:
            raise self.error(f"{error}.") from error

    def of_version(self, known: str) -> "YamlNode":
        """Return this node. Raises `InputError` if it has a key `version` with a value other than `known`."""
        version = self.mapping().get("version")
        if version and version.text() != known:
            raise version.error(f"This file has version {version.text()}; this BAM Studio reads {known}.")
        return self

    def items(self) -> "list[YamlNode]":
        if not self.is_list:
            raise self.error("A list is needed here.")
        return [YamlNode(item, self.file) for item in self.node.value]

    def mapping(self, allowed: Collection[str] | None = None, required: Collection[str] = ()) -> "dict[str, YamlNode]":
        """Return the entries by key. Raises `InputError` for a key that is repeated, not allowed, or missing."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("Names with values, as in {name: value}, are needed here.")
        entries = {}
        for key_node, value_node in self.node.value:
            key = YamlNode(key_node, self.file)
            name = key.text()
            if name in entries:
                raise key.error(f"{quoted(name)} is given twice.")
            if allowed is not None and name not in allowed:
                raise key.error(f"{quoted(name)} is not known here.{suggestion(name, allowed) or _choices(allowed)}")
            entries[name] = YamlNode(value_node, self.file)
        if missing := next((name for name in required if name not in entries), None):
            raise self.error(f"{quoted(missing)} is missing.")
        return entries

    def values_under(self, keys: Collection[str]) -> Iterator[yaml.ScalarNode]:
        """Yield the single values that stand under one of these keys, at any depth."""
        pending = [self.node]
        while pending:
            node = pending.pop()
            if isinstance(node, yaml.SequenceNode):
                pending += node.value
            for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
                if isinstance(key, yaml.ScalarNode) and key.value in keys and isinstance(value, yaml.ScalarNode):
                    yield value
                pending.append(value)

    def plain(self) -> Any:
        """Return the node's content as strings, None, lists and dictionaries."""
        if isinstance(self.node, yaml.ScalarNode):
            return None if not self.node.style and self.node.value in NULLS else self.node.value
        if self.is_list:
            return [item.plain() for item in self.items()]
        return {name: entry.plain() for name, entry in self.mapping().items()}


def rewritten(scalar: yaml.Node, text: str, new: str) -> list[Replacement]:
    """Return the replacements that change a scalar in the text to a new id. Its quotation marks and anchor stay."""
    start = text.rfind(scalar.value, scalar.start_mark.index, scalar.end_mark.index)
    is_bare = isinstance(scalar, yaml.ScalarNode) and not scalar.style
    spelling = f'"{new}"' if is_bare and new in NULLS else new
    return [Replacement(start, start + len(scalar.value), spelling)] if start >= 0 else []


def read_yaml(path: Path) -> YamlNode:
    return parse_yaml(read_text(path), path)


@lru_cache(maxsize=32)
def parse_yaml(text: str, path: Path, may_be_empty: bool = False) -> YamlNode:
    if len(text) > limits.YAML_VALUES // 2:
        _check_written_size(text, path)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        place = (error.problem_mark.line + 1, error.problem_mark.column + 1) if error.problem_mark else ()
        raise InputError(f"{_stray_space_hint(text)}This is not valid YAML: {error.problem}.", path, *place) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError("This is not valid YAML: it has control characters, or is nested too deeply.", path) from error
    if root is None and may_be_empty:
        return parse_yaml("{}", path)
    if root is None:
        raise InputError("This file is empty.", path)
    _check_size(root, path)
    return YamlNode(root, path)


def write_yaml(path: Path, content: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        file.write(yaml_text(content).encode("utf-8", "backslashreplace"))


def yaml_text(content: Mapping[str, Any]) -> str:
    """Return the content as YAML, in which every value is written as the text that reads back as that value."""
    return str(yaml.serialize(_node(content), None, yaml.BaseDumper, allow_unicode=True, width=120))


def _node(value: Any) -> yaml.Node:
    resolver = yaml.resolver.BaseResolver
    if isinstance(value, Mapping | list):
        items = list(value.values() if isinstance(value, Mapping) else value)
        is_flat = not any(isinstance(item, Mapping | list) for item in items)
        if isinstance(value, list):
            return yaml.SequenceNode(resolver.DEFAULT_SEQUENCE_TAG, list(map(_node, value)), flow_style=is_flat)
        pairs = [(_node(name), _node(item)) for name, item in value.items()]
        return yaml.MappingNode(resolver.DEFAULT_MAPPING_TAG, pairs, flow_style=is_flat)
    text = "null" if value is None else lexical.to_output(value)
    return yaml.ScalarNode(resolver.DEFAULT_SCALAR_TAG, text, style='"' if value in NULLS else None)


def _check_written_size(text: str, path: Path) -> None:
    """Reject a text with too many values before its tree is built, which would take minutes and gigabytes."""
    count = depth = 0
    with suppress(yaml.YAMLError, UnicodeError):  # Building the tree reports these.
        for event in yaml.parse(text, yaml.CBaseLoader):
            count += isinstance(event, yaml.NodeEvent)
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if count > limits.YAML_VALUES or depth > limits.DATA_DEPTH:
                raise InputError(_TOO_DEEP if depth > limits.DATA_DEPTH else _TOO_MANY_VALUES, path)


def _check_size(root: yaml.Node, path: Path) -> None:
    """Reject a tree that is too large or too deep. Aliases let a few lines stand for any size, even an endless one."""
    level, count = [root], 0
    for _ in range(limits.DATA_DEPTH):
        below: list[yaml.Node] = []
        for node in level:
            if isinstance(node, yaml.CollectionNode):
                below += (part for item in node.value for part in (item if isinstance(item, tuple) else (item,)))
            if count + len(below) > limits.YAML_VALUES:
                raise InputError(_TOO_MANY_VALUES, path)
        if not below:
            return
        level, count = below, count + len(below)
    raise InputError(_TOO_DEEP, path)


def _stray_space_hint(text: str) -> str:
    """Return a sentence that points out a stray no-break space, or "" if the text has none.

    YAML takes such a space for a letter, so its own error would be about something else.
    """
    found = _STRAY_SPACE.search(text.removesuffix("\0"))
    if found is None:
        return ""
    line = text.count("\n", 0, found.start()) + 1
    return f"Line {line} has a no-break space, where YAML needs an ordinary one. "


def _choices(allowed: Collection[str]) -> str:
    return f" Use {', '.join(allowed)}."
