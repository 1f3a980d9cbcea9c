"""This module finds what comes out differently when the same events meet a changed model."""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from itertools import islice
from typing import Any

from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized
from bamstudio.simulator.run import Run
from bamstudio.simulator.snapshot import MOST_ROWS, Difference
from bamstudio.simulator.trace_text import alert_details, shown_kpis


def differences(before: Run, after: Run) -> list[Difference]:
    """Return the first differences between two runs: in their alerts and failures, KPIs and instances."""
    zone = after.project.model.zone
    return localized(list(islice(_all(before, after, zone), MOST_ROWS)), zone)


def _all(before: Run, after: Run, zone: tzinfo) -> Iterator[Difference]:
    old, new = _outputs(before, zone), _outputs(after, zone)
    lost = (Difference(what, detail, None) for what, detail in (old - new).elements())
    gained = (Difference(what, None, detail) for what, detail in (new - old).elements())
    yield from sorted([*lost, *gained], key=lambda difference: difference.what.rpartition(" at ")[2])
    old_kpis, new_kpis = (shown_kpis(run.engine) for run in (before, after))
    for id_, value in new_kpis.items():
        if old_kpis.get(id_) != value:
            yield Difference(f"KPI {id_}", old_kpis.get(id_), value)
    old_values, new_values = _instances(before), _instances(after)
    for name in old_values | new_values:
        if name not in old_values or name not in new_values:
            yield Difference(
                name, *(side[name]["state"] if name in side else None for side in (old_values, new_values))
            )
            continue
        for member, value in new_values[name].items():
            if old_values[name].get(member, value) != value:
                yield Difference(f"{member} of {name}", old_values[name][member], value)


def _outputs(run: Run, zone: tzinfo) -> Counter[tuple[str, str]]:
    marked = run.project.analysis.working_times.marked_alert
    alerts = (
        (f"{alert.type} at {readable(alert.time)}", alert_details(alert.type, marked(alert).data) or "emitted")
        for _, alert in localized(run.timeline.alerts, zone)
    )
    failures = (
        (f"Failure at {readable(localized(failure.time, zone))}", failure.reason)
        for _, failure in run.timeline.failures
    )
    return Counter([*alerts, *failures])


def _instances(run: Run) -> dict[str, dict[str, Any]]:
    return {
        f"{instance.context.id} {instance.label}": {"state": instance.state, **instance.shown_values(run.clock)}
        for instance in run.engine.population.instances
    }
