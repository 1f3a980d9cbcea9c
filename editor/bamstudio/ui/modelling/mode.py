"""The Model mode puts the navigator beside three views of one document, with the problems below them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from bamstudio.model import kinds
from bamstudio.model.elements import Element
from bamstudio.ui.flow.canvas_tab import CanvasTab
from bamstudio.ui.forms.rules.sources import LogSources
from bamstudio.ui.forms.view import FormView
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.modelling.breadcrumb import Breadcrumb
from bamstudio.ui.navigator.tree import Navigator
from bamstudio.ui.panes.lower_pane import LowerPane
from bamstudio.ui.quick_fix_menu import distinct_fixes, show_offers
from bamstudio.ui.session import Session
from bamstudio.ui.text.find_bar import FindBar
from bamstudio.ui.text.source_editor import SourceEditor
from bamstudio.validation.problems import FailedTest, Problem, Severity

if TYPE_CHECKING:
    from bamstudio.ui.flow.view import FlowView

_LOWER_HEIGHT = 140
_ROOMY = QSize(1500, 720)
"""In a smaller mode, the navigator and the lower pane make way for the canvas until the user asks for them."""
_TEXT_TITLES = {".yaml": "YAML", ".json": "Text", ".py": "Python", ".xsl": "XSLT", ".xslt": "XSLT"}


class ModelMode(QWidget):
    """This widget lays out the views of the Model mode, and enables the tabs that suit the selected file."""

    def __init__(self, session: Session, logs: LogSources) -> None:
        super().__init__()
        self._session = session
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the navigator")
        self.navigator = Navigator(session)
        self.tabs = QTabWidget()
        self.form = FormView(session, logs, self.tabs.tabBar())
        self.source = SourceEditor(session)
        self.find_bar = FindBar(session, self.source)
        self.text_page = widgets.panel(widgets.column(self.find_bar, self.source, spacing=0))
        self.text_page.setFocusProxy(self.source)
        self.flow = CanvasTab(session, logs)
        self.side_form = self.flow.form
        self.below = LowerPane(session)
        self.notice = Banner()
        for view, title in ((self.form, "Form"), (self.text_page, "XML"), (self.flow, "Monitoring Flow")):
            self.tabs.addTab(view, title)
        self._views: dict[str, QWidget] = {"form": self.form, "text": self.text_page, "canvas": self.flow}
        """These are the tabs by the names that they have in the user's settings."""
        Breadcrumb(session, self.tabs)
        self._preferred_tab: QWidget | None = None
        """This is the tab that the user had chosen before going to a file that lacks it."""

        self._kept: dict[QWidget, bool] = {}
        """This says, for the panes that the user has shown or hidden beside the canvas, which it was."""

        left = self._left = widgets.panel(
            widgets.column(widgets.row(self.filter, margins=(6, 4, 6, 4)), self.navigator, spacing=0), "page"
        )
        centre = widgets.panel(widgets.column(self.notice, self.tabs, spacing=0))
        self._rows = Splitter("problems", Qt.Orientation.Vertical, {centre: 500, self.below: _LOWER_HEIGHT}, 0)
        columns = Splitter("navigator", Qt.Orientation.Horizontal, {left: 290, self._rows: 900}, 1)
        self.setLayout(widgets.column(columns))
        session.analysed.connect(self._show_state)
        session.selected.connect(self._show_state)
        session.revealed.connect(self._reveal)
        self.filter.textChanged.connect(self.navigator.filter_by)
        self.filter.returnPressed.connect(self.navigator.go_to_first_match)
        self.navigator.itemActivated.connect(lambda: self.show_view(self.tabs.currentWidget()))
        self.below.flow.opened.connect(self.show_form)
        self.flow.extend(self._show_comparisons)
        self.flow.navigator_toggled.connect(lambda: self._keep(self._left, self._left.isHidden()))
        self.navigator.event_type_dragged.connect(self._carry_event_type)
        self.tabs.currentChanged.connect(self._make_way)
        self.below.wanted.connect(self.open_lower_pane)
        self.tabs.currentChanged.connect(self._show_notice)
        self.tabs.tabBarClicked.connect(self._forget_preferred_tab)

    @property
    def is_lower_pane_open(self) -> bool:
        return not self.below.isHidden() and (bool(self._rows.sizes()[1]) or not any(self._rows.sizes()))

    @property
    def shown_form(self) -> FormView:
        """Return the form beside the canvas while that is the current tab, and else the Form tab."""
        return self.side_form if self.tabs.currentWidget() is self.flow else self.form

    @property
    def view_name(self) -> str:
        """Return the name of the tab that the user last chose."""
        chosen = self._preferred_tab or self.tabs.currentWidget()
        return next(name for name, view in self._views.items() if view is chosen)

    def prefer_view(self, name: str = "") -> None:
        """Show the tab with this name, or else the form, as soon as a file that has it is selected."""
        self._preferred_tab = self._views.get(name, self.form)
        self._show_state()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_way()

    def go_to_navigator(self, to_filter: bool = False) -> None:
        if self._left.isHidden():
            self._keep(self._left, True)
        (self.filter if to_filter else self.navigator).setFocus()

    def take_focus(self) -> None:
        (self.flow if self._left.isHidden() else self.navigator).setFocus()

    def open_lower_pane(self, is_open: bool) -> None:
        if is_open and self.below.isHidden():
            self._keep(self.below, True)
        if is_open != self.is_lower_pane_open:
            height = _LOWER_HEIGHT if is_open else 0
            self._rows.choose_sizes([self._rows.height() - height, height])

    def current_problems(self) -> list[Problem]:
        """Return the list's current problem if it has the focus, or else those of the field or element being edited."""
        if self.below.problems.hasFocus():
            return list(filter(None, [self.below.problems.current]))
        editor, element = self.shown_form.focused, self._session.element
        return list(editor.error_notes.problems if editor else ()) or (
            self._session.snapshot.problems_of(element.owner) if element else []
        )

    def show_fixes(self) -> None:
        self._session.catch_up()
        if self.below.problems.hasFocus() and isinstance(self.below.problems.current, FailedTest):
            self.below.problems.show_fixes()
            return
        fixes = distinct_fixes(self._session.snapshot, self.current_problems())
        near = self.focusWidget() or self
        corner = near.rect().bottomLeft() if near.height() < _LOWER_HEIGHT else near.rect().center()
        show_offers(self._session, fixes, self, near.mapToGlobal(corner))

    def show_view(self, view: QWidget) -> None:
        if self._is_enabled(view):
            self._forget_preferred_tab()
            self.tabs.setCurrentWidget(view)
            view.setFocus()

    def show_form(self) -> None:
        if self.flow.isVisible():
            self.flow.open_form()
            return
        self._preferred_tab = self.form if self._preferred_tab else None
        if self._is_enabled(self.form):
            self.tabs.setCurrentWidget(self.form)

    def open_find(self) -> None:
        self.tabs.setCurrentWidget(self.text_page)
        self.find_bar.open()

    def go_to_definition(self) -> None:
        (self.source if self.source.isVisible() else self.shown_form).go_to_definition()

    def _show_comparisons(self, view: "FlowView") -> None:
        from bamstudio.ui.flow.compare.comparing import Comparing

        Comparing(self.below, self.flow.extras, view)

    def _keep(self, pane: QWidget, is_shown: bool) -> None:
        self._kept[pane] = is_shown
        self._make_way()

    def _make_way(self) -> None:
        is_drawing = self.tabs.currentWidget() is self.flow
        fits = {self._left: self.width() >= _ROOMY.width(), self.below: self.height() >= _ROOMY.height()}
        for pane, has_room in fits.items():
            is_shown = not is_drawing or self._kept.get(pane, has_room)
            if not is_shown and pane.isAncestorOf(self.focusWidget() or self):
                self.flow.setFocus()
            pane.setVisible(is_shown)

    def _carry_event_type(self, definition: Element, on_screen: QPoint, is_released: bool) -> None:
        if self.flow.isVisible():
            tools = self.flow.tools
            if not tools.view.controls.gesture:
                self.flow.open_form(False)  # The press has opened the form of the type, which would be in the way.
                drop = partial(tools.adding.event_type, definition.id)
                tools.pick_up(icons.of_kind(kinds.INBOUND), definition.name, drop)
            tools.carry(on_screen, is_released)

    def _is_enabled(self, view: QWidget) -> bool:
        return self.tabs.isTabEnabled(self.tabs.indexOf(view))

    def _forget_preferred_tab(self) -> None:
        self._preferred_tab = None

    def _show_state(self) -> None:
        if self._session.current is None:
            return
        snapshot, file = self._session.snapshot, self._session.place.file
        self.tabs.setTabText(self.tabs.indexOf(self.text_page), _TEXT_TITLES.get(file.suffix.lower(), "XML"))
        has_form = file in snapshot.outlines
        possible: dict[QWidget | None, bool] = {
            self.form: has_form,
            self.text_page: True,
            self.flow: has_form and snapshot.project is not None,
        }
        wanted = self._preferred_tab or self.tabs.currentWidget()
        # Fixing a file that never had a form must not pull the user out of its text.
        self._preferred_tab = None if possible[wanted] or file in snapshot.broken else wanted
        shown = next(view for view in (wanted, self.form, self.text_page) if view and possible[view])
        self.tabs.setTabEnabled(self.tabs.indexOf(shown), True)
        self.tabs.setCurrentWidget(shown)
        for position, is_possible in enumerate(possible.values()):
            self.tabs.setTabEnabled(position, is_possible)
        self._show_notice()

    def _show_notice(self) -> None:
        if self._session.current is None:
            return
        snapshot, file = self._session.snapshot, self._session.place.file
        problem = next((problem for problem in snapshot.problems if problem.file == file), None)
        if problem and file in snapshot.broken and self.tabs.currentWidget() is not self.text_page:
            message = f"The XML is broken at line {problem.line}, so this is its last good state, read-only."
            self.notice.show_message(
                message, Severity.WARNING, {"Show the line": partial(self._session.reveal, problem)}
            )
        else:
            self.notice.hide()

    def _reveal(self, problem: Problem) -> None:
        has_field = problem.finding is not None and problem.finding.file_span is None
        if has_field and self.tabs.currentWidget() is not self.text_page:
            self.show_form()
            self.shown_form.reveal(problem)
        else:
            self.tabs.setCurrentWidget(self.text_page)
            self.source.reveal(problem)
