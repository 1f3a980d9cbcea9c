"""This module edits the list of gadgets on the dashboard."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bamstudio.analysis.cubes import CREATION
from bamstudio.editing.edit import Place
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.ui.dashboard.card_grid import CardGrid
from bamstudio.ui.dashboard.gadget_panel import GadgetPanel
from bamstudio.ui.dashboard.kpi_alert_button import KpiAlertButton
from bamstudio.ui.dashboard.layout_file import choose_gadgets
from bamstudio.ui.kit import widgets
from bamstudio.ui.session import Session


class Arranger:
    """The arranger puts gadgets on the dashboard, and adds, changes, moves and removes them as undoable edits."""

    def __init__(self, session: Session, board: CardGrid, go_to: Callable[[Place], None]) -> None:
        self._session, self._go_to = session, go_to
        self._board = board
        self._project: Project | None = None
        self._edited: int | None = None
        self.gadgets: list[Gadget] = []
        self.panel = GadgetPanel(self._move, self._remove, partial(self._edit, None))
        self.panel.changed.connect(self._replace)
        self.panel.typed.connect(self._type)

    def show_gadgets(self, gadgets: list[Gadget], project: Project | None) -> None:
        self._project = project
        if gadgets != self.gadgets:
            self.gadgets = gadgets
            scrolled = self._board.page.verticalScrollBar().value()
            self._board.lay_out(gadgets, self._tools)
            QTimer.singleShot(0, self._board, partial(self._scroll, scrolled))
        self._edit(self._edited if self._edited in range(len(gadgets)) else None)

    def add(self) -> None:
        """Append a bar chart of the first cube, and open it in the gadget panel."""
        self._session.catch_up()
        assert self._project
        first = Gadget("bar", cube=next(iter(self._project.cubes)), by=CREATION)
        self._change("Add gadget", [*self.gadgets, first], len(self.gadgets))
        self.panel.pickers["Data"].setFocus()

    def _tools(self, position: int) -> QWidget:
        pencil = widgets.icon_button("pencil-outline", "Change this gadget", partial(self._edit, position))
        if not (kpi := self.gadgets[position].kpi):
            return pencil
        return widgets.panel(widgets.row(KpiAlertButton(self._session, kpi, self._go_to), pencil, spacing=0))

    def _scroll(self, position: int) -> None:
        self._board.page.verticalScrollBar().setValue(position)
        if self._edited is not None:
            self._board.page.ensureWidgetVisible(self._board.cards[self._edited])

    def _edit(self, position: int | None) -> None:
        self._edited = position
        for at, card in enumerate(self._board.cards):
            widgets.set_role(card, "edited gadget" if at == position else "gadget")
        self.panel.setVisible(position is not None)
        if position is not None and self._project:
            self.panel.show_gadget(self.gadgets[position], self._project)
            self.panel.earlier.setEnabled(position > 0)
            self.panel.later.setEnabled(position < len(self.gadgets) - 1)

    def _change(self, label: str, gadgets: list[Gadget], edited: int | None) -> None:
        self._edited = edited
        choose_gadgets(self._session, label, gadgets)

    def _replace(self, gadget: Gadget) -> None:
        if self._edited is not None:
            gadgets = [gadget if at == self._edited else old_gadget for at, old_gadget in enumerate(self.gadgets)]
            self._change("Change gadget", gadgets, self._edited)

    def _type(self, field: str, text: str) -> None:
        change: dict[str, Any] = {field: text}
        gadgets = [
            replace(gadget, **change) if at == self._edited else gadget for at, gadget in enumerate(self.gadgets)
        ]
        choose_gadgets(self._session, f"Change {field}", gadgets, run=(self, self._edited, field))

    def _move(self, step: int) -> None:
        self._session.catch_up()
        assert self._edited is not None
        gadgets = list(self.gadgets)
        gadgets.insert(self._edited + step, gadgets.pop(self._edited))
        self._change("Move gadget", gadgets, self._edited + step)

    def _remove(self) -> None:
        self._session.catch_up()
        self._change("Remove gadget", [gadget for at, gadget in enumerate(self.gadgets) if at != self._edited], None)
