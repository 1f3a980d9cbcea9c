"""One icon and one colour for each kind of thing. The colours are middle tones, which suit both themes."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from PySide6.QtGui import QIcon

from bamstudio.model import connectivity_kinds, definition_kinds, fields, kinds
from bamstudio.model.elements import Element
from bamstudio.model.metamodel import Group, Kind
from bamstudio.ui.kit.glyphs import Glyph
from bamstudio.validation.problems import Severity

NEUTRAL = "#77818d"
GOOD, BAD = "#2a9657", "#e0484e"
NONE = QIcon()


class Look(NamedTuple):
    glyph: str
    colour: str = NEUTRAL


LOOKS = {
    kinds.MONITOR: Look("monitor-dashboard", "#3d82e0"),
    kinds.DETAILS: Look("sitemap-outline"),
    kinds.EVENT_MODEL: Look("file-import-outline"),
    kinds.INBOUND: Look("location-enter", GOOD),
    kinds.METRIC: Look("gauge", "#3d82e0"),
    kinds.COUNTER: Look("pound-box-outline", "#1594a3"),
    kinds.STOPWATCH: Look("timer-outline", "#9a63dd"),
    kinds.KPI: Look("speedometer", "#d9702a"),
    kinds.PYTHON_AGENT: Look("language-python", "#5f8f1f"),
    kinds.SCORING_AGENT: Look("chart-bell-curve-cumulative", "#5f8f1f"),
    kinds.TRIGGER: Look("flash", "#c57f0a"),
    kinds.OUTBOUND: Look("bell-ring-outline", "#dd4f68"),
    kinds.CONTEXT: Look("cube-outline", "#6f78e0"),
    kinds.KPI_CONTEXT: Look("view-dashboard-outline", "#d9702a"),
    kinds.CUBE: Look("table-pivot", "#1594a3"),
    kinds.VISUALIZATION: Look("shape-outline", "#b8689a"),
    kinds.KPI_MODEL: Look("sitemap-outline"),
    kinds.DIMENSIONAL_MODEL: Look("sitemap-outline"),
    kinds.DATA_MART_MODEL: Look("sitemap-outline"),
    kinds.VISUAL_MODEL: Look("sitemap-outline"),
    kinds.PARAMETER: Look("tune-variant", "#b8689a"),
    definition_kinds.DEFINITIONS: Look("file-document-outline"),
    definition_kinds.DEFINITION: Look("email-outline", GOOD),
    kinds.CALENDAR: Look("calendar-clock-outline", "#9a63dd"),
    kinds.TABLE: Look("table-search", "#1594a3"),
    kinds.PYTHON_FUNCTION: Look("function-variant", "#5f8f1f"),
    connectivity_kinds.HTTP_ENDPOINT: Look("web", "#6f78e0"),
    connectivity_kinds.JMS_ENDPOINT: Look("tray-full", "#6f78e0"),
    connectivity_kinds.MAIL_ENDPOINT: Look("at", "#6f78e0"),
    connectivity_kinds.INBOUND_BINDING: Look("import", GOOD),
    connectivity_kinds.OUTBOUND_BINDING: Look("export", "#dd4f68"),
    **dict.fromkeys(kinds.SCHEDULES, Look("clock-outline")),
    **dict.fromkeys(kinds.DEADLINES, Look("alarm")),
}
"""In the order in which the navigator lists them, which is that of the flow."""
FIX = Look("lightbulb-on-outline", "#c57f0a")
_PLAIN = Look("circle-small")
_SEVERITIES = {
    Severity.ERROR: Look("close-circle", BAD),
    Severity.WARNING: Look("alert", "#c57f0a"),
    Severity.NOTICE: Look("information-outline", "#3d82e0"),
}


@cache
def icon(glyph: str, colour: str = NEUTRAL) -> QIcon:
    return QIcon(Glyph(glyph, colour))


@cache
def listed_groups(kind: Kind) -> list[Group]:
    """Those whose elements have forms of their own, in the order of the flow."""
    return sorted(
        (each for each in kind.groups if each.kinds[0].is_listed), key=lambda each: list(LOOKS).index(each.kinds[0])
    )


def look_of(element: Element) -> Look:
    look = LOOKS.get(element.kind, _PLAIN)
    return look._replace(glyph="key-variant") if element.flag(fields.IS_KEY) else look


def of_element(element: Element) -> QIcon:
    return icon(*look_of(element))


def of_kind(kind: Kind) -> QIcon:
    return icon(*LOOKS[kind]) if kind in LOOKS else NONE


def of_severity(severity: Severity) -> QIcon:
    return icon(*_SEVERITIES[severity])


def logo() -> QIcon:
    return QIcon(str(files("bamstudio_resources") / "icons" / "bamstudio.svg"))
