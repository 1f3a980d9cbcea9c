"""This module holds the Service mode's Inbox tab."""

from collections.abc import Callable
from functools import partial

import msgspec
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit

from bamstudio import limits
from bamstudio.errors import counted
from bamstudio.expressions.local_times import localized
from bamstudio.model.rule_kinds import AT_RISK_ALERT
from bamstudio.service.alerts.api import Action, ActionRequest, AlertCase, AlertRecord, AlertState, Changed, Resolution
from bamstudio.service.alerts.wording import alert_text, handling_text
from bamstudio.service.api import InstanceHistory, InstanceRecord, Page, reader
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.elided_label import ElidedLabel
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.mutes_view import MutesView
from bamstudio.ui.service.pager import Pager
from bamstudio.ui.service.tab import LiveTab
from bamstudio.ui.service.wording import minute_text
from bamstudio.validation.problems import Severity

_PAGE_SIZE = 100
_MAX_TEXT_LENGTH = 600
_APPLIES_TO = {
    Action.ACKNOWLEDGE: {AlertState.OPEN},
    Action.RESOLVE: {AlertState.OPEN, AlertState.ACKNOWLEDGED},
    Action.REOPEN: {AlertState.ACKNOWLEDGED, AlertState.RESOLVED},
    Action.NOTE: set(AlertState),
}


