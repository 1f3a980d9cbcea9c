"""This module parses the text of fields into typed values, such as numbers, time zones and colours."""

import re
from collections.abc import Callable
from datetime import tzinfo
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
    """This error says that a field's text is not a valid value, and names the element and the field."""

    def __init__(self, clause: str, element: Element, field: Field | None) -> None:
        super().__init__(clause)
        self.element = element
        self.field = field


def parsed(element: Element, field: Field, parse: Callable[[str], Any]) -> Any:
    """Parse a field's text with `parse`, or return None if it is blank. Raise `FieldValueError` if that fails."""
    try:
        return parse(text) if (text := element.get(field).strip()) else None
    except EvaluationError as error:
        raise FieldValueError(str(error), element, field) from error


def typed(element: Element, field: Field, type_: Type) -> Any:
    """Parse a field's text as a value of a type, or return None if it is blank."""
    return parsed(element, field, partial(lexical.parse, type_))


def number(element: Element, field: Field, minimum: int, maximum: int, type_: Type = Type.INTEGER) -> Any:
    """Parse a field's text as a number from `minimum` to `maximum`, or return None if it is blank."""
    value = typed(element, field, type_)
    if value is not None and not minimum <= value <= maximum:
        raise FieldValueError(f"{quoted(value)} is not between {minimum} and {maximum:,}", element, field)
    return value


def zone(element: Element, field: Field) -> tzinfo:
    """Return the time zone in a field, or the model's if it is blank."""
    return parsed(element, field, lexical.parse_zone) or element.model_zone


def colour(element: Element, field: Field) -> str:
    """Return the colour in a field as `#rrggbb`, or an empty string if it is blank."""
    return parsed(element, field, _colour) or ""


def _colour(text: str) -> str:
    if found := _COLOUR.fullmatch(text.strip("'")):
        return f"#{found[1].lower()}"
    raise EvaluationError(f"{quoted(text)} is not a colour such as #2A9657")
