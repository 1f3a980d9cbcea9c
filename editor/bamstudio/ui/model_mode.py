"""The Model mode: the navigator beside three views of one document, above its problems."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from bamstudio.ui.breadcrumb import Breadcrumb
from bamstudio.ui.flow.tab import FlowTab
from bamstudio.ui.forms.view import FormView
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.navigator.tree import Navigator
from bamstudio.ui.problems_view import ProblemsView
from bamstudio.ui.session import Session
from bamstudio.ui.text.find_bar import FindBar
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.ui.usages_view import UsagesView
from bamstudio.validation.problems import Problem, Severity

_LOWER_HEIGHT = 130


class ModelMode(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the navigator")
        self.navigator = Navigator(session)
        self.form = FormView(session)
        self.source = SourceEditor(session)
        self.find_bar = FindBar(session, self.source)
        self.text_page = widgets.panel(widgets.column(self.find_bar, self.source, spacing=0))
        self.text_page.setFocusProxy(self.source)
        self.flow = FlowTab(session)
        self.problems = ProblemsView(session)
        self.usages = UsagesView(session)
        self.notice = Banner()
        self.tabs, self.lower_tabs = QTabWidget(), QTabWidget()
        for view, title in ((self.form, "Form"), (self.text_page, "XML"), (self.flow, "Monitoring Flow")):
            self.tabs.addTab(view, title)
        self.tabs.setCornerWidget(Breadcrumb(session))
        self.lower_tabs.addTab(self.problems, "Problems")
        self.lower_tabs.addTab(self.usages, "Usages")
        self.lower_tabs.setCornerWidget(widgets.icon_button("chevron-down", "Hide this pane", self.toggle_lower_pane))
        self._displaced: QWidget | None = None
        """The tab that the user had chosen before going to a file that lacks it."""

        left = widgets.panel(
            widgets.column(widgets.row(self.filter, margins=(6, 4, 6, 4)), self.navigator, spacing=0), "page"
        )
        centre = widgets.panel(widgets.column(self.notice, self.tabs, spacing=0))
        self._rows = widgets.splitter(
            "problems", Qt.Orientation.Vertical, {centre: 500, self.lower_tabs: _LOWER_HEIGHT}, 0
        )
        columns = widgets.splitter("navigator", Qt.Orientation.Horizontal, {left: 290, self._rows: 900}, 1)
        self.setLayout(widgets.column(columns))
        session.studied.connect(self._show_state)
        session.selected.connect(self._show_state)
        session.revealed.connect(self._reveal)
        self.filter.textChanged.connect(self.navigator.filter_by)
        self.filter.returnPressed.connect(self.navigator.go_to_first_match)
        self.navigator.itemActivated.connect(lambda: self.show_tab(self.tabs.currentIndex()))
        self.flow.opened.connect(self.show_form)
        self.tabs.currentChanged.connect(self._show_notice)
        self.tabs.tabBarClicked.connect(self._forget_displaced)

    @property
    def is_lower_pane_open(self) -> bool:
        return bool(self._rows.sizes()[1]) or not any(self._rows.sizes())

    def toggle_lower_pane(self) -> None:
        height = 0 if self.is_lower_pane_open else _LOWER_HEIGHT
        self._rows.setSizes([self._rows.height() - height, height])
        self._rows.setProperty("was moved", True)

    def show_problems(self) -> None:
        self._show_lower(self.problems)

    def show_usages(self) -> None:
        self._show_lower(self.usages)
        self.usages.follow()

    def show_tab(self, position: int) -> None:
        if self.tabs.isTabEnabled(position) and (view := self.tabs.widget(position)):
            self._forget_displaced()
            self.tabs.setCurrentWidget(view)
            view.setFocus()

    def show_form(self) -> None:
        self._displaced = self.form if self._displaced else None
        if self.tabs.isTabEnabled(0):
            self.tabs.setCurrentWidget(self.form)

    def open_find(self) -> None:
        self.tabs.setCurrentWidget(self.text_page)
        self.find_bar.open()

    def go_to_definition(self) -> None:
        (self.source if self.source.isVisible() else self.form).go_to_definition()

    def _forget_displaced(self) -> None:
        self._displaced = None

    def _show_lower(self, view: QWidget) -> None:
        if not self.is_lower_pane_open:
            self.toggle_lower_pane()
        self.lower_tabs.setCurrentWidget(view)
        view.setFocus()

    def _show_state(self) -> None:
        if self._session.current is None:
            return
        study, file = self._session.study, self._session.place.file
        self.lower_tabs.setTabText(0, f"Problems ({len(study.problems):,})" if study.problems else "Problems")
        self.tabs.setTabText(1, "Text" if file.suffix.lower() in (".yaml", ".json") else "XML")
        has_form = file in study.outlines
        possible: dict[QWidget | None, bool] = {
            self.form: has_form,
            self.text_page: True,
            self.flow: has_form and file == study.path,
        }
        wanted = self._displaced or self.tabs.currentWidget()
        # Mending a file that never had a form must not pull the user out of its text.
        self._displaced = None if possible[wanted] or file in study.broken else wanted
        shown = next(view for view in (wanted, self.form, self.text_page) if view and possible[view])
        self.tabs.setTabEnabled(self.tabs.indexOf(shown), True)
        self.tabs.setCurrentWidget(shown)
        for position, is_possible in enumerate(possible.values()):
            self.tabs.setTabEnabled(position, is_possible)
        self._show_notice()

    def _show_notice(self) -> None:
        if self._session.current is None:
            return
        study, file = self._session.study, self._session.place.file
        problem = next((problem for problem in study.problems if problem.file == file), None)
        if problem and file in study.broken and self.tabs.currentWidget() is not self.text_page:
            message = f"The XML is broken at line {problem.line}, so this is its last good state, read-only."
            self.notice.tell(message, Severity.WARNING, {"Show the line": partial(self._session.reveal, problem)})
        else:
            self.notice.hide()

    def _reveal(self, problem: Problem) -> None:
        has_field = problem.finding is not None and problem.finding.file_span is None
        if has_field and self.tabs.currentWidget() is not self.text_page:
            self.tabs.setCurrentWidget(self.form)
            self.form.reveal(problem)
        else:
            self.tabs.setCurrentWidget(self.text_page)
            self.source.reveal(problem)
