"""This module carries a new name into scenario files, columns.yaml and service.yaml."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import yaml

from bamstudio.document.text import Replacement
from bamstudio.errors import InputError
from bamstudio.events.definitions import loose_name
from bamstudio.project.formats.model_names import (
    ModelName,
    member,
    name_uses,
    pairs,
    readings,
    scalars,
    type_of,
)
from bamstudio.project.formats.yaml_nodes import rewritten


def renamed_in_yaml(text: str, file: Path, names: Collection[ModelName], new: str) -> list[Replacement]:
    """Return the replacements that write `new` wherever the file uses one of the names."""
    try:
        uses = name_uses(text, file)
    except InputError as error:
        raise InputError(f"{file.name} may use this name. Fix it first: {error.message}") from error
    fields = [name for name in names if name[0] == "event" and name[2:]]
    replacements = []
    for name, node, is_path in uses:
        if not is_path:
            replacements += rewritten(node, text, new) if name in names else []
        elif path := _renamed_path(name[1], node.value, fields, new):
            replacements += rewritten(node, text, path)
    for reading in readings(text, file):
        replacements += _added_columns(reading, text, fields, new)
    return replacements


def _renamed_path(type_name: str, written: str, fields: list[ModelName], new: str) -> str | None:
    """Return a field's path with the new name in it, or None if it does not lead through a renamed field."""
    for _, owner, *path in fields:
        for separator in "/.":
            parts = written.split(separator)
            if owner == type_name and list(map(loose_name, parts[: len(path)])) == list(map(loose_name, path)):
                return separator.join([*parts[: len(path) - 1], new, *parts[len(path) :]])
    return None


def _added_columns(reading: yaml.Node, text: str, fields: list[ModelName], new: str) -> Iterator[Replacement]:
    """Map each column that filled the field only by having its name, since logs keep the old name."""
    columns = member(reading, "columns")
    mapped = [node.value for pair in pairs(columns) for side in pair for node in scalars(side)]
    taken = set(map(loose_name, mapped))
    listed = (node.value for key in ("header", "fields", "optional") for node in scalars(member(reading, key)))
    entries = []
    for column in listed:
        if loose_name(column) not in taken and (path := _renamed_path(type_of(reading), column, fields, new)):
            taken.add(loose_name(column))
            entries.append(f"{_scalar(column)}: {_scalar(path)}")
    if entries and isinstance(columns, yaml.MappingNode):
        yield _inserted(columns, text, entries)
    elif entries and columns is None:
        yield _inserted(reading, text, [f"columns: {{{', '.join(entries)}}}"])


def _inserted(mapping: yaml.Node, text: str, entries: list[str]) -> Replacement:
    """Return the replacement that adds entries to a mapping, in the mapping's own style."""
    if not mapping.value:
        end = mapping.end_mark.index - 1
        return Replacement(end, end, ", ".join(entries))
    last = mapping.value[-1][0].start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    is_flow = isinstance(mapping, yaml.MappingNode) and mapping.flow_style
    separator = ", " if is_flow else newline + " " * last.column
    return Replacement(last.index, last.index, "".join(entry + separator for entry in entries))


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"\w[\w/.-]*", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)
