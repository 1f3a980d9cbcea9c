"""This module defines findings, in which the analysis and the validation rules report what is wrong with a model."""

from dataclasses import dataclass
from enum import Enum, auto

from bamstudio.document.text import Span
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.written_values import FieldValueError


@dataclass(frozen=True)
class Finding:
    """A finding is a fault in a model, located by element and field. Its place in the text is derived from those."""

    message: str
    element: Element
    field: Field | None = None
    part: Span | None = None
    """This is the range of characters at fault within the field's value."""
    file_span: Span | None = None
    """This is the range at fault in the file, for text that belongs to no field."""
    nearest: str | None = None
    """This is the name that was probably meant where the finding points."""
    actual_type: Type | None = None
    """This is the type that an expression gives, if its field needs another."""
    related: Element | None = None
    """This is a second element that takes part in the problem."""
    xml_path: str = ""
    """This says where a missing field belongs in the XML, such as `startedWhen/@ref`."""

    @classmethod
    def of_value(cls, error: FieldValueError) -> "Finding":
        clause = str(error)
        return cls(f"{clause[0].upper()}{clause[1:]}.", error.element, error.field)

    @property
    def span(self) -> Span:
        return self.file_span or self.element.span(self.field, self.part)

    @property
    def shown_part(self) -> Span | None:
        """Return the range of characters at fault in the field's text as a form shows it."""
        value = self.element.value(self.field) if self.field else None
        return value.unwrapped_span(self.span) if value else None


class FindingKind(Enum):
    """A finding kind names what the analysis could not resolve. Validation has a rule for each."""

    EVENT_TYPE = auto()
    EVENT_PART = auto()
    PARAMETER = auto()
    CALENDAR = auto()
    REFERENCE = auto()
    EXPRESSION_SYNTAX = auto()
    EXPRESSION_NAME = auto()
    EXPRESSION_TYPE = auto()


class AlreadyReportedError(Exception):
    """This error ends the check of an expression that depends on a faulty element, so one mistake gives one problem."""
