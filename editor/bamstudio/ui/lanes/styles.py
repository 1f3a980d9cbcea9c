"""This module says how each style of mark looks and what it is called. No two differ by their colour alone."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from bamstudio.expressions import lexical
from bamstudio.expressions.display import readable
from bamstudio.model import kinds, rule_kinds
from bamstudio.model.elements import Outline
from bamstudio.simulator.lanes.data import Lane, Mark, Style, Topic
from bamstudio.ui.kit import icons
from bamstudio.ui.kit.icons import BAD, GOOD, ICON_STYLES, VERDICTS, IconStyle

_AMBER, _BLUE = ICON_STYLES[kinds.TRIGGER].colour, VERDICTS[rule_kinds.PENDING].colour


class BarLook(NamedTuple):
    """A bar's look has two tokens of the theme, and the pattern and the outline that tell it without colour."""

    ground: str
    ink: str
    counts_time: bool = False
    pattern: Qt.BrushStyle = Qt.BrushStyle.NoBrush
    outline: Qt.PenStyle = Qt.PenStyle.SolidLine


BARS = {
    Style.VALUE: BarLook("window", "outline"),
    Style.RUNNING: BarLook("info_ground", "info", True),
    Style.PAUSED: BarLook("surface", "muted", outline=Qt.PenStyle.DashLine),
    Style.AT_RISK: BarLook("warning_ground", "warning", True, Qt.BrushStyle.BDiagPattern),
    Style.OVERDUE: BarLook("error_ground", "error", True, Qt.BrushStyle.DiagCrossPattern),
}
"""The other bars are thin lines, so that the points of their lanes stand out."""
POINTS = {
    Style.NOTED: IconStyle("circle-medium", icons.RULE),
    Style.EVENT: IconStyle("circle", GOOD),
    Style.LATE_EVENT: IconStyle("history", _AMBER),
    Style.FIRED: ICON_STYLES[kinds.TRIGGER],
    Style.RESET: IconStyle("restore", ICON_STYLES[kinds.STOPWATCH].colour),
    Style.LIMIT_MOVED: IconStyle("alarm-snooze"),
    Style.LIMIT_DROPPED: IconStyle("alarm-off"),
    Style.LIMIT_AHEAD: IconStyle("alarm", _BLUE),
    Style.LIMIT_REACHED: IconStyle("alarm-light", _AMBER),
    Style.CANCELLED: VERDICTS[rule_kinds.CANCELLED],
    Style.KEPT: VERDICTS[rule_kinds.MET],
    Style.CLEARED: IconStyle("flag-checkered"),
    Style.WARNED: IconStyle("alert", _AMBER),
    Style.ALERT: IconStyle("bell", ICON_STYLES[kinds.OUTBOUND].colour),
    Style.VIOLATED: IconStyle("alert-circle", BAD),
    Style.FAILED: IconStyle("close-circle", BAD),
}
_OF_TOPIC = {
    Topic.LIMIT: ICON_STYLES[kinds.AT_DEADLINE],
    Topic.ALERTS: ICON_STYLES[kinds.OUTBOUND],
    Topic.FAILURES: POINTS[Style.FAILED],
    Topic.EVENTS: ICON_STYLES[kinds.INBOUND],
}


def icon_of(lane: Lane, model: Outline) -> IconStyle:
    return _OF_TOPIC.get(lane.topic) or icons.icon_style_of(model.nearest(lane.address or ()))


def headline(lane: Lane, mark: Mark) -> str:
    """Return a line that says what a mark is and when."""
    start, end = readable(mark.start), "now" if mark.is_open else readable(mark.end)
    return f"{_title(lane, mark)} ({start if start == end else f'{start} to {end}'})"


def description(lane: Lane, mark: Mark) -> str:
    """Return all that is known of a mark, with its exact times."""
    start, end = (lexical.to_output(time).replace("T", " ") for time in (mark.start, mark.end))
    when = f"Since {start}" if mark.is_open else start if start == end else f"From {start}\nto {end}"
    action = "Double-click to separate them." if mark.merged > 1 else ""
    return "\n".join(filter(None, (_title(lane, mark), when, mark.detail, action)))


def _title(lane: Lane, mark: Mark) -> str:
    return f"{lane.name}: {mark.text}" if mark.text else lane.name
