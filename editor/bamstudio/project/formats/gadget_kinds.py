"""This module lists the kinds of gadget: the data that each can show, and the form in which it shows it."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

SOURCES = ("kpi", "cube", "context", "query", "rule")
"""These are the keys of a gadget that can name its data."""
TREND_GRAINS = ("day", "week", "month")
"""These are the values that the key `by` of a trend can have."""


class Display(Enum):
    """A display is the form of a gadget's content, which decides how its figure is worked out."""

    VALUE = auto()
    SERIES = auto()
    TREND = auto()
    PIVOT = auto()
    INSTANCES = auto()
    ALERTS = auto()
    RULES = auto()
    KPIS = auto()
    AT_RISK = auto()
    DIAGRAM = auto()


@dataclass(frozen=True, eq=False)
class GadgetKind:
    """A gadget kind is one value of the key `show` in a dashboard's file."""

    name: str
    display: Display
    labels: dict[str, str]
    """This has the kind's name in the editor for each source that it can show, where "" stands for none.

    With no label, it is not offered.
    """
    is_gauge: bool = False
    has_bars: bool = False

    @property
    def sources(self) -> list[str]:
        """Return the keys that can name such a gadget's data."""
        return [source for source in self.labels if source]

    def takes(self, given: Collection[str]) -> bool:
        """Tell whether such a gadget is complete with just these sources."""
        return len(given) <= 1 and next(iter(given), "") in self.labels

    @property
    def axis_keys(self) -> tuple[str, ...]:
        """Return the keys by which such a gadget groups a cube."""
        return {Display.SERIES: ("by",), Display.PIVOT: ("by", "across")}.get(self.display, ())


GADGET_KINDS = {
    kind.name: kind
    for kind in (
        GadgetKind(
            "tile",
            Display.VALUE,
            {
                "kpi": "Tile with its history",
                "cube": "Tile with the total",
                "query": "Tile",
                "rule": "Tile with the share kept",
            },
        ),
        GadgetKind("gauge", Display.VALUE, {"kpi": "Gauge"}, is_gauge=True),
        GadgetKind("line", Display.SERIES, {"kpi": "Line over time", "cube": "Line", "query": "Line"}),
        GadgetKind("trend", Display.TREND, dict.fromkeys(("kpi", "rule"), "Trend by day, week or month")),
        GadgetKind("bar", Display.SERIES, {"cube": "Bars", "query": "Bars"}, has_bars=True),
        GadgetKind("pivot", Display.PIVOT, {"cube": "Pivot table", "query": "Table"}),
        GadgetKind(
            "instances",
            Display.INSTANCES,
            {"context": "Table of instances", "kpi": "Its instances", "cube": "", "rule": "Its cases"},
        ),
        GadgetKind("alerts", Display.ALERTS, {"": "Alerts"}),
        GadgetKind("rules", Display.RULES, {"": "Table of all rules"}),
        GadgetKind("kpis", Display.KPIS, {"": "Table of all KPIs"}),
        GadgetKind("at-risk", Display.AT_RISK, {"rule": "Cases at risk", "": "Cases at risk under any rule"}),
        GadgetKind("diagram", Display.DIAGRAM, {"context": "Diagram"}),
    )
}
_USUAL_KINDS = {"cube": "bar", "query": "pivot"}


def kinds_offered_for(source: str) -> dict[GadgetKind, str]:
    """Return the kinds that the editor offers for a source, with their labels. The usual one comes first."""
    kinds = sorted(GADGET_KINDS.values(), key=lambda kind: kind.name != _USUAL_KINDS.get(source))
    return {kind: kind.labels[source] for kind in kinds if kind.labels.get(source)}
