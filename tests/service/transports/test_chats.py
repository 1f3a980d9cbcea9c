"""Messages for people, filtered and grouped, against real HTTP and mail servers."""

import json
import threading
from functools import partial

from bamstudio.editing.edit import Place
from bamstudio.editing.flow.kpi_alerts import add_kpi_alert, breaches
from bamstudio.model import kinds
from bamstudio.workspace.workspace import Workspace
from tests.support import summaries as s
from tests.support.bindings import binding_status, bound, echo_model, step
from tests.support.receivers import MailReceiver
from tests.support.serving import eventually


def chat(url, format="slack", kind="http", endpoint=None, **attributes):
    more = "".join(f' {name}="{value}"' for name, value in attributes.items())
    text = bound("outbound", "chat", kind, format=format, url=url, **(endpoint or {}))
    return text.replace("<bs:outboundBinding", f"<bs:outboundBinding{more}")


def counts(service):
    status = binding_status(service, "chat")
    return status["sent"], status["backlog"], status["refused"]


def test_a_burst_is_one_message_that_a_crash_neither_loses_nor_changes(serve, tmp_path, receiver, store):
    (tmp_path / "service.yaml").write_text("public_url: https://monitor.example.org/\n")
    model = echo_model(tmp_path, chat(f"{receiver.url}/alerts", groupWithin="PT1H", **{"if": "n ne 0"}))
    service = serve(model, "--store", store)
    service.post("/events", [step(0), step(1, "<!channel>")])
    eventually(lambda: counts(service) == (1, 0, 0))
    [first] = receiver.taken()
    assert "text: &lt;!channel&gt;" in first["text"]
    assert "<https://monitor.example.org/case?context=Thing&amp;key=a|" in first["text"]
    assert service.request("GET", "/case?context=Thing&key=a")[0] == 200
    service.post("/events", [step(n) for n in range(2, 49)])
    eventually(lambda: counts(service) == (1, 47, 0))
    service.kill()

    arrived, released = threading.Event(), threading.Event()
    receiver.answer = lambda *_: arrived.set() or (released.wait() and None)
    service.start()
    eventually(arrived.is_set)
    service.post("/events", [step(49), step(50)])
    service.kill()
    released.set()
    eventually(lambda: len(receiver.requests) == 2)
    receiver.answer = lambda *_: 200
    service.start()
    eventually(lambda: counts(service) == (48, 2, 0))
    _, unconfirmed, repeated = receiver.requests
    assert (repeated.text, repeated.headers) == (unconfirmed.text, unconfirmed.headers)
    text = json.loads(repeated.text)["text"]
    assert text.startswith("*47 alerts from M*")
    assert "and 37 more" in text


def test_a_group_is_refused_and_resent_whole_and_the_hook_stays_secret(serve, tmp_path, receiver, store):
    answers = iter([429, 400, 202, 202])
    receiver.answer, receiver.headers = lambda *_: next(answers), {"Retry-After": "1"}
    url = f"{receiver.url}/workflows/secret-path?sig=secret-signature"
    service = serve(echo_model(tmp_path, chat(url, "teams", groupWithin="PT0.2S")), "--store", store)
    service.post("/events", [step(1), step(2), step(3)])
    eventually(lambda: counts(service) == (0, 0, 3))
    shown = f"{service.get('/status')}{service.get('/outbox/chat')}{service.log.read_text()}"
    assert "429" in shown
    assert "secret-" not in shown
    service.post("/outbox/chat/resend")
    eventually(lambda: counts(service) == (3, 0, 0))
    assert len({each.text for each in receiver.requests}) == 1
    service.post("/events", [step(4), step(5)])
    eventually(lambda: counts(service) == (5, 0, 0))
    assert "2 alerts from M" in receiver.requests[3].text


def test_a_grouped_mail_is_plain_text(serve, tmp_path):
    server = MailReceiver()
    try:
        endpoint = {"to": "desk@example.org", "from": "monitor@example.org"}
        binding = chat(f"smtp://127.0.0.1:{server.port}", "text", "mail", endpoint, groupWithin="PT1H")
        service = serve(echo_model(tmp_path, binding))
        service.post("/events", [step(1, "<b>x</b>\r\nBcc: spy@example.org"), step(2)])
        eventually(lambda: counts(service) == (2, 0, 0))
    finally:
        server.stop()
    [mail] = server.mails
    assert (mail.get_content_type(), mail["Bcc"], server.recipients) == ("text/plain", None, [["desk@example.org"]])
    assert mail["Subject"].startswith("2 alerts: Alert (id: a, n: 1, text: <b>x</b> Bcc:")
    assert "Alert (id: a, n: 2" in mail.get_content()


def test_an_alert_on_a_kpi_reaches_the_inbox_and_the_chat(serve, tmp_path, receiver):
    average = s.kpi("load", s.tag("target", value=5), s.aggregate("avg", "x"))
    model = Workspace().open(s.write_summarised(tmp_path, s.kpis(average), chat(f"{receiver.url}/alerts")))
    [kpi] = model.current_snapshot().project.model.of_kind(kinds.KPI)
    model.perform(partial(add_kpi_alert, Place.of(kpi), breaches(model.current_snapshot(), kpi)[0]), Place(model.path))
    model.folder.save()
    service = serve(model.path, "--clock", "event")
    events = (("Open", "2026-01-05T09:00:00Z"), ("Step", "2026-01-05T10:00:00Z"))
    service.post("/events", [{"type": name, "time": time, "data": {"id": "a", "x": 3}} for name, time in events])
    eventually(receiver.taken)
    sentence = "load is 3, below its target of 5."
    assert receiver.taken() == [{"text": f"{sentence}\nM · 2026-01-05 09:05:00 UTC"}]
    [listed] = service.get("/alerts?state=open")["items"]
    assert listed["data"] == {"message": sentence}
