"""This module holds the Service mode's Dashboard tab."""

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


class DashboardTab(LiveTab):
    """The dashboard tab shows the service's own dashboard, in the same cards as the Dashboard mode."""

    def __init__(self, connection: ServiceConnection, project: Callable[[], Project | None]) -> None:
        """Create the tab. `project` returns the open model if the service runs it, to supply the diagrams' drawings."""
        super().__init__(connection)
        self._project = project
        self._layout: list[Gadget] = []
        self.board, self.error_banner, self.covered = CardGrid(), Banner(), ElidedLabel("help")
        self.board.requests_changed.connect(self.refresh)
        layout = widgets.column(
            self.error_banner, self.board, widgets.row(self.covered, margins=(12, 3, 12, 3)), spacing=0
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _request_data(self) -> None:
        request = Request("/internal/figures", body=figure_text(list(self.board.requested)).encode())
        self._connection.client.ask("figures", request, read_board, self._show_board, self.error_banner.show_message)

    def _show_board(self, live: LiveBoard) -> None:
        self.error_banner.hide()
        self.covered.setText(live.covered)
        if live.layout != self._layout:
            self._layout = live.layout
            self.board.lay_out(live.layout)
        self.board.show_figures(live.figures, self._project())

    def _clear(self) -> None:
        self._show_board(LiveBoard("", [], {}))
