"""These helpers give the context Thing of `summaries` a promise and a prohibition, and write events for them."""

import json
from datetime import UTC, datetime, timedelta
from random import Random

from bamstudio.events.event import Event
from tests.support.models import minutes, role, rule, tag
from tests.support.summaries import THING

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


def _on(name, letter):
    return role(name, "step", f"step/extendedData/part = '{letter}'")


REPLY = rule(
    "promise",
    "reply",
    _on("from", "F"),
    _on("until", "U"),
    _on("cancelledBy", "C"),
    paused="n = 1",
    within=minutes(10),
    warnAt="0.5",
    repeats="true",
)
NEVER = rule("forbids", "never", _on("on", "X"))


def share(name, condition, value="key"):
    return tag(
        "measure",
        tag("bs:condition", expression=condition),
        id=name,
        aggregationType="bs:share",
        source=f"{THING}/{value}",
    )


def ticket(name, team, *steps):
    """Return the events of one case. A number waits that many minutes, P pauses, and another letter plays a role."""
    time, data = START, {"id": name, "text": team}
    events = [Event("Open", time, data)]
    for step in steps:
        if isinstance(step, int):
            time += timedelta(minutes=step)
        else:
            events.append(Event("Step", time, data | {"part": step, "n": int(step == "P")}))
    return events


def as_log(folder, events):
    records = ({"type": event.type, "time": event.time.isoformat(), "data": event.data} for event in events)
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    return folder / "log.jsonl"


def random_events(seed, count, time=START):
    random = Random(seed)
    for _ in range(count):
        time += timedelta(minutes=random.choice([0, 0, 1, 2]))
        data = {
            "id": random.choice("abcde"),
            "text": random.choice(["north", "south", "east", "west", "west"]),
            "part": random.choice("FFFUUCCX"),
            "n": random.randrange(5),
            "at": time.isoformat(),
        }
        yield Event(random.choices(["Open", "Step", "Close"], [3, 7, 2])[0], time, data)
