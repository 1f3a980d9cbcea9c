"""Rules give the same results in a service as in a replay, whatever happens to the service."""

import csv
import json
import random
from datetime import timedelta
from itertools import pairwise

import pytest
from sqlalchemy import text

from bamstudio.events.event import Event
from bamstudio.project.formats.service_settings import Purge, ServiceSettings
from bamstudio.project.loading import load_project
from bamstudio.service import queries
from bamstudio.service.batches import Batch
from bamstudio.service.options import ServiceOptions
from bamstudio.service.processor import Processor
from bamstudio.service.store.connecting import Store
from bamstudio.validation.validator import require_valid
from tests.support import deadlines
from tests.support import models as m
from tests.support.changes import as_event, event, version
from tests.support.commands import as_json, bamstudio
from tests.support.results import assert_matches
from tests.support.rule_oracle import RULES, START, Recomputation, Step, random_case, write_rules_model
from tests.support.serving import eventually, purge

REPLY = m.rule("promise", "reply", m.role("until", "step"), within=m.minutes(10), warnAt="0.5", displayName="Reply")


def with_short_lives(steps, draw):
    """Add instances that end soon, so that some are evicted."""
    mixed = []
    for step in steps:
        mixed.append(step)
        if draw.random() < 0.4:
            letters = "".join(draw.sample("FUCOA", 2))
            mixed += (Step(step.minute, type, "c", letters, 2, 7) for type in ("Open", "Step", "Step", "Close"))
    return mixed


def assert_agrees(processor, settings, steps):
    expected, state = Recomputation(settings, steps, steps[-1].minute), queries.state(queries.view_of(processor))
    for instance, values in zip(state["instances"], expected.values, strict=True):
        assert instance["values"].items() >= values.items()
    alerts = [
        ((alert["time"] - START) / timedelta(minutes=1), alert["data"]["key"], alert["data"]["rule"], alert["type"])
        for alert in state["outbound"]
    ]
    assert sorted(alerts) == expected.alerts
    for name in RULES:
        verdicts = [values[f"{name}/verdict"] for values in expected.values]
        counts = {verdict: verdicts.count(verdict) for verdict in ("met", "violated", "pending", "cancelled")}
        assert state["rules"][name] == counts


def check_restarts(folder, store, seed):
    (settings, steps), draw = random_case(seed), random.Random(seed)
    steps, model = with_short_lives(steps, draw), write_rules_model(folder, settings)
    cuts = [0, *sorted(draw.sample(range(1, len(steps)), 6)), len(steps)]

    def restart(connection, **options):
        project = require_valid(load_project(model))
        knobs = ServiceSettings(ended_in_memory=0)
        return Processor(connection, ServiceOptions(project, knobs, follows_wall=False, **options))

    with Store(store).writing() as connection:
        for first, end in pairwise(cuts):
            if draw.random() < 0.3:  # Any change of the text has all limits and conditions worked out again.
                model.write_text(f"{model.read_text()}\n")
            processor = restart(connection)
            processor.take(Batch([Event(step.type, step.time, step.data) for step in steps[first:end]]))
            processor.commit()
            assert_agrees(processor, settings, steps[:end])
        assert len(processor.engine.population.instances) < processor.engine.population.admitted
        assert_agrees(restart(connection, rebuilds=seed % 2 == 0), settings, steps)


@pytest.mark.parametrize("seed", range(12))
def test_rules_agree_with_a_plain_recomputation_after_restarts_and_evictions(tmp_path, seed):
    check_restarts(tmp_path, str(tmp_path / "store"), seed)


@pytest.mark.parametrize("seed", [12, 13])
def test_so_they_do_on_postgresql(tmp_path, postgres, seed):
    check_restarts(tmp_path, postgres.new_database(), seed)


def test_the_case_of_rules_with_a_crash_and_a_restored_backup(serve, shared, tmp_path, store):
    folder, backup, restored = shared / "cases/rules", tmp_path / "backup", tmp_path / "restored.sqlite"
    lines = (folder / "events.jsonl").read_text().splitlines()
    lines.append(json.dumps({"type": "Step", "time": "2026-03-30T08:00:00Z", "data": {"shipment": "none"}}))
    third = len(lines) // 3
    service = serve(folder, "--clock", "event", "--store", store)
    service.post("/events", "\n".join(lines[:third]))
    service.kill()
    service.start().post("/events", "\n".join(lines[third : 2 * third]))
    assert bamstudio("backup", store, "-o", backup).exit_code == 0
    assert bamstudio("restore", backup, "--store", restored).exit_code == 0
    service = serve(folder, "--clock", "event", "--store", restored)
    service.post("/events", "\n".join(lines[2 * third :]))

    state = service.get("/state")
    assert_matches(state, json.loads((folder / "expected.json").read_text()))
    alerts = [
        [alert["time"], alert["data"]["key"], alert["data"]["rule"], alert["type"]] for alert in state["outbound"]
    ]
    assert sorted(alerts) == sorted(list(csv.reader((folder / "alerts.csv").read_text().splitlines()))[1:])
    replayed = as_json("run", folder, folder / "events.jsonl", "--until", "2026-03-30T08:00:00Z")
    assert (state["outbound"], state["rules"]) == (replayed["outbound"], replayed["rules"])
    violated = state["rules"]["reply"]["violated"]
    line = f'bamstudio_rule_instances{{rule="reply",verdict="violated"}} {violated}.0'
    assert eventually(lambda: line in service.get("/metrics"))


