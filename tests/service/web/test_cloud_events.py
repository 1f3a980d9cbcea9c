"""The HTTP binding of CloudEvents, against the official SDK."""

import json
from datetime import UTC, datetime

import pytest

from tests.support import models as m
from tests.support.bindings import bound, echo_model
from tests.support.commands import as_json
from tests.support.serving import eventually

sdk = pytest.importorskip("cloudevents.core.bindings.http", reason="needs the extra dev")
CloudEvent = pytest.importorskip("cloudevents.core.v1.event").CloudEvent

TIME = datetime(2026, 1, 5, 9, tzinfo=UTC)
FIELDS = {"id": "a", "n": 7, "text": "Köln"}
XML = '<step id="a"><n>7</n><text>Köln</text></step>'
HEADERS = {"ce-specversion": "1.0", "ce-type": "Step", "ce-source": "/shop", "ce-id": "1", "ce-time": TIME.isoformat()}
MODES = pytest.mark.parametrize("mode", [sdk.to_binary_event, sdk.to_structured_event])


@pytest.fixture
def model(tmp_path):
    properties = [m.metric(name, "string", f"step/propertyData/{name}") for name in ("subject", "tenant")]
    return echo_model(tmp_path, bound("inbound", "shop", "http"), members=properties)


@pytest.fixture
def service(serve, model):
    return serve(model, "--clock", "event")


def cloud_event(data, **attributes):
    return CloudEvent({"type": "Step", "source": "/shop", "time": TIME, **attributes}, data)


def send(service, message, path="/events"):
    return service.post(path, message.body, message.headers)


def alerts(service):
    return [alert["data"] for alert in service.get("/alerts")["items"]]


def properties(state):
    [instance] = state["instances"]
    return instance["values"]["subject"], instance["values"]["tenant"]


@MODES
def test_data_in_every_form_gives_the_same_fields(service, mode):
    latin = f'<?xml version="1.0" encoding="ISO-8859-1"?>{XML}'
    forms = [
        (FIELDS, {}),
        (FIELDS, {"datacontenttype": "application/vnd.shop+json"}),
        (json.dumps(FIELDS), {"datacontenttype": "application/json"}),
        (json.dumps(FIELDS), {"datacontenttype": "text/plain"}),
        (json.dumps(FIELDS).encode(), {}),
        (XML, {"datacontenttype": "application/xml"}),
        (latin.encode("latin-1"), {"datacontenttype": "application/xml"}),
        (latin.encode("utf-16-le"), {"datacontenttype": "text/xml; charset=UTF-16LE"}),
    ]
    for path in ("/events", "/inbound/shop_end"):
        for data, attributes in forms:
            assert send(service, mode(cloud_event(data, **attributes)), path)["accepted"] == 1
    assert alerts(service) == [FIELDS] * 2 * len(forms)


@MODES
def test_data_without_fields_is_the_field_data(serve, tmp_path, mode):
    context = m.context(
        "Thing",
        m.inbound("step", True, "step/propertyData/subject = key"),
        m.key("step/propertyData/subject"),
        m.metric("note", "string", "step/extendedData/data"),
    )
    service = serve(m.write_model(tmp_path, context, fields={"data": "string"}), "--clock", "event")
    for subject, text in {"a": "Köln", "b": "<3 {"}.items():
        send(service, mode(cloud_event(text, subject=subject, datacontenttype="text/plain")))
    values = [instance["values"] for instance in service.get("/state")["instances"]]
    assert values == [{"key": "a", "note": "Köln"}, {"key": "b", "note": "<3 {"}]


def test_the_subject_and_extensions_are_properties_in_both_modes_and_in_a_replay(service, model, tmp_path):
    subject = 'Euro € "😀" 100%'
    event = cloud_event(FIELDS, id="ü 1", subject=subject, tenant=42)
    assert send(service, sdk.to_binary_event(event))["accepted"] == 1
    assert properties(service.get("/state")) == (subject, "42")
    structured = sdk.to_structured_event(event)
    assert send(service, structured)["duplicates"] == 1
    send(service, sdk.to_structured_event(cloud_event(FIELDS, subject="other", tenant="north")))
    assert properties(service.get("/state")) == ("other", "north")
    (tmp_path / "log.jsonl").write_bytes(structured.body + b"\n")
    assert properties(as_json("run", model, tmp_path / "log.jsonl")) == (subject, "42")