class InboxTab(LiveTab):
    """This tab lists a service's alerts by state, beside what can be done about the chosen ones, and the mutes."""

    def __init__(self, connection: ServiceConnection, open_case: Callable[[InstanceRecord], None]) -> None:
        super().__init__(connection)
        self.chosen: list[AlertRecord] = []
        """These are the chosen alerts. One that leaves the list stays chosen, so that a person can go on with it."""
        self._case: InstanceRecord | None = None
        self._open_case = open_case
        self._is_filling = False
        self._drafts: dict[tuple[int, ...], str] = {}
        """This holds the notes that are typed but not sent, by the alerts that were chosen."""
        self.state, self.rule = Picker("State", 18), Picker("Rule", 18)
        self.pager = Pager(_PAGE_SIZE, "newest")
        self.resolve_all = widgets.button("Resolve all…", self._ask_to_resolve_all)
        columns: list[Column[AlertRecord]] = [
            Column("Time", lambda alert: alert.time, 156),
            Column("State", _state_word, 130, _icon),
            Column("Alert", lambda alert: alert_text(alert) if alert.rule else f"{alert.type}: {alert_text(alert)}"),
        ]
        self.table = TableView("Alerts", "", columns)
        self.notice, self.title = Banner(can_be_closed=True), ElidedLabel("heading")
        self.text, self.handling = widgets.label(wraps=True), widgets.label(role="muted", wraps=True)
        self.case_button = widgets.button("Open the case", self._ask_for_case)
        self.note = QLineEdit(placeholderText="A note for the others", maxLength=limits.NOTE_CHARACTERS)
        self.note.setAccessibleName("Note")
        self.buttons = {
            action: widgets.button(name, partial(self._act, action), "primary" * (action is Action.ACKNOWLEDGE))
            for action, name in zip(Action, ("Acknowledge", "Resolve", "Reopen", "Save the note"), strict=True)
        }
        self.mutes = MutesView(connection, self.notice.show_message)
        self._lay_out()
        for picker in (self.state, self.rule):
            picker.activated.connect(self._filter)
        self.pager.page_changed.connect(self.refresh)
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)
        for signal in (self.table.doubleClicked, self.table.entered_by_key):
            signal.connect(lambda index: self._ask_for_case(self.table.rows[index.row()]))
        self.note.textEdited.connect(self._keep_draft)
        self.note.returnPressed.connect(self.buttons[Action.NOTE].click)
        connection.changed.connect(self._show)
        self._clear()

    def _lay_out(self) -> None:
        filters = widgets.row(self.state, self.rule, None, self.pager, self.resolve_all, margins=(8, 6, 8, 6))
        left = widgets.panel(widgets.column(filters, self.table, spacing=0), "page")
        head = widgets.row(self.title, self.case_button)
        head.setStretch(0, 1)
        actions = widgets.row(*self.buttons.values(), None)
        form = widgets.column(head, self.note, actions, self.text, self.handling, spacing=8, margins=(12, 6, 8, 16))
        beside = widgets.column(self.notice, form, self.mutes, spacing=0)
        beside.setStretch(2, 1)
        right = widgets.panel(beside, "page")
        self.setLayout(widgets.column(Splitter("inbox", Qt.Orientation.Horizontal, {left: 830, right: 460}, 0)))

    @property
    def _ids(self) -> tuple[int, ...]:
        return tuple(alert.id for alert in self.chosen)

    def _filter(self) -> None:
        self.pager.reset()
        self.notice.hide()
        self._choose([])
        self.refresh()

    def _request_data(self) -> None:
        shown, client = self.state.currentData(), self._connection.client
        wanted = {"resolution" if shown == Resolution.MUTED else "state": shown, "rule": self.rule.currentData()}
        request = Request("/alerts", self.pager.query | wanted)
        client.ask("alerts", request, reader(Page[AlertRecord]), self._show_page, self._show_error)
        self.mutes.refresh()

    def _show_error(self, message: str) -> None:
        self.notice.show_message(message, until=self._connection.polled)

    def _show_page(self, page: Page[AlertRecord]) -> None:
        """Show a page of alerts, keeping the selection on its alerts when others come and go."""
        rows, table, scrolled = localized(page.items, self._connection.zone), self.table, self.table.verticalScrollBar()
        listed, place = {alert.id: alert for alert in rows}, scrolled.value()
        self.pager.set_next(page.next)
        self._is_filling = True
        table.set_rows(rows)
        positions = [table.model().index(at, 0) for at, alert in enumerate(rows) if alert.id in self._ids]
        if [alert.id for alert in table.chosen] != [rows[index.row()].id for index in positions]:
            selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
            for index in positions:
                selection.select(index, index)
            table.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)
            if positions:
                table.selectionModel().setCurrentIndex(positions[0], flags.NoUpdate)
        scrolled.setValue(place)
        self._is_filling = False
        if len(self.chosen) == 1 and self.chosen[0].id not in listed:
            request = Request(f"/alerts/{self.chosen[0].id}")
            self._connection.client.ask("alert", request, reader(AlertRecord), self._update, lambda _: self._choose([]))
        else:
            self.chosen = [listed[number] for number in self._ids if number in listed]
        self._show()

    def _update(self, alert: AlertRecord) -> None:
        self.chosen = [localized(alert, self._connection.zone)]
        self._show()

    def _follow_choice(self) -> None:
        if not self._is_filling:
            self._choose(self.table.chosen)

    def _choose(self, alerts: list[AlertRecord]) -> None:
        client, self.chosen, self._case = self._connection.client, alerts, None
        for purpose in ("alert", "case of the alert"):
            client.cancel(purpose)
        if len(alerts) == 1 and (case := alerts[0].case):
            # Retention may have deleted the case, which is no error.
            client.ask("case of the alert", _request_for(case), _read_case, self._take_case, lambda _: None)
        self._show()

    def _take_case(self, case: InstanceRecord) -> None:
        self._case = case
        self._show()

    def _ask_for_case(self, alert: AlertRecord | None = None) -> None:
        """Open the case of an alert, which by default is the chosen one."""
        if case := (alert or self.chosen[0]).case:
            request = _request_for(case)
            self._connection.client.ask("case to open", request, _read_case, self._open_case, self.notice.show_message)

    def _keep_draft(self, text: str) -> None:
        self._drafts[self._ids] = text
        self._show()

    def _show(self) -> None:
        connection, chosen = self._connection, self.chosen
        counts = connection.status.alerts_by_state if connection.status else {}
        states = {state.value: widgets.tab_title(state.capitalize(), counts.get(state, 0)) for state in AlertState}
        if not self.state.view().isVisible():  # New counts would move the list under the pointer.
            self.state.offer(states | {Resolution.MUTED.value: "Muted", "": "All alerts"})
        shown, alert = self.state.currentData(), chosen[0] if len(chosen) == 1 else None
        self.table.when_empty = f"No alert is {shown}." if shown else "There is no alert yet."
        self.table.viewport().update()
        self.resolve_all.setEnabled(
            connection.is_ready and shown in _APPLIES_TO[Action.RESOLVE] and bool(self.table.rows)
        )
        several = counted(len(chosen), "alert") if chosen else "No alert is chosen"
        self.title.setText(f"Alert {alert.id:,}: {_state_word(alert)}" if alert else several)
        self.text.setText(alert_text(alert)[:_MAX_TEXT_LENGTH] if alert else "")
        self.handling.setText(_handling_lines(alert) if alert else "")
        for part in (self.text, self.handling):
            part.setVisible(bool(part.text()))
        self.case_button.setEnabled(self._case is not None)
        self.note.setEnabled(bool(chosen))
        if self.note.text() != (draft := self._drafts.get(self._ids, "")):
            self.note.setText(draft)
        for action, button in self.buttons.items():
            applies = any(each.state in _APPLIES_TO[action] for each in chosen)
            button.setEnabled(connection.is_ready and applies and (action is not Action.NOTE or bool(draft.strip())))
        self.mutes.offer(alert, self._case)

    def _act(self, action: Action) -> None:
        note = self._drafts.get(self._ids, "").strip()
        self._send(action, ActionRequest(ids=list(self._ids), note=note or None))
        self.table.setFocus()

    def _ask_to_resolve_all(self) -> None:
        state, rule = AlertState(self.state.currentData()), self.rule.currentData()
        request = ActionRequest(state=state, rule=rule, up_to=self.table.rows[0].id)
        which = f" of the rule “{self.rule.currentText()}”" if rule else ""
        choices = {"Resolve them": partial(self._send, Action.RESOLVE, request)}
        question = f"Resolve the {state} alerts{which} on this page, and all older ones?"
        self.notice.show_message(question, Severity.WARNING, choices)

    def _send(self, action: Action, request: ActionRequest) -> None:
        def finish(_: Changed) -> None:
            if self._drafts.get(ids := tuple(request.ids or ()), "").strip() == request.note:
                del self._drafts[ids]
            self._connection.refresh()

        sent = Request(f"/alerts/{action}", body=msgspec.json.encode(request))
        self._connection.client.ask(str(sent), sent, reader(Changed), finish, self.notice.show_message)

    def _clear(self) -> None:
        rules = self._connection.outline.rules if self._connection.outline else {}
        self.rule.offer({"": "All rules"} | rules)
        self.rule.setVisible(bool(rules))
        self._drafts.clear()
        self.notice.hide()
        self.pager.reset()
        self.mutes.clear()
        self._choose([])
        self._show_page(Page([], None))


def _request_for(case: AlertCase) -> Request:
    return Request(f"/instances/{case.instance}/history", {"limit": 1})


def _read_case(body: bytes) -> InstanceRecord:
    return reader(InstanceHistory)(body).instance


def _state_word(alert: AlertRecord) -> str:
    return "muted" if alert.resolution is Resolution.MUTED else alert.state.value


def _icon(alert: AlertRecord) -> QIcon:
    if alert.state is AlertState.OPEN:
        return icons.of_severity(Severity.WARNING if alert.type == AT_RISK_ALERT else Severity.ERROR)
    if alert.state is AlertState.ACKNOWLEDGED:
        return icons.icon("account-check-outline")
    return icons.icon("bell-off-outline") if alert.resolution is Resolution.MUTED else icons.icon("check", icons.GOOD)


def _handling_lines(alert: AlertRecord) -> str:
    lines = [handling_text(alert, minute_text)]
    if (note := alert.note) and note.time:
        lines.append(f"Note by {note.by}, {minute_text(note.time)}: {note.text[:_MAX_TEXT_LENGTH]}")
    return "\n".join(filter(None, lines))