def test_a_history_tells_what_a_rule_did_to_its_own_instance(serve, tmp_path):
    line = m.context(
        "Line",
        m.inbound("add", creates=True, match="add/extendedData/id = ../key"),
        m.key("add/extendedData/part", name="part"),
        m.rule("forbids", "never", m.role("on", "add")),
    )
    service = serve(version(tmp_path, m.inbound("step"), REPLY, line), "--clock", "event")
    service.post("/events", [event("Open", 0), event("Add", 1, part="p"), event("Step", 12)])
    steps = service.get("/instances/1/history")["items"]
    assert [(step["cause"], step["emitted"]) for step in steps] == [
        ("Open", []),
        ("Add", []),
        ("timer reply", ["Rule_At_Risk"]),
        ("timer reply", ["Rule_Violated"]),
        ("Step", ["Rule_Cleared"]),
    ]
    assert steps[3]["values"] == {"reply/verdict": "violated", "reply/violations": 1, "reply/due": None}
    assert steps[3]["messages"] == [service.get("/alerts")["items"][2]["data"]["message"]]
    assert service.get("/instances/2/history")["items"][0]["emitted"] == ["Rule_Violated"]


def test_ending_by_hand_violates_an_open_promise_or_fails_and_changes_nothing(serve, tmp_path):
    fails = m.metric("fails", "integer", m.mapping("1 idiv (string-length(key) - 1)", on="reply"))
    model = version(tmp_path, m.inbound("step"), REPLY, fails)
    service = serve(model, "--clock", "event")
    service.post("/events", [event("Open", 0, "ab"), event("Open", 1, "c")])
    assert service.post("/instances/1/end")["values"]["reply/verdict"] == "violated"
    last = service.get("/instances/1/history")["items"][-1]
    assert (last["cause"], last["emitted"], last["ended"]) == ("ended by hand", ["Rule_Violated"], True)
    state = service.get("/state")
    status, answer = service.request("POST", "/instances/2/end")
    assert (status, "division by zero" in answer["error"]) == (400, True)
    assert service.get("/state") == state
    service.stop()
    assert serve(model, "--clock", "event", "--rebuild").get("/state") == state


def test_a_round_outlives_the_purge_of_its_events_and_is_in_the_reporting_table(tmp_path, store):
    project = load_project(version(tmp_path, m.inbound("step"), REPLY))
    setup = ServiceOptions(project, ServiceSettings(), follows_wall=False)
    with Store(store).writing() as connection:
        processor = Processor(connection, setup)
        processor.take(Batch([as_event(event("Open", 0, key)) for key in "ab"]))
        processor.commit()
        assert purge(processor, Purge(end=START + timedelta(days=1))) == 2
        processor.commit()
        processor = Processor(connection, setup)
        processor.take(Batch([as_event(event("Step", 10, "a")), as_event(event("Step", 11, "b"))]))
        processor.commit()
        processor.publish()
        query = text("SELECT reply_verdict, reply_kept, reply_elapsed, reply_due FROM context_thing ORDER BY 1")
        assert connection.execute(query).all() == [("met", 1, 600, None), ("violated", 0, 660, None)]


def test_on_the_wall_clock_a_pause_raises_no_false_alert_and_a_late_reply_withdraws_one(serve, tmp_path):
    promise = m.rule("promise", "reply", m.role("until", "step"), within="duration('PT2S')")
    (tmp_path / "service.yaml").write_text("{grace: PT0.3S, resend_wait: PT3S}")
    service = serve(version(tmp_path, m.inbound("step"), promise))
    opened = deadlines.now()
    service.post("/events", [deadlines.event("Open", key, opened) for key in "ab"])
    eventually(lambda: deadlines.clock_of(service) >= opened)
    service.kill()
    replies = [deadlines.event("Step", key, opened + timedelta(seconds=1.9)) for key in "ab"]
    eventually(lambda: deadlines.now(-2.5) > opened)
    service.start().post("/events", replies[0])
    eventually(lambda: service.get("/alerts")["items"])
    service.post("/events", replies[1])
    state = service.get("/state")
    alerts = [(alert["data"]["key"], alert["type"]) for alert in state["outbound"]]
    assert alerts == [("b", "Rule_Violated"), ("b", "Rule_Cleared")]
    assert state["rules"]["reply"] == {"met": 2, "violated": 0, "pending": 0, "cancelled": 0}
