"""Against a real ActiveMQ."""

import json
import shutil
import socket
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from lxml import etree

from bamstudio.model.connectivity_kinds import ENDPOINT_KINDS
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.jms_broker import Broker
from tests.support import models as m
from tests.support.activemq import CONVERTERS, HOME, PASSWORD, USER, ActiveMq
from tests.support.bindings import binding_status, bound, echo_model, step
from tests.support.commands import refusal
from tests.support.serving import TIMEOUT_SECONDS, eventually

LOGIN = {"user": USER, "passwordVariable": "BROKER_PASSWORD"}


@pytest.fixture(scope="module")
def broker(tmp_path_factory, certificate):
    if not (find_spec("stomp") and HOME.is_dir() and shutil.which("javac") and all(jar.exists() for jar in CONVERTERS)):
        pytest.skip("needs the extra jms, a JDK, and Debian's packages activemq, libxstream-java and libjettison-java")
    server = ActiveMq(tmp_path_factory.mktemp("broker"), certificate)
    yield server
    server.kill()


def steps(numbers):
    return [json.dumps(step(n)) for n in numbers]


def once_each(cloud_events):
    return [each["data"]["n"] for each in {each["id"]: each for each in cloud_events}.values()]


def test_nothing_is_lost_or_doubled_when_service_broker_and_receiver_die(
    serve, tmp_path, broker, receiver, certificate
):
    model = echo_model(
        tmp_path,
        bound("inbound", "payments", "jms", url=broker.tls_url, destination="/queue/in", **LOGIN),
        bound("outbound", "queue", "jms", url=broker.url, destination="/queue/out", **LOGIN),
        bound("outbound", "hook", "http", url=f"{receiver.url}/alerts"),
    )
    (tmp_path / "service.yaml").write_text("{source_wait: PT1S, resend_wait: PT0S}")
    total = 1_200
    broker.send("/queue/in", steps(range(700)))
    service = serve(model, BROKER_PASSWORD=PASSWORD, SSL_CERT_FILE=str(certificate))
    eventually(lambda: receiver.requests)
    service.kill()
    service.start()
    receiver.stop()
    eventually(lambda: binding_status(service, "queue")["sent"])
    broker.send("/queue/in", steps(range(700, total)))
    broker.kill()
    service.post("/events", step(-1))  # So that each outbound binding has something to fail with.
    eventually(lambda: {each["state"] for each in service.get("/status")["bindings"].values()} == {"retrying"})
    broker.start()
    receiver.start()
    eventually(lambda: [binding_status(service, each)["sent"] for each in ("queue", "hook")] == [total + 1] * 2)
    frames = broker.drain("/queue/out")
    alerts = [each["data"]["n"] for each in service.get("/state")["outbound"]]
    assert once_each(receiver.taken()) == once_each(json.loads(each.body) for each in frames) == alerts
    assert sorted(alerts) == list(range(-1, total))  # After a crash, the broker may deliver newer messages first.
    assert (frames[0].headers["type"], frames[0].headers["persistent"]) == ("Alert", "true")
    assert frames[0].headers["correlation-id"] == json.loads(frames[0].body)["id"]
    service.stop()
    assert broker.drain("/queue/in") == []


def test_a_message_that_was_stored_but_not_acknowledged_counts_once(serve, tmp_path, broker, store):
    """The first service is one whose acknowledgements never leave."""
    queue = f"/queue/{uuid4().hex}"
    model = echo_model(tmp_path, bound("inbound", "payments", "jms", url=broker.url, destination=queue, **LOGIN))
    (tmp_path / "service.yaml").write_text("{grace: PT0S, resend_wait: PT0S}")
    mute = "from bamstudio.service.transports.jms_broker import Broker; Broker.acknowledge = lambda *_: None"
    first = serve(model, "--store", store, prelude=mute, BROKER_PASSWORD=PASSWORD)
    second = serve(model, "--store", store, state="standby", BROKER_PASSWORD=PASSWORD)
    broker.send(queue, [*steps([1]), b'{"broken \xff\0', "<unknown/>", json.dumps([step(2), step(3, id="x")])])
    eventually(lambda: binding_status(first, "payments")["accepted"] == 4)
    assert binding_status(second, "payments")["state"] == "paused"
    assert "reads" not in second.log.read_text()
    first.kill()
    broker.send(queue, [json.dumps(step(3, id="x")), *steps([4])])
    eventually(lambda: binding_status(second, "payments").get("accepted") == 5)
    eventually(lambda: second.get("/status")["alerts"] == 4)
    assert [each["data"]["n"] for each in second.get("/alerts")["items"]] == [1, 2, 3, 4]
    assert (second.get("/status")["duplicates"], binding_status(second, "payments")["discarded"]) == (5, 1)
    [failure] = second.get("/failed")["items"]
    assert failure["event"]["data"]["message"] == '{"broken \\xff\0'
    assert failure["source"].startswith("payments ID:")
    assert "payments makes no event of it" in second.request("POST", "/failed/1/resubmit")[1]["error"]
    assert second.post("/failed/1/resubmit", [step(5), step(6)]) == {"event": 7, "failed_again": None}


