import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import jsonschema
import pytest
import sqlalchemy
from prometheus_client.parser import text_string_to_metric_families

from bamstudio.service.store.connecting import Store
from tests.support import models as m
from tests.support.commands import refusal
from tests.support.folders import ROOT
from tests.support.serving import eventually, json_lines

TIME = "2026-01-05T09:00:00Z"
ODD = "'); DROP TABLE bam_inputs; -- %s ? \u0000 <b>é"
COMMON_BASE_EVENT = f"""<CommonBaseEvent extensionName="Open" creationTime="{TIME}" globalInstanceId="g1">
<extendedDataElements name="id" type="string"><values>xml</values></extendedDataElements></CommonBaseEvent>"""


def event(type, key="a", time=TIME, **data):
    return {"type": type, "time": time, "data": {"id": key, **data}}


@pytest.fixture
def model(tmp_path):
    members = (
        m.inbound("step"),
        m.metric("share", "decimal", "1 div step/extendedData/n"),
        m.stopwatch("age", startedWhen="open"),
        m.trigger("stepped", onEvent="step"),
        m.outbound("alert", "stepped"),
    )
    return m.write_model(tmp_path, m.thing(*members))


@pytest.fixture
def service(serve, model):
    return serve(model, "--clock", "event")


def keys(service, query=""):
    return [each["key"][0] for each in service.get(f"/instances{query}")["items"]]


def test_each_form_of_event_is_taken_once(service):
    headers = {"ce-specversion": "1.0", "ce-type": "Open", "ce-id": "1", "ce-source": "/b", "ce-time": TIME}
    structured = event("Open", "cloud") | {"specversion": "1.0", "id": "1", "source": "/a"}
    for accepted in (1, 0):
        assert service.post("/events", structured)["accepted"] == accepted
        assert service.post("/events", {"id": "binary"}, headers)["accepted"] == accepted
        assert service.post("/events", COMMON_BASE_EVENT)["accepted"] == accepted
    service.post("/events", json.dumps([event("Open", "one"), event("Open", "two")], indent=2))
    twice = [event("Open", "lines") | {"id": 7}] * 2
    assert service.post("/events", "\ufeff" + json_lines(twice)) == {"accepted": 1, "duplicates": 1}
    assert keys(service) == ["cloud", "binary", "xml", "one", "two", "lines"]


