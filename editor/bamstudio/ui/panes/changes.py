"""The Changes tab shows how the model differs from another file, and keeps up while the model is edited."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent

from bamstudio.comparison import Change, compare
from bamstudio.editing.edit import Place
from bamstudio.errors import InputError
from bamstudio.model.monitor import Model
from bamstudio.project.loading import load_model
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session

_ICONS = {"added": ("plus", icons.GOOD), "removed": ("minus", icons.BAD), "changed": ("pencil-outline", icons.NEUTRAL)}


class ChangesView(TableView[Change]):
    """This table has a row for each difference between the current model and the one that it is compared with."""

    def __init__(self, session: Session) -> None:
        super().__init__("Changes", "")
        self._session = session
        self._other: Model | None = None
        self.clicked.connect(self._go)
        self.entered_by_key.connect(self._go)
        session.analysed.connect(self._show)
        session.edited.connect(self._follow_disk)

    def compare_with(self, path: Path) -> None:
        """List the differences from the model in a file. Raise `InputError` if that model cannot be loaded."""
        self._other = load_model(path)
        where = "on disk" if path == self._session.model.path else f"in {path.name}"
        self.when_empty = f"The model is the same as {where}."
        self.set_columns(
            [
                Column("Change", str, 360, lambda change: icons.icon(*_ICONS[change.how])),
                Column(where[0].upper() + where[1:], lambda change: change.old, 300),
                Column("Here", lambda change: change.new),
            ]
        )
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _follow_disk(self) -> None:
        """Compare again after a save or a reload, if the model is being compared with its own file."""
        model = self._session.current
        if model and self._other and self._other.path == model.path and not model.folder.modified:
            with suppress(InputError):  # Broken XML can be saved too.
                self.compare_with(model.path)

    def _show(self) -> None:
        project = self._session.snapshot.project if self._session.current else None
        if self.isVisible() and self._other and project:
            self.set_rows(list(compare(self._other.root, project.model.root)))

    def _go(self, index: QModelIndex) -> None:
        change = self.rows[index.row()]
        self._session.select(Place.of(change.element, change.field))
