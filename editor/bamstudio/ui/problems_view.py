"""The list of problems. Choosing one leads to its field."""

from PySide6.QtCore import QModelIndex

from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column, Table
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Problem

_COLUMNS: list[Column[Problem]] = [
    Column("Problem", lambda each: each.message, icon=lambda each: icons.of_severity(each.severity)),
    Column("Element", lambda each: each.finding.element.owner.name if each.finding else "", 170),
    Column("Place", lambda each: f"{each.file.name}:{each.line}:{each.column}", 170),
    Column("Code", lambda each: each.code, 116),
]


class ProblemsView(Table[Problem]):
    def __init__(self, session: Session) -> None:
        super().__init__("Problems", "No problems. Press Run to try the model.", _COLUMNS)
        self._session = session
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        self.clicked.connect(self._reveal)
        self.activated.connect(self._reveal)
        session.studied.connect(self._show)

    def _show(self) -> None:
        self.set_rows(self._session.study.problems if self._session.current else [])

    def _reveal(self, index: QModelIndex) -> None:
        self._session.reveal(self.rows[index.row()])
