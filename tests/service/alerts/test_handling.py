"""People acknowledge, resolve, reopen and mute alerts over HTTP, and what they did outlives the process."""

import json
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from bamstudio.service.audit import AUDIT
from bamstudio.service.store.connecting import Store
from tests.support.bindings import bound
from tests.support.changes import event
from tests.support.commands import bamstudio
from tests.support.inboxes import desk_model, inbox
from tests.support.serving import eventually

LATE = [*(event("Open", 0, key) for key in "abc"), event("Step", 11, "nobody")]


def ids(service, query):
    return [alert["id"] for alert in service.get(f"/alerts?{query}")["items"]]


def logged(store):
    with Store(store).database.connect() as connection:
        rows = connection.execute(select(AUDIT).order_by(AUDIT.c.id))
        return [(row.action, json.loads(row.details)) for row in rows]


def test_an_alert_is_handled_and_that_outlives_kills_a_restore_and_a_rebuild(serve, tmp_path, store):
    model, options = desk_model(tmp_path), ("--clock", "event", "--store", store)
    service = serve(model, *options)
    service.post("/events", LATE)
    a, b, c = ids(service, "state=open")
    before, note = datetime.now(UTC), "Called <b>them</b>\nat ½ past"
    taken = service.post(f"/alerts/{a}/acknowledge", {"note": note})
    assert taken["case"] == {"instance": 1, "context": "Thing", "key": ["a"]}
    assert (taken["state"], taken["rule"], taken["note"]["text"]) == ("acknowledged", "reply", note)
    assert taken["acknowledged"]["by"]
    assert datetime.fromisoformat(taken["acknowledged"]["time"]) >= before
    service.kill()
    assert service.start().post(f"/alerts/{a}/acknowledge") == taken
    assert service.post(f"/alerts/{b}/resolve")["resolved"]["by"] == taken["acknowledged"]["by"]
    assert service.post(f"/alerts/{b}/acknowledge")["state"] == "resolved"
    assert service.get("/status")["alerts_by_state"] == {"open": 1, "acknowledged": 1, "resolved": 4}
    assert [ids(service, f"state={state}") for state in ("open", "acknowledged")] == [[c], [a]]
    assert logged(store) == [("acknowledge", {"alerts": [a]}), ("resolve", {"alerts": [b]})]
    mute = service.post("/mutes", {"value": "z", "for": "PT1H"})
    alerts = service.get("/alerts")
    service.kill()
    assert bamstudio("backup", store, "-o", tmp_path / "backup").exit_code == 0
    assert bamstudio("restore", tmp_path / "backup", "--store", tmp_path / "new").exit_code == 0
    for again in (("--clock", "event", "--store", tmp_path / "new"), (*options, "--rebuild")):
        service = serve(model, *again)
        assert (service.get("/alerts"), service.get("/mutes")["items"]) == (alerts, [mute])
        service.post("/events", event("Step", 12, "a"))
        cleared = service.get(f"/alerts/{a}")
        assert (cleared["resolution"], cleared["note"]) == ("cleared", taken["note"])
        assert cleared["resolved"] == {"by": None, "time": "2026-01-05T09:12:00Z"}
        assert service.get("/status")["alerts_by_state"] == {"open": 1, "acknowledged": 0, "resolved": 6}


def test_several_alerts_are_handled_at_once_and_reopened(serve, tmp_path, store):
    service = serve(desk_model(tmp_path), "--clock", "event", "--store", store)
    service.post("/events", [*(event("Open", 0, key) for key in range(2_100)), event("Step", 11, "nobody")])
    first, second = ids(service, "state=open&limit=2")
    assert service.post("/alerts/acknowledge", {"ids": [first, second, 10**9], "note": "Mine"}) == {"changed": 2}
    assert service.post("/alerts/resolve", {"rule": "reply", "up_to": 4_199}) == {"changed": 2_099}
    assert service.get("/status")["alerts_by_state"] == {"open": 1, "acknowledged": 0, "resolved": 4_199}
    reopened = service.post(f"/alerts/{first}/reopen")
    assert (reopened["state"], reopened["acknowledged"], reopened["resolved"]) == ("open", None, None)
    assert (reopened["note"]["text"], bool(reopened["reopened"])) == ("Mine", True)
    assert service.post(f"/alerts/{first}/note", {"note": ""})["note"] is None
    assert ids(service, "instance=1") == [1, first]
    assert ids(service, "state=open&order=newest&type=Rule_Violated") == [4_200, first]


