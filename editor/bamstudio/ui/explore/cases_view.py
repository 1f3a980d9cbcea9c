"""This module assembles the Cases tab: the search, the table of cases, the export, and one case beside them."""

from pathlib import Path

from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from bamstudio.errors import InputError, counted
from bamstudio.explore.case_list import CasePage, CaseRow, Listing
from bamstudio.explore.filters import CaseFilter
from bamstudio.simulator.instance_ref import InstanceRef
from bamstudio.ui.explore.case_panel import CasePanel
from bamstudio.ui.explore.case_table import CaseTable
from bamstudio.ui.explore.explorer import NO_CASES, Explorer
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.folders import documents_folder
from bamstudio.workspace.output_kinds import CASES
from bamstudio.workspace.outputs import check_outputs

_FORMATS = {"Excel workbook (*.xlsx)": ".xlsx", "CSV (*.csv)": ".csv"}
_PLAYING = "The run is still playing."
_BEHIND = "Out of date until the run has caught up."


class CasesView(QWidget):
    """This tab lists all cases that the filter leaves, and shows the timeline of the one that is picked."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._explorer = explorer
        self._asked: tuple[CaseFilter, Listing] | None = None
        self._pages: list[CasePage] = []
        self._waits_for_row = False
        """This is true if the current row was picked before its page had come."""
        # In the project's folder, a CSV file would be taken for a sample of events.
        self._export_folder = documents_folder()
        self.search = QLineEdit(placeholderText="Search keys and texts", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the cases")
        self.search.setMaximumWidth(240)
        self.note = ElidedLabel("muted")
        self.export = widgets.button("Export…", self._export)
        self.export.setToolTip(widgets.tooltip("Save all listed cases, in this order, as xlsx or CSV"))
        self.table = CaseTable()
        self.panel = CasePanel(explorer)
        bar = widgets.row(self.search, self.note, self.export, spacing=8, margins=(8, 4, 8, 4))
        bar.setStretch(0, 1)
        bar.setStretch(1, 1)
        listing = widgets.panel(widgets.column(bar, self.table, spacing=0))
        panes = Splitter("cases", Qt.Orientation.Horizontal, {listing: 590, self.panel: 680}, 1)
        panes.setStretchFactor(0, 1)
        self.setLayout(widgets.column(panes))
        self.setFocusProxy(self.table)
        self.panel.hide()
        self.search.textChanged.connect(self._ask)
        self.search.returnPressed.connect(self._go_to_rows)
        self.table.wants_changed.connect(self._ask)
        self.table.condition_chosen.connect(explorer.add)
        self.table.test_wanted.connect(explorer.simulation.write_tests)
        self.table.on_pick(self._open_row)
        self.table.selectionModel().currentRowChanged.connect(self._follow_row)
        self.panel.closed.connect(self.table.setFocus)
        explorer.answered.connect(self._show)
        explorer.session.switched.connect(self.search.clear)
        explorer.session.switched.connect(self.panel.hide)

    def open_case(self, case: InstanceRef) -> None:
        """Show a case's timeline beside the list, whether or not the case is listed."""
        self._explorer.simulation.follow(case)
        self.panel.show()
        self._show()

    def show_all(self, greatest_first: str) -> None:
        """Show all that the filter leaves, since an earlier search would hide some of a figure's cases."""
        self.search.clear()
        self.panel.hide()
        if any(column.name == greatest_first for column in self.table.listed):
            self.table.sort_by(greatest_first, is_descending=True)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._explorer.ask(self)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_find(event):
            event.accept()  # The window's own Find is for the model.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_find(event):
            self.search.setFocus()
            self.search.selectAll()
        elif event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self._go_to_rows()
        elif event.key() == Qt.Key.Key_Escape and self.panel.isVisible():
            self.panel.dismiss()
        else:
            super().keyPressEvent(event)

    @property
    def _listing(self) -> Listing:
        return Listing(self.search.text().strip(), self.table.sorted_by, self.table.is_descending)

    def _ask(self) -> None:
        if not self.isVisible():
            return
        if self._asked != (asked := (self._explorer.filter, self._listing)):
            self._asked, self._waits_for_row = asked, False
            self.table.selectionModel().clear()
            self.table.scrollToTop()
        self._pages = [CasePage(self._listing, number) for number in self.table.wanted_pages]
        self._explorer.ask(self, *self._pages)

    def _show(self) -> None:
        if not self.isVisible():
            return
        explorer, table = self._explorer, self.table
        if table.context is not explorer.context:
            table.show_context(explorer.context)
        self._ask()
        snapshot, exploration = explorer.simulation.snapshot, explorer.exploration
        is_behind = explorer.simulation.is_out_of_date or snapshot.is_busy
        pages = {query.number: page for query in self._pages if (page := explorer.answer(query))}
        error = (exploration.filter_error or exploration.errors.get(self._pages[0], "")) if exploration else ""
        if pages or error or not snapshot.clock:  # Otherwise the old rows stay for a moment, which spares a flicker.
            table.show_pages(pages)
        table.when_empty = error or ("" if is_behind else self._why_empty())
        table.opened = explorer.simulation.view.instance if self.panel.isVisible() else None
        table.viewport().update()
        found = f"{counted(len(table.rows), 'case')} found" if self._listing.search and pages else ""
        is_playing = explorer.simulation.is_playing and not explorer.simulation.is_out_of_date
        self.note.setText(_PLAYING if is_playing else _BEHIND if is_behind and table.rows else found)
        widgets.set_role(self.note, "warning-text" if is_behind and not is_playing else "muted")
        self.export.setEnabled(bool(table.rows) and not (is_behind or is_playing))
        if self._waits_for_row and pages and table.currentIndex().isValid():
            self._open_row(table.rows[table.currentIndex().row()])

    def _why_empty(self) -> str:
        exploration = self._explorer.exploration
        if not self._explorer.simulation.snapshot.clock or (exploration and not exploration.total):
            return NO_CASES
        if exploration is None:
            return ""
        return "No case has that text." if exploration.count else "No case meets all the filters."

    def _go_to_rows(self) -> None:
        self.table.setFocus()
        if not self.table.currentIndex().isValid():
            self.table.setCurrentIndex(self.table.model().index(0, 0))

    def _open_row(self, row: CaseRow | None) -> None:
        self._waits_for_row = row is None
        if row:
            self.open_case(self.table.reference_to(row))

    def _follow_row(self, current: QModelIndex) -> None:
        """Let an open timeline follow the arrow keys. A row that only became current with the focus is not meant."""
        if self.panel.isVisible() and self.table.selectionModel().hasSelection() and current.isValid():
            self._open_row(self.table.rows[current.row()])

    def _export(self) -> None:
        explorer = self._explorer
        name = f"{explorer.session.model.path.stem}-cases"
        dialog = QFileDialog(self, "Export the cases", str(self._export_folder / name), ";;".join(_FORMATS))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("xlsx")
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(_FORMATS[name]))
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            self._export_folder = path.parent
            try:
                if path.suffix.lower() not in _FORMATS.values():
                    raise InputError("Cases are exported as .xlsx or .csv. Choose a name that ends so.", path)
                check_outputs([(path, CASES)], explorer.project, explorer.simulation.model_run.fed_files)
                explorer.simulation.save_cases(path, self._listing)
            except InputError as error:
                explorer.session.refused.emit(str(error))
        dialog.deleteLater()


def _is_find(event: QEvent) -> bool:
    return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Find)
