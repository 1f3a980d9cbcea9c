"""Accessors connect the editors of a form to the fields that they read and write."""

from contextlib import suppress
from dataclasses import dataclass

from bamstudio.analysis.working_time import calendar_of_parameter
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.edits.field_changes import change_field
from bamstudio.editing.edits.outbound_assignments import assign, assignment_to
from bamstudio.editing.edits.typed_durations import as_shown, as_written
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.expressions import lexical
from bamstudio.expressions.calendars import Calendar
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds, fields
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field, FieldKind
from bamstudio.sentences.durations import exact_duration, parse_typed_duration
from bamstudio.ui.kit.duration_text import editable_duration


@dataclass(frozen=True)
class FieldAccessor:
    """A field accessor locates one field of one element, formats its value, and plans edits to it."""

    place: Place
    field: Field

    @property
    def label(self) -> str:
        return self.field.label

    @property
    def help(self) -> str:
        return self.field.help

    def element(self, snapshot: ProjectSnapshot) -> Element | None:
        return snapshot.element(self.place)

    def shown(self, written: str, snapshot: ProjectSnapshot) -> str:
        """Return the text that the editor shows for a value as it is written in the document."""
        element = self.element(snapshot)
        if self.field.kind is FieldKind.EXPRESSION and element and snapshot.project:
            return as_shown(written, element, self.field, snapshot.project.analysis)
        return written

    def edit(self, text: str, snapshot: ProjectSnapshot) -> Edit:
        """Plan the edit that gives the field this text."""
        return change_field(snapshot, snapshot.require(self.place), self.field, text)


@dataclass(frozen=True)
class DurationAccessor(FieldAccessor):
    """This accessor shows and accepts a duration as `2 h`, while the document holds `PT2H`.

    A parameter that stands for working time is shown and typed in working days and hours.
    """

    @property
    def help(self) -> str:
        if self.field is connectivity_kinds.GROUP_WITHIN:
            return self.field.help
        return "A duration, as in 2 h 30 min or PT2H30M."

    def shown(self, written: str, snapshot: ProjectSnapshot) -> str:
        with suppress(EvaluationError):
            duration, calendar = lexical.parse(Type.DURATION, written), self._calendar(snapshot)
            return exact_duration(duration, calendar) if calendar else editable_duration(duration)
        return written

    def edit(self, text: str, snapshot: ProjectSnapshot) -> Edit:
        if text.strip() and not text.lstrip().startswith("P"):
            with suppress(InputError):  # Validation then says what is wrong with the text.
                text = lexical.to_output(parse_typed_duration(text, self._calendar(snapshot)))
        return super().edit(text, snapshot)

    def _calendar(self, snapshot: ProjectSnapshot) -> Calendar | None:
        element = self.element(snapshot) if self.field is fields.PARAMETER_VALUE else None
        return calendar_of_parameter(element, snapshot.project.analysis) if element and snapshot.project else None


@dataclass(frozen=True)
class AssignmentAccessor(FieldAccessor):
    """This accessor edits the value that an outbound map assigns to one field of its event.

    Its place is that of the map, because the assignment exists only while it has a value.
    """

    field_path: str

    @property
    def label(self) -> str:
        return self.field_path

    def element(self, snapshot: ProjectSnapshot) -> Element | None:
        emission = snapshot.element(self.place)
        return emission and assignment_to(emission, self.field_path)

    def edit(self, text: str, snapshot: ProjectSnapshot) -> Edit:
        emission = snapshot.require(self.place)
        text = as_written(text, emission, self.field, snapshot.project.analysis) if snapshot.project else text
        return assign(emission, self.field_path, text)