def test_a_muted_alert_is_stored_but_not_sent_and_opens_if_it_outlasts_the_mute(serve, tmp_path, store, receiver):
    model = desk_model(tmp_path, more=bound("outbound", "hook", "http", urlVariable="HOOK"))
    service = serve(model, "--clock", "event", "--store", store, HOOK=f"{receiver.url}/alerts")
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    north = service.post("/mutes", {"rule": "reply", "field": "team", "value": "North", "until": tomorrow})
    service.post("/mutes", {"type": "Rule_At_Risk", "for": "P1D", "note": "Too many"})
    service.kill()
    opened = [event("Open", 0, key, text=team) for key, team in (("a", "North"), ("b", "North"), ("c", "South"))]
    service.start().post("/events", [*opened, event("Step", 11, "a"), event("Step", 12, "c")])
    sent = eventually(lambda: receiver.taken()[1:] and receiver.taken())
    assert [(each["type"], each["data"]["key"]) for each in sent] == [("Rule_Violated", "c"), ("Rule_Cleared", "c")]
    assert (inbox(service, "state=open"), len(inbox(service, "resolution=muted"))) == ([], 5)
    assert sum(mute["muted"] for mute in service.get("/mutes")["items"]) == 6
    ended = service.post(f"/mutes/{north['id']}/end")
    assert service.get("/mutes?state=ended")["items"] == [ended] == [service.post(f"/mutes/{north['id']}/end")]
    assert inbox(service, "state=open") == [("b", "Violated", "open")]
    assert [action for action, _ in logged(store)] == ["mute", "mute", "end mute"]
    assert "North" not in str(logged(store))


def test_a_mute_ends_by_itself(serve, tmp_path):
    service = serve(desk_model(tmp_path), "--clock", "event")
    mute = service.post("/mutes", {"rule": "reply", "for": "PT0.5S"})
    service.post("/events", LATE)
    [ended] = eventually(lambda: service.get("/mutes?state=ended")["items"])
    assert ended["ended"] == {"by": None, "time": mute["until"]}
    assert inbox(service, "state=open") == [(key, "Violated", "open") for key in "abc"]


def test_bad_requests_are_refused_with_the_reason(serve, tmp_path):
    service = serve(desk_model(tmp_path), "--clock", "event")
    service.post("/events", LATE)
    for line, body, status, reason in (
        ("GET /alerts?state=done", None, 400, "open, acknowledged, resolved"),
        ("POST /alerts/99/resolve", None, 404, "no alert 99"),
        ("POST /alerts/4/resolve", "done", 400, "not the JSON"),
        ("POST /alerts/4/resolve", '{"note": "\\ud800"}', 400, "not the JSON"),
        ("POST /alerts/4/resolve", {"notes": ""}, 400, "unknown field `notes`"),
        ("POST /alerts/4/resolve", {"note": "x" * 2_001}, 400, "2,000 characters"),
        ("POST /alerts/4/note", None, 400, "Give the note"),
        ("POST /alerts/resolve", None, 400, "Choose the alerts"),
        ("POST /alerts/resolve", {"ids": [2**63]}, 400, "out of range"),
        ("POST /mutes", {"for": "PT1H"}, 400, "Say what to mute"),
        ("POST /mutes", {"rule": "replu", "for": "PT1H"}, 400, "reply"),
        ("POST /mutes", {"field": "teem", "value": "x", "for": "PT1H"}, 400, "team"),
        ("POST /mutes", {"field": "team", "for": "PT1H"}, 400, "Give the value"),
        ("POST /mutes", {"rule": "reply"}, 400, "either `until`"),
        ("POST /mutes", {"rule": "reply", "until": "2020-01-01T00:00:00"}, 400, "in the future"),
        ("POST /mutes", {"rule": "reply", "until": "9999-12-31T23:59:59-10:00"}, 400, "days at most"),
        ("POST /mutes/1/end", None, 404, "no mute 1"),
    ):
        found, answer = service.request(*line.split(), body)
        assert (found, reason in answer["error"]) == (status, True), answer
    assert service.get("/status")["alerts_by_state"]["open"] == 3
