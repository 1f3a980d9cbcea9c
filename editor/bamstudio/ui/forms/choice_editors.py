"""This module holds the editors of fields that are picked from a list or ticked."""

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
"""These are the keys of entries that run a command instead of giving the field a value."""


class FlagEditor(Editor):
    """This editor shows a true-or-false field as a check box."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        self.box = QCheckBox(accessor.label)
        super().__init__(session, accessor, self.box)
        self.box.setFixedWidth(max(150, self.box.sizeHint().width()))
        self.box.clicked.connect(lambda is_on: self.choose("true" if is_on else ""))

    def show_value(self, element: Element | None) -> None:
        self.box.setChecked(bool(element and element.flag(self.slot.field)))


class WeekdaysEditor(Editor):
    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        self.days = WeekdayPicker()
        super().__init__(session, accessor, self.days)
        self.days.changed.connect(self.choose)

    def show_value(self, element: Element | None) -> None:
        self.days.show_days(element.get(self.slot.field) if element else "")


class ChoiceEditor(Editor):
    """This editor shows a field as a drop-down list of its possible values."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        self.picker = Picker(accessor.label)
        self.picker.setPlaceholderText("Choose…")
        super().__init__(session, accessor, self.picker)
        self.picker.activated.connect(self._pick)
        self.picker.opening.connect(self._list_all_choices)
        self._current = ""

    def show_value(self, element: Element | None) -> None:
        """Show only the current choice. The others are listed on opening, because a large model has thousands."""
        if element is None:
            return
        field, project = self.slot.field, self.session.snapshot.project
        target = project.analysis.target(element, field) if project and field.kind is FieldKind.REFERENCE else None
        value_type = element.declared_type if field.kind is FieldKind.VALUE_TYPE else None
        self._current = str(value_type or element.get(field) or next(iter(field.choices), ""))
        label = target.name if target else field.choices.get(self._current) or self._current or field.hint
        if field is fields.EVENT_TYPE and not label and (root := element.get(fields.ROOT_ELEMENT)):
            label = f"{root} (XML)"
        pictures = {self._current: icons.of_element(target)} if target else {}
        if not self.picker.view().isVisible():
            self.picker.offer({self._current: label} if label else {}, self._current, pictures)

    def _list_all_choices(self) -> None:
        snapshot, field = self.session.snapshot, self.slot.field
        element = self.slot.element(snapshot)
        if element is None or snapshot.project is None:
            return
        choices = list(choices_for(snapshot, element, field))
        if target := snapshot.project.analysis.target(element, field):
            self._current = next((choice.text for choice in choices if choice.element is target), self._current)
        labels = ({"": field.hint} if field.hint else {}) | {choice.text: choice.detail for choice in choices}
        pictures = {choice.text: icons.of_element(choice.element) for choice in choices if choice.element}
        if self._current:
            labels.setdefault(self._current, self._current)
        if field is fields.EVENT_TYPE:
            roots = (
                schema_names(snapshot.project.catalog, element, of_types_too=False)
                if element.kind is kinds.INBOUND
                else []
            )
            labels |= {_XML + name: f"{name} (XML)" for name in roots}
            labels[_NEW_TYPE], pictures[_NEW_TYPE] = "Define a new event type", icons.icon("plus")
        self.picker.offer(labels or {"": "There is nothing to choose yet"}, self._current, pictures)

    def _pick(self) -> None:
        chosen = self.picker.currentData()
        if chosen == _NEW_TYPE:
            self.session.event_type_wanted.emit()
        elif chosen and chosen.startswith(_XML):
            self.session.perform(partial(take_xml, place=self.slot.place, root_element=chosen.removeprefix(_XML)))
        elif chosen != self._current:
            self.choose(chosen)