def test_a_bad_request_names_its_cause_and_stores_nothing(service):
    good = json_lines([event("Open")])
    for body, status, cause in [
        ("", 400, "empty"),
        ("type,time", 400, "JSON, JSON Lines or XML"),
        (good + "{broken\n", 400, "Event 2, line 2: this is not valid JSON"),
        (good + json_lines([event("Open", time="soon")]), 400, "'soon' is not a date and time"),
        (good + '{"data": {}}', 400, "no type"),
        (f"[{good}, 3]", 400, "an event is an object"),
        ('[{"type": "Open", "data": {"id": "\\ud800"}}]', 400, "not Unicode"),
        (good.encode() + b'{"type": "\xff"}', 400, "UTF-8"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', 400, "DOCTYPE"),
        (f'{{"type": "Open", "data": {{"z": {"9" * 5000}e0}}}}', 400, "thousands of digits"),
        ({"specversion": "1.0", "type": "Open", "id": "9", "data_base64": "e30"}, 400, "not Base64"),
        ("<a><b></a>", 400, "line 1"),
        ("[" * 5000 + "]" * 5000, 400, "nested"),
        (good + json_lines([event("Open", "x" * 5_000_000)]), 413, "4 MB"),
        ('{"type":"X"}\n' * 50_001, 413, "50,000 events"),
        (good * 250_000, 413, "16 MB"),
    ]:
        answer = service.request("POST", "/events", body)
        assert (answer[0], cause in answer[1]["error"]) == (status, True), answer
    for path, status in {
        "/instances?limit=0": 400,
        "/instances?after=x": 400,
        "/instances?context=Thin": 404,
        "/instances/9/history": 404,
        f"/instances/{10**30}/history": 404,
        "/summaries/none": 404,
        "/gadgets/0": 404,
        "/gadgets/99": 404,
        "/events": 405,
    }.items():
        answer = service.request("GET", path)
        assert (answer[0], list(answer[1])) == (status, ["error"])
    assert service.get("/state") == {
        "clock": None,
        "instances": [],
        "outbound": [],
        "failed": [],
        "kpis": {},
        "rules": {},
    }


def test_other_web_origins_are_refused(service):
    for headers in ({"Origin": "http://example.test"}, {"Origin": "null"}, {"Host": "example.test"}):
        assert service.request("POST", "/events", event("Open"), headers)[0] == 403
    assert keys(service) == []
    service.post("/events", event("Open"), {"Origin": service.url})


def test_a_token_is_needed_off_loopback_and_is_never_logged(serve, model):
    assert "BAMSTUDIO_TOKEN" in refusal("serve", model, "--host", "0.0.0.0")
    service = serve(model, BAMSTUDIO_TOKEN="sesame")
    for given, status in {"": 401, "Bearer other": 401, "Bearer sesame": 200, "Basic eDpzZXNhbWU=": 200}.items():
        assert service.request("GET", "/kpis", headers={"Authorization": given})[0] == status
    assert "sesame" not in service.log.read_text()


def test_a_password_of_the_store_is_never_logged(serve, model, postgres):
    service = serve(model, BAMSTUDIO_STORE=postgres.new_database().replace("@", ":sesame@") + "?password=sesame")
    assert "monitor:***@" in service.log.read_text()
    assert "sesame" not in service.log.read_text() + str(service.get("/status"))


def test_what_cannot_be_served_is_explained(service, model, tmp_path):
    assert f"port {service.port}: Address already in use" in refusal("serve", model, "--port", service.port)
    assert "This is the model" in refusal("serve", model, "--port", 0, "--store", model)
    (damaged := tmp_path / "damaged.sqlite").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    assert "not a database" in refusal("serve", model, "--port", 0, "--store", damaged)
    assert "folder that exists" in refusal("serve", model, "--store", tmp_path / "no" / "store")
    for text, cause in {
        "idle_slep: PT1S": "service.yaml:1:1: 'idle_slep' is not known here. Did you mean 'idle_sleep'?",
        "collectors: 0": "from 1 to 64",
        "version: 2": "version 2",
        "topics: {a/b: Opn}": "Did you mean 'Open'?",
        "summaries: {s: {event: Open, sum: text}}": "cannot be added up",
        "sources: {s: {url: 'postgresql://a:b@c/d', table: t, order_by: n}}": "must not hold a password",
        "sources: {s: {url_variable: UNSET_URL, table: t, order_by: n}}": "UNSET_URL must hold",
        "sources: {s: {file: f.csv, time_format: '%M%M'}}": "is not a pattern",
    }.items():
        (tmp_path / "service.yaml").write_text(text)
        assert cause in refusal("serve", model, "--port", 0)


def test_a_full_queue_holds_producers_back(serve, model, tmp_path):
    (tmp_path / "service.yaml").write_text("queue_threshold: 3")
    service = serve(model, "--clock", "event")
    with closing(sqlite3.connect(tmp_path / "M.store.sqlite")) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        first = pool.submit(service.post, "/events", [event("Open", "a"), event("Open", "b")])
        eventually(lambda: service.get("/status")["queued"] == 2)
        assert service.request("POST", "/events", [event("Open", "c"), event("Open", "d")])[0] == 429
        other.rollback()
        assert first.result()["accepted"] == 2
    samples = {
        each.name: each.value
        for family in text_string_to_metric_families(service.get("/metrics"))
        for each in family.samples
    }
    assert (samples["bamstudio_refused_events_total"], samples["bamstudio_accepted_events_total"]) == (2, 2)


def test_instances_are_paged_found_followed_and_ended(serve, model, store):
    service = serve(model, "--clock", "event", "--store", store)
    service.post("/events", [event("Open", key) for key in ("a", ODD, "c")])
    service.post("/events", event("Step", ODD, "2026-01-05T10:00:00Z", n=4))
    assert service.get("/instances?limit=2")["next"] == 2
    assert keys(service, "?after=2") == keys(service, "?context=Thing&key=c") == ["c"]
    assert service.post("/instances/2/end")["state"] == "ended"
    assert keys(service, "?state=active&order=newest") == ["c", "a"]
    steps = service.get("/instances/2/history")["items"]
    assert [(each["cause"], each["created"], each["values"], each["emitted"], each["ended"]) for each in steps] == [
        ("Open", True, {"key": ODD, "age": "PT0S"}, [], False),
        ("Step", False, {"share": Decimal("0.25")}, ["Alert"], False),
        ("ended by hand", False, {"age": "PT1H"}, [], True),
    ]
    assert [each["type"] for each in service.get("/instances/2/events")["items"]] == ["Open", "Step"]
    service.stop()
    with Store(store).database.connect() as connection:
        things = connection.execute(sqlalchemy.text("SELECT key, share, age FROM context_thing WHERE instance_id = 2"))
        assert [(key, Decimal(share), age) for key, share, age in things] == [
            (ODD.replace("\0", "\\x00"), Decimal("0.25"), 3600)
        ]
        assert connection.scalar(sqlalchemy.text("SELECT sum(n) FROM event_step")) == 4


def test_failed_events_are_listed_corrected_and_resubmitted(serve, model, store):
    service = serve(model, "--clock", "event", "--store", store)
    service.post(
        "/events", [event("Open"), event("Step", n=0) | {"id": "s"}, event("Step", time="2030-01-01T00:00:00Z")]
    )
    zero, future = service.get("/failed")["items"]
    assert "ahead of the clock" in future["reason"]
    assert service.get("/status")["clock"] == TIME
    assert "ahead of the clock" in service.post("/failed/2/resubmit")["failed_again"]
    zero["event"]["data"]["n"] = 8
    assert service.post("/failed/1/resubmit", zero["event"])["failed_again"] is None
    assert service.request("POST", "/failed/1/resubmit", zero["event"])[0] == 400
    assert service.get("/instances")["items"][0]["values"]["share"] == Decimal("0.125")
    assert [each["resubmitted"] for each in service.get("/failed")["items"]] == [True, True, False]
    assert service.get("/status")["resubmitted"] == 2
    service.stop()
    assert service.start().get("/status")["resubmitted"] == 2


def test_a_senders_mistakes_are_named(service):
    assert "no route 'POST /events/events'" in service.request("POST", "/events/events", "{}")[1]["error"]
    service.post("/events", [event("Opne"), event("Opne"), event("Open", None)])
    eventually(lambda: "1 new failure." in service.log.read_text())
    assert service.log.read_text().count("'Opne', which is not defined. Did you mean 'Open'?") == 1


def test_a_correction_takes_the_place_of_its_event(serve, model, store):
    model.with_name("service.yaml").write_text("summaries: {steps: {event: Step, by: n, sum: x}}")
    service = serve(model, "--clock", "event", "--store", store)
    service.post("/events", [event("Open"), event("Step", n=0, x=1.5)])
    service.post("/failed/1/resubmit", event("Step", n=2, x=2.5))
    service.stop()
    for each in (service.start(), serve(model, "--clock", "event", "--store", store, "--rebuild", state="standby")):
        each.wait_for("ready")
        [cell] = each.get("/summaries/steps?per=month")["items"]
        assert (cell["by"], cell["count"], cell["sums"]) == ({"n": 2}, 1, {"x": Decimal("2.5")})
        assert len(each.get("/alerts")["items"]) == 1
        each.stop()


def test_a_resubmission_that_would_count_twice_is_refused(serve, tmp_path):
    strict = m.inbound(
        "strict", type="Step", match="strict/extendedData/part = key", noCorrelationMatches="raiseException"
    )
    steps = m.inbound("step"), m.counter("steps", incrementedWhen="step")
    service = serve(m.write_model(tmp_path, m.thing(*steps, strict)), "--clock", "event")
    service.post("/events", [event("Open"), event("Step", part="b"), event("Open", None), event("Open", None)])
    assert "failed only in part" in service.request("POST", "/failed/1/resubmit")[1]["error"]
    correction = event("Open", "b") | {"id": "new"}
    service.post("/failed/2/resubmit", correction)
    assert service.post("/events", correction)["duplicates"] == 1
    service.post("/purge", {"to": "2027-01-01"})
    assert "is purged" in service.request("POST", "/failed/3/resubmit", correction)[1]["error"]


def test_what_a_database_has_no_room_for_does_not_stop_the_service(serve, tmp_path, store):
    thing = m.thing(m.metric("xmin", "decimal", "open/extendedData/x"), eventSequenceIDPath="*/extendedData/n")
    service = serve(m.write_model(tmp_path, thing), "--clock", "event", "--store", store, "--reorder-delay", "PT0S")
    key = random.Random(1).randbytes(4000).hex()
    service.post("/events", event("Open", key, n=1, x="0." + "1" * 17_000))
    service.stop()
    assert keys(service.start()) == [key]
    assert service.get("/status")["unpublished"] == 0


def test_a_topic_takes_only_events_of_its_stream(serve, tmp_path):
    service = serve(ROOT / "models" / "api-traffic", "--store", tmp_path / "store")
    for body in ("<other><server/></other>", "{}"):
        status, answer = service.request("POST", "/endpoints/HttpEventAdaptor/requestInfo", body)
        assert (status, "none of the fields" in answer["error"]) == (400, True)
    assert "Did you mean" in service.request("POST", "/endpoints/HttpEventAdaptor/requestinfo", "{}")[1]["error"]


def test_the_description_lists_routes_that_answer(service):
    paths = service.get("/openapi.json")["paths"]
    assert {"/events", "/endpoints/{adaptor}/{topic}", "/instances/{number}/history"} <= paths.keys()
    service.post("/events", event("Open"))
    needed = {"/case": "?context=Thing&key=a"}
    for path in (path for path, methods in paths.items() if "get" in methods and "{" not in path):
        assert service.request("GET", path + needed.get(path, ""))[0] == 200, path


def test_answers_fit_the_schemas_of_the_description(serve, model):
    settings = "summaries: {steps: {event: Step, by: n, sum: x}}\nhistory_interval: PT1S"
    model.with_name("service.yaml").write_text(settings)
    service = serve(model, "--clock", "event")
    service.post("/mutes", {"value": "elsewhere", "for": "PT1H"})
    eventually(lambda: service.get("/history")["items"])
    description = service.get("/openapi.json")
    sent = [event("Open"), event("Step", n=2), event("Step", n=0)]

    def check(value, content):
        jsonschema.validate(value, content["application/json"]["schema"] | {"components": description["components"]})

    check(sent, description["paths"]["/events"]["post"]["requestBody"]["content"])
    check(service.post("/events", sent), description["paths"]["/events"]["post"]["responses"]["200"]["content"])
    for path, methods in description["paths"].items():
        content = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if "application/json" in content and "{binding}" not in path:
            answer = service.get(path.format(number=1, name="steps"))
            assert answer.get("items", True), path
            check(answer, content)
