"""This module makes the list of alerts."""

from collections.abc import Sequence

from bamstudio.dashboard.figures import MOST_ROWS, Figure, Grid, case_name
from bamstudio.dashboard.instance_tables import Coverage, newest_note
from bamstudio.errors import counted
from bamstudio.events.display import readable_fields
from bamstudio.events.event import Event
from bamstudio.expressions.local_times import localized
from bamstudio.model import rule_kinds
from bamstudio.project.loading import Project


def alerts_figure(alerts: Sequence[Event], count: int, coverage: Coverage) -> Figure:
    """Return the newest of `count` alerts. Under a filter, `alerts` must have them all. They are newest first."""
    engine, unreached = coverage.engine, 0
    if coverage.selection.conditions:
        alerts, unreached = _selected(alerts, coverage)
        count = len(alerts)
    shown = [alert for alert in alerts[:MOST_ROWS] if alert.time]
    rows = [[alert.time, alert.type, _details(alert, engine.project)] for alert in shown]
    raisers = (engine.population.numbered(alert.raised_by) for alert in shown)
    cases = [case_name(raiser) if raiser and raiser.exists else None for raiser in raisers]
    left_out = f"Left out: {counted(unreached, 'alert')} that the filter does not reach." * bool(unreached)
    if not rows:
        return Figure("Alerts", None, f"There are none. {left_out}".strip())
    note = ". ".join(filter(None, (newest_note(len(rows), count, "alert"), left_out)))
    return Figure("Alerts", Grid(["time", "alert", "details"], rows, cases=cases if any(cases) else ()), note)


def _selected(alerts: Sequence[Event], coverage: Coverage) -> tuple[list[Event], int]:
    """Return the alerts of the selected instances, and count those of which the filter cannot tell."""
    population, selection = coverage.engine.population, coverage.selection
    # An alert that an earlier release stored names no instance, so only its time can choose it.
    of_kpis = {0, *(instance.number for instance in population.implicit.values())}
    selected, unreached = set[int](), set() if selection.has_only_dates else set(of_kpis)
    for context in population.contexts.values():
        if selection.reaches(context):
            selected.update(instance.number for instance in selection.of(context) or ())
        else:
            unreached.update(instance.number for instance in context.instances)
    by_time = of_kpis - unreached
    kept = [
        alert
        for alert in alerts
        if alert.raised_by in selected
        or (alert.raised_by in by_time and alert.time and selection.start <= alert.time < selection.end)
    ]
    return kept, sum(alert.raised_by in unreached for alert in alerts) if unreached else 0


def _details(alert: Event, project: Project) -> str:
    message = alert.data.get("message") if alert.type in rule_kinds.ALERT_TYPES else None
    if isinstance(message, str):
        return message
    return readable_fields(localized(project.analysis.working_times.marked_alert(alert).data, project.model.zone))
