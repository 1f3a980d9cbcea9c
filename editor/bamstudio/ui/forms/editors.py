"""One editor for each kind of field."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QIcon, QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit

from bamstudio.analysis.names import legal_targets
from bamstudio.document.text import Span
from bamstudio.expressions.types import VALUE_TYPES
from bamstudio.model.elements import FIXED_TYPES, Element
from bamstudio.model.metamodel import FieldKind
from bamstudio.ui import icons, widgets
from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.forms.slots import Slot
from bamstudio.ui.session import Session
from bamstudio.ui.text.growing_edit import ExpressionEdit, GrowingEdit
from bamstudio.ui.text.tokens import Mark
from bamstudio.ui.theme import code_font
from bamstudio.validation.problems import Problem


class TextEditor(Editor):
    def __init__(self, session: Session, slot: Slot, control: QLineEdit | GrowingEdit | None = None) -> None:
        self.input = control or QLineEdit(maxLength=2**30)
        super().__init__(session, slot, self.input, slot.field.help)
        self.input.setPlaceholderText(slot.field.hint)
        self.input.textEdited.connect(self.type)
        widgets.UndoPassesOn(self.input)

    def show_value(self, element: Element | None) -> None:
        value = element and element.value(self.slot.field)
        text = value.unwrapped if value else ""
        if text != self.input.text() and not self.is_being_typed_in:
            self.input.setText(text)

    def select(self, part: Span) -> None:
        if isinstance(self.input, GrowingEdit):
            self.input.select(part)
        else:
            self.input.selectAll()


class IdentifierEditor(TextEditor):
    def __init__(self, session: Session, slot: Slot) -> None:
        super().__init__(session, slot)
        self.input.setFont(code_font())


class WholeNumberEditor(TextEditor):
    def __init__(self, session: Session, slot: Slot) -> None:
        control = QLineEdit()
        control.setMaximumWidth(64)
        control.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,7}"), control))
        super().__init__(session, slot, control)
        control.setPlaceholderText("0")


class ProseEditor(TextEditor):
    def __init__(self, session: Session, slot: Slot) -> None:
        super().__init__(session, slot, GrowingEdit())


class ExpressionEditor(TextEditor):
    def __init__(self, session: Session, slot: Slot) -> None:
        self.expression = ExpressionEdit()
        super().__init__(session, slot, self.expression)

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        super().refresh(element, problems)
        located = ((problem.finding and problem.finding.shown_part, problem.severity) for problem in problems)
        self.expression.underline(Mark(*part, severity, is_underline=True) for part, severity in located if part)


class FlagEditor(Editor):
    def __init__(self, session: Session, slot: Slot) -> None:
        self.box = QCheckBox(slot.label)
        super().__init__(session, slot, self.box, slot.field.help)
        self.box.clicked.connect(lambda is_on: self.choose("true" if is_on else ""))

    def show_value(self, element: Element | None) -> None:
        self.box.setChecked(bool(element and element.flag(self.slot.field)))


class ChoiceEditor(Editor):
    def __init__(self, session: Session, slot: Slot) -> None:
        self.picker = widgets.Picker(slot.label)
        self.picker.setPlaceholderText("Choose…")
        super().__init__(session, slot, self.picker, slot.field.help)
        self.picker.activated.connect(self._pick)
        self._present = ""

    def show_value(self, element: Element | None) -> None:
        if element:
            wordings, self._present = self.wordings(element), self.present(element)
            if self._present and self._present not in wordings:
                wordings[self._present] = f"{self._present} (not valid)"
            self.picker.offer(wordings, self._present, self.pictures(element))

    def wordings(self, element: Element) -> dict[str, str]:
        return dict(self.slot.field.choices)

    def pictures(self, element: Element) -> dict[str, QIcon]:
        return {}

    def present(self, element: Element) -> str:
        return element.get(self.slot.field) or next(iter(self.slot.field.choices), "")

    def _pick(self) -> None:
        if self.picker.currentData() != self._present:
            self.choose(self.picker.currentData())


class ValueTypeEditor(ChoiceEditor):
    def wordings(self, element: Element) -> dict[str, str]:
        types = [FIXED_TYPES[element.kind]] if element.kind in FIXED_TYPES else VALUE_TYPES
        return {type_.value: type_.value for type_ in types}

    def present(self, element: Element) -> str:
        return str(element.declared_type or element.get(self.slot.field))


class EventTypeEditor(ChoiceEditor):
    def wordings(self, element: Element) -> dict[str, str]:
        project, own = self.session.study.project, element.get(self.slot.field)
        assert project
        is_accepted = own and element in project.analysis.shapes
        return {name: name for name in sorted({*project.catalog.definitions, *([own] if is_accepted else [])})}


class ReferenceEditor(ChoiceEditor):
    def wordings(self, element: Element) -> dict[str, str]:
        wordings = {} if self.slot.field.is_required else {"": self.slot.field.hint}
        for path, target in legal_targets(element, self.slot.field).items():
            is_near = target.context is element.context or target.context is None
            wordings[path] = (
                target.name if is_near or not target.context else f"{target.name} (in {target.context.name})"
            )
        return wordings

    def pictures(self, element: Element) -> dict[str, QIcon]:
        return {path: icons.of_element(target) for path, target in legal_targets(element, self.slot.field).items()}

    def present(self, element: Element) -> str:
        project = self.session.study.project
        target = project and project.analysis.targets.get(element)
        paths = (path for path, each in legal_targets(element, self.slot.field).items() if each is target)
        return next(paths, element.get(self.slot.field))


EDITORS: dict[FieldKind, Callable[[Session, Slot], Editor]] = {
    FieldKind.TEXT: TextEditor,
    FieldKind.IDENTIFIER: IdentifierEditor,
    FieldKind.PROSE: ProseEditor,
    FieldKind.FLAG: FlagEditor,
    FieldKind.WHOLE_NUMBER: WholeNumberEditor,
    FieldKind.CHOICE: ChoiceEditor,
    FieldKind.VALUE_TYPE: ValueTypeEditor,
    FieldKind.EVENT_TYPE: EventTypeEditor,
    FieldKind.REFERENCE: ReferenceEditor,
    FieldKind.EXPRESSION: ExpressionEditor,
}
