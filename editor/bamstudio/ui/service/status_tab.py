"""This module holds the Service mode's Status tab."""

from collections.abc import Callable

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QWidget

from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import time_with_zone
from bamstudio.model.rule_kinds import VERDICTS
from bamstudio.service.api import SourceReport, StatusReport
from bamstudio.service.status import share_kept
from bamstudio.ui.kit import icons, widgets
from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.kit.table import Column, TableView
from bamstudio.ui.service.bindings_view import BindingsView
from bamstudio.ui.service.connection import ServiceConnection
from bamstudio.validation.problems import Severity

_GAP = 10
_GROUPS: dict[str, dict[str, Callable[[StatusReport], object]]] = {
    "Service": {
        "State": lambda status: status.state,
        "Started": lambda status: status.started,
        "Clock": lambda status: status.clock or "Not started",
        "Clock follows": lambda status: "the time of day" if status.clock_mode == "wall" else "the events",
    },
    "Intake since it started": {
        "Events a second": lambda status: f"{status.events_per_second:,.1f}",
        "Accepted": lambda status: status.accepted,
        "Duplicates": lambda status: status.duplicates,
        "Refused": lambda status: status.refused,
    },
    "Queues": {
        "Events queued": lambda status: status.queued,
        "Lag": lambda status: f"{status.lag_seconds:,.3f} s",
        "Held until their time": lambda status: status.held_events,
        "Held to reorder or retry": lambda status: status.waiting_events,
        "Rows to publish": lambda status: status.unpublished,
    },
    "Results": {
        "Active instances": lambda status: status.active_instances,
        "Alerts": lambda status: status.alerts,
        "Failures": lambda status: status.open_failures,
        "Resubmitted": lambda status: status.resubmitted,
        "Late events": lambda status: status.late_events,
    },
}
_FATES: list[Column[tuple[str, int]]] = [
    Column("Fate", lambda row: row[0], 170),
    Column("Events", lambda row: row[1], 80, is_number=True),
]
_SOURCES: list[Column[tuple[str, SourceReport]]] = [
    Column(
        "Source",
        lambda row: row[0],
        240,
        lambda row: _source_icon(row[1]),
    ),
    Column("Collected", lambda row: row[1].collected, 100, is_number=True),
    Column("Lag", lambda row: f"{row[1].lag_seconds:,.1f} s", 90, is_number=True),
    Column("Problem", lambda row: " ".join(filter(None, [row[1].problem, *row[1].gaps]))),
]


def _verdict_column(verdict: str) -> Column[tuple[str, dict[str, int]]]:
    return Column(verdict.capitalize(), lambda row: row[1].get(verdict), 100, is_number=True)


def _share_kept(row: tuple[str, dict[str, int]]) -> str:
    share = share_kept(row[1])
    return "" if share is None else f"{share:.1%}"


_RULES = [Column("Rule", lambda row: row[0], 320), *map(_verdict_column, VERDICTS), Column("Share kept", _share_kept)]


class StatusTab(QWidget):
    """The status tab shows the service's state, rates, queues, sources, bindings and verdicts."""

    def __init__(self, connection: ServiceConnection) -> None:
        super().__init__()
        self._connection = connection
        self.values: dict[str, QLabel] = {}
        self.fates = TableView("Fates", "No event has come yet.", _FATES)
        self.sources = TableView("Sources", "The service collects from no file or table.", _SOURCES)
        self.bindings = BindingsView(connection)
        self._bindings_card = _card(self.bindings)
        self.rules = TableView("Rules", "", _RULES)
        self._rules_card = _card(_heading("Instances by verdict"), self.rules)
        grid = QGridLayout()
        grid.setSpacing(_GAP)
        grid.setContentsMargins(_GAP, _GAP, _GAP, _GAP)
        for column, (title, facts) in enumerate(_GROUPS.items()):
            self.values |= {name: widgets.label() for name in facts}
            lines = [widgets.row(widgets.label(name, "muted"), None, self.values[name]) for name in facts]
            grid.addWidget(_card(_heading(title), *lines, None), 0, column)
            grid.setColumnStretch(column, 1)
        grid.addWidget(_card(_heading("What became of events"), self.fates), 1, 0)
        grid.addWidget(_card(_heading("Sources"), self.sources), 1, 1, 1, len(_GROUPS) - 1)
        grid.addWidget(self._bindings_card, 2, 0, 1, len(_GROUPS))
        grid.addWidget(self._rules_card, 3, 0, 1, len(_GROUPS))
        grid.setRowStretch(1, 1)
        self._grid = grid
        self.waiting = Banner()
        self.setLayout(widgets.column(self.waiting, widgets.panel(grid), spacing=0))
        connection.changed.connect(self._show)

    def _show(self) -> None:
        if status := self._connection.status:
            for facts in _GROUPS.values():
                for name, fact in facts.items():
                    self.values[name].setText(readable(fact(status)))
            if status.clock:
                self.values["Clock"].setText(time_with_zone(status.clock, self._connection.zone))
            if self._connection.error_message:
                self.values["State"].setText("not answering")
            self.waiting.show_message(status.waiting_for, Severity.NOTICE)
            self.fates.set_rows([row for row in status.events.items() if row[1]])
            self.sources.set_rows(list(status.sources.items()))
            self._bindings_card.setVisible(bool(status.bindings))
            self._grid.setRowStretch(2, int(bool(status.bindings)))
            names = self._connection.outline.rules if self._connection.outline else {}
            self.rules.set_rows([(names.get(rule, rule), counts) for rule, counts in status.rules.items()])
            self._rules_card.setVisible(bool(status.rules))
            self._grid.setRowStretch(3, int(bool(status.rules)))


def _source_icon(source: SourceReport) -> QIcon:
    if source.problem or source.gaps:
        return icons.of_severity(Severity.ERROR if source.problem else Severity.WARNING)
    return icons.icon("check", icons.GOOD)


def _heading(title: str) -> QLabel:
    return widgets.label(title, "heading")


def _card(*parts: widgets.Part) -> QFrame:
    card = QFrame()
    card.setProperty("role", "gadget")
    card.setLayout(widgets.column(*parts, margins=(12, 10, 12, 10)))
    return card
