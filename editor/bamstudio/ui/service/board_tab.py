"""The service's own dashboard, in the cards of the Dashboard mode."""

from collections.abc import Callable

from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.service.figure_json import LiveBoard, figure_text, read_board
from bamstudio.ui.dashboard.card_grid import CardGrid
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.tab import LiveTab


class BoardTab(LiveTab):
    def __init__(self, link: ServiceConnection, project: Callable[[], Project | None]) -> None:
        """`project` gives the open model if it is the service's, for its drawings."""
        super().__init__(link)
        self._project = project
        self._layout: list[Gadget] = []
        self.board, self.refusal, self.covered = CardGrid(), Banner(), ElidedLabel("help")
        self.board.asked_more.connect(self.refresh)
        layout = widgets.column(self.refusal, self.board, widgets.row(self.covered, margins=(12, 3, 12, 3)), spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _ask(self) -> None:
        request = Request("/internal/figures", body=figure_text(list(self.board.asked)).encode())
        self._link.client.ask("figures", request, read_board, self._take, self.refusal.tell)

    def _take(self, live: LiveBoard) -> None:
        self.refusal.hide()
        self.covered.setText(live.covered)
        if live.layout != self._layout:
            self._layout = live.layout
            self.board.lay_out(live.layout)
        self.board.show_figures(live.figures, self._project())

    def _forget(self) -> None:
        self._take(LiveBoard("", [], {}))
