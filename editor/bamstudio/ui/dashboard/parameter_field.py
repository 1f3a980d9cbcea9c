"""This module lets the user change the model's parameters at the foot of the dashboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from bamstudio.editing.edit import Place
from bamstudio.editing.edits.parameter_values import type_parameter
from bamstudio.errors import InputError
from bamstudio.model import fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project
from bamstudio.sentences.parameters import parameter_name, parameter_text
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.session import Session


class ParameterField(QWidget):
    """This row has a list of the model's parameters, and a field in which Enter changes the chosen one."""

    def __init__(self, session: Session, go_to: Callable[[Place], None]) -> None:
        super().__init__()
        self._session = session
        self._project: Project | None = None
        self._parameters: dict[str, Element] = {}
        self.picker = Picker("Parameter", characters=24)
        self.picker.activated.connect(self._choose)
        self.field, self.error = QLineEdit(), ElidedLabel("error-text")
        self.field.setAccessibleName("Value of the parameter")
        self.field.setToolTip(widgets.tooltip("Type another value and press Enter, to see what it changes."))
        self.field.setFixedWidth(150)
        self.field.editingFinished.connect(self._apply)
        self.field.textEdited.connect(lambda: self.error.setText(""))
        form = widgets.icon_button("pencil-outline", "Open its form", lambda: go_to(self._place))
        self._parts = widgets.panel(widgets.row(widgets.label("What if"), self.picker, self.field, form))
        layout = widgets.row(self._parts, self.error)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_project(self, project: Project | None) -> None:
        """List a project's parameters, with those that rules read first. One that has just been added is chosen."""
        if project is self._project:
            return
        parameters = project.model.root.of_kind(kinds.PARAMETER) if project else []
        rules = project.model.of_kind(*rule_kinds.RULES) if project else []
        read = " ".join(text for rule in rules for text in rule.texts.values())
        earlier, self._project = self._parameters, project
        self._parameters = {own.id: own for own in sorted(parameters, key=lambda own: own.id not in read)}
        chosen = next((id_ for id_ in self._parameters if id_ not in earlier), self.picker.currentData())
        self.picker.offer({id_: parameter_name(own) for id_, own in self._parameters.items()}, chosen)
        self._parts.setVisible(bool(parameters))
        if not self.field.isModified():
            self._show_value()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._show_value()
        else:
            super().keyPressEvent(event)

    @property
    def _place(self) -> Place:
        return Place.of(self._parameters[self.picker.currentData()], fields.PARAMETER_VALUE)

    def _choose(self) -> None:
        self._show_value()
        self.field.setFocus()
        self.field.selectAll()

    def _show_value(self) -> None:
        parameter = self._parameters.get(self.picker.currentData())
        self.field.setText(parameter_text(parameter, self._project.analysis) if parameter and self._project else "")
        self.error.setText("")

    def _apply(self) -> None:
        if not (self.field.isModified() and self._session.current):
            return
        plan = partial(type_parameter, parameter_id=self.picker.currentData(), text=self.field.text())
        try:
            self._session.begin(plan, self._session.place)
        except InputError as error:
            self.error.setText(error.message)
            return
        self.field.setModified(False)
        self._session.refresh()
        self.field.selectAll()
