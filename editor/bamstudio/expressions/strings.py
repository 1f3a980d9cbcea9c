"""This module implements those of XPath's string functions that have no equivalent in Python."""

import re
from decimal import Decimal

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.numeric import round_half_up

_CODE_POINT_COLLATION = "http://www.w3.org/2005/xpath-functions/collation/codepoint"
_SPACES = re.compile(r"[ \t\r\n]+")


def check_length(length: int) -> None:
    if length > limits.STRING_CHARACTERS:
        raise EvaluationError(f"a string is over the limit of {limits.STRING_CHARACTERS:,} characters")


def check_collation(name: str) -> None:
    if name != _CODE_POINT_COLLATION:
        raise EvaluationError(f"the collation {quoted(name)} is not supported; strings compare by code point")


def concat(*parts: str) -> str:
    check_length(sum(map(len, parts)))
    return "".join(parts)


def substring(text: str, start: Decimal, length: Decimal | None = None) -> str:
    first = int(round_half_up(start)) - 1
    end = len(text) if length is None else first + int(round_half_up(length))
    return text[max(first, 0) : max(end, 0)]


def before(text: str, mark: str) -> str:
    return text[: max(text.find(mark), 0)]


def after(text: str, mark: str) -> str:
    return text.partition(mark)[2] if mark else text


def normalize_space(text: str) -> str:
    return _SPACES.sub(" ", text).strip(" ")


def translate(text: str, old: str, new: str) -> str:
    table: dict[int, str] = {}
    for position, character in enumerate(old):
        table.setdefault(ord(character), new[position : position + 1])
    return text.translate(table)


def compare(left: str, right: str) -> int:
    return (left > right) - (left < right)
