"""Something wrong with a model, named by element and field. Its place in the text is derived from those."""

from dataclasses import dataclass
from enum import Enum, auto

from bamstudio.document.text import Span
from bamstudio.expressions.types import Type
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field
from bamstudio.model.written_values import FieldValueError


@dataclass(frozen=True)
class Finding:
    message: str
    element: Element
    field: Field | None = None
    part: Span | None = None
    """Characters of the field's value."""
    file_span: Span | None = None
    """For text that belongs to no field."""
    nearest: str | None = None
    """This is the name that was probably meant where the finding points."""
    actual_type: Type | None = None
    """This is the type that an expression gives, if its field needs another."""
    related: Element | None = None
    """This is a second element that takes part in the problem."""

    @classmethod
    def of_value(cls, error: FieldValueError) -> "Finding":
        clause = str(error)
        return cls(f"{clause[0].upper()}{clause[1:]}.", error.element, error.field)

    @property
    def span(self) -> Span:
        return self.file_span or self.element.span(self.field, self.part)

    @property
    def shown_part(self) -> Span | None:
        """The characters at fault in the field as a form shows it."""
        value = self.element.value(self.field) if self.field else None
        return value.unwrapped_span(self.span) if value else None


class FindingKind(Enum):
    """What the analysis could not work out. Validation has a rule for each."""

    EVENT_TYPE = auto()
    EVENT_PART = auto()
    PARAMETER = auto()
    CALENDAR = auto()
    REFERENCE = auto()
    EXPRESSION_SYNTAX = auto()
    EXPRESSION_NAME = auto()
    EXPRESSION_TYPE = auto()


class AlreadyReportedError(Exception):
    """An expression leans on an element that has a problem of its own. One mistake should give one problem."""
