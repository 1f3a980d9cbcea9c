"""The Changes tab shows how the model differs from another file, and keeps up while the model is edited."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from bamstudio.comparison.changes import ADDED, CHANGED, REMOVED, RENAMED, Change, Comparison
from bamstudio.editing.edit import Place
from bamstudio.editing.edits.reverting import take_back
from bamstudio.errors import InputError
from bamstudio.project.loading import Project, load_project
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session

GLYPHS = {ADDED: "plus", REMOVED: "minus", CHANGED: "pencil-outline", RENAMED: "rename-outline"}
_COLOURS = {ADDED: icons.GOOD, REMOVED: icons.BAD}
_TAKE_BACK = "Take back"


class ChangesView(TableView[Change]):
    """This table has a row for each difference between the current model and the one that it is compared with."""

    compared = Signal()
    """This is emitted when a comparison begins or ends, or the other model has been read again."""

    def __init__(self, session: Session) -> None:
        super().__init__("Changes", "")
        self._session = session
        self.other: Project | None = None
        """This is what the model is compared with, or None while it is not being compared."""
        self._comparison: Comparison | None = None
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.clicked.connect(self._activate)
        self.entered_by_key.connect(self._activate)
        session.analysed.connect(self._show)
        session.edited.connect(self._follow_disk)
        session.switched.connect(self.stop)

    @property
    def comparison(self) -> Comparison | None:
        """Return the comparison with the latest snapshot of the model, which is made when it is first needed."""
        project = self._session.snapshot.project if self._session.current else None
        if not (self.other and project):
            return None
        if self._comparison is None or self._comparison.new is not project.model.root:
            self._comparison = Comparison(self.other.model.root, project.model.root)
        return self._comparison

    @property
    def is_with_saved(self) -> bool:
        return bool(self.other and self._session.current and self.other.model.path == self._session.model.path)

    def compare_with(self, path: Path) -> None:
        """List the differences from the model in a file. Raise `InputError` if that model cannot be loaded."""
        self.other, self._comparison = load_project(path), None
        where = "on disk" if self.is_with_saved else f"in {path.name}"
        self.when_empty = f"The model is the same as {where}."
        self.set_columns(
            [
                Column(
                    "Change",
                    str,
                    360,
                    lambda change: icons.icon(GLYPHS[change.how], _COLOURS.get(change.how, icons.NEUTRAL)),
                ),
                Column("", lambda _: _TAKE_BACK, 110, lambda _: icons.icon("undo-variant"), is_marked=lambda _: True),
                Column(where[0].upper() + where[1:], lambda change: change.old, 300),
                Column("Here", lambda change: change.new),
            ]
        )
        self._show()
        self.compared.emit()

    def stop(self) -> None:
        if self.other:
            self.other = self._comparison = None
            self.set_rows([])
            self.compared.emit()

    def take_back(self, change: Change) -> None:
        if comparison := self._comparison:
            self._session.perform(lambda snapshot: take_back(snapshot, comparison, change))

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace and self.chosen:
            self._take_back_row(self.chosen[0])
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for change in self.chosen:
            menu.addAction(icons.icon("undo-variant"), "Take Back\tBackspace", partial(self._take_back_row, change))
        menu.addAction("Stop Comparing", self.stop)
        menu.popup(event.globalPos())

    def _follow_disk(self) -> None:
        """Compare again after a save or a reload, if the model is being compared with its own file."""
        if self.other and self.is_with_saved and not (model := self._session.model).folder.modified:
            with suppress(InputError):  # Broken XML can be saved too.
                if model.folder.texts[model.path] != self.other.model.text:
                    self.compare_with(model.path)

    def _show(self) -> None:
        if self.isVisible() and (comparison := self.comparison):
            self.set_rows(comparison.changes)

    def _activate(self, index: QModelIndex) -> None:
        change = self.rows[index.row()]
        if index.column() == 1:
            self._take_back_row(change)
        else:
            self._session.select(Place.of(change.element, change.field))

    def _take_back_row(self, change: Change) -> None:
        """Take a change back, and keep the keyboard in the list, on the row that comes next."""
        row = self.rows.index(change)
        self.take_back(change)
        self.setFocus()
        self.selectRow(min(row, len(self.rows) - 1))
