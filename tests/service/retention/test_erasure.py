"""An erased case leaves no trace, and all totals stay."""

import socket

import pytest

from bamstudio.service.store.backups import back_up, restore
from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support import summaries as s
from tests.support.erasing import DEAD_HOOKS, event, life, places_with, totals, write_cases
from tests.support.serving import Service, eventually, json_lines

KEY, NAME = "zq-secret-key", "Zqsecret Person"
MARKERS = "zq-secret", "Zqsecret"
CASE = {"context": "Thing", "key": KEY}
SUMMARIES = "summaries:\n  teams: {event: Open, by: [text], sum: [x]}\n  each: {event: Step, by: [id]}\n"


def traces(store, folder):
    return [place for marker in MARKERS for place in places_with(marker, store, folder)]


def refusal(model, tmp_path, *options):
    service = Service(model, tmp_path / "refusal.log", *options)
    service.launch()
    assert service.process.wait(60) == 2
    return service.log.read_text()


def send(service, *lives):
    events = sorted((one for events in lives for one in events), key=lambda one: one["time"])
    return service.post("/events", json_lines(events))


def fill(service):
    """Send two lives of the case among many others, and archive the first."""
    send(service, life(KEY, 0, NAME), life(KEY, 100, NAME), *(life(f"other-{n}", 5 * n) for n in range(30)))
    assert service.post("/purge", {"to": "2026-01-05T10:00:00Z", "archive": True})["purged"]


@pytest.fixture
def silent_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.mark.parametrize("retention", ["", "retention: {ended_instances: PT0S, every: PT0S}"], ids=["kept", "dropped"])
def test_no_trace_is_left_and_totals_stay(serve, store, tmp_path, silent_port, retention):
    folder = tmp_path / "model"
    settings = f"{SUMMARIES}public_url: http://127.0.0.1/\nended_in_memory: 2\n{retention}"
    model = write_cases(folder, settings=settings, more=DEAD_HOOKS.format(port=silent_port))
    options = "--store", store, "--clock", "event"
    service = serve(model, *options)
    fill(service)
    failing = event("Open", KEY, 200, x=NAME)
    send(service, [failing, event("Step", KEY, 201, text=NAME), event("Undefined", KEY, 202)])
    alerts = service.get("/alerts?limit=1000")["items"]
    own, other = ([one["id"] for one in alerts if (one["case"]["key"] == [KEY]) is wanted] for wanted in (True, False))
    service.post(f"/alerts/{own[0]}/acknowledge", {"note": f"Rang {NAME}"})
    service.post(f"/alerts/{other[0]}/acknowledge", {"note": f"Like {KEY}, really"})
    for value in (KEY, NAME, "north"):
        service.post("/mutes", {"value": value, "for": "P1D"})
    if retention:
        service.post("/alerts/resolve", {"up_to": alerts[-1]["id"]})
        eventually(lambda: not service.get("/instances")["items"])
    before, backlog = totals(service), service.get("/status")["bindings"]["hook"]["backlog"]
    assert {"bam_alerts", "bam_failures", "bam_identities", "bam_outbox", "bam_outbox_cases", "summary_each"} < set(
        traces(store, folder)
    )

    erased = service.post("/erase", CASE)

    assert erased == {"instances": 4, "events": 8, "archived_events": 5, "alerts": len(own), "mentions_left": 0}
    assert traces(store, folder) == []
    assert totals(service) == before
    alike = 2  # Other cases ended at the same times, and have the very same message without a key.
    assert service.get("/status")["bindings"]["hook"]["backlog"] == backlog - len(own) + alike
    assert [one["id"] for one in service.get("/alerts?limit=1000")["items"]] == other
    assert service.get(f"/alerts/{other[0]}")["note"]["text"] == "Like (removed), really"
    assert [mute["value"] for mute in service.get("/mutes")["items"]] == ["north"]
    assert [service.request("GET", path)[0] for path in ("/instances/1/history", "/cases/1")] == [404, 404]
    assert not any(marker in str(service.get(path)) for marker in MARKERS for path in ("/", "/state", "/audit"))
    assert "erase" in [entry["action"] for entry in service.get("/audit")["items"]]
    assert send(service, life(KEY, 0, NAME), life(KEY, 100, NAME), [failing]) == {"accepted": 0, "duplicates": 11}
    assert service.post("/erase", CASE) == dict.fromkeys(erased, 0)

    service.stop()
    assert "A rebuild would lack 13 events" in refusal(model, tmp_path, *options, "--rebuild")
    back_up(Store(store), tmp_path / "backup", b"test")
    restore(Store(str(tmp_path / "backup"), is_only_read=True), Store(restored := str(tmp_path / "restored")))
    write_cases(folder, s.kpi("most", s.aggregate("max", "x")), settings=settings)
    service = serve(model, "--store", restored, "--clock", "event")
    after = totals(service)
    assert after[0].pop("most") == 2.5
    assert after == before
    assert traces(restored, folder) == []