def test_the_content_type_picks_the_mode(service):
    first, second, third = (sdk.to_structured_event(cloud_event(FIELDS)).body for _ in range(3))
    service.post("/events", first, HEADERS | {"Content-Type": "Application/CloudEvents+JSON; charset=UTF-8"})
    batch = HEADERS | {"Content-Type": "application/cloudevents-batch+json"}
    assert service.post("/events", b"[%s, %s]" % (second, third), batch)["accepted"] == 2
    assert service.post("/events", "[]", batch)["accepted"] == 0
    assert alerts(service) == [FIELDS] * 3
    assert (
        service.request("POST", "/events", first, HEADERS | {"Content-Type": "application/cloudevents+avro"})[0] == 415
    )


def test_quotes_are_removed_before_percent_encoding(service):
    quoted = {name: f'"{value}"' for name, value in HEADERS.items()}
    service.post("/events", FIELDS, quoted | {"CE-Subject": r'"a \"b\" %22%c3%b6%2522"', "ce-tenant": "ö".encode()})
    assert properties(service.get("/state")) == ('a "b" "ö%22', "ö")
    assert service.post("/events", FIELDS, HEADERS)["duplicates"] == 1


def test_what_cannot_be_read_is_refused_with_its_cause(service):
    for body, headers, cause in [
        ("{}", {"ce-subject": "%C0%A0"}, "'ce-subject' is not percent-encoded UTF-8"),
        ("plain", {"Content-Type": "application/json"}, "not JSON"),
        ('{"id": ', {}, "cannot be read"),
        ("<a><b></a>", {"Content-Type": "application/xml"}, "not well-formed"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', {"Content-Type": "text/xml"}, "DOCTYPE"),
        ("<a>" * 200 + "</a>" * 200, {"Content-Type": "text/xml"}, "nested"),
        (b"\x08\x96\xff", {"Content-Type": "application/protobuf"}, "not text in UTF-8"),
        ("a", {"Content-Type": "text/plain; charset=nonsense"}, "not text in nonsense"),
    ]:
        status, answer = service.request("POST", "/events", body, HEADERS | headers)
        assert (status, cause in answer["error"]) == (400, True), answer
    assert service.get("/state")["clock"] is None


def test_classifiers_get_the_xml_of_a_binary_event(serve, tmp_path):
    (tmp_path / "step.xsl").write_text(
        """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/">
        <event type="Step"><id>a</id><xsl:copy-of select="step/*"/></event></xsl:template></xsl:stylesheet>"""
    )
    binding = bound("inbound", "shop", "http", m.tag("bs:classifier", test="/step", transformation="step.xsl"))
    service = serve(echo_model(tmp_path, binding))
    message = sdk.to_binary_event(cloud_event(XML, type="com.example.step", datacontenttype="application/xml"))
    assert [send(service, message, "/inbound/shop_end")["accepted"] for _ in range(2)] == [1, 0]
    assert alerts(service) == [FIELDS]


def test_the_sdk_reads_an_alert(serve, tmp_path, receiver):
    service = serve(echo_model(tmp_path, bound("outbound", "hook", "http", url=receiver.url)), "--clock", "event")
    send(service, sdk.to_binary_event(cloud_event(FIELDS)))
    [posted] = eventually(lambda: receiver.requests)
    alert = sdk.from_http_event(sdk.HTTPMessage(posted.headers, posted.text.encode()))
    assert (alert.get_type(), alert.get_time(), alert.get_data()) == ("Alert", TIME, FIELDS)
    assert alert.get_id() == posted.headers["Idempotency-Key"]
