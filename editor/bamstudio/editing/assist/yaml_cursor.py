"""This module works out under which keys the cursor stands in half-typed YAML, in block or in flow style."""

from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from bamstudio.editing.assist.yaml_tokens import Token, outer_line_before, yaml_tokens

_CURSOR = "\0"


class YamlCursor(NamedTuple):
    """This says where in the structure of a YAML text the cursor is."""

    path: list[str]
    """These are the keys that lead to the cursor. For a value, the last is its own key."""
    mappings: list[dict[str, str]]
    """These are the entries of each mapping around the cursor, outermost first, also those after the cursor."""
    role: str
    """This is `key`, `value`, or `item` for one of a list in brackets."""
    typed: str
    has_colon: bool


@dataclass
class _Level:
    """A level is a list or a mapping that has not ended yet. One in brackets has no indent."""

    is_list: bool
    indent: int | None
    key: str | None = None
    entries: dict[str, str] = field(default_factory=dict)


def cursor_in(text: str, offset: int) -> YamlCursor | None:
    """Return the cursor's place, or None in a comment or a block of text. Only the item around it is read."""
    text, start = text[:offset] + _CURSOR + text[offset:], outer_line_before(text, offset)
    section = start
    while section and not text[section].isalpha():
        section = outer_line_before(text, section - 1)
    levels: list[_Level] = []
    found, line_of_key = None, -1
    heading = islice(yaml_tokens(text, section), section < start)
    for token in chain(heading, yaml_tokens(text, start)):
        kind, written = token.kind, text[token.start : token.end]
        if token.start > offset and kind == "dash" and token.column <= 2:
            break
        if _CURSOR not in written:
            _take(levels, token, written.strip("'\""))
        elif kind in ("key", "scalar"):
            is_value = kind == "scalar" and bool(levels and levels[-1].key)
            is_value = is_value and (levels[-1].indent is None or token.start - token.column == line_of_key)
            if not is_value:
                _take(levels, token._replace(kind="key"), "")
            role = "value" if is_value else "item" if levels[-1].is_list else "key"
            path, mappings = [at.key for at in levels if at.key], [at.entries for at in levels if not at.is_list]
            found = YamlCursor(path, mappings, role, written.partition(_CURSOR)[0].lstrip("'\""), kind == "key")
        if kind == "key":
            line_of_key = token.start - token.column
    return found


def _take(levels: list[_Level], token: Token, written: str) -> None:
    is_in_brackets = bool(levels) and levels[-1].indent is None
    if token.kind == "dash" or (token.kind == "key" and not is_in_brackets):
        _enter_block(levels, token.column, is_list=token.kind == "dash")
    if token.kind == "open":
        levels.append(_Level(written == "[", None))
    elif token.kind == "close" and is_in_brackets:
        levels.pop()
    elif not levels or levels[-1].is_list:
        return
    elif token.kind == "comma":
        levels[-1].key = None
    elif token.kind == "key":
        levels[-1].key, levels[-1].entries[written] = written, ""
    elif token.kind == "scalar" and levels[-1].key:
        levels[-1].entries[levels[-1].key] = written


def _enter_block(levels: list[_Level], column: int, is_list: bool) -> None:
    """End the levels that a dash or a key in this column ends, and begin a new one unless it continues one."""
    while levels and (
        (indent := levels[-1].indent) is None or indent > column or (indent == column and levels[-1].is_list > is_list)
    ):
        levels.pop()
    if not levels or (levels[-1].indent, levels[-1].is_list) != (column, is_list):
        levels.append(_Level(is_list, column))
