"""The Form tab shows the form of the selected element."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.ui.forms.editor import Editor
from bamstudio.ui.forms.form import Form
from bamstudio.ui.forms.rules.sources import LogSources
from bamstudio.ui.forms.spec import spec_of
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import ScrollPage
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem

_MAX_WIDTH = 980


class FormView(ScrollPage):
    """This view follows the selection, and builds a new form only when the form's spec changes."""

    def __init__(self, session: Session, logs: LogSources, before: QWidget) -> None:
        """Create an empty view. `before` is the widget that precedes the form in Tab order."""
        super().__init__()
        self._before = before
        self._session, self.logs = session, logs
        self.form: Form | None = None
        self._is_fresh = False
        """This is true from when a form is built for another element until the selection has been followed."""
        session.analysed.connect(self._show)
        session.selected.connect(self._follow)

    def reveal(self, problem: Problem) -> None:
        """Focus the editor of the field that has the problem, and select the faulty text."""
        finding = problem.finding
        if self.form and finding and (editor := self.form.widget_at(finding.element, finding.field)):
            self._focus(editor)
            if isinstance(editor, Editor):
                editor.select(finding.shown_part)

    @property
    def focused(self) -> Editor | None:
        editors = list(self.form.editors.values()) if self.form else []
        editors += self.form.sentence.expressions.values() if self.form and self.form.sentence else ()
        return next((editor for editor in editors if editor.hasFocus()), None)

    def go_to_definition(self) -> None:
        if editor := self.focused:
            editor.go_to_definition()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _follow(self) -> None:
        self._show()
        is_fresh, self._is_fresh = self._is_fresh, False
        element, field = self._session.element, self._session.place.field
        is_inside_form = element and (field or element is not element.owner)
        if (
            self.isVisible()
            and self.form
            and element
            and is_inside_form
            and (editor := self.form.widget_at(element, field))
        ):
            if isinstance(editor, Editor) and (is_fresh or not editor.hasFocus() or field is element.kind.identifier):
                editor.select(None)
            self._focus(editor)

    def _show(self) -> None:
        element = self._session.element
        if element is None or not self.isVisible():
            return
        snapshot, old = self._session.snapshot, self.form
        spec = spec_of(element.owner, snapshot)
        if old and old.spec == spec:
            old.refresh(element.owner, snapshot)
            return
        form = self.form = Form(self._session, spec, self.logs)
        form.setMaximumWidth(_MAX_WIDTH)
        form.refresh(element.owner, snapshot)
        is_same_element = old is not None and old.spec.place == spec.place
        self._is_fresh = not is_same_element
        focused = [accessor for accessor, editor in old.editors.items() if editor.hasFocus()] if old else []
        scrolled = self.verticalScrollBar().value()
        page = widgets.row(form)
        page.addStretch()
        page.setStretch(0, 1)
        self.put(widgets.panel(page))
        widgets.put_in_tab_order(self._before, *form.tab_stops())
        self.setFocusProxy(next(iter(form.editors.values()), form.inputs))
        if old and is_same_element:
            if old.rare.is_open:
                form.rare.open()
            if focused and focused[0] in form.editors:
                form.editors[focused[0]].setFocus()
            QTimer.singleShot(0, form, lambda: self.verticalScrollBar().setValue(scrolled))

    def _focus(self, editor: QWidget) -> None:
        if self.form:
            if self.form.rare.isAncestorOf(editor):
                self.form.rare.open()
            editor.setFocus()
            QTimer.singleShot(0, editor, partial(self._scroll_to, editor))  # once it has been laid out

    def _scroll_to(self, editor: QWidget) -> None:
        if isinstance(editor, Editor) and editor.error_notes.isVisible():
            self.ensureWidgetVisible(editor.error_notes, 0, 8)
        self.ensureWidgetVisible(editor)
