"""The editors of fields that are picked from a list or ticked."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from bamstudio.editing.assist.choices import choices_for, schema_names
from bamstudio.editing.edits.event_definitions import take_xml
from bamstudio.model import fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import FieldKind
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.weekday_picker import WeekdayPicker
from bamstudio.ui.session import Session

_NEW_TYPE, _XML = "\0new", "\0xml"
"""Entries that are no value of the field."""


class FlagEditor(Editor):
    def __init__(self, session: Session, slot: FieldAccessor) -> None:
        self.box = QCheckBox(slot.label)
        super().__init__(session, slot, self.box)
        self.box.setFixedWidth(150)
        self.box.clicked.connect(lambda is_on: self.choose("true" if is_on else ""))

    def show_value(self, element: Element | None) -> None:
        self.box.setChecked(bool(element and element.flag(self.slot.field)))


class WeekdaysEditor(Editor):
    def __init__(self, session: Session, slot: FieldAccessor) -> None:
        self.days = WeekdayPicker()
        super().__init__(session, slot, self.days)
        self.days.changed.connect(self.choose)

    def show_value(self, element: Element | None) -> None:
        self.days.show_days(element.get(self.slot.field) if element else "")


class ChoiceEditor(Editor):
    def __init__(self, session: Session, slot: FieldAccessor) -> None:
        self.picker = Picker(slot.label)
        self.picker.setPlaceholderText("Choose…")
        super().__init__(session, slot, self.picker)
        self.picker.activated.connect(self._pick)
        self.picker.opening.connect(self._offer_all)
        self._present = ""

    def show_value(self, element: Element | None) -> None:
        """It lists only the present choice until it is opened, because a large model has thousands."""
        if element is None:
            return
        field, project = self.slot.field, self.session.snapshot.project
        target = project.analysis.target(element, field) if project and field.kind is FieldKind.REFERENCE else None
        value_type = element.declared_type if field.kind is FieldKind.VALUE_TYPE else None
        self._present = str(value_type or element.get(field) or next(iter(field.choices), ""))
        wording = target.name if target else field.choices.get(self._present) or self._present or field.hint
        if field is fields.EVENT_TYPE and not wording and (root := element.get(fields.ROOT_ELEMENT)):
            wording = f"{root} (XML)"
        pictures = {self._present: icons.of_element(target)} if target else {}
        if not self.picker.view().isVisible():
            self.picker.offer({self._present: wording} if wording else {}, self._present, pictures)

    def _offer_all(self) -> None:
        snapshot, field = self.session.snapshot, self.slot.field
        element = self.slot.element(snapshot)
        if element is None or snapshot.project is None:
            return
        choices = list(choices_for(snapshot, element, field))
        if target := snapshot.project.analysis.target(element, field):
            self._present = next((each.text for each in choices if each.element is target), self._present)
        wordings = ({"": field.hint} if field.hint else {}) | {each.text: each.detail for each in choices}
        pictures = {each.text: icons.of_element(each.element) for each in choices if each.element}
        if self._present:
            wordings.setdefault(self._present, self._present)
        if field is fields.EVENT_TYPE:
            roots = (
                schema_names(snapshot.project.catalog, element, of_types_too=False)
                if element.kind is kinds.INBOUND
                else []
            )
            wordings |= {_XML + name: f"{name} (XML)" for name in roots}
            wordings[_NEW_TYPE], pictures[_NEW_TYPE] = "Define a new event type", icons.icon("plus")
        self.picker.offer(wordings or {"": "There is nothing to choose yet"}, self._present, pictures)

    def _pick(self) -> None:
        chosen = self.picker.currentData()
        if chosen == _NEW_TYPE:
            self.session.event_type_wanted.emit()
        elif chosen and chosen.startswith(_XML):
            self.session.perform(partial(take_xml, place=self.slot.place, root_element=chosen.removeprefix(_XML)))
        elif chosen != self._present:
            self.choose(chosen)
