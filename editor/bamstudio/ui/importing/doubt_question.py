"""This module holds the part of the Columns page that asks about a role which the data do not settle."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from bamstudio.events.readers.tables.columns import OF_OBJECTS
from bamstudio.importing.logs.column_evidence import Candidate
from bamstudio.importing.logs.unknown_log import Layout
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.table import Column, TableView

_MAX_ROWS_IN_SIGHT = 4
_VALUES_SHOWN = 4


class DoubtQuestion(QFrame):
    """The doubt question lists the columns that might have a role, each with the figures that it would give."""

    answered = Signal(str, str)
    """This carries the role and the column that the user has chosen for it."""

    def __init__(self) -> None:
        super().__init__()
        self._role = ""
        self.question = widgets.label(role="heading", wraps=True)
        self.candidates: TableView[Candidate] = TableView("Candidates", "")
        self.candidates.on_pick(lambda candidate: self.answered.emit(self._role, candidate.column))
        self.setLayout(widgets.column(self.question, self.candidates, margins=(10, 8, 10, 10)))
        self.setProperty("role", "warning")
        self.hide()

    def show_layout(self, layout: Layout) -> None:
        """Ask about the first role in doubt, since its answer may settle the others."""
        self.setVisible(bool(layout.doubts))
        if not layout.doubts:
            return
        self._role, candidates = layout.doubts[0]
        if not candidates:
            self.question.setText(f"No column looks like the {self._role}. Choose one above.")
        elif candidates[0].column.startswith(OF_OBJECTS):
            self.question.setText("The events concern several types of object. Click the one to follow as the case.")
        else:
            self.question.setText(f"The data do not show which column holds the {self._role}. Click the right one.")

        def first_values(candidate: Candidate) -> str:
            return ", ".join(list(dict.fromkeys(layout.sample.values(candidate.column)))[:_VALUES_SHOWN])

        figures: list[Column[Candidate]] = [
            Column("Cases", lambda candidate: candidate.cases, 90, is_number=True),
            Column("Events per case", lambda candidate: f"{candidate.events_per_case:,.1f}", is_number=True),
            Column("Activities", lambda candidate: candidate.activities, 90, is_number=True),
        ]
        name = Column[Candidate]("Column", lambda candidate: column_label(candidate.column), 220)
        table = self.candidates
        table.set_columns([name, *(() if self._role == "time" else figures), Column("First values", first_values)])
        table.set_rows(candidates)
        table.setVisible(bool(candidates))
        rows = min(len(candidates), _MAX_ROWS_IN_SIGHT) * table.verticalHeader().defaultSectionSize()
        table.setFixedHeight(table.horizontalHeader().sizeHint().height() + rows + 2 * table.frameWidth())


def column_label(column: str) -> str:
    return f"{column.removeprefix(OF_OBJECTS)} (object type)" if column.startswith(OF_OBJECTS) else column
