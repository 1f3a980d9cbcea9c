"""Against a real ActiveMQ."""

import json
import sys
from importlib.util import find_spec
from uuid import uuid4

import pytest

from tests.support.activemq import HOME, PASSWORD, USER, ActiveMq
from tests.support.bindings import binding_status, bound, echo_model, step
from tests.support.commands import refusal
from tests.support.serving import eventually

LOGIN = {"user": USER, "passwordVariable": "BROKER_PASSWORD"}


@pytest.fixture(scope="module")
def broker(tmp_path_factory, certificate):
    if not (find_spec("stomp") and HOME.is_dir()):
        pytest.skip("needs the extra jms and Debian's package activemq")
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


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "stomp", None)
    model = echo_model(tmp_path, bound("inbound", "a", "jms", url="stomp://127.0.0.1:1", destination="/queue/a"))
    assert "pip install '.[jms]'" in refusal("serve", model, "--port", 0)
