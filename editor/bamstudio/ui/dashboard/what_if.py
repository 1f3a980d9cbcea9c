"""This module shows what a series of edits has done: on each tile, and as a list of the cases that flipped."""

from PySide6.QtWidgets import QFrame

from bamstudio.errors import counted
from bamstudio.simulator.simulation import Simulation
from bamstudio.simulator.snapshot import MOST_ROWS, BeforeAndAfter, Flip
from bamstudio.ui.dashboard.card_grid import CardGrid
from bamstudio.ui.explore.explorer import Explorer
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import Column, TableView

_LIST_HEIGHT = 132
_COLUMNS: list[Column[Flip]] = [
    Column("case", lambda flip: flip.case.label, 180),
    Column("rule", lambda flip: flip.rule, 320),
    Column("before", lambda flip: flip.before),
    Column("after", lambda flip: flip.after),
]


class WhatIfPanel(QFrame):
    """This panel stands below the gadgets while there is an earlier model to compare with."""

    def __init__(self, explorer: Explorer, board: CardGrid) -> None:
        super().__init__()
        self._explorer, self._simulation, self._board = explorer, explorer.simulation, board
        self.edits, self.summary = ElidedLabel("heading"), ElidedLabel()
        self.cases = TableView("Cases that flipped", "", _COLUMNS)
        self.cases.setFixedHeight(_LIST_HEIGHT)
        self.cases.on_pick(lambda flip: explorer.open_case(flip.case))
        self.cases.verticalScrollBar().valueChanged.connect(self._ask_for_more)
        self.dismiss = widgets.button("Stop comparing", self._dismiss)
        self.dismiss.setToolTip(widgets.tooltip("Keeps your changes. Undo takes them back."))
        head = widgets.row(widgets.column(self.edits, self.summary, spacing=2), self.dismiss)
        head.setStretch(0, 1)
        self.setLayout(widgets.column(head, self.cases, margins=(12, 6, 10, 8)))
        self.setProperty("role", "info")
        self.hide()

    def follow(self) -> None:
        """Show the latest snapshot's comparison. While the run is replayed, the panel holds still and says so."""
        simulation = self._simulation
        is_current = not simulation.is_out_of_date and simulation.snapshot.view.filter == self._explorer.filter
        compared = simulation.snapshot.before_and_after
        for card in self._board.cards:
            before = compared.tiles.get(card.requested) if compared else None
            card.before.setVisible(before is not None)
            if before:
                card.before.setText(before.text)
                card.before.setMargin(3 * before.is_changed)
                widgets.set_role(card.before, "before" if before.is_changed else "help")
        self.cases.setEnabled(is_current)
        if not is_current:
            self.summary.setText("Running all cases again…")
        elif compared:
            self._show(compared)
        self.setVisible(compared is not None or (self.isVisible() and not is_current))

    def _show(self, compared: BeforeAndAfter) -> None:
        self.edits.setText(f"What if: {'; '.join(compared.edits) or 'the model was changed'}")
        self.edits.setToolTip(widgets.tooltip("\n".join(compared.edits)))
        among = " under the filter" * bool(self._explorer.filter.conditions)
        ways = ", ".join(f"{count:,} from {before} to {after}" for (before, after), count in compared.ways)
        flipped = f"{counted(compared.flipped, 'case')}{among} flipped: {ways}."
        self.summary.setText(flipped if compared.flipped else f"No case{among} has another verdict.")
        self.cases.set_rows(compared.flips)
        self.cases.setVisible(bool(compared.flips))

    def _ask_for_more(self, position: int) -> None:
        bar = self.cases.verticalScrollBar()
        if position + bar.pageStep() >= bar.maximum() and len(self.cases.rows) == self._simulation.view.most_flips:
            self._simulation.watch(most_flips=2 * len(self.cases.rows))

    def _dismiss(self) -> None:
        self._simulation.model_run.call(Simulation.stop_comparing)
        self._simulation.watch(most_flips=MOST_ROWS)
        self.hide()
