"""A nested model with every way in which results can come about at one instant, and logs for it."""

import json
from datetime import UTC, datetime, timedelta

from tests.support import models as m
from tests.support.summaries import aggregate, during, kpi, kpis

START = datetime(2026, 1, 5, 8, tzinfo=UTC)
LATEST_KNOWN = {"bs:keep": "latest known"}
LINE = m.context(
    "Line",
    m.inbound("add", creates=True, match="add/extendedData/id = ../key and add/extendedData/part = part"),
    m.key("add/extendedData/part", name="part"),
    m.counter("adds", incrementedWhen="add"),
    m.trigger("full", onEvent="add", when="adds > 1", ends=True),
    m.trigger("nags", m.every(minutes=2), when="../n = 1"),
    m.metric("nagged", "dateTime", m.mapping("current-dateTime()", "nags")),
    m.outbound("nag", "nags", id="../key", text="part"),
)
THING = m.thing(
    m.inbound("step", noCorrelationMatches="retry"),
    m.inbound("close"),
    m.metric("n", "integer", "open/extendedData/n", "step/extendedData/n"),
    m.metric("x", "decimal", "12 div step/extendedData/n"),
    m.metric("steps", "integer", m.mapping("bs:recent-count(step, duration('PT5M'))", "step")),
    m.metric("at", "dateTime", "open/predefinedData/creationTime", "Line/nagged - duration('PT1H')"),
    m.metric("twin", "integer", m.mapping("bs:lookup('Twin', key, 'opens')", "step")),
    m.stopwatch("age", accumulates=True, startedWhen="open step"),
    m.stopwatch("first_wait", startedWhen="open", stoppedWhen="step"),
    m.metric("odd", "integer", "if (step/extendedData/n mod 2 = 1) then step/extendedData/n else ()", **LATEST_KNOWN),
    m.trigger("ends", onEvent="close", ends=True),
    m.trigger("big", m.every(minutes=1), when="6 div (n - 3) < -3", repeats=False),
    m.trigger("late", m.deadline("at + duration('PT1M') * (n - 1)")),
    m.outbound("more", "big", type="Add", id="key", part="'fed back'"),
    m.outbound("late_alert", "late", id="key", text="'late'"),
    m.outbound("step_alert", "step", id="key", n="n"),
    LINE,
    eventSequenceIDPath="*/predefinedData/creationTime",
)
TWIN = m.context(
    "Twin", m.inbound("open", creates=True), m.key("open/extendedData/id"), m.counter("opens", incrementedWhen="open")
)
KPIS = kpis(
    *(kpi(name, aggregate(name, "x")) for name in ("count", "sum", "avg", "min", "stddev", "median")),
    kpi("mean_age", aggregate("avg", "age"), type="duration"),
    kpi("mean_wait", aggregate("avg", "first_wait", **{"bs:onlyStopped": "true"}), type="duration"),
    kpi("recent", aggregate("sum", "n", during("rolling", numPeriods=5, periodType="minutes"))),
    kpi("twice", m.tag("calculatedDefinition", m.tag("kpiCalculation", expression="2 * median"))),
)
TYPES = ["Open", "Open", "Step", "Step", "Add", "Add", "Close", "Other", "broken"]


def write_busy_model(folder):
    return m.write_model(folder, THING, TWIN, more=KPIS)


def busy_log(random, count, keys):
    """Many events share an instant; some are late, have no time, or cannot be read."""
    time, lines = START, []
    for _ in range(count):
        time += timedelta(minutes=random.choice([0] * keys + [1, 1, 2]))
        event = {
            "type": random.choice(TYPES),
            "time": random.choice([None, time - timedelta(minutes=3), *[time] * 8]),
            "data": {"id": f"k{random.randrange(keys)}", "n": random.randrange(4), "part": random.choice("pq")},
        }
        lines.append("{" if event["type"] == "broken" else json.dumps(event, default=datetime.isoformat))
    return "".join(f"{line}\n" for line in lines)
