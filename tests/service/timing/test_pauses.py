"""After any pause, events and timers take their turns by the time of the events, as they do in a replay."""

import os
import random
import signal
import time
from datetime import timedelta

import pytest

from tests.support.deadlines import clock_of, deadline_model, event, late_cases, now
from tests.support.serving import eventually, json_lines

QUICK = {"grace": "PT0.3S", "resend_wait": "PT0S", "idle_sleep": "PT0.05S"}


def add(file, events):
    with file.open("a") as log:
        log.write(json_lines(events))


def wait_until(moment):
    time.sleep(max((moment - now()).total_seconds(), 0))


def test_timely_events_that_wait_in_sources_raise_no_alert(serve, tmp_path, store):
    sources = "{opened: {file: opened.jsonl}, closed: {file: closed.jsonl}}"
    model = deadline_model(tmp_path, 6, sources=sources, query_batch_size=3, **QUICK)
    for name in ("opened.jsonl", "closed.jsonl"):
        (tmp_path / name).touch()
    service = serve(model, "--store", store)
    add(tmp_path / "opened.jsonl", (event("Open", key) for key in range(20)))
    eventually(lambda: service.get("/status")["sources"]["opened"]["collected"] == 20)
    service.kill()
    add(tmp_path / "opened.jsonl", (event("Open", key) for key in range(20, 40)))
    add(tmp_path / "closed.jsonl", (event("Close", key) for key in range(1, 39)))
    wait_until(due := now(6.2))
    service.start()
    eventually(lambda: clock_of(service) > due)
    assert late_cases(service) == ["0", "39"]
    state = service.get("/state")
    service.stop()
    rebuilt = serve(model, "--store", store, "--rebuild").get("/state")
    assert (rebuilt["outbound"], rebuilt["kpis"]["total"]) == (state["outbound"], state["kpis"]["total"])


@pytest.mark.parametrize("pause", ["killed", "frozen"])
def test_senders_get_time_to_resend(serve, tmp_path, pause):
    service = serve(deadline_model(tmp_path, 2, grace="PT0.3S"))
    opened = now()
    service.post("/events", [event("Open", key, opened) for key in "ab"])
    eventually(lambda: clock_of(service) >= opened)
    service.kill() if pause == "killed" else os.kill(service.pid, signal.SIGSTOP)
    closed = event("Close", "a")
    wait_until(due := now(2.1))
    service.start() if pause == "killed" else os.kill(service.pid, signal.SIGCONT)
    eventually(lambda: "senders to resend" in service.get("/status")["waiting_for"])
    service.post("/events", closed)
    eventually(lambda: clock_of(service) > due)
    assert (late_cases(service), service.get("/status")["late_events"]) == (["b"], 0)


def test_a_source_that_cannot_be_read_holds_deadlines_back_only_for_a_while(serve, tmp_path):
    sources = "{desk: {url: 'sqlite:///desk.db', table: log, order_by: n}}"
    service = serve(deadline_model(tmp_path, 0.1, sources=sources, source_wait="PT3S", **QUICK))
    service.post("/events", event("Open", "a"))
    eventually(lambda: late_cases(service))
    service.stop()
    service.start().post("/events", event("Open", "b"))
    status = eventually(lambda: "cannot be read" in (status := service.get("/status"))["waiting_for"] and status)
    assert "wait up to 3 s for desk" in status["waiting_for"]
    assert (status["held_events"], status["alerts"]) == (1, 1)
    eventually(lambda: late_cases(service) == ["a", "b"])
    assert service.get("/status")["waiting_for"] == ""


def test_events_within_the_grace_are_put_in_order_and_later_ones_are_counted(serve, tmp_path):
    service = serve(deadline_model(tmp_path, 60, grace="PT3S"))
    first, second = event("Open", "a", now(-0.2)), event("Close", "a")
    for sent in (second, first, event("Open", "b", now(-100))):
        service.post("/events", sent)
    states = {each["key"][0]: each["state"] for each in service.get("/instances")["items"]}
    assert states == {"a": "ended", "b": "active"}
    assert (late_cases(service), service.get("/status")["late_events"]) == (["b"], 1)


