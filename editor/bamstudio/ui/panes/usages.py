"""The Usages tab lists the places that use the selected element."""

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QShowEvent

from bamstudio.analysis.mentions import Mention
from bamstudio.editing.edit import Place
from bamstudio.editing.refactorings.usages import usages
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.session import Session

_COLUMNS: list[Column[Mention]] = [
    Column(
        "Used by",
        lambda mention: mention.element.owner.name,
        220,
        lambda mention: icons.of_element(mention.element.owner),
    ),
    Column(
        "In",
        lambda mention: mention.element.kind.label_of(mention.field),
        150,
    ),
    Column("As", lambda mention: " ".join(mention.element.get(mention.field).split())),
]


class UsagesView(TableView[Mention]):
    """This table has a row for each mention of the selected element. Choosing a row selects that mention."""

    def __init__(self, session: Session) -> None:
        super().__init__("Usages", "", _COLUMNS)
        self._session = session
        self._subject = session.place
        self.clicked.connect(self._go)
        self.entered_by_key.connect(self._go)
        session.analysed.connect(self._show)
        session.selected.connect(self.follow)

    def follow(self, origin: object = None) -> None:
        """List the usages of the new selection, unless the user made it by going through this list."""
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
