"""A person works through a service's inbox in the window."""

import getpass

import pytest

from tests.support import models as m
from tests.support.changes import event
from tests.support.inboxes import STEP, TEAM, inbox, reply
from tests.support.serving import Service


@pytest.fixture
def model(tmp_path):
    answered = m.metric("answered", "dateTime", "step/predefinedData/creationTime")
    return m.write_model(
        tmp_path, m.thing(STEP, m.inbound("add"), TEAM, answered, reply(), **{"bs:closedAt": "answered"})
    )


@pytest.fixture
def service(model, tmp_path):
    service = Service(model, tmp_path / "service.log", "--clock", "event")
    yield service.start()
    service.discard()


def test_alerts_are_acknowledged_resolved_reopened_and_muted(user, model, service):
    opened = [event("Open", 0, key, text="North") for key in ("a", "<b>b", "c", "d")]
    service.post("/events", [*opened, event("Step", 11, "nobody")])
    user.open(model)
    user.press("Ctrl+5")
    mode = user.window.modes.service
    tab = mode.inbox

    def wait_for(*keys):
        user.wait(lambda: [alert.case.key[0] for alert in tab.table.rows] == list(keys))

    user.fill(mode.start_page.address, service.url)
    user.press("Return")
    user.wait(mode.tabs.isVisible)
    user.click_tab(mode.tabs, "Inbox (4)")
    wait_for("d", "c", "<b>b", "a")
    user.click_row(tab.table, 2)
    user.fill(tab.note, "On it")
    service.post("/events", event("Step", 12, "d"))
    wait_for("c", "<b>b", "a")
    assert (tab.note.text(), [alert.case.key for alert in tab.table.chosen]) == ("On it", [["<b>b"]])
    user.click_button("Acknowledge")
    user.wait(lambda: f"Acknowledged by {getpass.getuser()}" in tab.handling.text() and not tab.note.text())
    assert tab.handling.text().endswith(": On it")
    service.post("/events", event("Step", 13, "<b>b"))
    user.wait(lambda: "Resolved itself when the rule cleared, 2026-01-05 09:13" in tab.handling.text())

    user.wait(tab.case_button.isEnabled)
    user.click_button("Open the case")
    user.wait(lambda: mode.instances.table.chosen and mode.instances.history.steps.rows)
    assert mode.instances.history.title.text() == "Thing <b>b (closed)"
    assert mode.instances.table.model().index(0, 2).data() == "closed"
    assert [each["state"] for each in service.get("/instances")["items"]] == ["active"] * 4

    user.click_tab(mode.tabs, "Inbox (2)")
    user.click_row(tab.table, 0)
    user.wait(tab.case_button.isEnabled)
    user.pick(tab.mutes.scope, "Alerts whose team is “North”")
    user.click_button("Mute")
    user.wait(lambda: tab.mutes.table.rows)
    user.click_row(tab.table, 0)
    user.press("Shift+Down")
    user.click_button("Resolve")
    wait_for()
    service.post("/events", [event("Open", 14, "e", text="North"), event("Step", 30, "nobody")])
    user.pick(tab.state, "Muted")
    wait_for("e", "e")
    user.click_row(tab.table, 1)
    user.click_button("Reopen")
    wait_for("e")
    user.click_row(tab.mutes.table, 0)
    user.click_button("End the mute")
    user.wait(lambda: tab.state.itemText(0) == "Open (2)")
    user.pick(tab.state, "Open (2)")
    wait_for("e", "e")
    user.click_button("Resolve all…")
    user.click_button("Resolve them")
    wait_for()
    assert [key for key, _, _ in inbox(service, "resolution=by+hand")] == ["a", "c", "e", "e"]
