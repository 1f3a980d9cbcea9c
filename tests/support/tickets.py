"""This module has a small service desk with one promise, and plays a morning's events of it in the window."""

import json

from tests.support.models import context, definitions, inbound, metric, model_text, role, rule, tag

MORNING = [
    ("09:00", "T-101", "Opened", "Normal"),
    ("09:20", "T-102", "Opened", "Urgent"),
    ("09:40", "T-101", "Waiting", "Normal"),
    ("10:05", "T-102", "Resolved", "Urgent"),
    ("10:30", "T-101", "Working", "Normal"),
    ("10:50", "T-101", "Escalated", "Urgent"),
    ("12:00", "T-103", "Opened", "Normal"),
    ("12:25", "T-101", "Resolved", "Urgent"),
]


def play_tickets(user, folder):
    """Leave T-101 resolved late after a pause and an escalation, T-102 in time and T-103 open. Return the mode."""
    promise = rule(
        "promise",
        "resolution",
        role("from", "step", "step/extendedData/status = 'Opened'"),
        role("until", "step", "step/extendedData/status = 'Resolved'"),
        within="if (priority = 'Urgent') then urgent_limit else duration('PT8H')",
        paused="status = 'Waiting'",
        warnAt="0.75",
    )
    ticket = context(
        "Ticket",
        inbound("step", creates=True, match="step/extendedData/ticket = ticket"),
        metric("ticket", "string", "step/extendedData/ticket", isPartOfKey="true"),
        *(metric(name, "string", f"step/extendedData/{name}") for name in ("status", "priority")),
        promise,
    )
    limit = tag("bs:parameter", id="urgent_limit", type="xsd:duration", value="PT2H")
    names = "ticket", "status", "priority"
    events = (
        {"type": "Step", "time": f"2026-03-02T{time}:00Z", "data": dict(zip(names, values, strict=True))}
        for time, *values in MORNING
    )
    (folder / "Desk.mm").write_text(model_text(ticket, more=limit).replace('id="M"', 'id="Desk"'))
    (folder / "events.cbe").write_text(definitions(["Step"], dict.fromkeys(names, "string")))
    (folder / "sample.jsonl").write_text("\n".join(map(json.dumps, events)))
    user.open(folder / "Desk.mm")
    user.press("Ctrl+2", "F5")
    simulation = user.window.simulation
    simulation.set_speed(None)
    user.wait(lambda: simulation.snapshot.event_count == len(MORNING) and not simulation.is_playing)
    user.settle()
    return user.window.modes.simulate
