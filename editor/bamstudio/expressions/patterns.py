"""This module runs XPath's regular expressions. elementpath translates them; `regex` runs them with a time limit."""

import re
from functools import lru_cache, partial
from typing import Any

from bamstudio import limits
from bamstudio.errors import quoted
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.strings import check_length

_FLAGS = {"s": re.DOTALL, "m": re.MULTILINE, "i": re.IGNORECASE, "x": 0}
_CLASS = r"\[(?:\\.|[^\]\\])*+\]+"
_SPACE_OUTSIDE_CLASS = re.compile(rf"({_CLASS}|\\[\[\\])|[ \t\r\n]", re.DOTALL)
_SHORTHAND_OUTSIDE_CLASS = re.compile(rf"{_CLASS}|(\\[sSwW])|\\.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_ESCAPABLE = r"nrt\|.?*+(){}-[]^$sSiIcCdDwWpP123456789"
_PIECE = re.compile(rf"{_CLASS}|\\.|\{{(?P<minimum>\d{{1,12}})[,\d]*\}}|.", re.DOTALL)
_MAX_UNROLLED = 100_000
_REPLACEMENT_PART = re.compile(r"\\(?P<escaped>[\\$])|\$(?P<digits>[0-9]+)|(?P<plain>[^\\$]+)|.", re.DOTALL)
_TOO_SLOW = f"a regular expression ran for more than the limit of {limits.PATTERN_SECONDS} seconds"


def matches(text: str, pattern: str, flags: str = "") -> bool:
    compiled = _compiled_for(text, pattern, flags)
    try:
        return compiled.search(text, timeout=limits.PATTERN_SECONDS) is not None
    except TimeoutError as error:
        raise EvaluationError(_TOO_SLOW) from error


def replace(text: str, pattern: str, replacement: str, flags: str = "") -> str:
    if matches("", pattern, flags):
        raise EvaluationError(f"the pattern {quoted(pattern)} also matches nothing at all, so it cannot replace")
    compiled = _compiled_for(text, pattern, flags)
    parts = _replacement_parts(replacement, compiled.groups)
    added = 0

    def substitute(match: re.Match[str]) -> str:
        nonlocal added
        pieces = [part if isinstance(part, str) else match[part] or "" for part in parts]
        added += sum(map(len, pieces))
        check_length(added)
        return "".join(pieces)

    try:
        result: str = compiled.sub(substitute, text, timeout=limits.PATTERN_SECONDS)
    except TimeoutError as error:
        raise EvaluationError(_TOO_SLOW) from error
    check_length(len(result))
    return result


def _compiled_for(text: str, pattern: str, flags: str) -> Any:
    """Compile a pattern for use on this text, capping its repeat counts if they are too large.

    The regex package writes counted repeats out in full, which takes gigabytes for a{2147483647}. All counts beyond the
    length of the text act alike, so such a pattern gets the least of them.
    """
    compiled = _compile(pattern, flags, None) or _compile(pattern, flags, len(text) + 1)
    if compiled is None:
        raise EvaluationError(f"the counts in {quoted(pattern)} are over the limit of {_MAX_UNROLLED:,} repeats")
    return compiled


@lru_cache(maxsize=256)
def _compile(pattern: str, flags: str, max_count: int | None) -> Any:
    """Translate and compile a pattern, or return None if its counted repeats make it too large."""
    import regex  # Both are slow to import, and few models have patterns.
    from elementpath.regex import RegexError, translate_pattern

    if not set(flags) <= _FLAGS.keys():
        raise EvaluationError(f"{quoted(flags)} is not made of the flags s, m, i and x")
    mask = sum(_FLAGS[flag] for flag in set(flags))
    try:
        translated = translate_pattern(_prepared(pattern, flags), mask)
        re.compile(translated, mask)
    except (RegexError, re.error, OverflowError, RecursionError, ValueError) as error:
        reason = str(error).partition(" at position")[0]
        raise EvaluationError(f"{quoted(pattern)} is not a regular expression: {reason}") from error
    if max_count:
        translated = _PIECE.sub(partial(_with_counts_up_to, max_count), translated)
    return regex.compile(translated, mask) if _unrolled_size(translated) <= _MAX_UNROLLED else None


def _with_counts_up_to(max_count: int, piece: re.Match[str]) -> str:
    return re.sub(r"\d+", lambda count: str(min(int(count[0]), max_count)), piece[0]) if piece["minimum"] else piece[0]


def _unrolled_size(pattern: str) -> int:
    groups: list[list[int]] = [[]]
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            groups.append([])
        elif piece["minimum"] and groups[-1]:
            groups[-1][-1] *= int(piece["minimum"]) or 1
        else:
            size = sum(groups.pop()) if piece[0] == ")" and len(groups) > 1 else 1
            groups[-1].append(size)
    return sum(map(sum, groups))


def _prepared(pattern: str, flags: str) -> str:
    if len(pattern) > limits.EXPRESSION_CHARACTERS:
        raise ValueError(f"it is over the limit of {limits.EXPRESSION_CHARACTERS:,} characters")
    if "x" in flags:
        pattern = _SPACE_OUTSIDE_CLASS.sub(lambda match: match[1] or "", pattern)
    for escape in _ESCAPE.finditer(pattern):
        if not escape[1] or escape[1] not in _ESCAPABLE:
            raise ValueError(f"{escape[0]} has no meaning")
    # elementpath gives \s and \w their XPath meaning only inside brackets.
    return _SHORTHAND_OUTSIDE_CLASS.sub(lambda match: f"[{match[1]}]" if match[1] else match[0], pattern)


def _replacement_parts(replacement: str, groups: int) -> list[str | int]:
    parts: list[str | int] = []
    for part in _REPLACEMENT_PART.finditer(replacement):
        if digits := part["digits"]:
            # $15 is group 15 when there is one, and otherwise group 1 before a 5.
            length = min(len(digits), 6)
            while length > 1 and int(digits[:length]) > max(groups, 9):
                length -= 1
            number = int(digits[:length])
            parts += number if number <= groups else "", digits[length:]
        elif text := part["escaped"] or part["plain"]:
            parts.append(text)
        else:
            raise EvaluationError(r"in a replacement, write \$ for a dollar sign and \\ for a backslash")
    return parts
