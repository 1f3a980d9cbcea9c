"""Inbound HTTP, and the outbox against real HTTP and mail servers."""

import threading
from contextlib import ExitStack

import pytest
from lxml import etree

from tests.support import models as m
from tests.support.bindings import binding_status, bound, echo_model, step
from tests.support.commands import refusal
from tests.support.receivers import HttpReceiver, MailReceiver
from tests.support.serving import eventually

STYLESHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="/move"><event type="Step"><id>a</id><n><xsl:value-of select="@by"/></n></event></xsl:template>
</xsl:stylesheet>"""


def numbers(cloud_events):
    return [each["data"]["n"] for each in cloud_events]


def counts(service, name):
    status = binding_status(service, name)
    return status["sent"], status["backlog"], status["refused"]


def test_inbound_messages_are_classified_and_counted(serve, tmp_path):
    (tmp_path / "move.xsl").write_text(STYLESHEET)
    classifier = m.tag("bs:classifier", test="/move", transformation="move.xsl")
    service = serve(echo_model(tmp_path, bound("inbound", "shop", "http", classifier)))
    bodies = [step(1, id="x"), step(1, id="x"), '<move by="2"/>', "<other/>"]
    answers = [service.post("/inbound/shop_end", each) for each in bodies]
    assert [(each["accepted"], each["duplicates"], each["discarded"]) for each in answers] == [
        (1, 0, 0),
        (0, 1, 0),
        (1, 0, 0),
        (0, 0, 1),
    ]
    assert service.request("POST", "/inbound/shop_end", "<move")[0] == 400
    assert "was refused" in binding_status(service, "shop")["problem"]
    assert "Did you mean 'shop_end'?" in service.request("POST", "/inbound/shopend", "{}")[1]["error"]
    service.kill()
    service.start()
    eventually(lambda: numbers(service.get("/alerts")["items"]) == [1, 2])
    assert 'bamstudio_binding_discarded_messages_total{binding="shop"} 1.0' in service.get("/metrics")


def test_refusals_are_set_aside_and_a_stuck_endpoint_holds_up_no_other(serve, tmp_path, receiver, store):
    released = threading.Event()
    statuses = {"/alerts": lambda text: 422 if "wrong" in text else 200, "/moved-secret": lambda _: 307}
    statuses["/silent"] = lambda _: released.wait() and 200
    receiver.answer = lambda path, text: statuses[path](text)
    model = echo_model(
        tmp_path,
        bound("outbound", "silent", "http", format="cbe", url=f"{receiver.url}/silent"),
        bound("outbound", "moved", "http", urlVariable="MOVED", tokenVariable="TOKEN"),
        bound("outbound", "hook", "http", url=f"{receiver.url}/alerts", tokenVariable="TOKEN"),
        bound("outbound", "other", "http", m.tag("bs:sends", eventType="Close"), url=f"{receiver.url}/other"),
        members=[m.outbound("never", "stepped", "Close", accepts="false()")],
    )
    service = serve(model, "--store", store, TOKEN="token-secret", MOVED=f"{receiver.url}/moved-secret")
    service.post("/events", [step(1), step(2, "wrong"), step(3, "x" * 2_000)])
    eventually(lambda: counts(service, "hook") == (2, 0, 1))
    eventually(lambda: "redirects are not followed" in binding_status(service, "moved")["problem"])
    assert [counts(service, each) for each in ("silent", "moved", "other")] == [(0, 3, 0), (0, 3, 0), (0, 0, 0)]
    [aside] = service.get("/outbox/hook")["items"]
    assert aside["refusal"] == "it answers with the status 422: You sent Bearer … to /alerts"
    assert "secret" not in f"{service.get('/status')}{service.log.read_text()}"

    statuses["/alerts"] = lambda _: 200
    released.set()
    assert service.post("/outbox/hook/resend") == {"queued": 1}
    eventually(lambda: counts(service, "hook") == (3, 0, 0))
    assert numbers(receiver.taken()) == [1, 3, 2]
    assert receiver.taken()[-1]["id"] == aside["message_id"]
    eventually(lambda: counts(service, "silent") == (2, 0, 1))
    assert "allows 1,024 characters" in binding_status(service, "silent")["problem"]
    posted = next(each for each in receiver.requests if each.path == "/silent")
    assert etree.fromstring(posted.text).get("globalInstanceId") == posted.headers["Idempotency-Key"]
    assert service.post("/outbox/silent/discard") == {"discarded": 1}
    first = service.get("/outbox/moved")["items"][0]["id"]
    assert service.post("/outbox/moved/discard") == {"discarded": 0}
    assert service.post(f"/outbox/moved/discard?id={first}") == {"discarded": 1}
    assert {each.path for each in receiver.requests} == statuses.keys()


def test_https_is_verified_and_an_echoed_login_is_masked(serve, tmp_path, certificate, request):
    receiver = HttpReceiver(certificate)
    request.addfinalizer(receiver.stop)
    receiver.answer = lambda _, text: 422 if "wrong" in text else 200
    model = echo_model(tmp_path, bound("outbound", "hook", "http", urlVariable="HOOK"))
    url = receiver.url.replace("//", "//bam:secret@") + "/alerts"
    service = serve(model, HOOK=url)
    service.post("/events", [step(1), step(2, "wrong")])
    eventually(lambda: "certificate is not trusted" in binding_status(service, "hook")["problem"])
    service.kill()
    assert not receiver.requests
    service = serve(model, HOOK=url, SSL_CERT_FILE=str(certificate))
    eventually(lambda: counts(service, "hook") == (1, 0, 1))
    assert receiver.requests[0].headers["Authorization"] == "Basic YmFtOnNlY3JldA=="
    [aside] = service.get("/outbox/hook")["items"]
    assert aside["refusal"] == "it answers with the status 422: You sent Basic … to /…"


def test_a_success_counts_although_its_body_never_comes(serve, tmp_path, receiver):
    receiver.stalls = True
    service = serve(echo_model(tmp_path, bound("outbound", "hook", "http", url=f"{receiver.url}/alerts")))
    service.post("/events", [step(1), step(2)])
    eventually(lambda: counts(service, "hook") == (2, 0, 0))
    assert numbers(receiver.taken()) == [1, 2]


def test_resending_and_discarding_end_a_pause(serve, tmp_path, receiver):
    receiver.headers["Retry-After"] = "600"
    receiver.answer = lambda _, text: 503 if "wrong" in text else 200
    service = serve(echo_model(tmp_path, bound("outbound", "hook", "http", url=f"{receiver.url}/alerts")))
    service.post("/events", [step(1, "wrong"), step(2)])
    eventually(lambda: binding_status(service, "hook")["state"] == "retrying")
    assert service.post("/outbox/hook/resend") == {"queued": 0}
    eventually(lambda: len(receiver.requests) == 2)
    assert service.post("/outbox/hook/discard?id=1") == {"discarded": 1}
    eventually(lambda: counts(service, "hook") == (1, 0, 0))
    assert [each.status for each in receiver.requests] == [503, 503, 200]


def test_unsent_messages_outlive_a_rebuild_a_renaming_and_a_removal(serve, tmp_path, receiver):
    late = m.stopwatch("age", startedWhen="step"), m.trigger("late", m.deadline("duration('PT0.2S')", "age"))
    late += (m.outbound("overdue", "late", n="0"),)

    def start(*options, **paths):
        bindings = (bound("outbound", name, "http", url=receiver.url + path) for name, path in paths.items())
        return serve(echo_model(tmp_path, *bindings, members=late), *options)

    service = start(hook="/alerts", old="/old")
    service.post("/events", step(1))
    eventually(lambda: counts(service, "hook") == counts(service, "old") == (2, 0, 0))
    receiver.answer = lambda *_: 503
    service.post("/events", step(2) | {"data": {"id": "b", "n": 2}})
    eventually(lambda: counts(service, "hook") == (2, 2, 0))
    waiting = [each["message_id"] for each in service.get("/outbox/hook")["items"]]
    service.kill()
    receiver.answer = lambda *_: 200
    service = start("--rebuild", renamed="/alerts", added="/added")
    eventually(lambda: counts(service, "renamed") == (4, 0, 0))
    assert numbers(receiver.taken()) == [1, 0, 2, 0]
    assert [each["id"] for each in receiver.taken()[2:]] == waiting
    assert (counts(service, "added"), counts(service, "old")) == ((0, 0, 0), (2, 2, 0))
    assert binding_status(service, "old")["state"] == "removed"
    assert service.post("/outbox/old/discard") == {"discarded": 2}
    eventually(lambda: service.get("/status")["bindings"].keys() == {"renamed", "added"})


def test_mail(serve, tmp_path, certificate):
    pytest.importorskip("aiosmtpd")

    def mail(name, url, to="ops@example.org", **login):
        return bound("outbound", name, "mail", format="text", url=url, to=to, **{"from": "bam@example.org"}, **login)

    login = {"user": "bam", "passwordVariable": "MAIL_PASSWORD"}
    with ExitStack() as stack:
        plain, starttls, smtps = servers = [MailReceiver(tls, certificate) for tls in ("", "starttls", "smtps")]
        for each in servers:
            stack.callback(each.stop)
        model = echo_model(
            tmp_path,
            mail("plain", f"smtp://127.0.0.1:{plain.port}", "ops@example.org, nobody@example.org"),
            mail("starttls", f"smtp://127.0.0.1:{starttls.port}", **login),
            mail("smtps", f"smtps://127.0.0.1:{smtps.port}", **login),
            # The same servers, under a name that the service does not take for loopback.
            mail("clear", f"smtp://127.1:{plain.port}", **login),
            mail("misnamed", f"smtp://127.1:{starttls.port}", **login),
        )
        service = serve(model, MAIL_PASSWORD="secret", SSL_CERT_FILE=str(certificate))
        starttls.stop()
        text = "Größe\r\nBcc: x@example.org\n.\n=?utf-8?q?=0ABcc:_y@example.org?="
        service.post("/events", step(1234, text))
        eventually(lambda: binding_status(service, "starttls")["state"] == "retrying")
        starttls.start()
        eventually(lambda: counts(service, "starttls") == counts(service, "smtps") == (1, 0, 0))
        eventually(lambda: "all but nobody@example.org (550" in binding_status(service, "plain")["problem"])
        eventually(lambda: "not sent in clear" in binding_status(service, "clear")["problem"])
        eventually(lambda: "not trusted" in binding_status(service, "misnamed")["problem"])
    assert [each.logins for each in servers] == [[], [("bam", "secret")], [("bam", "secret")]]
    assert [len(each.mails) for each in servers] == [1, 1, 1]
    [received] = smtps.mails
    assert received["Subject"].startswith("Alert (id: a, n: 1234, text: Größe Bcc: x@example.org . = ?utf-8")
    assert "Bcc" not in received
    assert "text: Größe" in received.get_content()
    assert received["Message-ID"] == f"<{received.get_content().split()[-1]}@example.org>"


def test_the_alerts_of_rules_go_out_in_every_format(serve, tmp_path, receiver, request):
    pytest.importorskip("aiosmtpd")
    request.addfinalizer((mail := MailReceiver()).stop)
    only = m.tag("bs:sends", eventType="Rule_Violated")
    addresses = {"url": f"smtp://127.0.0.1:{mail.port}", "to": "ops@example.org", "from": "bam@example.org"}
    model = echo_model(
        tmp_path,
        bound("outbound", "all", "http", url=f"{receiver.url}/alerts"),
        bound("outbound", "xml", "http", only, format="cbe", url=f"{receiver.url}/xml"),
        bound("outbound", "mail", "mail", only, format="text", **addresses),
        members=[m.rule("forbids", "never", m.role("on", "step"), displayName="No <steps>")],
    )
    service = serve(model, "--clock", "event")
    service.post("/events", step(1, time="2026-01-05T09:00:00Z"))
    eventually(lambda: [counts(service, name)[0] for name in ("all", "xml", "mail")] == [2, 1, 1])
    data = next(sent["data"] for sent in receiver.taken() if sent["type"] == "Rule_Violated")
    assert (data["rule"], data["context"], data["key"]) == ("never", "Thing", "a")
    assert "No <steps>" in data["message"]
    root = etree.fromstring(next(posted.text for posted in receiver.requests if posted.path == "/xml"))
    assert {field.get("name"): field[0].text for field in root.iter("{*}extendedDataElements")} == data
    assert mail.mails[0]["Subject"] == data["message"]
    assert f"message: {data['message']}" in mail.mails[0].get_content()


@pytest.mark.parametrize(
    ("value", "expected"),
    [("", "needs the environment variable HOOK, which is not set"), ("ftp://secret", "needs an address like http://")],
)
def test_a_missing_or_wrong_variable_stops_the_start(tmp_path, monkeypatch, value, expected):
    monkeypatch.setenv("HOOK", value)
    message = refusal("serve", echo_model(tmp_path, bound("outbound", "hook", "http", urlVariable="HOOK")), "--port", 0)
    assert expected in message
    assert "secret" not in message
