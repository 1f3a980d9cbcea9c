"""These helpers write versions of one small model, and read what a store holds after a change."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import select

from bamstudio.events.event import Event
from bamstudio.service.store.schema import ALERTS, HISTORY, INSTANCES
from bamstudio.service.store.stored_events import event_of
from bamstudio.service.store.value_json import decode
from tests.support import models as m
from tests.support.summaries import aggregate, kpi, kpis

ENDS = m.inbound("close"), m.trigger("ends", onEvent="close", ends=True)


def event(type, minute, key="a", **data):
    time = datetime(2026, 1, 5, 9, tzinfo=UTC) + timedelta(minutes=minute)
    return {"type": type, "time": time.isoformat(), "data": {"id": key, **data}}


def as_event(record):
    return Event(record["type"], datetime.fromisoformat(record["time"]), record["data"])


def amount(name="amount", type="integer", field="n", former=None):
    return m.metric(name, type, f"open/extendedData/{field}", **{"bs:formerIds": former})


def total(of="amount", name="total", type="decimal", former=None):
    return kpi(name, aggregate("sum", of), type=type, **{"bs:formerIds": former})


def parameter(name, type, value):
    return m.tag("bs:parameter", id=name, type=f"xsd:{type}", value=value)


def late(name="late", after="sla"):
    """Return a stopwatch, a trigger that fires once when the stopwatch reaches a duration, and its alert."""
    trigger = m.trigger(name, m.deadline(after, "age"), repeats=False)
    return m.stopwatch("age", startedWhen="open") + trigger + m.outbound("alert", name)


def version(folder, *members, figures=(), more=""):
    return m.write_model(folder, m.thing(*ENDS, *members), more=kpis(*figures) * bool(figures) + more)


class Outcome(NamedTuple):
    plan: str
    values: list
    kpis: dict
    alerts: list
    steps: list
    samples: list
    rules: dict

    def of(self, member):
        return [values[member] for values in self.values]


def stored_outcome(plan, processor):
    connection, engine, recorder = processor.connection, processor.engine, processor.recorder
    rows = connection.execute(select(INSTANCES).order_by(INSTANCES.c.number)).all()
    alerts = (event_of(body, 0) for body in connection.scalars(select(ALERTS.c.body).order_by(ALERTS.c.id)))
    steps = connection.execute(select(HISTORY).order_by(HISTORY.c.step))
    return Outcome(
        "\n".join(plan.lines()),
        [recorder.layouts.instance(row)[0].read_all(engine.now) for row in rows],
        engine.kpis.read_all(engine.now),
        [(alert.data.get("id") or alert.data["key"], f"{alert.time:%H:%M}") for alert in alerts],
        [(step.cause, decode(step.changes)["values"]) for step in steps],
        [values for _, values in recorder.figure_builder.history.samples],
        engine.verdicts.read_all(engine.now),
    )
