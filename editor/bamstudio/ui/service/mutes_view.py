"""This module holds the part of the Inbox tab that mutes alerts and lists the mutes."""

from collections.abc import Callable, Iterator
from datetime import timedelta

import msgspec
from PySide6.QtWidgets import QWidget

from bamstudio import limits
from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.local_times import localized
from bamstudio.expressions.types import Type
from bamstudio.service.alerts.api import AlertRecord, MuteRecord, MuteRequest, MuteScope
from bamstudio.service.alerts.wording import scope_text
from bamstudio.service.api import ContextOutline, InstanceRecord, Page, reader
from bamstudio.ui.kit import widgets
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service import wording
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection

_HOURS = {"1": "for an hour", "4": "for 4 hours", "24": "for a day", "168": "for a week", "720": "for 30 days"}
_NO_MUTES = "Nothing is muted. Choose an alert to mute those like it: they are then stored, but not opened or sent."


class MutesView(QWidget):
    """This view offers to mute the alerts that are like the chosen one, and lists the mutes that are in force."""

    def __init__(self, connection: ServiceConnection, on_error: Callable[[str], None]) -> None:
        super().__init__()
        self._connection, self._on_error = connection, on_error
        self._scopes: dict[str, MuteScope] = {}
        self.scope, self.duration = Picker("What to mute", 16), Picker("How long to mute", 10)
        self.duration.offer(_HOURS)
        self.mute_button = widgets.button("Mute", self._mute)
        self.end_button = widgets.button("End the mute", self._end)
        columns: list[Column[MuteRecord]] = [
            Column("Muted", self._scope_text, 250),
            Column("Until", lambda mute: wording.minute_text(mute.until), 140, tip=_about),
            Column("So far", lambda mute: mute.muted, 50, is_number=True),
        ]
        self.table = TableView("Mutes", _NO_MUTES, columns)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        buttons = widgets.row(self.duration, self.mute_button, None, self.end_button)
        form = widgets.column(widgets.label("Mutes", "heading"), self.scope, buttons, margins=(12, 0, 8, 6))
        self.setLayout(widgets.column(form, self.table, spacing=0))
        self.table.selectionModel().selectionChanged.connect(self._show)

    def offer(self, alert: AlertRecord | None, case: InstanceRecord | None) -> None:
        """Offer the scopes that hold this alert, if there is one."""
        self._scopes = {self._scope_text(scope): scope for scope in self._scopes_of(alert, case)} if alert else {}
        self.scope.offer({text: text for text in self._scopes})
        self._show()

    def refresh(self) -> None:
        request = Request("/mutes", {"limit": limits.MUTES, "order": "newest"})
        self._connection.client.ask(
            "mutes", request, reader(Page[MuteRecord]), self._show_mutes, lambda _: self.clear()
        )

    def clear(self) -> None:
        self._show_mutes(Page([], None))

    def _scopes_of(self, alert: AlertRecord, case: InstanceRecord | None) -> Iterator[MuteScope]:
        if alert.rule:
            yield MuteScope(rule=alert.rule)
        yield MuteScope(type=alert.type or "")
        values = {} if alert.rule else {name: value for name, value in alert.data.items() if isinstance(value, str)}
        if case:
            values = _naming_values(case, wording.context_of(case, self._connection.outline)) | values
        yield from (MuteScope(field=name, value=value) for name, value in values.items() if value)

    def _scope_text(self, scope: MuteScope) -> str:
        if not (outline := self._connection.outline):
            return ""
        values = {id_: value.name for context in outline.contexts.values() for id_, value in context.members.items()}
        return scope_text(scope, values | outline.rules)

    def _show_mutes(self, page: Page[MuteRecord]) -> None:
        chosen = [mute.id for mute in self.table.chosen]
        self.table.set_rows(localized(page.items, self._connection.zone))
        self.table.choose(lambda mute: mute.id in chosen)
        self._show()

    def _show(self) -> None:
        for control in (self.scope, self.duration, self.mute_button):
            control.setEnabled(self._connection.is_ready and bool(self._scopes))
        self.end_button.setEnabled(self._connection.is_ready and bool(self.table.chosen))

    def _mute(self) -> None:
        scope, hours = self._scopes[self.scope.currentData()], int(self.duration.currentData())
        request = MuteRequest(**msgspec.structs.asdict(scope), duration=timedelta(hours=hours))
        self._send(Request("/mutes", body=msgspec.json.encode(request)))

    def _end(self) -> None:
        self._send(Request(f"/mutes/{self.table.chosen[0].id}/end", body=b""))

    def _send(self, request: Request) -> None:
        connection = self._connection
        connection.client.ask(str(request), request, reader(MuteRecord), lambda _: connection.refresh(), self._on_error)


def _naming_values(case: InstanceRecord, context: ContextOutline) -> dict[str, str]:
    """Return a case's keys and texts, such as its team. The values of rules have a slash in their ids."""
    return {
        name: to_output(value)
        for name, member in context.members.items()
        if (value := case.values.get(name)) is not None
        and (member.is_key or (member.type is Type.STRING and "/" not in name))
    }


def _about(mute: MuteRecord) -> str:
    return f"Muted by {mute.created.by}. {mute.note}".strip()
