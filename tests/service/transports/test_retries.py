"""How outbound bindings deal with interim answers, requested pauses, and failures of one message or one recipient."""

import time
from email.utils import formatdate

import pytest

from bamstudio.network import Poster
from tests.support.bindings import binding_status, bound, echo_model, step
from tests.support.receivers import MailReceiver
from tests.support.serving import eventually

QUICK = "from bamstudio.service.transports import worker; worker._FIRST_PAUSE = worker._MAX_PAUSE = 0.01"
DATE = "Sun, 06 Nov 1994 08:49:37 GMT"


def steps(*texts):
    return [step(number, text, time="2026-01-05T09:00:00Z") for number, text in enumerate(texts, 1)]


def counts(service):
    status = binding_status(service, "out")
    return status.get("sent", 0), status["backlog"], status["refused"]


def taken(receiver):
    return [sent["data"]["n"] for sent in receiver.taken()]


@pytest.fixture
def hook(tmp_path, receiver):
    return echo_model(tmp_path, bound("outbound", "out", "http", url=f"{receiver.url}/alerts"))


@pytest.fixture
def mail_server():
    pytest.importorskip("aiosmtpd")
    server = MailReceiver()
    yield server
    server.stop()


def mailing(folder, server, *names):
    addresses = {"to": ", ".join(f"{name}@example.org" for name in names), "from": "bam@example.org"}
    return echo_model(folder, bound("outbound", "out", "mail", url=f"smtp://127.0.0.1:{server.port}", **addresses))


def delivered(server):
    return [[address.partition("@")[0] for address in recipients] for recipients in server.recipients]


@pytest.mark.parametrize(
    ("asked", "seconds"),
    [
        ("120", 120),
        ("Sun, 06 Nov 1994 08:51:37 GMT", 120),
        ("Sunday, 06-Nov-94 08:51:37 GMT", 120),
        ("Sun Nov  6 08:51:37 1994", 120),
        ("Sun, 06 Nov 1994 08:00:00 GMT", 0),
        ("soon", 0),
        ("-5", 0),
    ],
)
def test_retry_after_is_seconds_or_a_date_by_the_clock_of_the_server(receiver, asked, seconds):
    receiver.headers = {"Date": DATE, "Retry-After": asked}
    assert Poster(receiver.url, {}).post(b"{}", {}, 60).retry_after == seconds


@pytest.mark.parametrize("status", [413, 429, 503])
def test_a_binding_waits_until_the_date_that_it_is_given(serve, hook, receiver, status):
    times = []
    receiver.headers = {"Retry-After": formatdate(until := int(time.time()) + 3, usegmt=True)}
    receiver.answer = lambda *_: times.append(time.time()) or (status if times[-1] < until else 200)
    serve(hook, "--clock", "event").post("/events", steps(""))
    eventually(receiver.taken)
    assert len(times) <= 2


def test_interim_answers_are_passed_over(serve, hook, receiver):
    receiver.interim = [100, 102, 103, 102]
    service = serve(hook, "--clock", "event")
    service.post("/events", steps("", ""))
    eventually(lambda: counts(service) == (2, 0, 0))
    assert taken(receiver) == [1, 2]


@pytest.mark.parametrize("failure", [500, None])
def test_messages_that_always_fail_are_set_aside_once_later_ones_go_through(serve, hook, receiver, store, failure):
    receiver.answer = lambda _, text: failure if "poison" in text else 200
    service = serve(hook, "--clock", "event", "--store", store, prelude=QUICK)
    service.post("/events", steps("", "poison", "poison", "poison", "", "", "poison"))
    eventually(lambda: counts(service) == (3, 1, 3))
    assert taken(receiver) == [1, 5, 6]
    refusals = [item["refusal"] for item in service.get("/outbox/out")["items"]]
    assert [bool(refusal) for refusal in refusals] == [True, True, True, False]
    assert refusals[0].endswith("while later messages go through")
    service.kill()
    receiver.answer = lambda *_: 200
    service = serve(hook, "--clock", "event", "--store", store)
    eventually(lambda: counts(service) == (7, 0, 0))
    assert taken(receiver) == [1, 5, 6, 2, 3, 4, 7]


@pytest.mark.parametrize("status", [500, 503])
def test_nothing_is_set_aside_while_the_endpoint_fails_for_all(serve, hook, receiver, status):
    receiver.answer = lambda *_: status
    service = serve(hook, "--clock", "event", prelude=QUICK)
    service.post("/events", steps("", "", ""))
    eventually(lambda: len(receiver.requests) > 30)
    assert counts(service) == (0, 3, 0)
    assert len({request.text for request in receiver.requests}) == (3 if status == 500 else 1)
    receiver.answer = lambda *_: 200
    eventually(lambda: counts(service) == (3, 0, 0))
    assert sorted(taken(receiver)) == [1, 2, 3]


def test_a_recipient_that_is_refused_for_now_gets_the_mail_later_and_nobody_twice(serve, tmp_path, mail_server, store):
    replies = {"full@example.org": "450 Mailbox busy", "gone@example.org": "550 No such user"}
    asked = []
    mail_server.refusal = lambda address, _: asked.append(address) or replies.get(address)
    service = serve(mailing(tmp_path, mail_server, "ops", "full", "gone"), "--clock", "event", "--store", store)
    service.post("/events", steps("", ""))
    eventually(lambda: asked.count("full@example.org") > 2)
    assert (delivered(mail_server), counts(service)) == ([["ops"], ["ops"]], (0, 2, 0))
    service.stop()
    del replies["full@example.org"]
    service.start()
    eventually(lambda: counts(service) == (0, 0, 2))
    assert (delivered(mail_server)[2:], asked.count("gone@example.org")) == ([["full"], ["full"]], 2)
    assert service.get("/outbox/out")["items"][0]["refusal"] == "it reached all but gone@example.org (550 No such user)"
    replies.clear()
    assert service.post("/outbox/out/resend") == {"queued": 2}
    eventually(lambda: counts(service) == (2, 0, 0))
    assert delivered(mail_server)[4:] == [["gone"], ["gone"]]
    assert len({mail["Message-ID"] for mail in mail_server.mails}) == 2


@pytest.mark.parametrize("code", [452, 552])
def test_recipients_beyond_the_limit_of_the_server_get_the_mail_in_further_transactions(
    serve, tmp_path, mail_server, code
):
    mail_server.refusal = lambda _, accepted: f"{code} Too many recipients" if len(accepted) == 2 else None
    service = serve(mailing(tmp_path, mail_server, *"abc"), "--clock", "event")
    service.post("/events", steps(""))
    eventually(lambda: counts(service) == (1, 0, 0))
    assert delivered(mail_server) == [["a", "b"], ["c"]]
