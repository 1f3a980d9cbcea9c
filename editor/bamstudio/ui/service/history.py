"""This module shows the history of one of the service's instances."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QWidget

from bamstudio.expressions.local_times import localized
from bamstudio.service.api import HistoryEntry, InstanceHistory, InstanceRecord, reader
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service import wording
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.history_strip import HistoryStrip, icon_style_of
from bamstudio.ui.service.pager import Pager
from bamstudio.validation.problems import Severity

_PAGE_SIZE = 500
_ABOUT_SIMULATING = "Replays this instance's events on the open model, in place of the simulator's present run."


class HistoryView(QWidget):
    """The history view lists what happened to one instance, with buttons to end it or replay it in the simulator."""

    def __init__(
        self, connection: ServiceConnection, simulate: Callable[[InstanceRecord, Callable[[str], None]], None]
    ) -> None:
        """Create the view. `simulate` is called with an instance, and with a callback for an error message."""
        super().__init__()
        self._connection = connection
        self._simulate = simulate
        self.instance: InstanceRecord | None = None
        self.title, self.notice, self.timeline = ElidedLabel("heading"), Banner(can_be_closed=True), HistoryStrip()
        self.values = widgets.label(role="muted", wraps=True)
        self.pager = Pager(_PAGE_SIZE, "oldest")
        columns: list[Column[HistoryEntry]] = [
            Column("Time", lambda step: step.time, 156),
            Column("Age", self._age, 108, is_number=True),
            Column("Cause", lambda step: step.cause, 170, lambda step: icons.icon(*icon_style_of(step))),
            Column("What happened", self._effects_text),
        ]
        self.steps = TableView("History", "", columns)
        self.steps.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.detail = widgets.label(wraps=True)
        self.detail.setContentsMargins(12, 6, 12, 6)
        self.end_button = widgets.button("End by hand", self._ask_to_end)
        self.simulate_button = widgets.button("Open in simulator", self._open_in_simulator)
        self.simulate_button.setToolTip(widgets.tooltip(_ABOUT_SIMULATING))
        head = widgets.row(self.title, self.pager, self.end_button, self.simulate_button)
        head.setStretch(0, 1)
        self._top = widgets.panel(widgets.column(head, self.values, self.timeline, margins=(12, 6, 8, 0)), "page")
        layout = widgets.column(self.notice, self._top, self.steps, self.detail, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.pager.page_changed.connect(self.steps.clearSelection)
        self.pager.page_changed.connect(self.refresh)
        self.timeline.picked.connect(self.steps.selectRow)
        self.steps.selectionModel().selectionChanged.connect(self._show_step)
        connection.changed.connect(self._show)
        self.follow(None)

    def follow(self, instance: InstanceRecord | None) -> None:
        """Show this instance's history from its first page, or nothing for None."""
        self._connection.client.cancel("history")
        self.instance = instance
        self.notice.hide()
        self.pager.reset()
        self._show_steps([])
        self.refresh()

    def refresh(self) -> None:
        if self.instance:
            request = Request(f"/instances/{self.instance.id}/history", self.pager.query)
            self._connection.client.ask(
                "history", request, reader(InstanceHistory), self._show_history, self._show_error
            )

    def _show_history(self, history: InstanceHistory) -> None:
        self.instance = history.instance
        self.pager.set_next(history.next)
        self._show_steps(localized(history.items, self._connection.zone))

    def _show_error(self, message: str) -> None:
        self.notice.show_message(message, until=self._connection.polled)

    def _show_steps(self, steps: list[HistoryEntry]) -> None:
        self.steps.set_rows(steps)
        self.timeline.show_steps(steps)
        self._show_step()
        self._show()

    def _show_step(self) -> None:
        step = next(iter(self.steps.chosen), None)
        self.timeline.mark(self.steps.currentIndex().row() if step else -1)
        self.detail.setText(f"{step.cause}: {self._effects_text(step)}" if step else "")
        self.detail.setVisible(step is not None)

    def _show(self) -> None:
        instance, connection = self.instance, self._connection
        self._top.setVisible(instance is not None)
        self.steps.when_empty = "" if instance else "Choose an instance to see its history."
        if instance:
            self.title.setText(f"{wording.title_of(instance, connection.outline)} ({instance.shown_state})")
            context = wording.context_of(instance, connection.outline)
            self.values.setText(wording.values_text(instance.values, context, connection.zone, has_details=False))
            self.end_button.setEnabled(connection.is_ready and instance.ended is None)
            self.simulate_button.setEnabled(connection.is_ready)

    def _age(self, step: HistoryEntry) -> timedelta | None:
        return step.time - self.instance.created if self.instance else None

    def _effects_text(self, step: HistoryEntry) -> str:
        if self.instance is None:
            return ""
        context = wording.context_of(self.instance, self._connection.outline)
        changes = wording.values_text(step.values, context, self._connection.zone)
        state_changes = [word for word, happened in (("Created", step.created), ("Ended", step.ended)) if happened]
        emitted = step.emitted[: len(step.emitted) - len(step.messages)]
        parts = *state_changes, *step.messages, *(f"Emitted {event_type}" for event_type in emitted), changes
        return " \N{MIDDLE DOT} ".join(filter(None, parts)) or "No change"

    def _open_in_simulator(self) -> None:
        assert self.instance
        self._simulate(self.instance, self.notice.show_message)

    def _ask_to_end(self) -> None:
        assert self.instance
        title = wording.title_of(self.instance, self._connection.outline)
        choices = {"End it": partial(self._end, self.instance.id)}
        outline = self._connection.outline
        promises = " That violates any promise that is still open." if outline and outline.has_promises else ""
        self.notice.show_message(
            f"End {title} and all instances inside it?{promises} This cannot be undone.", Severity.WARNING, choices
        )

    def _end(self, number: int) -> None:
        connection, request = self._connection, Request(f"/instances/{number}/end", body=b"")
        connection.client.ask(
            f"end {number}", request, reader(InstanceRecord), lambda _: connection.refresh(), self.notice.show_message
        )
