"""This module holds the editors of the country and the region whose public holidays a calendar has."""

from contextlib import suppress
from functools import partial

from bamstudio.editing.edit import Edit
from bamstudio.editing.edits.field_values import set_field
from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.expressions.errors import EvaluationError
from bamstudio.model import fields
from bamstudio.model.elements import Element
from bamstudio.model.public_holidays import countries, country_code, regions
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session


class PlaceEditor(Editor):
    """This editor lists countries, or the regions of the chosen country, by name. It writes their codes."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        self.picker = Picker(accessor.label)
        self.picker.setPlaceholderText("Choose…")
        super().__init__(session, accessor, self.picker)
        self.picker.activated.connect(lambda: self.session.perform(partial(self._plan, self.picker.currentData())))

    def show_value(self, element: Element | None) -> None:
        if element is None or self.picker.view().isVisible():
            return
        names, written = self._names(element), element.get(self.slot.field).strip()
        current = next((code for code in names if code.casefold() == written.casefold()), written)
        unknown = {current: current} if current and current not in names else {}
        self.picker.offer(names | unknown, current)

    def _names(self, element: Element) -> dict[str, str]:
        if self.slot.field is fields.COUNTRY:
            return countries()
        names = {"": fields.REGION.hint}
        with suppress(EvaluationError):  # Validation reports a country that is unknown.
            names |= regions(country_code(element.get(fields.COUNTRY).strip()))
        return names

    def _plan(self, code: str, snapshot: ProjectSnapshot) -> Edit:
        element, field = snapshot.require(self.slot.place), self.slot.field
        edit = set_field(element, field, code)
        if field is fields.COUNTRY and code.casefold() != element.get(field).strip().casefold():
            edit.merge(set_field(element, fields.REGION, ""))  # The new country may use its code for another region.
        return edit
