"""This benchmark compares promises with the same promises built from triggers, and shows what waiting rules cost."""

import random
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

from lxml import etree

from bamstudio import garbage_collection
from bamstudio.events.event import Event
from bamstudio.project.loading import load_project
from bamstudio.runtime.engine import Engine
from bamstudio.validation.validator import require_valid
from tests.benchmarks.measuring import report, seconds_for
from tests.support.models import NAMESPACES, mapping, metric, role, rule

ROUNDS, EVENTS_PER_TURN = 15, 5_000
DESK = Path(__file__).with_name("hand_built_desk")
START = datetime(2026, 3, 2, 8, tzinfo=UTC)
HAND_BUILT = {
    "reply": {"reply_is_overdue", "chase_the_reply", "opened_at", "time_to_reply", "reply_due", "reply_in_time"},
    "solution": {"solution_is_overdue", "tell_the_team_lead", "time_to_solve", "solution_in_time", "work_time"},
}


def promise(name, until, **more):
    limit = f"if (priority = 'urgent') then urgent_{name} else usual_{name}"
    return rule("promise", name, role("until", until), within=limit, calendar="Office", **more)


AS_RULES = {
    "reply": promise("reply", "replied"),
    "solution": promise("solution", "solved", paused="waits")
    + metric("waits", "boolean", mapping("true()", on="customer_asked"), mapping("false()", on="customer_answered")),
}


def desk_with(folder, kept=(), added=""):
    """Return the service desk without its KPIs and its promises, except for the elements that are kept or added."""
    tree = etree.parse(DESK / "ServiceDesk.mm")
    for element in tree.xpath("/*/kpiModel | /*/dimensionalModel | //monitoringContext/*[@id]"):
        if element.get("id") in {"KM", "DMM", *HAND_BUILT["reply"], *HAND_BUILT["solution"]} - set(kept):
            element.getparent().remove(element)
    tree.find(".//monitoringContext").extend(etree.fromstring(f"<added {NAMESPACES}>{added}</added>"))
    shutil.copy(DESK / "events.cbe", folder)
    tree.write(folder / "ServiceDesk.mm")
    return require_valid(load_project(folder / "ServiceDesk.mm"))


def traffic(tickets=20_000):
    draw, events = random.Random(1), []
    for number in range(tickets):
        time = START + timedelta(minutes=number * 5, seconds=draw.random())
        data = {"ticket": f"T-{number}", "priority": "urgent" if draw.random() < 0.2 else "usual"}
        asks = [("Customer_Asked", 3), ("Customer_Answered", 20)] * (draw.random() < 0.4)
        for type, mean_hours in [("Opened", 0), ("Replied", 4), *asks, ("Solved", 30)]:
            time += timedelta(hours=draw.expovariate(1) * mean_hours)
            events.append(Event(type, time, data))
    return sorted(events, key=lambda event: event.time)


def microseconds_per_event(projects, events):
    """Return the cost in each project. They take short turns, so that the machine's drift hits all alike."""
    garbage_collection.free_dropped()
    seconds = dict.fromkeys(map(Engine, projects), 0.0)
    for first in range(0, len(events), EVENTS_PER_TURN):
        for engine in random.sample(list(seconds), len(seconds)):
            seconds[engine] += seconds_for(partial(engine.replay, events[first : first + EVENTS_PER_TURN]))
    return [total / len(events) * 1e6 for total in seconds.values()]


def per_event(folder, name, events):
    projects = desk_with(folder), desk_with(folder, HAND_BUILT[name]), desk_with(folder, added=AS_RULES[name])
    rounds = [microseconds_per_event(projects, events) for _ in range(ROUNDS)]
    by_hand, as_rule = map(Engine, projects[1:])
    by_hand.replay(events)
    as_rule.replay(events)
    late = {alert.data["key"] for alert in as_rule.outbound if alert.type == "Rule_Violated"}
    # A deadline is missed as soon as the limit is reached, and a promise only when it is exceeded.
    ends = (instance.read_all(as_rule.now) for instance in as_rule.population.instances)
    on_the_limit = {end["ticket"] for end in ends if not end[f"{name}/elapsed"] % timedelta(hours=1)}
    assert late <= {alert.data["ticket"] for alert in by_hand.outbound} <= late | on_the_limit
    assert not by_hand.failures + as_rule.failures
    times = ", ".join(f"{median(costs):.2f}" for costs in zip(*rounds, strict=True))
    ratio = median(as_rule / by_hand for _, by_hand, as_rule in rounds)
    report(f"The {name}: with no promise, hand-built, as a rule", f"{times} µs, ratio {ratio:.2f}", "at most 1")


def waiting(folder, tickets=100_000):
    engine = Engine(desk_with(folder, added=AS_RULES["solution"]))
    engine.replay(Event("Opened", START, {"ticket": str(number), "priority": "usual"}) for number in range(tickets))

    def let_two_days_pass():
        for _ in range(2 * 24 * 60):
            engine.advance_by(timedelta(minutes=1))

    seconds = seconds_for(let_two_days_pass)
    assert engine.verdicts.read_all(engine.now)["solution"]["pending"] == tickets
    report(f"One move of the clock while {tickets:,} promises wait", f"{seconds / (2 * 24 * 60) * 1e6:.1f} µs")


if __name__ == "__main__":
    garbage_collection.tune(garbage_collection.REPLAY)  # as `bamstudio run` does
    with tempfile.TemporaryDirectory() as scratch:
        for promise_name in HAND_BUILT:
            per_event(Path(scratch), promise_name, traffic())
        waiting(Path(scratch))
