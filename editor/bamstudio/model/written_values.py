"""Fields whose text is a value of some type."""

import re
from collections.abc import Callable
from datetime import UTC, tzinfo
from functools import partial
from typing import Any

from bamstudio.errors import quoted
from bamstudio.expressions import lexical
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field

_COLOUR = re.compile("#?([0-9a-fA-F]{6})")


class FieldValueError(EvaluationError):
    def __init__(self, clause: str, element: Element, field: Field | None) -> None:
        super().__init__(clause)
        self.element = element
        self.field = field


def parsed(element: Element, field: Field, parse: Callable[[str], Any]) -> Any:
    """None for a blank field."""
    try:
        return parse(text) if (text := element.get(field).strip()) else None
    except EvaluationError as error:
        raise FieldValueError(str(error), element, field) from error


def typed(element: Element, field: Field, type_: Type) -> Any:
    return parsed(element, field, partial(lexical.parse, type_))


def number(element: Element, field: Field, least: int, most: int, type_: Type = Type.INTEGER) -> Any:
    value = typed(element, field, type_)
    if value is not None and not least <= value <= most:
        raise FieldValueError(f"{quoted(value)} is not between {least} and {most:,}", element, field)
    return value


def zone(element: Element, field: Field) -> tzinfo:
    return parsed(element, field, lexical.parse_zone) or UTC


def colour(element: Element, field: Field) -> str:
    """As `#rrggbb`, or blank."""
    return parsed(element, field, _colour) or ""


def _colour(text: str) -> str:
    if found := _COLOUR.fullmatch(text.strip("'")):
        return f"#{found[1].lower()}"
    raise EvaluationError(f"{quoted(text)} is not a colour such as #2A9657")
