"""This module holds the Service mode's Instances tab."""

import csv
import io
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit

from bamstudio.expressions.lexical import to_output
from bamstudio.expressions.local_times import localized
from bamstudio.runtime.instances import CLOSED
from bamstudio.service.api import InstanceRecord, Page, reader
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.containers import Splitter
from bamstudio.ui.kit.picker import Picker
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service import wording
from bamstudio.ui.service.client import Request
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.ui.service.history import HistoryView
from bamstudio.ui.service.pager import Pager
from bamstudio.ui.service.tab import LiveTab

_PAGE_SIZE = 100
_PAUSE_MILLISECONDS = 250
_STATES = {"": "Any state", "active": "Active", "ended": "Ended"}


class InstancesTab(LiveTab):
    """This tab lists a service's instances, newest first, beside the history of the chosen one."""

    def __init__(
        self, connection: ServiceConnection, simulate: Callable[[InstanceRecord, Callable[[str], None]], None]
    ) -> None:
        super().__init__(connection)
        self._is_filling = False
        self.context, self.state = Picker("Context", 10), Picker("State", 7)
        self.state.offer(_STATES)
        self.key = QLineEdit(clearButtonEnabled=True)
        self.key.setAccessibleName("Key")
        self.pager = Pager(_PAGE_SIZE, "newest")
        columns: list[Column[InstanceRecord]] = [
            Column("Context", lambda row: wording.context_of(row, connection.outline).name, 110),
            Column("Key", wording.key_text, 130),
            Column("State", lambda row: row.shown_state, 90, _state_icon),
            Column("Created", lambda row: row.created),
        ]
        self.table = TableView("Instances", "", columns)
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.history = HistoryView(connection, simulate)
        filters = widgets.row(self.context, self.key, self.state, self.pager, margins=(8, 6, 8, 6))
        left = widgets.panel(widgets.column(filters, self.table, spacing=0), "page")
        panes = Splitter("histories", Qt.Orientation.Horizontal, {left: 510, self.history: 780}, 1)
        self.setLayout(widgets.column(panes))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self.key.textChanged.connect(lambda: self._pause.start())
        self.context.activated.connect(self._reset_key_field)
        for signal in (self._pause.timeout, self.context.activated, self.state.activated):
            signal.connect(self._filter)
        self.pager.page_changed.connect(self.refresh)
        self.table.selectionModel().selectionChanged.connect(self._follow_choice)

    def reveal(self, instance: InstanceRecord) -> None:
        """Show an instance's history, beside the list of the instances that have had its key."""
        self.context.setCurrentIndex(self.context.findData(instance.context))
        self.state.setCurrentIndex(0)
        self._reset_key_field()
        csv.writer(line := io.StringIO(), lineterminator="").writerow(map(to_output, instance.key))
        self.key.setText(line.getvalue() if len(instance.key) > 1 else wording.key_text(instance))
        self.pager.reset()
        self.history.follow(instance)

    def _filter(self) -> None:
        self.pager.reset()
        self.refresh()

    def _reset_key_field(self) -> None:
        outline = self._connection.outline
        context = outline.contexts.get(self.context.currentData()) if outline else None
        self.key.clear()
        self.key.setEnabled(context is not None)
        self.key.setPlaceholderText(f"Find by {', '.join(context.key)}" if context else "For a key, pick a context")

    def _key_parts(self) -> list[str]:
        outline, text = self._connection.outline, self.key.text().strip()
        if text and outline and len(outline.contexts[self.context.currentData()].key) > 1:
            return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
        return [text] if text else []

    def _request_data(self) -> None:
        wanted = {"context": self.context.currentData(), "key": self._key_parts(), "state": self.state.currentData()}
        request = Request("/instances", self.pager.query | wanted)
        self._connection.client.ask(
            "instances", request, reader(Page[InstanceRecord]), self._show_page, self._show_error
        )
        self.history.refresh()

    def _show_page(self, page: Page[InstanceRecord]) -> None:
        is_filtered = self.key.text() or self.state.currentData()
        self._fill(page, "No instance is like that." if is_filtered else "There is no instance yet.")

    def _show_error(self, message: str) -> None:
        self._fill(Page([], None), message)

    def _fill(self, page: Page[InstanceRecord], when_empty: str) -> None:
        """Show a page of instances, keeping the selection on its instance when new ones push the rows down."""
        followed, scrolled = self.history.instance, self.table.verticalScrollBar().value()
        self.pager.set_next(page.next)
        self.table.when_empty, self._is_filling = when_empty, True
        self.table.set_rows(localized(page.items, self._connection.zone))
        self.table.choose(lambda row: followed is not None and row.id == followed.id)
        self.table.verticalScrollBar().setValue(scrolled)
        self.table.viewport().update()
        self._is_filling = False

    def _follow_choice(self) -> None:
        if not self._is_filling:
            self.history.follow(next(iter(self.table.chosen), None))

    def _clear(self) -> None:
        contexts = self._connection.outline.contexts if self._connection.outline else {}
        names = {id_: context.name for id_, context in contexts.items()}
        self.context.offer(names if len(names) == 1 else {"": "All contexts"} | names)
        self._reset_key_field()
        self.history.follow(None)
        self.pager.reset()
        self._show_error("")


def _state_icon(row: InstanceRecord) -> QIcon:
    return (
        icons.icon("flag-checkered")
        if row.shown_state in ("ended", CLOSED)
        else icons.icon("circle-medium", icons.GOOD)
    )