def test_a_topic_keeps_messages_over_tls_while_the_service_is_down(serve, tmp_path, broker, certificate):
    def start(name, **environment):
        binding = bound("inbound", name, "jms", url=broker.tls_url, destination="/topic/news", **LOGIN)
        return serve(echo_model(tmp_path, binding), **{"BROKER_PASSWORD": PASSWORD} | environment)

    service = start("news")
    eventually(lambda: "certificate is not trusted" in binding_status(service, "news")["problem"])
    service.kill()
    service = start("news", SSL_CERT_FILE=str(certificate), BROKER_PASSWORD="mistaken")
    eventually(lambda: "password is invalid" in binding_status(service, "news")["problem"])
    service.kill()
    service = start("news", SSL_CERT_FILE=str(certificate))
    eventually(lambda: binding_status(service, "news")["state"] == "ready")
    service.stop()
    broker.send("/topic/news", steps([1, 2]))
    service = start("renamed", SSL_CERT_FILE=str(certificate))
    eventually(lambda: service.get("/status")["alerts"] == 2)


def listening(serve, folder, broker, queue, *children, **options):
    """Start a service whose binding takes a Step from the queue, as JSON or through a classifier."""
    binding = bound("inbound", "in", "jms", *children, url=broker.url, destination=queue, **LOGIN)
    model = echo_model(folder, binding.replace('id="in" ', 'id="in" eventType="Step" '), **options)
    (folder / "service.yaml").write_text("{grace: PT0S, resend_wait: PT0S}")
    return serve(model, BROKER_PASSWORD=PASSWORD)


def texts(service, count):
    eventually(lambda: service.get("/status")["alerts"] == count)
    return [alert["data"]["text"] for alert in service.get("/alerts")["items"]]


def failed(service):
    return [(failure["event"]["data"]["message"], failure["reason"]) for failure in service.get("/failed")["items"]]


def test_text_is_unicode_whatever_it_declares_and_bytes_are_what_they_declare(serve, tmp_path, broker):
    def declaring(encoding, text="Köln"):
        return f'<?xml version="1.0" encoding="{encoding}"?><city>{text}</city>'

    (tmp_path / "city.xsl").write_text(
        """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:template match="/">
        <event><id>a</id><text><xsl:value-of select="city"/></text></event></xsl:template></xsl:stylesheet>"""
    )
    queue = "/queue/encodings"
    broker.use_from_java(
        (queue, "text", declaring("ISO-8859-1")),
        (queue, "text", declaring("UTF-16")),
        (queue, "latin1", declaring("ISO-8859-1")),
        (queue, "text", declaring("UTF-8", "Köln 😀")),
        (queue, "text", json.dumps(step(1, "Köln 😀"), ensure_ascii=False)),
    )
    broker.send(queue, [declaring("UTF-16").encode("utf-16")])
    broker.send(queue, [declaring("UTF-8").encode("cp1252")], **{"content-type": "text/xml;charset=windows-1252"})
    service = listening(serve, tmp_path, broker, queue, m.tag("bs:classifier", test="/city", transformation="city.xsl"))
    assert texts(service, 7) == ["Köln"] * 3 + ["Köln 😀"] * 2 + ["Köln"] * 2


def test_a_jms_client_can_read_what_is_sent(serve, tmp_path, broker):
    bindings = [
        bound("outbound", name, "jms", format=name, url=broker.url, destination=f"/queue/{name}", **LOGIN)
        for name in ("json", "cbe")
    ]
    serve(echo_model(tmp_path, *bindings), BROKER_PASSWORD=PASSWORD).post("/events", step(1, "Köln 😀"))
    as_json, as_xml = broker.use_from_java(("json", "receive", ""), ("cbe", "receive", ""))
    assert json.loads(as_json)["data"]["text"] == "Köln 😀"
    assert "Köln 😀" in etree.fromstring(as_xml.encode()).itertext()


def test_maps_and_objects_are_read_and_what_has_no_content_stays_at_the_broker(serve, tmp_path, broker):
    queue = "/queue/kinds"
    broker.use_from_java(
        (queue, "text", json.dumps(step(1, "before"))),
        (queue, "map", "Köln <&>"),
        (queue, "stream", "kept"),
        (queue, "object", json.dumps(step(2, "object"))),
        (queue, "object", "<unknown/>"),
        (queue, "text", json.dumps(step(3, "after"))),
    )
    service = listening(serve, tmp_path, broker, queue)
    assert texts(service, 4) == ["before", "Köln <&>", "object", "after"]
    assert service.get("/alerts")["items"][1]["data"] == {"id": "007", "n": 7, "text": "Köln <&>"}
    [(nothing, left), (content, unknown)] = failed(service)
    assert (nothing, content) == ("", "<unknown/>")
    assert "left at the broker" in left
    assert "no classifier matched" in unknown
    service.stop()
    assert [frame.body for frame in broker.drain(queue)] == [""]


