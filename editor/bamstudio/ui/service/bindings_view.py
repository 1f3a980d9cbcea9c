"""This module shows the service's bindings on the Status tab."""

from functools import partial
from urllib.parse import quote

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from bamstudio.errors import counted
from bamstudio.service.api import BindingReport, OutboxChange, reader
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.validation.problems import Severity

_Row = tuple[str, BindingReport]


def _icon(row: _Row) -> QIcon:
    binding = row[1]
    if binding.state == "retrying":
        return icons.of_severity(Severity.ERROR)
    if binding.state == "ready" and not binding.refused:
        return icons.icon("check", icons.GOOD)
    return icons.of_severity(Severity.WARNING)


def _problem(row: _Row) -> str:
    time, problem = row[1].problem_time, row[1].problem
    return f"{time:%b %d, %H:%M:%S}: {problem}" if time else problem


_COLUMNS: list[Column[_Row]] = [
    Column("Binding", lambda row: row[0], 170, _icon),
    Column("Direction", lambda row: row[1].direction, 85),
    Column("State", lambda row: row[1].state, 90),
    Column("Accepted", lambda row: row[1].accepted, 85, is_number=True),
    Column("Discarded", lambda row: row[1].discarded, 85, is_number=True),
    Column("Sent", lambda row: row[1].sent, 80, is_number=True),
    Column("Backlog", lambda row: row[1].backlog, 80, is_number=True),
    Column("Refused", lambda row: row[1].refused, 80, is_number=True),
    Column("Last problem", _problem),
]


class BindingsView(QWidget):
    """The bindings view lists each binding's state and counts, and resends or discards refused messages."""

    def __init__(self, connection: ServiceConnection) -> None:
        super().__init__()
        self._connection = connection
        self.table = TableView("Bindings", "The model has no bindings.", _COLUMNS)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.outcome = Banner(can_be_closed=True)
        self.resend = widgets.button("Send refused messages again", lambda: self._post("resend", self._resendable()))
        self.discard = widgets.button("Discard them", self._ask_to_discard)
        head = widgets.row(widgets.label("Bindings", "heading"), None, self.resend, self.discard)
        self.setLayout(widgets.column(head, self.outcome, self.table))
        self.table.selectionModel().selectionChanged.connect(self._update_buttons)
        connection.changed.connect(self._show)
        connection.dropped.connect(self.outcome.hide)

    def _show(self) -> None:
        if status := self._connection.status:
            self.table.set_rows(list(status.bindings.items()))
            self._update_buttons()

    def _update_buttons(self) -> None:
        for button, names in ((self.resend, self._resendable()), (self.discard, self._with_refusals())):
            button.setVisible(any(binding.refused for _, binding in self.table.rows))
            button.setEnabled(self._connection.is_ready and bool(names))

    def _with_refusals(self) -> dict[str, BindingReport]:
        """Return the bindings that have refused messages, out of the selected one or, without a selection, all."""
        return {name: binding for name, binding in self.table.chosen or self.table.rows if binding.refused}

    def _resendable(self) -> list[str]:
        return [name for name, binding in self._with_refusals().items() if binding.state != "removed"]

    def _ask_to_discard(self) -> None:
        bindings = self._with_refusals()
        count = sum(binding.refused or 0 for binding in bindings.values())
        # A removed binding loses its backlog too.
        count += sum(binding.backlog or 0 for binding in bindings.values() if binding.state == "removed")
        question = f"Delete {counted(count, 'unsent message')} of {', '.join(bindings)}? This cannot be undone."
        self.outcome.show_message(
            question, Severity.WARNING, {"Delete": partial(self._post, "discard", list(bindings))}
        )

    def _post(self, action: str, names: list[str]) -> None:
        changes: list[OutboxChange] = []
        for name in names:
            request = Request(f"/outbox/{quote(name, safe='')}/{action}", body=b"")
            report = partial(self._report, action, changes)
            self._connection.client.ask(
                f"{action} {name}", request, reader(OutboxChange), report, self.outcome.show_message
            )

    def _report(self, action: str, changes: list[OutboxChange], answer: OutboxChange) -> None:
        changes.append(answer)
        messages = counted(sum(change.queued + change.discarded for change in changes), "message")
        self.outcome.show_message(
            f"Queued {messages} again." if action == "resend" else f"Deleted {messages}.", Severity.NOTICE
        )
        self._connection.refresh()
