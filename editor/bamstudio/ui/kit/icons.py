"""This module gives each kind of element an icon and a colour. The colours are middle tones that suit both themes."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from PySide6.QtGui import QIcon

from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds, rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Group, Kind
from bamstudio.ui.kit.glyphs import Glyph
from bamstudio.validation.problems import Severity

NEUTRAL = "#77818d"
GOOD, BAD = "#2a9657", "#e0484e"
RULE = "#bf4bc4"
NONE = QIcon()


class IconStyle(NamedTuple):
    """An icon style is the name of a glyph in the icon font, with its colour."""

    glyph: str
    colour: str = NEUTRAL


ICON_STYLES = {
    kinds.MONITOR: IconStyle("monitor-dashboard", "#3d82e0"),
    kinds.DETAILS: IconStyle("sitemap-outline"),
    kinds.EVENT_MODEL: IconStyle("file-import-outline"),
    kinds.INBOUND: IconStyle("location-enter", GOOD),
    kinds.METRIC: IconStyle("gauge", "#3d82e0"),
    kinds.COUNTER: IconStyle("pound-box-outline", "#1594a3"),
    kinds.STOPWATCH: IconStyle("timer-outline", "#9a63dd"),
    rule_kinds.PROMISE: IconStyle("clock-check-outline", RULE),
    rule_kinds.SUSTAINED: IconStyle("timer-sand", RULE),
    rule_kinds.HEARTBEAT: IconStyle("heart-pulse", RULE),
    rule_kinds.REQUIRES: IconStyle("order-numeric-ascending", RULE),
    rule_kinds.FORBIDS: IconStyle("cancel", RULE),
    rule_kinds.AT_MOST: IconStyle("less-than-or-equal", RULE),
    rule_kinds.RULE_VALUE: IconStyle("scale-balance", RULE),
    rule_kinds.RULE_TIME: IconStyle("timer-outline", RULE),
    rule_kinds.FROM: IconStyle("ray-start-arrow", RULE),
    rule_kinds.UNTIL: IconStyle("flag-checkered", RULE),
    rule_kinds.CANCELLED_BY: IconStyle("close-circle-outline", RULE),
    rule_kinds.ON: IconStyle("ray-vertex", RULE),
    rule_kinds.AFTER: IconStyle("ray-start-arrow", RULE),
    kinds.KPI: IconStyle("speedometer", "#d9702a"),
    kinds.PYTHON_AGENT: IconStyle("language-python", "#5f8f1f"),
    kinds.SCORING_AGENT: IconStyle("chart-bell-curve-cumulative", "#5f8f1f"),
    kinds.TRIGGER: IconStyle("flash", "#c57f0a"),
    kinds.OUTBOUND: IconStyle("bell-ring-outline", "#dd4f68"),
    kinds.CONTEXT: IconStyle("cube-outline", "#6f78e0"),
    kinds.KPI_CONTEXT: IconStyle("view-dashboard-outline", "#d9702a"),
    kinds.CUBE: IconStyle("table-pivot", "#1594a3"),
    kinds.VISUALIZATION: IconStyle("shape-outline", "#b8689a"),
    kinds.KPI_MODEL: IconStyle("sitemap-outline"),
    kinds.DIMENSIONAL_MODEL: IconStyle("sitemap-outline"),
    kinds.DATA_MART_MODEL: IconStyle("sitemap-outline"),
    kinds.VISUAL_MODEL: IconStyle("sitemap-outline"),
    kinds.PARAMETER: IconStyle("tune-variant", "#b8689a"),
    definition_kinds.DEFINITIONS: IconStyle("file-document-outline"),
    definition_kinds.DEFINITION: IconStyle("email-outline", GOOD),
    kinds.CALENDAR: IconStyle("calendar-clock-outline", "#9a63dd"),
    kinds.TABLE: IconStyle("table-search", "#1594a3"),
    kinds.PYTHON_FUNCTION: IconStyle("function-variant", "#5f8f1f"),
    **{kind.element: IconStyle(kind.glyph, "#6f78e0") for kind in connectivity_kinds.ENDPOINT_KINDS},
    connectivity_kinds.INBOUND_BINDING: IconStyle("import", GOOD),
    connectivity_kinds.OUTBOUND_BINDING: IconStyle("export", "#dd4f68"),
    **dict.fromkeys(kinds.SCHEDULES, IconStyle("clock-outline")),
    **dict.fromkeys(kinds.DEADLINES, IconStyle("alarm")),
}
"""This maps each kind of element to its icon, in the order of the flow, which the navigator also follows."""
VERDICTS = {
    rule_kinds.MET: IconStyle("check-circle-outline", GOOD),
    rule_kinds.VIOLATED: IconStyle("alert-circle-outline", BAD),
    rule_kinds.PENDING: IconStyle("progress-clock", "#3d82e0"),
    rule_kinds.CANCELLED: IconStyle("minus-circle-outline"),
}
CHAIN = IconStyle("cogs", "#6f78e0")
GROUP = IconStyle("select-group", "#6f78e0")
LOG = IconStyle("table-clock")
FAILED_TEST = IconStyle("flask-off-outline", BAD)
FIX = IconStyle("lightbulb-on-outline", "#c57f0a")
_PLAIN = IconStyle("circle-small")
_SEVERITIES = {
    Severity.ERROR: IconStyle("close-circle", BAD),
    Severity.WARNING: IconStyle("alert", "#c57f0a"),
    Severity.NOTICE: IconStyle("information-outline", "#3d82e0"),
}


@cache
def icon(glyph: str, colour: str = NEUTRAL) -> QIcon:
    return QIcon(Glyph(glyph, colour))


@cache
def listed_groups(kind: Kind) -> list[Group]:
    """Return a kind's groups whose elements have forms of their own, in the order of the flow."""
    return sorted(
        (group for group in kind.groups if group.kinds[0].is_listed),
        key=lambda group: list(ICON_STYLES).index(group.kinds[0]),
    )


def icon_style_of(element: Element) -> IconStyle:
    """Return the icon style of an element's kind, with a key as the glyph if the element is a key."""
    style = ICON_STYLES.get(element.kind, _PLAIN)
    return style._replace(glyph="key-variant") if element.flag(fields.IS_KEY) else style


def of_element(element: Element) -> QIcon:
    return icon(*icon_style_of(element))


def of_kind(kind: Kind) -> QIcon:
    return icon(*ICON_STYLES[kind]) if kind in ICON_STYLES else NONE


def of_severity(severity: Severity) -> QIcon:
    return icon(*_SEVERITIES[severity])


def logo() -> QIcon:
    return QIcon(str(files("bamstudio_resources") / "icons" / "bamstudio.svg"))
