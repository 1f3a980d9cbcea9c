"""An alert has the same message id whenever it is worked out, and no other alert has that id."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support import models as m
from tests.support.bindings import bound, echo_model, step
from tests.support.commands import bamstudio
from tests.support.serving import eventually

TIME = "2026-01-05T09:00:00Z"


@pytest.fixture
def start(serve, tmp_path, receiver):
    def start(store, *options, members=(), name="hook", more=""):
        (tmp_path / "service.yaml").write_text("{grace: PT0.5S, resend_wait: PT0S}")
        binding = bound("outbound", name, "http", url=f"{receiver.url}/alerts")
        return serve(echo_model(tmp_path, binding, more, members=members), "--store", store, *options)

    return start


@pytest.fixture
def ids_after(receiver):
    def ids_after(service, events, count=None):
        """Send events, stop the service once it has sent their alerts, and return the ids of those."""
        before = len(receiver.requests)
        service.post("/events", events)
        eventually(lambda: len(receiver.requests) == before + (count or len(events)))
        eventually(lambda: not any(status["backlog"] for status in service.get("/status")["bindings"].values()))
        service.stop()
        assert all(
            sent["id"] == request.headers["Idempotency-Key"]
            for sent, request in zip(receiver.taken(), receiver.requests, strict=True)
        )
        return [sent["id"] for sent in receiver.taken()[before:]]

    return ids_after


def copy_of(store, tmp_path):
    backup, restored = tmp_path / "backup", tmp_path / "restored.sqlite"
    for arguments in (("backup", store, "-o", backup), ("restore", backup, "--store", restored)):
        result = bamstudio(*arguments)
        assert result.exit_code == 0, result.output
    return restored


def test_equal_alerts_at_one_instant_differ_across_restarts_rebuilds_and_stores(start, ids_after, store, tmp_path):
    twice = [step(1, time=TIME)] * 2
    ids = ids_after(start(store, "--clock", "event"), twice)
    ids += ids_after(start(store, "--clock", "event"), twice)
    ids += ids_after(start(store, "--clock", "event", "--rebuild"), twice)
    ids += ids_after(start(tmp_path / "other.sqlite", "--clock", "event"), twice)
    assert len(set(ids)) == 8


def test_an_older_copy_gives_the_same_ids_in_any_order_and_after_a_rebuild(start, ids_after, tmp_path, store):
    ids_after(start(store, "--clock", "event"), [step(1, time=TIME)])
    copy = copy_of(store, tmp_path)
    events = [step(1, time=TIME), step(1, time=TIME, id="x"), step(2, time="2026-01-05T09:01:00Z")]
    first = ids_after(start(store, "--clock", "event"), events)
    new = step(2, time="2026-01-05T09:02:00Z")
    again = ids_after(start(copy, "--clock", "event", "--rebuild", name="renamed"), [new, *reversed(events)])
    assert again[1:] == first[::-1]
    assert again[0] not in first


def test_events_that_come_again_late_give_the_same_ids_also_for_deadlines(start, ids_after, tmp_path, receiver):
    members = (
        m.stopwatch("age", startedWhen="step"),
        m.trigger("late", m.deadline("duration('PT0.2S')", "age")),
        m.outbound("overdue", "late", "Close"),
        m.inbound("close"),
        m.trigger("closed", onEvent="close"),
        m.outbound("fed_back", "closed", "Add"),
    )
    store = tmp_path / "live.sqlite"
    start(store, members=members).stop()
    copy = copy_of(store, tmp_path)
    service = start(store, members=members)
    events = [step(1, time=datetime.now(UTC).isoformat()), step(2, id="has no time")]
    first = ids_after(service, events, 4)
    service = start(copy, members=members)
    past_the_deadline = datetime.fromisoformat(events[0]["time"]) + timedelta(seconds=1)
    eventually(lambda: datetime.fromisoformat(service.get("/status")["clock"]) > past_the_deadline)
    assert sorted(ids_after(service, events, 4)) == sorted(first)
    assert len(set(first)) == 4
    times = [{sent["time"] for sent in half} for half in (receiver.taken()[:4], receiver.taken()[4:])]
    assert times[0].isdisjoint(times[1])


def test_the_alerts_of_rules_keep_their_ids_when_their_events_come_again_late(start, ids_after, tmp_path):
    members = (
        m.rule("heartbeat", "beat", m.role("on", "step"), every="duration('PT0.2S')", warnAt="0.5", calendar="Office"),
        m.rule("forbids", "never", m.role("on", "step")),
    )
    always = m.calendar(hours=[("Mon-Sun", "00:00", "24:00")])
    store = tmp_path / "live.sqlite"
    start(store, members=members, more=always).stop()
    copy = copy_of(store, tmp_path)
    service = start(store, members=members, more=always)
    events = [step(1, time=datetime.now(UTC).isoformat())]
    first = ids_after(service, events, 4)
    service = start(copy, members=members, more=always)
    past_the_deadline = datetime.fromisoformat(events[0]["time"]) + timedelta(seconds=1)
    eventually(lambda: datetime.fromisoformat(service.get("/status")["clock"]) > past_the_deadline)
    assert set(ids_after(service, events, 3)) < set(first)  # By now it is too late for the warning.
    assert len(set(first)) == 4
