"""This module holds the Service mode's Failed tab."""

from functools import partial

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QPlainTextEdit

from bamstudio.expressions.local_times import localized
from bamstudio.service.api import FailureRecord, Page, Resubmission, reader
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.kit.theme import code_font
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.pager import Pager
from bamstudio.ui.service.tab import LiveTab
from bamstudio.validation.problems import Severity

_PAGE_SIZE = 100
_encode = msgspec.json.Encoder(decimal_format="number").encode
_NO_EVENT = "No event is stored for this failure. You can write one here, as JSON or XML, to send in its place."


def _icon(row: FailureRecord) -> QIcon:
    return icons.icon("check", icons.GOOD) if row.resubmitted else icons.of_severity(Severity.ERROR)


_COLUMNS: list[Column[FailureRecord]] = [
    Column("Time", lambda row: row.time, 156),
    Column("State", lambda row: "resubmitted" if row.resubmitted else "failed", 120, _icon),
    Column("Event", lambda row: str((row.event or {}).get("type") or row.source), 130),
    Column("Reason", lambda row: row.reason),
]


class FailedTab(LiveTab):
    """This tab lists failed events and timers beside the chosen event's text, which can be corrected and sent again."""

    def __init__(self, connection: ServiceConnection) -> None:
        super().__init__(connection)
        self.failure: FailureRecord | None = None
        self._is_filling = False
        self._drafts: dict[int, str] = {}
        """This maps a failure's id to its corrected text, so that selecting another failure loses nothing."""
        self.table = TableView("Failed", "No event or timer has failed.", _COLUMNS)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.pager = Pager(_PAGE_SIZE, "newest")
        self.outcome = Banner(can_be_closed=True)
        self.title, self.reason = ElidedLabel("heading"), widgets.label(wraps=True)
        self.reason.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setFont(code_font())
        self.text.setProperty("role", "field")
        self.text.setAccessibleName("Event")
        self.revert = widgets.button("Revert", self._revert)
        self.resubmit = widgets.button("Resubmit", self._resubmit, "primary")
        buttons = widgets.row(None, self.revert, self.resubmit)
        form = widgets.column(self.title, self.reason, self.text, buttons, spacing=8, margins=(12, 10, 12, 10))
        left = widgets.panel(widgets.column(self.table, widgets.row(None, self.pager, None), spacing=0), "page")
        right = widgets.panel(widgets.column(self.outcome, form, spacing=0), "page")
        self.setLayout(widgets.column(Splitter("failures", Qt.Orientation.Horizontal, {left: 790, right: 500}, 0)))
        self.pager.page_changed.connect(self.refresh)
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        self.text.textChanged.connect(self._keep_draft)
        connection.changed.connect(self._show)

    def _request_data(self) -> None:
        request = Request("/failed", self.pager.query)
        on_error = partial(self.outcome.show_message, until=self._connection.polled)
        self._connection.client.ask("failed", request, reader(Page[FailureRecord]), self._show_page, on_error)

    def _show_page(self, page: Page[FailureRecord]) -> None:
        number, scrolled = self.failure and self.failure.id, self.table.verticalScrollBar().value()
        self.failure = next((failure for failure in page.items if failure.id == number), self.failure)
        self.pager.set_next(page.next)
        self._is_filling = True
        self.table.set_rows(localized(page.items, self._connection.zone))
        self.table.choose(lambda row: row.id == number)
        self.table.verticalScrollBar().setValue(scrolled)
        self._is_filling = False
        self._show()

    def _follow_choice(self) -> None:
        if not self._is_filling:
            self._edit(next(iter(self.table.chosen), None))

    def _edit(self, failure: FailureRecord | None) -> None:
        self.failure = failure
        self.outcome.hide()
        self.text.setPlainText(self._drafts.get(failure.id, _text_of(failure)) if failure else "")
        self._show()

    def _keep_draft(self) -> None:
        if failure := self.failure:
            self._drafts[failure.id] = self.text.toPlainText()
            if self._drafts[failure.id] == _text_of(failure):
                del self._drafts[failure.id]
        self._show()

    def _revert(self) -> None:
        assert self.failure
        del self._drafts[self.failure.id]
        self._edit(self.failure)

    def _show(self) -> None:
        failure = self.failure
        is_open = failure is not None and not failure.resubmitted
        self.title.setText(f"Failure {failure.id:,}, from {failure.source}" if failure else "")
        self.reason.setText(failure.reason if failure else "")
        for part in (self.title, self.reason):
            part.setVisible(failure is not None)
        self.text.setReadOnly(not is_open)
        self.text.setPlaceholderText(_NO_EVENT if failure else "Choose a failure to correct its event.")
        self.revert.setEnabled(failure is not None and is_open and failure.id in self._drafts)
        self.resubmit.setEnabled(is_open and self._connection.is_ready and bool(self.text.toPlainText().strip()))

    def _resubmit(self) -> None:
        assert self.failure
        number = self.failure.id
        # With no body the service sends the stored event, with all that its text does not show.
        request = Request(f"/failed/{number}/resubmit", body=self._drafts.get(number, "").encode(errors="replace"))
        self._connection.client.ask(
            f"resubmit {number}", request, reader(Resubmission), self._report, self.outcome.show_message
        )

    def _report(self, sent: Resubmission) -> None:
        if sent.failed_again:
            self.outcome.show_message(f"It failed again, and is listed anew: {sent.failed_again}", Severity.WARNING)
        else:
            self.outcome.show_message(f"It was processed as event {sent.event:,}.", Severity.NOTICE)
        self._connection.refresh()

    def _clear(self) -> None:
        self._drafts.clear()
        self._edit(None)
        self.pager.reset()
        self._show_page(Page([], None))


def _text_of(failure: FailureRecord) -> str:
    """Return the failed event as text to edit. An XML event is given as XML, since that is what the model reads."""
    if failure.event is None:
        return ""
    if xml := failure.event.get("xml"):
        return str(xml)
    if failure.event.get("type") is None and isinstance(data := failure.event.get("data"), dict) and "binding" in data:
        return str(data.get("message"))  # A broker's message that could not be read.
    return msgspec.json.format(_encode(failure.event)).decode()
