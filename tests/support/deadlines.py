"""These helpers give a model whose cases are late unless they are closed in time, and events for it."""

from datetime import UTC, datetime, timedelta

from tests.support import models as m
from tests.support.summaries import aggregate, kpi, kpis


def deadline_model(folder, seconds, *members, amount="amount", **settings):
    """Write the model, and a service.yaml with these settings."""
    (folder / "service.yaml").write_text(
        "".join(f"{key}: {value}\n" for key, value in {"version": 1, **settings}.items())
    )
    case = m.thing(
        m.inbound("close"),
        m.metric(amount, "integer", "open/extendedData/n"),
        m.stopwatch("age", startedWhen="open", stoppedWhen="close"),
        m.trigger("late", m.deadline(f"duration('PT{seconds}S')", "age")),
        m.trigger("done", onEvent="close", ends=True),
        m.outbound("alert", "late"),
        *members,
    )
    figures = kpi("total", aggregate("sum", amount)), kpi("mean_age", aggregate("avg", "age"), type="duration")
    return m.write_model(folder, case, more=kpis(*figures))


def now(seconds=0):
    return datetime.now(UTC) + timedelta(seconds=seconds)


def event(type, key, time=None, **data):
    return {"type": type, "time": (time or now()).isoformat(), "data": {"id": str(key), **data}}


def late_cases(service):
    return sorted(alert["data"]["id"] for alert in service.get("/alerts?limit=1000")["items"])


def clock_of(service):
    clock = service.get("/status")["clock"]
    return datetime.fromisoformat(clock) if clock else datetime.min.replace(tzinfo=UTC)
