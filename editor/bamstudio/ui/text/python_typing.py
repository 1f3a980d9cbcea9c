"""This module works out how far to indent the next line of Python."""

import re

_STEP = "    "
_OPENS = re.compile(r"^[^#]*[:(\[{]\s*(#.*)?$")
_CLOSES = re.compile(r"\s*(return|raise|pass|break|continue)\b")


def indent_step(text: str) -> str:
    """Return one level of indentation: a tab if the text uses tabs, which Python won't mix with spaces, else spaces."""
    return "\t" if "\n\t" in text else _STEP


def next_indent(before_cursor: str, indent: str, step: str) -> str:
    """Return the next line's indentation: more after a colon or open bracket, less after `return` and the like."""
    if _OPENS.match(before_cursor):
        return indent + step
    return indent.removesuffix(step) if _CLOSES.match(before_cursor) else indent
