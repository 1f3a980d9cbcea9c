import bamstudio
from tests.support.bindings import bound, echo_model, step
from tests.support.receivers import HttpReceiver


def test_real_endpoints_are_announced_and_refused_messages_are_sent_again(user, tmp_path, request):
    receiver = HttpReceiver()
    request.addfinalizer(receiver.stop)
    receiver.answer = lambda *_: 400
    hook = bound("outbound", "hook", "http", url=f"{receiver.url}/alerts")
    user.open(echo_model(tmp_path, bound("inbound", "shop", "http"), hook))
    user.press("Ctrl+5")
    mode = user.window.modes.service
    assert mode.start_page.reach.text.endswith(f"real endpoints. It will send to {receiver.url}/alerts.")
    user.fill(mode.start_page.port, "0")
    user.click_button("Start")
    user.wait(lambda: mode.link.is_ready)
    user.click_tab(mode.tabs, "Status")
    bamstudio.Gateway(mode.link.client.address).submit_all([step(1)])
    view = mode.status.bindings
    user.wait(view.resend.isVisible)
    assert "status 400" in dict(view.table.rows)["hook"].problem
    assert mode.notice.text.startswith("The binding hook has set 1 message aside.")
    receiver.answer = lambda *_: 200
    user.click_button("Send refused messages again")
    user.wait(lambda: dict(view.table.rows)["hook"].sent == 1)
    assert (view.outcome.text, view.resend.isVisible()) == ("Queued 1 message again.", False)
    assert not mode.notice.text
    receiver.answer = lambda *_: 400
    bamstudio.Gateway(mode.link.client.address).submit_all([step(2), step(3)])
    user.wait(lambda: dict(view.table.rows)["hook"].refused == 2)
    user.click_button("Discard them")
    assert view.outcome.text == "Delete 2 unsent messages of hook? This cannot be undone."
    user.click_button("Delete")
    user.wait(lambda: not view.discard.isVisible())
    assert (view.outcome.text, dict(view.table.rows)["hook"].sent) == ("Deleted 2 messages.", 1)