@pytest.mark.parametrize(
    ("victim", "is_erased"),
    [("erasure.log_change", False), ("jobs.remove_lines", True), ("jobs._forget_erasure", True), ("", True)],
    ids=["in the transaction", "before the archives", "at the end", "within an archive"],
)
def test_a_kill_half_way_leaves_all_or_nothing(serve, store, tmp_path, victim, is_erased):
    model, options = write_cases(tmp_path / "model", settings=SUMMARIES), ("--store", store, "--clock", "event")
    prelude = (
        "import os\nfrom bamstudio.service.retention import erasure, jobs\n"
        "from bamstudio.service.store import archives\n"
        f"{victim or 'archives.line_digest'} = lambda *_, **__: os.kill(os.getpid(), 9)"
    )
    service = serve(model, *options, prelude=prelude)
    fill(service)
    before, places = totals(service), traces(store, model.parent)
    with pytest.raises(ConnectionError):
        service.post("/erase", CASE)
    service.kill()

    service = serve(model, *options)
    assert totals(service) == before
    if is_erased:
        eventually(lambda: not list((model.parent / "archive").glob(".*")))
        eventually(lambda: not traces(store, model.parent))
    else:
        assert {"bam_inputs", "bam_history"} < set(traces(store, model.parent)) & set(places)
        assert service.post("/erase", CASE)["archived_events"] == 5
    service.stop()
    assert "A rebuild would lack 10 events" in refusal(model, tmp_path, *options, "--rebuild")
    assert serve(model, *options, "--rebuild", "--accept-loss").get("/kpis")["cases"] == 30


def test_only_the_case_itself_goes(serve, store, tmp_path):
    """A short key is also another case's text, and one event reaches all cases."""
    everyone = m.inbound(
        "all",
        type="Alert",
        accepts="all/extendedData/text = 'strike'",
        match="key != ''",
        multipleCorrelationMatches="deliverToAll",
    )
    members = everyone, m.metric("news", "string", "all/extendedData/text")
    model = write_cases(tmp_path / "model", settings=SUMMARIES, members=members)
    service = serve(model, "--store", store, "--clock", "event")
    broadcast = event("Alert", "none", 10, text="strike")
    send(service, life("17", 0), life("18", 0, text="17"), life("170", 0, closes=False), [broadcast])
    status, answer = service.request("POST", "/erase", {"context": "Thing", "key": ["170"]})
    assert status == 400
    assert "still active. End it first" in answer["error"]
    for wrong in ({"context": "Things", "key": "17"}, {"context": "Thing", "key": ["1", "7"]}, {"key": "17"}, "17"):
        assert service.request("POST", "/erase", wrong)[0] == 400
    number = service.get("/instances?context=Thing&key=18")["items"][0]["id"]
    events, before = service.get(f"/instances/{number}/events"), totals(service)
    assert "strike" in str(events)

    assert service.post("/erase", {"context": "Thing", "key": 17})["events"] == 5

    assert service.get(f"/instances/{number}/events") == events
    assert totals(service) == before
    assert {cell["by"]["text"] for cell in service.get("/summaries/teams")["items"]} == {"north", "17"}
    assert service.post("/erase", {"context": "Line", "key": ["18", "p"]})["instances"] == 1
    assert len(service.get(f"/instances/{number}/events")["items"]) == len(events["items"]) - 1


def test_a_text_goes_with_the_last_case_that_has_it(serve, store, tmp_path):
    last = s.kpi("first_text", s.aggregate("min", "text"), type="string")
    model = write_cases(tmp_path / "model", last, settings=f"{SUMMARIES}ended_in_memory: 0")
    service = serve(model, "--store", store, "--clock", "event")
    send(service, life("one", 0, NAME), life("two", 0, NAME), *(life(f"other-{n}", 5) for n in range(20)))
    service.post("/erase", {"context": "Thing", "key": "one"})
    assert service.get("/kpis")["first_text"] == NAME
    assert service.get("/status")["incomplete_figures"] == []
    service.post("/erase", {"context": "Thing", "key": "two"})
    assert traces(store, model.parent) == []
    assert service.get("/status")["incomplete_figures"] == ["KPI first_text"]


def test_events_that_wait_for_their_turn_go_too(serve, store, tmp_path):
    model = write_cases(tmp_path / "model", settings=f"{SUMMARIES}reorder_delay: PT30M")
    service = serve(model, "--store", store, "--clock", "event")
    send(service, life(KEY, 0, NAME), life("other", 60), [event("Open", KEY, 90, text=NAME)])
    assert {"bam_waiting", "bam_released"} & set(traces(store, model.parent))
    waiting = service.get("/status")["waiting_events"]
    service.post("/erase", CASE)
    assert service.get("/status")["waiting_events"] == waiting - 1
    send(service, life("later", 300))
    assert traces(store, model.parent) == []


def test_held_events_go_too(serve, store, tmp_path):
    model = write_cases(tmp_path / "model", settings="grace: PT1H")
    service = serve(model, "--store", store)
    service.post("/events", [{"type": "Open", "data": {"id": key}} for key in (KEY, "other")])
    assert service.post("/erase", CASE, {"Prefer": "wait=0"})["events"] == 1
    assert service.get("/status")["held_events"] == 1
    assert traces(store, model.parent) == []


def test_an_earlier_backup_knows_that_the_archives_have_lost_events(serve, tmp_path):
    model, store = write_cases(tmp_path / "model"), str(tmp_path / "store")
    service = serve(model, "--store", store, "--clock", "event")
    fill(service)
    back_up(Store(store), tmp_path / "backup", b"test")
    service.post("/erase", CASE)
    restore(Store(str(tmp_path / "backup"), is_only_read=True), Store(restored := str(tmp_path / "restored")))
    assert "would lack 5 events" in refusal(model, tmp_path, "--store", restored, "--clock", "event", "--rebuild")
