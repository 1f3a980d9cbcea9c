"""This module defines the columns of the simulator's tables."""

from PySide6.QtGui import QIcon

from bamstudio.events.display import readable_fields
from bamstudio.model import kinds, rule_kinds
from bamstudio.runtime.outcomes import Failure, Fate
from bamstudio.simulator.snapshot import Difference, DueRow, EventRow
from bamstudio.simulator.trace_text import alert_details
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.table import Column
from bamstudio.validation.problems import Severity


def _fate_icon(row: EventRow) -> QIcon:
    if row.fate is Fate.FAILED:
        return icons.of_severity(Severity.ERROR)
    if not isinstance(row.fate, Fate):
        return icons.icon("pause" if row.fate else "clock-outline")
    return icons.icon("check", icons.GOOD) if row.fate is Fate.DELIVERED else icons.icon("minus")


def _alert_icon(row: EventRow) -> QIcon:
    if row.type == rule_kinds.CLEARED_ALERT:
        return icons.icon(*icons.VERDICTS[rule_kinds.MET])
    severity = {rule_kinds.VIOLATED_ALERT: Severity.ERROR, rule_kinds.AT_RISK_ALERT: Severity.WARNING}.get(row.type)
    return icons.of_severity(severity) if severity else icons.of_kind(kinds.OUTBOUND)


def _due_icon(row: DueRow) -> QIcon:
    return icons.of_severity(Severity.WARNING) if row.is_warning else icons.of_kind(kinds.AT_DEADLINE)


def _or_none(value: object) -> object:
    return "none" if value is None else value


EVENTS: list[Column[EventRow]] = [
    Column("Time", lambda row: row.time and row.time.replace(microsecond=0), 156),
    Column("Instance", lambda row: row.instance, 80),
    Column("Event", lambda row: row.name, 170, _fate_icon),
    Column("Fate", lambda row: row.fate.label if isinstance(row.fate, Fate) else row.fate, 100),
    Column("Fields", lambda row: readable_fields(row.data), 420),
]
ALERTS: list[Column[EventRow]] = [
    Column("Time", lambda row: row.time, 156),
    Column("Alert", lambda row: row.type, 210, _alert_icon),
    Column("Fields", lambda row: alert_details(row.type, row.data)),
]
DEADLINES: list[Column[DueRow]] = [
    Column("Due", lambda row: row.time, 156),
    Column("What", lambda row: row.what, 190, _due_icon),
    Column("Instance", lambda row: row.label, 100),
    Column("Limit reached", lambda row: row.limit_time),
]
HELD: list[Column[EventRow]] = [ALERTS[0], Column("Event", lambda row: row.type, 125), EVENTS[-1]]
FAILURES: list[Column[tuple[int, Failure]]] = [
    Column("Time", lambda row: row[1].time, 156),
    Column("Source", lambda row: row[1].source, 130),
    Column("Reason", lambda row: row[1].reason),
]
DIFFERENCES: list[Column[Difference]] = [
    Column("What", lambda row: row.what, 250),
    Column("Before the edit", lambda row: _or_none(row.before), 150),
    Column("Now", lambda row: _or_none(row.after), is_marked=lambda _row: True),
]
