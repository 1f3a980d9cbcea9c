"""Nothing is lost or doubled, whenever the service or its database dies."""

import http.client
import random
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cash_traffic import cash_events, make_largest_payments_fail
from tests.support.commands import as_json
from tests.support.deadlines import clock_of, now
from tests.support.models import counter, deadline, every, metric, outbound, thing, trigger, write_model
from tests.support.serving import eventually, json_lines

KILLS = 5


@pytest.fixture
def model(example):
    """Return the cash-machine model with a fault, so that undone transactions must survive a crash too."""
    return make_largest_payments_fail(example)


@pytest.fixture
def load(tmp_path):
    file = tmp_path / "load.jsonl"
    traffic = cash_events(6_000, machines=40, seed=2)
    events = [event | {"id": str(number), "source": "load"} for number, event in enumerate(traffic)]
    file.write_text(json_lines(events))
    return file, events


class Producer(threading.Thread):
    """Sends each batch until it is acknowledged, to whichever service will take it."""

    def __init__(self, services, events):
        super().__init__(daemon=True)
        self.services, self.events = services, events
        self.acknowledged = self.interruptions = 0
        self.start()

    def run(self):
        sizes = random.Random(1)
        while batch := self.events[self.acknowledged : self.acknowledged + sizes.randint(1, 80)]:
            while not any(self._is_taken(each, batch) for each in self.services):
                self.interruptions += 1
                time.sleep(0.02)
            self.acknowledged += len(batch)

    def wait_for(self, share):
        eventually(lambda: self.acknowledged >= share * len(self.events))

    def _is_taken(self, service, batch):
        try:
            return service.request("POST", "/events", json_lines(batch))[0] == 200
        except (OSError, http.client.HTTPException):
            return False


def without_sources(state):
    return state | {"failed": [(each["time"], each["reason"]) for each in state["failed"]]}


def assert_equals_run(service, model, file):
    state = service.get("/state")
    assert {alert["type"] for alert in state["outbound"]} == {"Low_Cash", "Suspect_Card", "Stuck_Card"}
    assert state["failed"]
    expected = as_json("run", model, file, "--order", "arrival", status=1)
    del expected["data"]  # Only a run has files to account for.
    assert without_sources(state) == without_sources(expected)


def test_kills_under_load_lose_and_double_nothing(serve, model, store, load):
    file, events = load
    service = serve(model, "--store", store, "--clock", "event")
    producer, chance = Producer([service], events), random.Random(2)
    for kill in range(KILLS):
        producer.wait_for((kill + chance.random()) / (KILLS + 3))
        time.sleep(chance.random() / 100)
        service.kill()
        service.start()
    producer.wait_for(1)
    assert producer.interruptions >= KILLS
    assert service.post("/events", json_lines(events[::10])) == {"accepted": 0, "duplicates": len(events[::10])}
    assert_equals_run(service, model, file)
    assert sum(service.get("/status")["events"].values()) == len(events)


def test_a_standby_takes_over(serve, model, store, load):
    file, events = load
    first = serve(model, "--store", store, "--clock", "event")
    second = serve(model, "--store", store, "--clock", "event", state="standby")
    assert second.request("POST", "/events", events[0])[0] == 503
    producer = Producer([first, second], events)
    producer.wait_for(0.3)
    first.kill()
    producer.wait_for(1)
    assert_equals_run(second, model, file)


def test_the_database_may_go_away_for_a_while(serve, model, postgres, load):
    file, events = load
    service = serve(model, "--store", postgres.new_database(), "--clock", "event")
    producer = Producer([service], events)
    for share in (0.2, 0.6):
        producer.wait_for(share)
        postgres.crash()
        try:
            service.wait_for("no store")
            assert service.request("GET", "/state")[0] == 503
            assert "bamstudio_ready 0.0" in service.get("/metrics")
        finally:
            postgres.start()
    producer.wait_for(1)
    assert_equals_run(service, model, file)


def test_deadlines_that_fell_due_while_it_was_down_run_once_each(serve, tmp_path, store):
    members = (
        metric("opened", "dateTime", "open/extendedData/at"),
        trigger("tick", deadline("opened + duration('PT1S') * (ticks + 1)")),
        counter("ticks", incrementedWhen="tick"),
        outbound("alert", "tick"),
    )
    (tmp_path / "service.yaml").write_text("resend_wait: PT0.5S")
    service = serve(write_model(tmp_path, thing(*members)), "--store", store)
    opened = datetime.now(UTC)
    service.post("/events", {"type": "Open", "data": {"id": "a", "at": opened.isoformat()}})
    for _ in range(2):
        eventually(lambda: service.get("/alerts")["items"])
        service.kill()
        time.sleep(2)
        restarted = now()
        service.start()
        eventually(lambda: clock_of(service) > restarted)  # noqa: B023
    state = service.get("/state")
    seconds = (datetime.fromisoformat(state["clock"]) - opened) // timedelta(seconds=1)
    assert seconds >= 5
    times = [datetime.fromisoformat(each["time"]) for each in state["outbound"]]
    assert times == [opened + timedelta(seconds=second) for second in range(1, seconds + 1)]


def test_periods_that_passed_while_it_was_down_run_once_each(serve, tmp_path, store):
    """The store is left ten minutes ago by an event clock, so that the test need not wait for them."""
    model = write_model(tmp_path, thing(trigger("tick", every(minutes=3)), outbound("alert", "tick")))
    opened = datetime.now(UTC) - timedelta(minutes=10)
    service = serve(model, "--store", store, "--clock", "event")
    service.post("/events", {"type": "Open", "time": opened.isoformat(), "data": {"id": "a"}})
    for _ in range(2):
        service.kill()
        service = serve(model, "--store", store, "--clock", "wall")
        eventually(lambda: clock_of(service) > now(-60))  # noqa: B023
        times = [datetime.fromisoformat(each["time"]) for each in service.get("/alerts")["items"]]
        assert times == [opened + timedelta(minutes=minute) for minute in (3, 6, 9)]
