"""This module finds the tokens to colour in XML, YAML, Python and expressions. It copes with broken text too."""

import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from bamstudio.editing.assist.yaml_tokens import outer_line_before, yaml_tokens
from bamstudio.expressions.parser import BINDING_POWERS, NAME, NUMBER, STRING

_KEYWORDS = "|".join(["if", "then", "else", *filter(str.isalpha, BINDING_POWERS)])
_EXPRESSION = re.compile(
    rf"(?P<comment>\(:.*?(?::\)|$))|(?P<string>{STRING}|['\"].*)|(?P<tag>(?<![/@])(?:{_KEYWORDS})(?![\w./-]))"
    rf"|(?P<attribute>{NAME}(?::{NAME})?(?=\s*\())|{NAME}|(?P<number>{NUMBER})",
    re.DOTALL,
)
_MARKUP = re.compile(r"(?P<comment><!--.*?(?:-->|$)|<\?[^<]*?\?>)|</?(?:[^<>\"']|\"[^\"<]*\"|'[^'<]*')*+>?", re.DOTALL)
_INSIDE_TAG = re.compile(r"""(?P<tag></?[^\s/>]*|/?>)|(?P<string>"[^"]*"|'[^']*')|(?P<attribute>[^\s=/>"']+)""")
_PYTHON = re.compile(
    r"(?P<comment>#[^\n]*)"
    r"|(?P<string>[rbfRBF]{0,2}(?:('''|\"\"\")(?:\\.|(?!\3).)*+\3?|(['\"])(?:\\.|(?!\4)[^\n])*+\4?))"
    rf"|(?P<tag>(?:{'|'.join(keyword.kwlist)})\b)|(?P<number>\d[\w.]*)|(?P<attribute>\w++(?=\())|\w+",
    re.DOTALL,
)
_YAML_COLOURS = {"key": "attribute", "scalar": "string", "literal": "string", "comment": "comment", "anchor": "tag"}
_YAML_CONSTANT = re.compile(r"[-+]?\.?\d[\d.:TZeE+-]*|-?P[\dYMWDTHS.]+|true|false|null|~")


class Mark(NamedTuple):
    """A mark gives a span of text a theme colour, for its letters, a wavy underline or its background."""

    start: int
    end: int
    colour: str
    is_underline: bool = False
    is_background: bool = False


def expression_marks(text: str) -> Iterator[Mark]:
    return _named(_EXPRESSION.finditer(text))


def python_marks(text: str, start: int, end: int) -> Iterator[Mark]:
    """Yield the marks between two offsets. It scans from the top, to know whether a line is inside a long string."""
    return (mark for mark in _named(_PYTHON.finditer(text, 0, end)) if mark.end > start)


def xml_marks(text: str, start: int, end: int) -> Iterator[Mark]:
    """Yield the marks between two offsets, without tokenising all that comes before."""
    comment = text.rfind("<!--", 0, start)
    is_in_comment = comment > text.rfind("-->", 0, start)
    for markup in _MARKUP.finditer(text, comment if is_in_comment else max(text.rfind("<", 0, start + 1), 0), end):
        yield from _named(iter([markup]) if markup.lastgroup else _INSIDE_TAG.finditer(text, *markup.span()))


def yaml_marks(text: str, start: int, end: int) -> Iterator[Mark]:
    """Yield the marks between two offsets, without tokenising all that comes before."""
    for token in yaml_tokens(text, outer_line_before(text, start)):
        if token.start >= end:
            return
        if token.end > start and (colour := _YAML_COLOURS.get(token.kind)):
            is_constant = token.kind == "scalar" and _YAML_CONSTANT.fullmatch(text, token.start, token.end)
            yield Mark(token.start, token.end, "number" if is_constant else colour)


def _named(matches: Iterator[re.Match[str]]) -> Iterator[Mark]:
    return (Mark(*match.span(), match.lastgroup) for match in matches if match.lastgroup)
