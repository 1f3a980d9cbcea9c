"""This module splits YAML into tokens. Unlike a parser, it copes with text that is half typed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = r"""'(?:[^'\r\n]|'')*+'?|"(?:[^"\\\r\n]|\\.)*+"?"""
_COMMON = r"(?P<comment>(?<!\S)#[^\r\n]*)|(?P<dash>-(?!\S))|(?P<open>[\[{])|(?P<anchor>[&*!][^\s,\]}]+)"
_COLON = r"(?P<colon>[ \t]*:(?![^\s,\]}]))?"
_IN_BLOCK = re.compile(
    rf"{_COMMON}|(?P<literal>[|>][-+\d]*(?=[ \t]*(?:#.*)?\r?$))"
    rf"|(?P<scalar>{_QUOTED}|\S(?:[^\s:]|:(?=\S)|[ \t]++(?=[^\s#:]))*+){_COLON}",
    re.MULTILINE,
)
_IN_FLOW = re.compile(
    rf"{_COMMON}|(?P<close>[\]}}])|(?P<comma>,)"
    rf"|(?P<scalar>{_QUOTED}|\S(?:[^\s:,\[\]{{}}]|:(?=[^\s,\]}}])|[ \t]++(?=[^\s#:,\[\]{{}}]))*+){_COLON}"
)
_OUTER_LINE = re.compile(r" {0,2}- |\w")


class Token(NamedTuple):
    """A token is a `key`, `scalar`, `literal`, `dash`, `open`, `close`, `comma`, `anchor` or `comment`."""

    kind: str
    start: int
    end: int
    column: int


def outer_line_before(text: str, offset: int) -> int:
    """Return the start of the nearest line that begins an outermost entry or item, from which tokens can be read."""
    start = text.rfind("\n", 0, offset) + 1
    while start and not _OUTER_LINE.match(text, start):
        start = text.rfind("\n", 0, start - 1) + 1
    return start


def yaml_tokens(text: str, start: int = 0) -> Iterator[Token]:
    depth = indent = 0
    line = position = start
    while match := (_IN_FLOW if depth else _IN_BLOCK).search(text, position):
        line = text.rfind("\n", position, match.start()) + 1 or line
        kind, (start, end), position = match.lastgroup or "", match.span(), match.end()
        if kind == "colon":
            kind, end = "key", match.end("scalar")
        if kind == "dash":  # A bracket that was left open ends with its item.
            depth = 0
        if kind in ("key", "dash"):
            indent = start - line
        if kind == "literal":
            body = re.compile(rf"[^\n]*(?:\n(?: {{{indent + 1}}}[^\n]*|[ \t\r]*(?=\n)))*").match(text, end)
            end = position = body.end() if body else end
        depth += (kind == "open") - (kind == "close")
        yield Token(kind, start, end, start - line)