def test_an_object_that_the_broker_cannot_convert_holds_up_no_text(serve, tmp_path, broker):
    queue = "/queue/foreign"
    broker.use_from_java((queue, "foreign", "kept"), (queue, "text", json.dumps(step(1, "after"))))
    service = listening(serve, tmp_path, broker, queue)
    assert texts(service, 1) == ["after"]
    service.stop()
    broker.send(queue, [json.dumps(step(2, "later"))])
    assert texts(service.start(), 2) == ["after", "later"]
    assert len(failed(service)) == 1
    service.stop()
    assert len(broker.drain(queue)) == 1


@pytest.mark.usefixtures("broker")
def test_maps_wait_in_any_number_until_the_broker_can_convert_them(serve, tmp_path, certificate, request):
    (folder := tmp_path / "broker").mkdir()
    plain = ActiveMq(folder, certificate, converts=False)
    request.addfinalizer(plain.kill)
    queue, maps = "/queue/maps", 600
    plain.use_from_java(*[(queue, "map", "map")] * maps, (queue, "text", json.dumps(step(1, "after"))))
    service = listening(serve, tmp_path, plain, queue)
    assert texts(service, 1) == ["after"]
    assert service.get("/status")["failures"] == maps
    plain.kill()
    plain.add_converters()
    plain.start()
    eventually(lambda: service.get("/status")["alerts"] == maps + 1)
    service.stop()
    assert plain.drain(queue) == []


@pytest.mark.parametrize(("path", "host"), [("", "127.0.0.1"), ("/sales", "sales"), ("/%2F", "/")])
def test_the_path_of_the_address_names_the_virtual_host(serve, tmp_path, path, host):
    """ActiveMQ ignores the virtual host, so this reads the frame itself."""
    pytest.importorskip("stomp")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT_SECONDS)
        url = f"stomp://127.0.0.1:{listener.getsockname()[1]}{path}"
        serve(echo_model(tmp_path, bound("inbound", "in", "jms", url=url, destination="/queue/a")))
        with listener.accept()[0] as connection, connection.makefile() as frame:
            assert f"host:{host}\n" in iter(frame.readline, "\n")


def test_timely_events_that_wait_in_a_queue_raise_no_alert_after_a_restart(serve, tmp_path, broker, store):
    def events(type_name, cases, seconds_later):
        at = (start + timedelta(seconds=seconds_later)).isoformat()
        return [json.dumps({"type": type_name, "time": at, "data": {"id": str(case)}}) for case in cases]

    queue, seconds, cases = f"/queue/{uuid4().hex}", 8, 600
    context = m.thing(
        m.inbound("close"),
        m.stopwatch("age", startedWhen="open", stoppedWhen="close"),
        m.trigger("late", m.deadline(f"duration('PT{seconds}S')", "age")),
        m.trigger("done", onEvent="close", ends=True),
        m.outbound("alert", "late"),
    )
    binding = bound("inbound", "in", "jms", url=broker.url, destination=queue, **LOGIN)
    (tmp_path / "service.yaml").write_text("{grace: PT1S, resend_wait: PT0S}")  # Only the queue holds the clock back.
    service = serve(m.write_model(tmp_path, context, more=binding), "--store", store, BROKER_PASSWORD=PASSWORD)
    eventually(lambda: binding_status(service, "in")["state"] == "ready")
    start, due = datetime.now(UTC), time.monotonic() + seconds
    broker.send(queue, events("Open", range(cases), 0))
    eventually(lambda: service.get("/status")["active_instances"] == cases)
    service.stop()
    broker.send(queue, events("Close", range(1, cases), seconds - 0.5))
    time.sleep(max(due + 1.5 - time.monotonic(), 0))
    service.start()
    eventually(lambda: (status := service.get("/status"))["alerts"] and status["active_instances"] == 1)
    assert [alert["data"]["id"] for alert in service.get("/alerts")["items"]] == ["0"]


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "stomp", None)
    model = echo_model(tmp_path, bound("inbound", "a", "jms", url="stomp://127.0.0.1:1", destination="/queue/a"))
    assert "pip install '.[jms]'" in refusal("serve", model, "--port", 0)


def test_closing_one_encrypted_connection_does_not_disturb_the_next(broker, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    [kind] = (kind for kind in ENDPOINT_KINDS if "stomp" in kind.ports)
    address, threads = Address(kind, urlsplit(broker.tls_url), USER, PASSWORD, "", False), threading.active_count()
    for _ in range(300):
        connection = Broker(address)
        connection.connect({})
        connection.close()
    eventually(lambda: threading.active_count() <= threads)
