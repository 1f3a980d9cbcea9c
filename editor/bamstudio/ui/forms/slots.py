"""What one editor of a form reads and writes."""

from dataclasses import dataclass

from bamstudio.editing.assignments import assign, assignment_to
from bamstudio.editing.edit import Edit, Place
from bamstudio.editing.renaming import change_field
from bamstudio.editing.study import Study
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Field


@dataclass(frozen=True)
class Slot:
    place: Place
    field: Field

    @property
    def label(self) -> str:
        return self.field.label

    def element(self, study: Study) -> Element | None:
        return study.element(self.place)

    def edit(self, text: str, study: Study) -> Edit:
        return change_field(study, study.require(self.place), self.field, text)


@dataclass(frozen=True)
class AssignmentSlot(Slot):
    """Its place is that of an outbound map, which has an assignment for the event's field only while it has a value."""

    field_path: str

    @property
    def label(self) -> str:
        return self.field_path

    def element(self, study: Study) -> Element | None:
        emission = study.element(self.place)
        return emission and assignment_to(emission, self.field_path)

    def edit(self, text: str, study: Study) -> Edit:
        return assign(study.require(self.place), self.field_path, text)
