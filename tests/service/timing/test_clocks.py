"""Implausible times, and steps of the machine's clock, harm nothing."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.deadlines import clock_of, deadline_model, event, late_cases, now
from tests.support.serving import eventually

QUICK = {"grace": "PT0.1S", "resend_wait": "PT0S"}
FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
YEAR_1970, YEAR_2999 = datetime(1970, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)


@pytest.fixture
def faked(tmp_path):
    """Return the file that holds the offset of a service's clock, and the arguments that start such a service."""
    if FAKETIME is None:
        pytest.skip("needs Debian's package faketime")
    (offset := tmp_path / "offset").write_text("+0")
    variables = {"FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}

    def step(to):
        (draft := tmp_path / "draft").write_text(to)
        draft.replace(offset)

    return step, {"prelude": "pass", "LD_PRELOAD": str(FAKETIME), **variables}


def test_a_short_step_of_the_clock_is_not_followed(serve, tmp_path, faked):
    step, arguments = faked
    service = serve(deadline_model(tmp_path, 3_600, purges="[{older_than: P90D, every: PT1S}]", **QUICK), **arguments)
    service.post("/events", event("Open", "a"))
    step("+365d")
    eventually(lambda: "stepped 365 d ahead" in service.get("/status")["clock_problem"])
    during = now(2)
    eventually(lambda: clock_of(service) > during)
    step("+0")
    eventually(lambda: not service.get("/status")["clock_problem"])
    service.post("/events", event("Open", "b", now(-3_599.5)))
    assert eventually(lambda: late_cases(service)) == ["b"]
    assert len(service.get("/instances/1/events")["items"]) == 1


def test_a_step_that_has_lasted_is_followed_and_a_rebuild_undoes_it(serve, tmp_path, faked):
    step, arguments = faked
    model = deadline_model(tmp_path, 3_600, clock_step_wait="PT0.5S", **QUICK)
    service = serve(model, **arguments)
    service.post("/events", event("Open", "a"))
    step("+365d")
    eventually(lambda: late_cases(service))
    service.post("/events", event("Open", "b", n=5))
    step("+0")
    service.wait_for("clock ahead")
    assert "--rebuild" in service.get("/status")["clock_problem"]
    service.stop()
    service = serve(model, "--rebuild")
    assert (late_cases(service), service.get("/kpis")["total"]) == ([], 5)
    assert clock_of(service) < now()


def test_a_start_with_the_clock_far_ahead_purges_nothing_at_first(serve, tmp_path, faked):
    step, arguments = faked
    model = deadline_model(tmp_path, 3_600, purges="[{older_than: P90D, every: PT1S}]", **QUICK)
    service = serve(model)
    service.post("/events", event("Open", "a"))
    service.stop()
    step("+365d")
    service = serve(model, **arguments)
    later = now(365 * 86_400 + 2)
    eventually(lambda: clock_of(service) > later)
    assert len(service.get("/instances/1/events")["items"]) == 1


@pytest.mark.parametrize("clock", ["wall", "event"])
@pytest.mark.parametrize(("type", "time"), [("Open", YEAR_1970), ("Close", YEAR_2999)])
def test_an_implausible_time_fails_moves_nothing_and_can_be_corrected(serve, tmp_path, clock, type, time):
    service, start = serve(deadline_model(tmp_path, 60, **QUICK), "--clock", clock), now(-10)
    service.post("/events", [event("Open", "a", start), event(type, "a" if type == "Close" else "b", time)])
    [failure] = service.get("/failed")["items"]
    assert f"its time, {time.year}-01-01T00:00:00Z, is" in failure["reason"]
    assert (late_cases(service), len(service.get("/instances?state=active")["items"])) == ([], 1)
    assert start <= clock_of(service) < now()
    corrected = failure["event"] | {"time": start.isoformat()}
    assert service.post(f"/failed/{failure['id']}/resubmit", corrected)["failed_again"] is None
    assert len(service.get("/instances?state=active")["items"]) == (0 if type == "Close" else 2)


def test_neither_a_first_event_in_the_future_nor_an_unknown_type_moves_the_event_clock(serve, tmp_path):
    service, start = serve(deadline_model(tmp_path, 60), "--clock", "event"), now(-10)
    for sent in (event("Open", "x", YEAR_2999), event("Ping", "x", YEAR_1970), event("Open", "a", start)):
        service.post("/events", sent)
    service.post("/events", event("Ping", "x", now(86_400)))
    assert (clock_of(service), late_cases(service)) == (start, [])
    assert [each["key"] for each in service.get("/instances")["items"]] == [["a"]]
    service.post("/events", event("Open", "y", YEAR_1970))
    assert len(service.get("/failed")["items"]) == 2


def test_an_old_first_event_is_accepted_and_a_jump_after_it_names_the_remedy(serve, tmp_path):
    service = serve(deadline_model(tmp_path, 60), "--clock", "event")
    for sent in (event("Open", "old", YEAR_1970), event("Open", "new")):
        service.post("/events", sent)
    [failure] = service.get("/failed")["items"]
    assert "raise horizon in service.yaml" in failure["reason"]
    assert "purge the events that set it, and rebuild" in failure["reason"]


@pytest.mark.parametrize(("offset", "state"), [("+365d", "ready"), ("-1000d", "clock ahead")])
def test_a_clock_that_is_wrong_at_the_start_is_corrected_at_once(serve, tmp_path, faked, offset, state):
    step, arguments = faked
    model = deadline_model(tmp_path, 3_600, grace="PT0.1S", purges="[{older_than: P90D, every: PT1S}]")
    service = serve(model)
    service.post("/events", event("Open", "a", n=1))
    service.stop()
    step(offset)
    service = serve(model, state=state, **arguments)
    service.post("/events", [event("Open", "b", n=2), event("Open", "c", n=4) | {"time": None}])
    step("+0")
    eventually(lambda: service.get("/kpis")["total"] == 7)
    assert (late_cases(service), service.get("/failed")["items"], service.get("/status")["clock_problem"]) == (
        [],
        [],
        "",
    )
    assert len(service.get("/instances/1/events")["items"]) == 1


def test_a_rebuild_forgets_an_old_first_event_that_is_purged(serve, tmp_path):
    model = deadline_model(tmp_path, 60)
    service = serve(model, "--clock", "event")
    for sent in (event("Open", "old", YEAR_1970), event("Open", "new")):
        service.post("/events", sent)
    service.post("/purge", {"to": "1971-01-01"})
    service.stop()
    service = serve(model, "--clock", "event", "--rebuild", "--accept-loss")
    service.post("/events", event("Open", "older", YEAR_1970))
    assert [each["key"] for each in service.get("/instances")["items"]] == [["new"]]