def test_held_events_outlive_a_kill_and_a_rebuild(serve, tmp_path, store):
    model = deadline_model(tmp_path, 60, grace="PT1H", resend_wait="PT0S")
    service = serve(model, "--store", store)
    service.post("/events", [event("Open", key, n=2) for key in "ab"])
    service.kill()
    service = serve(model, "--store", store, "--rebuild")
    assert service.post("/purge", {"to": "9000-01-01"}, {"Prefer": "wait=0"})["purged"] == 0
    assert service.get("/status")["held_events"] == 2
    service.kill()
    service = serve(deadline_model(tmp_path, 60, **QUICK), "--store", store)
    eventually(lambda: service.get("/kpis")["total"] == 4)
    assert service.get("/status")["events"]["delivered"] == 2


@pytest.mark.parametrize(("closed", "state"), [(-19, "ended"), (-20, "ended"), (-21, "active"), (None, "ended")])
def test_an_event_waits_for_the_one_that_creates_its_instance(serve, tmp_path, closed, state):
    service = serve(deadline_model(tmp_path, 60, match_wait="PT1M", **QUICK))
    start = now()
    closing = event("Close", "a", start + timedelta(seconds=closed or 0))
    opening = event("Open", "a", start + timedelta(seconds=-20))
    eventually(lambda: service.get("/status")["clock"])
    service.post("/events", closing | {"time": None} if closed is None else closing)
    assert service.get("/instances")["items"] == []
    service.kill()
    service.start().post("/events", opening)
    assert [each["state"] for each in service.get("/instances")["items"]] == [state]
    assert service.get("/status")["events"]["delivered"] == 1 + (state == "ended")


def test_a_read_after_a_restart_waits_for_what_was_acknowledged(serve, tmp_path):
    service = serve(deadline_model(tmp_path, 60, resend_wait="PT1S"))
    service.post("/events", event("Open", "a", n=3) | {"time": None})
    service.kill()
    service.start().post("/events", event("Close", "a", now(-30)))
    assert [(each["state"], each["values"]["amount"]) for each in service.get("/instances")["items"]] == [("ended", 3)]


@pytest.mark.parametrize(("threshold", "is_in_order"), [(20, False), (1, True), (1, False)])
def test_a_long_backlog_with_untimed_events_is_put_in_order(serve, tmp_path, threshold, is_in_order):
    settings = {"sources": "{log: {file: log.jsonl}}", "query_batch_size": 5, "queue_threshold": threshold}
    (log := tmp_path / "log.jsonl").touch()
    service = serve(deadline_model(tmp_path, 2, **settings, **QUICK))
    service.post("/events", event("Open", "a"))
    service.kill()
    closed = event("Close", "a")
    wait_until(now(2.5))
    newer = [event("Add", number) for number in range(100)]
    add(log, [{"type": "Step", "data": {}}, *([closed, *newer] if is_in_order else [*newer, closed])])
    written = now()
    service.start()
    eventually(lambda: clock_of(service) > written)
    assert (late_cases(service), service.get("/status")["late_events"]) == ([], 0)


def test_a_shuffled_backlog_far_beyond_memory_is_put_in_order_across_a_kill(serve, tmp_path, store):
    settings = {"sources": "{log: {file: log.jsonl}}", "query_batch_size": 7, "queue_threshold": 2}
    model, start = deadline_model(tmp_path, 60, **settings, **QUICK), now(-3_600)
    events = [event("Open", key, start + timedelta(seconds=key)) for key in range(600)]
    events += [event("Close", key, start + timedelta(seconds=key + (59 if key % 50 else 61))) for key in range(600)]
    random.Random(1).shuffle(events)
    add(tmp_path / "log.jsonl", events)
    service = serve(model, "--store", store)
    eventually(lambda: service.get("/status")["sources"]["log"]["collected"] > 100)
    service.kill()
    service.start()
    eventually(lambda: service.get("/status")["clock"] and clock_of(service) > now(-60))
    assert sorted(map(int, late_cases(service))) == list(range(0, 600, 50))
    assert service.get("/status")["late_events"] == 0
