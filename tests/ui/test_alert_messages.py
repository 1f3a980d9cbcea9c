"""A test message is sent from a binding's form, and a KPI gets an alert from its tile."""

import threading

from bamstudio.ui.dashboard.kpi_alert_button import KpiAlertButton
from tests.support import summaries as s
from tests.support.messages import connected, http, sending
from tests.support.models import definitions
from tests.support.receivers import HttpReceiver


def test_a_test_message_goes_only_on_a_click_and_shows_the_answer(user, tmp_path, request):
    receiver = HttpReceiver()
    request.addfinalizer(receiver.stop)
    (tmp_path / "events.cbe").write_text(definitions())
    (tmp_path / "M.mm").write_text(connected(http(urlVariable="UNSET_HOOK"), sending()))
    user.open(tmp_path / "M.mm")
    user.go_to("Out")
    user.select("Message format", "Slack")
    user.set("Group within", "5 min")
    user.set("Only if", "n gt m")
    user.settle()
    trial = user.form.trial
    assert not trial.send.isEnabled()
    user.set("Only if", "n gt 3")
    user.settle()
    assert 'groupWithin="PT5M"' in user.text
    assert "id: TEST" in trial.preview.toPlainText()

    user.click(trial.send)
    user.wait(lambda: "UNSET_HOOK, which is not set" in trial.answer.text())
    user.fill(trial.address, f"{receiver.url}/secret-path")
    assert receiver.requests == []
    released = threading.Event()
    receiver.answer = lambda *_: released.wait() and 404
    user.click(trial.send)
    assert trial.answer.text() == "Sending…"
    released.set()
    user.wait(lambda: "status 404: You sent None to /…" in trial.answer.text())
    receiver.answer = lambda *_: 200
    user.click(trial.send)
    user.wait(lambda: trial.answer.text() == "Sent to 127.0.0.1: it answers with the status 200.")
    assert receiver.taken("/secret-path") == [{"text": trial.preview.toPlainText()}]
    assert "secret-path" not in user.text


def test_a_tile_adds_an_alert_in_one_step(user, tmp_path):
    user.open(s.write_summarised(tmp_path, s.kpis(s.kpi("k", s.tag("target", value=5), s.aggregate("avg", "x")))))
    before = user.text
    user.click_button("Dashboard")
    dashboard = user.window.modes.dashboard

    def ticks():
        buttons = (button for button in dashboard.findChildren(KpiAlertButton) if button.isVisible())
        return [action.isChecked() for button in list(buttons)[:1] for action in button.menu().actions()]

    user.wait(ticks)
    menu = dashboard.findChild(KpiAlertButton).menu()
    menu.popup(dashboard.mapToGlobal(dashboard.rect().center()))
    user.choose(menu, "Alert when it falls below its target")
    user.settle()
    assert 'expression="k lt 5"' in user.text
    assert dashboard.isVisible()
    user.wait(lambda: ticks() == [True, False])
    user.press("Ctrl+Z")
    user.settle()
    assert user.text == before
    user.wait(lambda: ticks() == [False, False])
