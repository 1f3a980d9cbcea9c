"""This module puts the figures of a map into words: short ones for the drawing, and exact ones for tooltips."""

from collections.abc import Sequence
from datetime import timedelta
from enum import Enum

from bamstudio.errors import counted, shortened
from bamstudio.explore.filters import ARROW
from bamstudio.explore.process_map.figures import Activity, Edge, ProcessMap
from bamstudio.expressions import lexical, temporal
from bamstudio.expressions.display import readable

TITLE = "Process map"
START, END = "Start", "End"
REPEAT = "\N{CLOCKWISE OPEN CIRCLE ARROW}"
RARE = "*"
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 0.001))
_MAX_NAME = 200


class Measure(Enum):
    """The measure is what the numbers on a map stand for."""

    FREQUENCY = "Frequency"
    TIME = "Median time"
    WAITING = "Waiting and working"

    def time_of(self, edge: Edge) -> timedelta | None:
        return edge.waiting if self is Measure.WAITING else edge.median


def edge_label(edge: Edge, measure: Measure) -> str:
    if measure is Measure.FREQUENCY:
        return f"{edge.occurrences:,}"
    return "" if (time := measure.time_of(edge)) is None else short_time(time) + RARE * edge.is_rare


def activity_caption(activity: Activity, measure: Measure) -> str:
    if measure is Measure.WAITING and activity.working is not None:
        return f"{short_time(activity.working)} of work"
    count = f"{activity.occurrences:,}" if measure is Measure.FREQUENCY else counted(activity.occurrences, "time")
    return f"{count}  {REPEAT} {activity.repeats:,}" if activity.repeats and measure is Measure.FREQUENCY else count


def badge(activity: Activity) -> str:
    return f"{activity.open_cases:,} open"


def short_time(time: timedelta) -> str:
    """Return a duration in one unit, to two digits or so, as in "31 s" or "4.2 d"."""
    seconds = time.total_seconds()
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= size), ("s", 1))
    number = seconds / size
    return f"{number:,.{1 if number < 10 else 0}f}".removesuffix(".0") + f" {unit}"


def details(item: Activity | Edge, cases: int) -> str:
    """Return the exact figures of an activity or an edge, on a map of so many cases."""
    return _activity_details(item, cases) if isinstance(item, Activity) else _edge_details(item, cases)


def _activity_details(activity: Activity, cases: int) -> str:
    lines = [shortened(activity.name, _MAX_NAME), _how_often(activity, cases)]
    if activity.repeats:
        lines.append(f"{REPEAT} Repeated {counted(activity.repeats, 'time')} within a case")
    if activity.working is not None:
        lines.append(f"Median working time: {_exact(activity.working)}")
    if activity.open_cases:
        lines.append(f"The latest activity of {counted(activity.open_cases, 'open case')}")
    return "\n".join(lines)


def _edge_name(edge: Edge) -> str:
    return ARROW.join(shortened(name, _MAX_NAME) for name in (edge.source or START, edge.target or END))


def _edge_details(edge: Edge, cases: int) -> str:
    lines = [_edge_name(edge) + (", through hidden activities" if edge.is_indirect else ""), _how_often(edge, cases)]
    if edge.repeats:
        lines.append(f"{REPEAT} Leads to a repeat {counted(edge.repeats, 'time')}")
    if edge.median is not None:
        lines.append(f"Median time: {_exact(edge.median)}")
    if edge.waiting is not None:
        lines.append(f"Median time until the next one starts: {_exact(edge.waiting)}")
    return "\n".join(lines)


def summary(process_map: ProcessMap, edges: Sequence[Edge]) -> str:
    """Say how much of the log a drawing with these edges shows."""
    if not process_map.activities:
        return "No case has an activity." if process_map.totals.cases else "There are no cases."
    activities, paths = activities_shown(process_map), paths_shown(process_map, edges)
    return f"{cases_shown(process_map)}. Activities: {activities}. Paths: {paths}."


def activities_shown(process_map: ProcessMap) -> str:
    """Say how much of the log the map's activities are, as in "9 of 27 (97% of events)"."""
    shown, totals = process_map.activities, process_map.totals
    occurrences = sum(activity.occurrences for activity in shown)
    return _part(len(shown), totals.activities, occurrences, totals.occurrences, "events")


def paths_shown(process_map: ProcessMap, edges: Sequence[Edge]) -> str:
    direct = [edge.occurrences for edge in edges if edge.joins_activities and not edge.is_indirect]
    return _part(len(direct), process_map.totals.edges, sum(direct), process_map.totals.steps, "steps")


def cases_shown(process_map: ProcessMap) -> str:
    """Say how many cases there are, and how many of the open ones no badge on the map counts."""
    totals = process_map.totals
    elsewhere = totals.open_cases - sum(activity.open_cases for activity in process_map.activities)
    text = counted(totals.cases, "case") + (f", {totals.open_cases:,} open" if totals.open_cases else "")
    return f"{text} ({elsewhere:,} at no activity shown)" if elsewhere else text


def _part(shown: int, total: int, weight: int, total_weight: int, noun: str) -> str:
    if shown == total:
        return f"all {total:,}" if total > 1 else str(total)
    return f"{shown:,} of {total:,} ({100 * weight // total_weight or '<1'}% of {noun})"


def _how_often(item: Activity | Edge, cases: int) -> str:
    return f"{counted(item.occurrences, 'time')}, in {item.cases:,} of {counted(cases, 'case')}"


def _exact(time: timedelta) -> str:
    seconds = f"{lexical.to_text(temporal.seconds_in(time))} s"
    return seconds if time < timedelta(minutes=1) else f"{readable(time)} ({seconds})"
