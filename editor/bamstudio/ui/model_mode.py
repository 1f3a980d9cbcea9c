"""The Model mode: the navigator beside three views of one document, above its problems."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from bamstudio.ui import widgets
from bamstudio.ui.banner import Banner
from bamstudio.ui.breadcrumb import Breadcrumb
from bamstudio.ui.flow.tab import FlowTab
from bamstudio.ui.forms.view import FormView
from bamstudio.ui.navigator.tree import Navigator
from bamstudio.ui.problems_view import ProblemsView
from bamstudio.ui.session import Session
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.validation.problems import Problem, Severity

_PROBLEMS_HEIGHT = 130


class ModelMode(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.navigator = Navigator(session)
        self.form = FormView(session)
        self.source = SourceEditor(session)
        self.flow = FlowTab(session)
        self.problems = ProblemsView(session)
        self.notice = Banner()
        self.tabs = QTabWidget()
        for view, title in ((self.form, "Form"), (self.source, "XML"), (self.flow, "Monitoring Flow")):
            self.tabs.addTab(view, title)
        self.tabs.setCornerWidget(Breadcrumb(session))
        self.lower_tabs = QTabWidget()
        self.lower_tabs.addTab(self.problems, "Problems")

        centre = widgets.panel(widgets.column(self.notice, self.tabs, spacing=0))
        self._rows = widgets.splitter(Qt.Orientation.Vertical, {centre: 500, self.lower_tabs: _PROBLEMS_HEIGHT}, 0)
        self._columns = widgets.splitter(Qt.Orientation.Horizontal, {self.navigator: 290, self._rows: 900}, 1)
        self.setLayout(widgets.column(self._columns))
        session.studied.connect(self._show_state)
        session.selected.connect(self._show_state)
        session.revealed.connect(self._reveal)
        self.flow.opened.connect(lambda: self.tabs.setCurrentWidget(self.form))
        self.tabs.currentChanged.connect(self._show_state)

    def show_problems(self) -> None:
        if not self._rows.sizes()[1]:
            self._rows.setSizes([self.height() - _PROBLEMS_HEIGHT, _PROBLEMS_HEIGHT])
        self.lower_tabs.setCurrentWidget(self.problems)
        self.problems.setFocus()

    def _show_state(self) -> None:
        if self._session.current is None:
            return
        study, file = self._session.study, self._session.place.file
        self.lower_tabs.setTabText(0, f"Problems ({len(study.problems):,})" if study.problems else "Problems")
        has_outline = file in study.outlines
        if not has_outline:
            self.tabs.setCurrentWidget(self.source)
        for view in (self.form, self.flow):
            self.tabs.setTabEnabled(self.tabs.indexOf(view), has_outline)
        if file in study.broken and self.tabs.currentWidget() is not self.source:
            problem = next(problem for problem in study.problems if problem.file == file)
            message = f"The XML is broken at line {problem.line}, so this is its last good state, read-only."
            self.notice.tell(message, Severity.WARNING, {"Show the line": partial(self._session.reveal, problem)})
        else:
            self.notice.hide()

    def _reveal(self, problem: Problem) -> None:
        has_field = problem.finding is not None and problem.finding.file_span is None
        if has_field and self.tabs.currentWidget() is not self.source:
            self.tabs.setCurrentWidget(self.form)
            self.form.reveal(problem)
        else:
            self.tabs.setCurrentWidget(self.source)
            self.source.reveal(problem)
