"""This module reads and writes the file that keeps the positions and groups which a person chose on the canvas."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bamstudio.document.files import read_text
from bamstudio.errors import quoted
from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml, yaml_text

FORMAT_VERSION = "1"
ARRANGEMENT_SUFFIX = ".canvas.yaml"
MAX_COORDINATE = 1_000_000

Position = tuple[float, float]
"""A position is that of a node's top left corner, measured from the origin of its band."""


class Group(NamedTuple):
    """A group is a set of nodes that are framed together, or drawn as one node while it is collapsed."""

    members: tuple[str, ...]
    is_collapsed: bool = False


@dataclass(frozen=True)
class Arrangement:
    """An arrangement holds positions by the key of their node, and groups by their name."""

    positions: Mapping[str, Position] = field(default_factory=dict)
    groups: Mapping[str, Group] = field(default_factory=dict)

    @property
    def keys(self) -> set[str]:
        return {*self.positions, *(member for group in self.groups.values() for member in group.members)}

    def with_keys(self, changes: Mapping[str, str | None]) -> "Arrangement":
        """Return this arrangement with some keys replaced. Those that map to None are dropped, as are empty groups."""
        # What was left behind under a key must not displace the node that now takes that key.
        changes = {**dict.fromkeys(filter(None, changes.values())), **changes}
        positions = {new: position for key, position in self.positions.items() if (new := changes.get(key, key))}
        groups = {
            name: group._replace(members=members)
            for name, group in self.groups.items()
            if (members := tuple(filter(None, (changes.get(key, key) for key in group.members))))
        }
        return Arrangement(positions, groups)

    def text(self) -> str:
        """Return the file's text, which has a line for each position, so that moving a node changes one line."""
        positions = {key: [round(x), round(y)] for key, (x, y) in sorted(self.positions.items())}
        groups = {
            name: {"members": list(group.members)} | ({"collapsed": True} if group.is_collapsed else {})
            for name, group in self.groups.items()
        }
        parts = {name: part for name, part in {"positions": positions, "groups": groups}.items() if part}
        return f"version: {FORMAT_VERSION}\n{yaml_text(parts) if parts else ''}"


def arrangement_file(model: Path) -> Path:
    return model.with_suffix(ARRANGEMENT_SUFFIX)


def node_keys(elements: Iterable[Element]) -> dict[Element, str]:
    """Return the key of each element that can be a node. It is its id path, numbered if that is not unique."""
    keys, seen = {}, Counter[str]()
    for element in elements:
        if element.kind.is_listed or element.kind in kinds.TIMERS:
            path = element.path if element.kind.is_listed else f"{element.path}/@timer"
            seen[path] += 1
            keys[element] = path if seen[path] == 1 else f"{path}[{seen[path]}]"
    return keys


def saved_arrangement(model: Path, read: Callable[[Path], str] = read_text) -> Arrangement:
    """Return the arrangement beside a model, which is empty if there is no file. Raises `InputError` if it is bad."""
    file = arrangement_file(model)
    return parse_arrangement(read(file), file) if file.is_file() else Arrangement()


@lru_cache(maxsize=8)  # Each keystroke reads the file again, which may have a line for each of thousands of nodes.
def parse_arrangement(text: str, file: Path) -> Arrangement:
    root = parse_yaml(text, file, may_be_empty=True).of_version(FORMAT_VERSION)
    entries = root.mapping(("version", "positions", "groups"))
    positions, groups = (entries[name].mapping() if name in entries else {} for name in ("positions", "groups"))
    return Arrangement(
        {key: _position(node) for key, node in positions.items()}, {name: _group(node) for name, node in groups.items()}
    )


def _position(node: YamlNode) -> Position:
    if not node.is_list or len(node.items()) != 2:
        raise node.error("A position is two numbers, as in [120, 40].")
    x, y = map(_coordinate, node.items())
    return x, y


def _coordinate(node: YamlNode) -> float:
    try:
        number = float(node.text())
    except ValueError:
        number = math.nan
    if not abs(number) <= MAX_COORDINATE:
        raise node.error(f"{quoted(node.text())} is not a number from -{MAX_COORDINATE:,} to {MAX_COORDINATE:,}.")
    return number


def _group(node: YamlNode) -> Group:
    entries = node.mapping(("members", "collapsed"), required=("members",))
    collapsed = entries["collapsed"].text() if "collapsed" in entries else "false"
    if collapsed.lower() not in ("true", "false"):
        raise entries["collapsed"].error(f"{quoted(collapsed)} is neither true nor false.")
    return Group(tuple(member.text() for member in entries["members"].items()), collapsed.lower() == "true")
