"""How deep the next line of Python is indented."""

import re

_STEP = "    "
_OPENS = re.compile(r"^[^#]*[:(\[{]\s*(#.*)?$")
_CLOSES = re.compile(r"\s*(return|raise|pass|break|continue)\b")


def indent_step(text: str) -> str:
    """Python does not let tabs and spaces mix."""
    return "\t" if "\n\t" in text else _STEP


def next_indent(before_cursor: str, indent: str, step: str) -> str:
    if _OPENS.match(before_cursor):
        return indent + step
    return indent.removesuffix(step) if _CLOSES.match(before_cursor) else indent
