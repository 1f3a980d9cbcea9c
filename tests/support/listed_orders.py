"""This module has a small model of orders in Berlin's time, and random events for it, to be filtered and listed."""

import json
import random
from datetime import UTC, datetime, timedelta

from bamstudio.explore.filters import CaseFilter
from bamstudio.project.loading import load_project
from bamstudio.replay.inputs import Send
from bamstudio.simulator.inputs import RunOptions
from bamstudio.simulator.run import Run
from tests.support.models import (
    FIELDS,
    calendar,
    context,
    deadline,
    inbound,
    key,
    metric,
    role,
    rule,
    stopwatch,
    trigger,
    write_model,
)

FIRST = datetime(2026, 3, 27, 20, tzinfo=UTC)
"""Summer time begins in Berlin on the second night after this."""
TEAMS = ("North", "north-east", "South", "Team 9", "Team 10", "=1+1", None)


def write_orders(folder):
    order = context(
        "Order",
        inbound("step", creates=True),
        key("step/extendedData/id"),
        metric("team", "string", "step/extendedData/part"),
        metric("amount", "decimal", "xs:decimal(step/extendedData/price)"),
        metric(
            "done", "dateTime", "if (step/extendedData/text = 'Ship') then step/predefinedData/creationTime else ()"
        ),
        stopwatch("office_time", calendar="Office", startedWhen="step"),
        trigger("forget", deadline("done + duration('P30D')"), ends=True),
        rule("promise", "in_time", role("until", "step", "step/extendedData/text = 'Ship'"), within="duration('PT3H')"),
        **{"bs:activity": "step/extendedData/text", "bs:closedAt": "done"},
    )
    van = context("Van", inbound("open", creates=True), key("open/extendedData/id"))
    return write_model(
        folder,
        order,
        van,
        fields=FIELDS | {"price": "string"},
        zone="Europe/Berlin",
        more=calendar("Europe/Berlin"),
        namespaces='xmlns:xs="http://www.w3.org/2001/XMLSchema"',
    )


def step(id, activity, time, team=None, price=None):
    return Send("Step", {"id": id, "text": activity, "part": team, "price": price}, time)


def random_orders(count, seed=1):
    """Return the events of orders that begin 20 minutes apart, with keys from 001 on."""
    chance, events = random.Random(seed), []
    for number in range(count):
        time, team = FIRST + timedelta(minutes=20 * number), chance.choice(TEAMS)
        price = chance.choice([None, "9.5", "1200", f"0.1{'0' * 20}{chance.randint(1, 9)}"])
        for activity in ["Take", *["Check"] * chance.randint(0, 3), *["Ship"] * (chance.random() < 0.8)]:
            events.append(step(f"{number + 1:03}", activity, time, team, price))
            time += timedelta(minutes=chance.randint(1, 150))
    return sorted(events, key=lambda event: event.time)


def write_events(folder, events):
    lines = (json.dumps({"type": event.type, "time": event.time.isoformat(), "data": event.data}) for event in events)
    (folder / "sample.jsonl").write_text("\n".join(lines))


def run_of(folder, inputs):
    run = Run(load_project(write_orders(folder)), RunOptions(FIRST))
    for given in inputs:
        list(run.take(given))
    return run


def log_of(run, *conditions):
    return run.case_logs.log(CaseFilter("Order", conditions))
