"""This module arranges the gadget cards of a dashboard."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.rows import rows_of, share_of_row
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.ui.dashboard.card import GadgetCard
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.containers import ScrollPage

_LARGE_HEIGHT = 250
_GAP = 10


class CardGrid(QWidget):
    """The card grid shows gadget cards in rows, and below them the details of a figure that was clicked."""

    requests_changed = Signal()
    """This is emitted when `requested` has changed, so that new figures are needed."""
    picked = Signal(object)
    case_picked = Signal(object)

    def __init__(self, explores: bool = False) -> None:
        """Create the grid. If it `explores`, clicks are passed on as `picked` and `case_picked`, and open no list."""
        super().__init__()
        self._explores = explores
        self.cards: list[GadgetCard] = []
        self.details: GadgetCard | None = None
        self.page = ScrollPage()
        self._below = widgets.column(margins=(_GAP, 0, _GAP, 0))
        self.setLayout(widgets.column(self.page, self._below, spacing=4))

    @property
    def requested(self) -> tuple[Gadget, ...]:
        """Return the gadgets whose figures the cards need now."""
        return tuple(card.requested for card in (*self.cards, self.details) if card)

    def lay_out(self, gadgets: Sequence[Gadget], tool: Callable[[int], QWidget] | None = None) -> None:
        """Replace the cards with one for each gadget. `tool` makes the button for the card at a position."""
        self.cards = [self._card(gadget, tool(at) if tool else None) for at, gadget in enumerate(gadgets)]
        rows = []
        for positions in rows_of(gadgets):
            rows.append(row := widgets.row(spacing=_GAP))
            for card in (self.cards[position] for position in positions):
                row.addWidget(card, share_of_row(card.gadget))
                if not card.gadget.is_small:
                    card.setFixedHeight(_LARGE_HEIGHT)
        self.page.put(widgets.panel(widgets.column(*rows, None, spacing=_GAP, margins=(_GAP,) * 4)), "board")
        self._open(None)

    def show_figures(self, figures: Mapping[Gadget, Figure], project: Project | None) -> None:
        for card in (*self.cards, self.details):
            if card and card.requested in figures:
                card.show_figure(figures[card.requested], project)

    def mark_stale(self, is_stale: bool) -> None:
        """Say on each card whether its figure is of an earlier version of the model, or waits for the filter."""
        for card in filter(None, (*self.cards, self.details)):
            card.staleness.setVisible(is_stale)

    def _card(self, gadget: Gadget, tool: QWidget | None) -> GadgetCard:
        card = GadgetCard(gadget, tool, self._explores)
        card.picked.connect(self.picked)
        card.case_picked.connect(self.case_picked)
        card.drilled.connect(self.requests_changed)
        card.opened.connect(self._open)
        return card

    def _open(self, gadget: Gadget | None) -> None:
        if self.details:
            widgets.discard(self.details)
            self.details = None
        if gadget:
            self.details = self._card(gadget, widgets.icon_button("close", "Close", partial(self._open, None)))
            self.details.setFixedHeight(_LARGE_HEIGHT)
            self._below.addWidget(self.details)
        self.requests_changed.emit()
