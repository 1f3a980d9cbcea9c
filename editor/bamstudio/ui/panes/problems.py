"""The Problems tab lists the model's problems, and leads from each to its field, its help and its quick fixes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from bamstudio.editing.fixes.for_problems import fixes_for
from bamstudio.editing.quick_fix import QuickFix
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.panes.problem_rows import GROUPINGS, Heading, ProblemListOptions, element_name
from bamstudio.ui.quick_fix_menu import show_offers
from bamstudio.ui.session import Session
from bamstudio.validation.problems import FailedTest, Problem, Severity

Row = Problem | Heading
_PLACE_COLUMN, _CODE_COLUMN, _FIX_COLUMN = 2, 3, 4
_WIDTH_FOR_ALL_COLUMNS = 760


class ProblemsView(QWidget):
    """This view is the table of problems, with the controls that filter and group it."""

    help_wanted = Signal(str)
    """This carries a problem code whose help the user has asked for."""
    chosen = Signal(str)
    """This carries the code of the problem that has become the current row."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._options = ProblemListOptions()
        self.table = TableView("Problems", "", self._columns())
        self.setLayout(widgets.row(self.table))
        self.setFocusProxy(self.table)
        self.filter = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.grouping = Picker("Group problems", characters=9)
        self.controls = self._make_controls()

        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._apply_options)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self.show_fixes)
        self.table.clicked.connect(self._activate)
        self.table.entered_by_key.connect(self._activate)
        self.table.selectionModel().currentChanged.connect(self._announce_current)
        session.analysed.connect(self._show)
        session.tests.changed.connect(self._show)

    @property
    def current(self) -> Problem | None:
        index = self.table.currentIndex()
        row = self.table.rows[index.row()] if index.isValid() else None
        return row if isinstance(row, Problem) else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Hide the Place and Code columns when the view is narrow, as beside the manual, so that the messages fit."""
        for column in (_PLACE_COLUMN, _CODE_COLUMN):
            self.table.setColumnHidden(column, self.width() < _WIDTH_FOR_ALL_COLUMNS)

    def show_fixes(self, position: QPoint | None = None) -> None:
        if problem := self.current:
            position = position or self.table.visualRect(self.table.currentIndex()).bottomLeft()
            fixes = self._fixes(problem)
            menu = show_offers(self._session, fixes, self, self.table.viewport().mapToGlobal(position))
            menu.addSeparator()
            menu.addAction(
                "Help on failed tests" if isinstance(problem, FailedTest) else f"Help on {problem.code}",
                partial(self.help_wanted.emit, problem.code),
            )

    def _columns(self) -> list[Column[Row]]:
        def of_problem(value: Callable[[Problem], Any]) -> Callable[[Row], Any]:
            return lambda row: value(row) if isinstance(row, Problem) else None

        return [
            Column(
                "Problem",
                lambda row: row.message if isinstance(row, Problem) else f"{row.title} ({row.size:,})",
                icon=_icon,
            ),
            Column("Element", of_problem(element_name), 160),
            Column("Place", of_problem(lambda problem: f"{problem.file.name}:{problem.line}:{problem.column}"), 150),
            Column(
                "Code",
                of_problem(lambda problem: problem.code),
                140,
                of_problem(lambda _: icons.icon("help-circle-outline")),
            ),
            Column("Fix", lambda _row: None, 36, of_problem(self._fix_icon)),
        ]

    def _fixes(self, problem: Problem) -> list[QuickFix]:
        if isinstance(problem, FailedTest):
            return self._session.tests.fixes_for(problem)
        return fixes_for(self._session.snapshot, problem)

    def _fix_icon(self, problem: Problem) -> QIcon | None:
        return icons.icon(*icons.FIX) if self._session.current and self._fixes(problem) else None

    def _make_controls(self) -> QWidget:
        self.filter.setAccessibleName("Filter problems")
        self.filter.setFixedWidth(160)
        self.filter.textChanged.connect(self._apply_options)
        self.grouping.offer({name: name for name in GROUPINGS})
        self.grouping.activated.connect(self._apply_options)
        self._toggles: dict[Severity, QToolButton] = {}
        for severity in Severity:
            toggle = self._toggles[severity] = widgets.icon_button(
                "check", f"Show {severity.name.lower()}s", self._apply_options
            )
            toggle.setIcon(icons.of_severity(severity))
            toggle.setCheckable(True)
            toggle.setChecked(True)
        return widgets.panel(widgets.row(*self._toggles.values(), self.filter, self.grouping, spacing=4))

    def _apply_options(self) -> None:
        header = self.table.horizontalHeader()
        self._options = ProblemListOptions(
            self.filter.text().casefold().split(),
            {severity for severity, toggle in self._toggles.items() if not toggle.isChecked()},
            self.grouping.currentData(),
            self._options.folded,
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        self._show()

    def _show(self) -> None:
        problems = self._session.problems
        self.table.when_empty = (
            "The filters hide every problem." if problems else "No problems. Press Run to try the model."
        )
        self.table.set_rows(self._options.rows(problems))

    def _activate(self, index: QModelIndex) -> None:
        row = self.table.rows[index.row()]
        if isinstance(row, Heading):
            self._options.folded ^= {row.title}
            self._show()
        elif index.column() == _CODE_COLUMN:
            self.help_wanted.emit(row.code)
        elif index.column() == _FIX_COLUMN:
            self.show_fixes(self.table.visualRect(index).bottomLeft())
        else:
            self._session.reveal(row)

    def _announce_current(self) -> None:
        if self.current:
            self.chosen.emit(self.current.code)


def _icon(row: Row) -> QIcon:
    if isinstance(row, Heading):
        return icons.icon("chevron-right" if row.is_folded else "chevron-down")
    return icons.icon(*icons.FAILED_TEST) if isinstance(row, FailedTest) else icons.of_severity(row.severity)
