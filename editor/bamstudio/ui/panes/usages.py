"""The places that use the selected element."""

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent

from bamstudio.analysis.mentions import Mention
from bamstudio.editing.edit import Place
from bamstudio.editing.refactorings.usages import usages
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session

_COLUMNS: list[Column[Mention]] = [
    Column("Used by", lambda each: each.element.owner.name, 220, lambda each: icons.of_element(each.element.owner)),
    Column("In", lambda each: (each.element.kind if len(each.element.kind.members) == 1 else each.field).label, 150),
    Column("As", lambda each: " ".join(each.element.get(each.field).split())),
]


class UsagesView(TableView[Mention]):
    def __init__(self, session: Session) -> None:
        super().__init__("Usages", "", _COLUMNS)
        self._session = session
        self._subject = session.place
        self.clicked.connect(self._go)
        self.entered_by_key.connect(self._go)
        session.analysed.connect(self._show)
        session.selected.connect(self.follow)

    def follow(self, origin: object = None) -> None:
        """It stays on its subject while the user goes through the list."""
        if origin is not self:
            self._subject = self._session.place
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def _show(self) -> None:
        if self.isVisible() and self._session.current:
            nearest = self._session.snapshot.nearest(self._subject)
            element = nearest if nearest is None or nearest.kind.identifier else nearest.owner
            self.when_empty = f"Nothing uses {element.name}." if element else "Select an element to see what uses it."
            self.set_rows(usages(self._session.snapshot, element) if element else [])
            self.viewport().update()

    def _go(self, index: QModelIndex) -> None:
        mention = self.rows[index.row()]
        self._session.select(Place.of(mention.element, mention.field), self)
