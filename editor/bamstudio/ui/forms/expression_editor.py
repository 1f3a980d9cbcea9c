"""This module defines the editor of expression fields."""

from collections.abc import Sequence

from bamstudio.editing.assist.calls import signature_at
from bamstudio.editing.assist.expressions import assist_expression
from bamstudio.editing.assist.suggestions import Assistance
from bamstudio.model.elements import Element
from bamstudio.ui.forms.accessors import FieldAccessor
from bamstudio.ui.forms.text_editors import TextEditor
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session
from bamstudio.ui.text.assist_popup import AssistPopup
from bamstudio.ui.text.growing_edit import ExpressionEdit
from bamstudio.ui.text.tokens import Mark
from bamstudio.validation.problems import Problem

_TYPE_WIDTH = 56


class ExpressionEditor(TextEditor):
    """This editor adds content assist, the result's type, the live value and function signatures to an expression."""

    def __init__(self, session: Session, accessor: FieldAccessor) -> None:
        self.expression = ExpressionEdit()
        super().__init__(session, accessor, self.expression)
        self.result_type = widgets.label(role="help")
        self.result_type.setFixedWidth(_TYPE_WIDTH)
        self.result_type.setToolTip("The type of the result")
        self.line.addWidget(self.result_type)
        self.live_value = widgets.label(role="muted", wraps=True)
        self.live_value.hide()
        self._expression_text = ""
        self.lines.insertWidget(1, self.live_value)
        session.probed.connect(self._show_live_value)
        self.assist = AssistPopup(
            self.expression, self._assistance, lambda typed: typed.isalpha() or typed in ("/", "_")
        )
        self.expression.cursorPositionChanged.connect(self._show_help)
        self.expression.textEdited.connect(self._show_help)
        self.expression.definition_asked.connect(self.go_to_definition)

    @property
    def offset(self) -> int | None:
        element = self.slot.element(self.session.snapshot)
        value = element.value(self.slot.field) if element else None
        return value.offset_of_unwrapped(len(self.expression.before_cursor)) if value else None

    def refresh(self, element: Element | None, problems: Sequence[Problem]) -> None:
        super().refresh(element, problems)
        located = ((problem.finding and problem.finding.shown_part, problem.severity) for problem in problems)
        value = element.value(self.slot.field) if element else None
        # Where a duration stands in words, the file's offsets do not fit the text on show.
        marks = located if value and value.unwrapped.splitlines() == self.expression.text().splitlines() else ()
        self.expression.underline(Mark(*part, severity, is_underline=True) for part, severity in marks if part)
        project = self.session.snapshot.project
        term = project.analysis.term(element, self.slot.field) if project and element else None
        self.result_type.setText(term.type.split()[0] if term else "")
        self._expression_text = element.get(self.slot.field) if element else ""
        self._show_live_value()

    def end_typing(self) -> None:
        super().end_typing()
        self._show_help()

    def _assistance(self) -> Assistance:
        snapshot = self.session.snapshot
        holder = snapshot.element(self.slot.place)
        if snapshot.project is None or holder is None:
            return Assistance("", [])
        return assist_expression(snapshot.project.analysis, holder, self.slot.field, self.expression.before_cursor)

    def _show_live_value(self) -> None:
        self.live_value.setText(self.session.live_values.get(self._expression_text, ""))
        self.live_value.setVisible(bool(self.live_value.text()))

    def _show_help(self) -> None:
        signature = ""
        if self.expression.hasFocus():
            element = self.slot.element(self.session.snapshot)
            signature = signature_at(self.expression.before_cursor, element and element.root)
        self.help.setText(signature or self.slot.field.help)
        self.help.setVisible(bool(self.help.text()))
