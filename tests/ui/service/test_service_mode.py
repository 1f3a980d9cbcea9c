import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import pytest
from PySide6.QtCore import QObject, QProcess, QUrl, Slot
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from bamstudio.dashboard.layouts import automatic_layout
from bamstudio.project.formats.dashboard_layout import Gadget, layout_text
from bamstudio.project.loading import load_project
from tests.support import models as m
from tests.support.changes import event, version
from tests.support.driver import LEFT
from tests.support.folders import ROOT
from tests.support.serving import Service

BAD_REFILL = {"type": "Refilled", "time": "2026-03-03T07:00:00Z", "data": {"machine": "<b>M9", "cash": "lots"}}
BAD_XML = """<CommonBaseEvent extensionName="Refilled" creationTime="2026-03-03T08:00:00Z">
<extendedDataElements name="machine"><values>X1</values></extendedDataElements>
<extendedDataElements name="cash"><values>lots</values></extendedDataElements>
</CommonBaseEvent>"""


def refill(machine, cash=9000):
    return BAD_REFILL | {"data": {"machine": machine, "place": "Pier", "cash": cash}}


@pytest.fixture
def serve(example, tmp_path):
    services = []

    def start(*options, model=example, **environment):
        services.append(Service(model, tmp_path / "service.log", "--clock", "event", *options, **environment))
        return services[-1].start()

    yield start
    for service in services:
        service.discard()


@pytest.fixture
def mode(user, example):
    user.open(example)
    user.press("Ctrl+5")
    return user.window.modes.service


@pytest.fixture
def service(user, mode, serve, example):
    """After a day's events, with the editor attached."""
    service = serve()
    service.post("/events", example.with_name("monday.jsonl").read_text())
    attach(user, mode, service.url)
    user.wait(lambda: mode.link.is_ready)
    return service


def attach(user, mode, address, token=""):
    user.fill(mode.start_page.address, address)
    user.fill(mode.start_page.token, token)
    user.press("Return")


def start(user, mode, clock):
    user.fill(mode.start_page.port, "0")
    user.pick(mode.start_page.clock, clock)
    user.click_button("Start")


def send(mode, event):
    urlopen(f"{mode.link.client.address}/events", json.dumps(event).encode()).close()


def values(mode):
    with urlopen(f"{mode.link.client.address}/state") as answer:
        return json.load(answer)["instances"][0]["values"]


def wait_for_plan(user, mode, words):
    user.wait(lambda: any(words in label.text() and label.isVisible() for label in mode.plan_page.findChildren(QLabel)))


def card(user, mode, title):
    def find():
        return next((each for each in mode.dashboard.board.cards if each.title.text().startswith(title)), None)

    user.wait(find)
    mode.dashboard.board.page.ensureWidgetVisible(find())
    return find()


def choose_instance(user, mode, key):
    tab = mode.instances
    user.click_tab(mode.tabs, "Instances")
    user.fill(tab.key, key)
    user.wait(lambda: [row.key for row in tab.table.rows] == [[key]])
    user.click_row(tab.table, 0)
    user.wait(lambda: tab.history.steps.rows)
    return tab.history


@pytest.fixture
def only_a_send_token(monkeypatch):
    monkeypatch.setenv("BAMSTUDIO_SEND_TOKEN", "0123456789abcdefghijklmn")


def test_a_service_is_started_rebuilt_and_stopped(only_a_send_token, user, mode):
    start(user, mode, "The time of day")
    user.wait(lambda: mode.link.is_ready)
    assert (user.window.status_bar.data.text(), mode.notice.text) == ("Live: 0 events, 0 alerts", "")
    user.click_button("Stop")
    user.wait(mode.start_page.isVisible)
    assert not mode.start_page.refusal.text
    start(user, mode, "The times of the events")
    wait_for_plan(user, mode, "cannot take over the stored state")
    user.click_button("Plan a rebuild")
    wait_for_plan(user, mode, "The state is rebuilt from the events")
    user.click_button("Start with these changes")
    user.wait(lambda: mode.link.is_ready)
    user.click_tab(mode.tabs, "Status")
    assert mode.status.values["Clock follows"].text() == "the events"
    user.window.close()
    assert not mode.link.process.is_running


def test_a_restart_shows_its_plan_and_follows_a_rename_in_the_editor(user, mode):
    start(user, mode, "The times of the events")
    user.wait(lambda: mode.link.is_ready)
    send(mode, refill("M1"))
    first_process = mode.link.process.id
    user.press("Ctrl+1")
    user.go_to("place")
    user.set("Id", "site")
    user.press("Ctrl+5")
    for choice in ("Cancel", "Restart with these changes"):
        user.wait(lambda: "another version" in mode.notice.text)
        assert mode.link.process.id == first_process
        user.click_button("Save and restart…")
        wait_for_plan(user, mode, "place of Machine is renamed to site, and keeps its values in 1 instance.")
        user.click_button(choice, mode.plan_page)
    user.wait(lambda: mode.link.is_ready and mode.link.process.id != first_process)
    assert (values(mode)["site"], mode.notice.text) == ("Pier", "")


def test_a_rename_that_the_editor_did_not_see_is_asked_about(user, serve, example):
    earlier = serve()
    earlier.post("/events", refill("M1"))
    earlier.stop()
    example.write_text(re.sub(r"(?<!extendedData/)\bplace\b", "site", example.read_text()))
    user.open(example)
    user.press("Ctrl+5")
    mode = user.window.modes.service
    start(user, mode, "The times of the events")
    wait_for_plan(user, mode, "Renamed or removed?")
    user.pick(mode.plan_page.answers["Machine/place"], "was renamed to site")
    user.click_button("Continue")
    wait_for_plan(user, mode, "place of Machine is renamed to site")
    user.session.refresh()  # This happens when the store's files come and go.
    assert mode.plan_page.isVisible()
    user.click_button("Start with these changes")
    user.wait(lambda: mode.link.is_ready)
    assert values(mode)["site"] == "Pier"


def test_the_status_tab_tells_what_events_wait_for(user, mode, serve, example):
    example.with_name("service.yaml").write_text("resend_wait: PT10M\n")
    service = serve("--clock", "wall")
    service.post("/events", refill("M1"))
    service.stop()
    service.start().post("/events", refill("M2") | {"time": None})
    attach(user, mode, service.url)
    user.wait(lambda: mode.link.is_ready)
    user.click_tab(mode.tabs, "Status")
    user.wait(lambda: "wait for senders to resend" in mode.status.waiting.text)
    assert mode.status.values["Held until their time"].text() == "1"


def test_stop_ends_the_service_in_good_order_without_a_signal(user, mode, monkeypatch):
    """On Windows, `terminate` does nothing to a program without windows."""
    monkeypatch.setattr(QProcess, "terminate", lambda _: None)
    start(user, mode, "The time of day")
    user.wait(lambda: mode.link.is_ready)
    user.click_button("Stop")
    user.wait(lambda: not mode.link.process.is_running)
    process = mode.link.process.findChild(QProcess)
    assert (process.exitStatus(), process.exitCode()) == (QProcess.ExitStatus.NormalExit, 0)


def test_the_death_of_our_service_is_told(user, mode):
    start(user, mode, "The time of day")
    user.wait(lambda: mode.link.is_ready)
    os.kill(mode.link.process.id, signal.SIGTERM)
    user.wait(lambda: "process has ended" in mode.start_page.refusal.text)


def test_our_service_ends_when_its_pipe_closes_as_in_a_crash_of_the_editor(user, mode):
    start(user, mode, "The time of day")
    user.wait(lambda: mode.link.is_ready)
    mode.link.process.findChild(QProcess).closeWriteChannel()
    user.wait(lambda: "with the code 0" in mode.start_page.refusal.text)


def test_unsaved_edits_and_errors_are_pointed_out(user, mode):
    user.press("Ctrl+1")
    user.go_to("payments made")
    user.set("Id", "withdrawals")
    user.press("Ctrl+5")
    user.settle()
    assert "unsaved edits" in mode.start_page.caution.text
    user.click_button("Save", mode)
    assert not mode.start_page.caution.text
    user.press("Ctrl+1")
    user.place_cursor('type="xsd:')
    user.type("no")
    user.press("Ctrl+S", "Ctrl+5")
    user.settle()
    assert "error" in mode.start_page.caution.text
    start(user, mode, "The time of day")
    user.wait(lambda: "error" in mode.start_page.refusal.text)


@pytest.fixture
def with_pivot_and_trend(example):
    gadgets = [*automatic_layout(load_project(example)), Gadget("pivot", cube="Takings")]
    example.with_suffix(".dashboard.yaml").write_text(layout_text([*gadgets, Gadget("trend", kpi="payments_made")]))


def test_the_dashboard_is_live_and_drills_down(user, with_pivot_and_trend, mode, service):
    tile, board = card(user, mode, "Machines with cash").view, mode.dashboard.board
    assert tile.value.text() == "80%"
    assert all(each.figure.content and each.view.isVisible() for each in board.cards)
    service.post("/events", refill("M3"))
    user.wait(lambda: tile.value.text() == "100%")
    pivot = card(user, mode, "Takings")
    user.click_row(pivot.view, 0)
    user.wait(lambda: pivot.title.text().startswith("Takings by machine: "))
    user.click_row(pivot.view, 0)
    user.wait(lambda: board.details.view)
    assert len(board.details.view.rows) == 1
    trend = card(user, mode, "Payments made by day")
    user.pick(trend.grain, "by week")
    user.wait(lambda: trend.title.text() == "Payments made by week started")
    QTest.mouseClick(trend.view.viewport(), LEFT)
    user.wait(lambda: board.details.view and len(board.details.view.rows) == 5)


def test_only_the_queries_of_the_layout_are_run(user, mode, serve, example):
    layout = "version: 1\ngadgets:\n- {show: tile, title: Answer, query: SELECT 6 * 7}\n"
    example.with_suffix(".dashboard.yaml").write_text(layout)
    service = serve()
    attach(user, mode, service.url)
    tile = card(user, mode, "Answer").view
    user.click(tile)
    assert (tile.value.text(), mode.dashboard.board.details) == ("42", None)
    own = [{"Gadget": ["tile", *[""] * 8, "SELECT 123456"]}]
    assert "123456" not in json.dumps(service.post("/internal/figures", own))
    for wrong in ([{"Path": ["x"]}], [{"Gadget": ["tile", ["x"]]}], [{"Gadget": ["gauge", "", "Machine"]}], [1], "{"):
        assert service.request("POST", "/internal/figures", wrong)[0] == 400


def test_an_instance_has_a_timeline_is_ended_and_is_replayed(user, mode, service):
    history = choose_instance(user, mode, "M3")
    steps = history.steps
    assert steps.model().index(0, 3).data().startswith("Created · ")
    QTest.mouseClick(history.timeline, LEFT, pos=history.timeline.place_of(steps.rows[-1]).toPoint())
    assert steps.chosen[0].time == steps.rows[-1].time
    user.click_button("End by hand")
    user.click_button("End it")
    user.wait(lambda: steps.rows[-1].is_by_hand and not history.end_button.isEnabled())
    user.pick(mode.instances.state, "Active")
    user.wait(lambda: not mode.instances.table.rows)
    events = service.get(f"/instances/{history.instance.id}/events?limit=1000")["items"]
    user.click_button("Open in simulator")
    user.wait(lambda: user.window.modes.current is not mode)
    user.settle()
    simulation = user.window.simulation
    assert (simulation.snapshot.event_count, simulation.model_run.error_message) == (len(events), "")
    assert [row.state for row in user.window.modes.simulate.instances.table.rows] == ["ended"]
    assert user.window.status_bar.data.text().startswith("Simulation")


def test_long_lists_have_pages_and_all_events_are_pulled(user, mode, service):
    service.post("/events", [refill(f"N{number}") for number in range(100)] + [refill("N0", n) for n in range(1200)])
    tab = mode.instances
    user.click_tab(mode.tabs, "Instances")
    user.wait(lambda: len(tab.table.rows) == 100)
    user.click_row(tab.table, 0)
    service.post("/events", refill("newest"))
    user.wait(lambda: tab.table.rows[0].key == ["newest"])
    assert [row.key for row in tab.table.chosen] == [["N99"]]
    user.click(tab.pager.on)
    user.wait(lambda: len(tab.table.rows) == 6)
    history = choose_instance(user, mode, "N0")
    user.click(history.pager.on)
    user.wait(lambda: not history.steps.rows[0].created)
    user.click_button("Open in simulator")
    user.wait(lambda: user.window.simulation.snapshot.event_count == 1201)


def test_a_failed_event_is_corrected_and_resubmitted(user, mode, service):
    service.post("/events", [BAD_REFILL, BAD_REFILL])
    tab = mode.failed
    user.click_tab(mode.tabs, "Failed")
    user.wait(lambda: len(tab.table.rows) == 2)
    user.click_row(tab.table, 0)
    corrected = tab.text.toPlainText().replace('"lots"', "12.50").replace("\n", "")
    user.fill(tab.text, "{oops")
    user.click(tab.resubmit)
    user.wait(lambda: "not valid JSON" in tab.outcome.text)
    user.click_row(tab.table, 1)
    user.click(tab.resubmit)
    user.wait(lambda: "failed again" in tab.outcome.text and len(tab.table.rows) == 3)
    user.click_row(tab.table, 1)
    assert tab.text.toPlainText() == "{oops"
    user.click(tab.revert)
    assert json.loads(tab.text.toPlainText()) == BAD_REFILL
    user.fill(tab.text, corrected.replace("12.50", "1250"))
    user.click(tab.resubmit)
    user.wait(lambda: "processed" in tab.outcome.text and not tab.resubmit.isEnabled())
    user.wait(lambda: mode.tabs.tabText(3) == "Failed (1)")
    assert choose_instance(user, mode, "<b>M9").title.text() == "Machine <b>M9 (active)"


def test_an_xml_event_is_corrected_and_replayed_as_xml(user, mode, service):
    service.post("/events", [refill("X1")])
    service.post("/events", BAD_XML)
    tab = mode.failed
    user.click_tab(mode.tabs, "Failed")
    user.wait(lambda: tab.table.rows)
    user.click_row(tab.table, 0)
    assert tab.text.toPlainText().startswith("<")
    user.fill(tab.text, tab.text.toPlainText().replace("lots", "4321").replace("\n", ""))
    user.click(tab.resubmit)
    user.wait(lambda: "processed" in tab.outcome.text)
    service.post("/events", refill("X1", 5) | {"time": "2026-03-03T09:00:00Z"})
    choose_instance(user, mode, "X1")
    user.click_button("Open in simulator")
    simulation = user.window.simulation
    user.wait(lambda: simulation.snapshot.event_count == 3)
    assert [str(row.data["cash"]) for row in simulation.snapshot.events] == ["5", "4321", "9000"]


def test_the_service_may_go_away_and_come_back(user, mode, service, serve):
    history = choose_instance(user, mode, "M1")
    service.kill()
    user.wait(lambda: "does not answer" in mode.notice.text)
    assert user.window.status_bar.data.text().endswith("(out of date)")
    assert not history.end_button.isEnabled()
    serve("--port", service.port).post("/events", refill("M1", 77))
    user.wait(lambda: 77 in history.instance.values.values())
    assert not mode.notice.text
    user.click_button("Detach")
    assert mode.start_page.isVisible()


def test_a_hidden_mode_does_not_poll(user, mode, service, qtbot):
    user.press("Ctrl+1")
    qtbot.wait(300)
    with qtbot.assertNotEmitted(mode.link.changed, wait=1500):
        pass
    assert not user.window.status_bar.data.text()


def test_attaching_needs_an_address_and_the_token(user, mode, serve):
    service, refusal = serve(BAMSTUDIO_TOKEN="open sesame"), mode.start_page.refusal
    for address, token, expected in (
        ("ftp://127.0.0.1", "", "Write the address like"),
        (f"http://me:secret@127.0.0.1:{service.port}", "", "its own field"),
        (service.url, "wrong", "token is missing or wrong"),
        (f"{service.url}/elsewhere", "open sesame", "no route"),
    ):
        attach(user, mode, address, token)
        user.wait(lambda expected=expected: expected in refusal.text)
    attach(user, mode, f"127.0.0.1:{service.port}/", "open sesame")
    assert card(user, mode, "Machines with cash")


@pytest.mark.parametrize(("status", "expected"), [(302, "not followed"), (200, "not that of a BAM Studio service")])
def test_another_kind_of_server_is_refused(user, mode, status, expected):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b'{"state": 1}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        attach(user, mode, f"127.0.0.1:{server.server_port}")
        user.wait(lambda: mode.start_page.refusal.text)
        server.shutdown()
    assert expected in mode.start_page.refusal.text
    assert asked == ["/status"]


def test_a_service_may_run_another_model(user, mode, serve, tmp_path_factory):
    orders = shutil.copytree(ROOT / "models" / "orders", tmp_path_factory.mktemp("other") / "orders")
    service = serve(model=orders / "Orders.mm")
    service.post("/events", (orders / "week.jsonl").read_text())
    attach(user, mode, service.url)
    board, tab = mode.dashboard.board, mode.instances
    user.wait(lambda: board.cards)
    assert "not the open model" in mode.notice.text
    cards = [card for card in board.cards if card.gadget.show != "diagram"]
    blank = [card for card in cards if not (card.view and card.view.isVisible())]
    assert [card.figure.note for card in blank] == ["No case is at risk."]
    user.click_tab(mode.tabs, "Instances")
    user.pick(tab.context, "Parcel")
    user.fill(tab.key, "A-1001")
    user.wait(lambda: "[order, parcel]" in tab.table.when_empty)
    user.type(", 1")
    user.wait(lambda: [row.key for row in tab.table.rows] == [["A-1001", 1]])
    user.click_row(tab.table, 0)
    user.click_button("Open in simulator")
    assert "open the model that the service runs" in tab.history.notice.text


def test_the_browser_gets_the_address(user, mode, service):
    opened = []

    class Browser(QObject):
        @Slot(QUrl)
        def open(self, url):
            opened.append(url.toString())

    QDesktopServices.setUrlHandler("http", browser := Browser(), "open")
    user.click_button("Open in a browser")
    QDesktopServices.unsetUrlHandler("http")
    browser.deleteLater()
    assert opened == [f"{service.url}/"]


def test_the_mode_loads_no_server_code():
    code = "import sys, bamstudio.ui.service.mode; sys.exit(bool({'flask', 'sqlalchemy'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_rules_are_counted_and_a_history_says_why_one_is_violated(user, mode, serve, tmp_path):
    (folder := tmp_path / "rules").mkdir()
    promise = m.rule("promise", "reply", m.role("until", "step"), within=m.minutes(10), displayName="First reply")
    service = serve(model=version(folder, m.inbound("step"), promise))
    service.post("/events", [event("Open", 0), event("Open", 11, "b")])
    attach(user, mode, service.url)
    user.wait(lambda: mode.link.is_ready)
    history = choose_instance(user, mode, "a")
    user.click_row(history.steps, 1)
    assert service.get("/alerts")["items"][0]["data"]["message"] in history.detail.text()
    assert history.values.text() == "First reply: violated"
    history = choose_instance(user, mode, "b")
    user.click_button("End by hand")
    assert "violates any promise that is still open" in history.notice.text
    user.click_button("End it")
    user.click_tab(mode.tabs, "Status")
    counts = {"met": 0, "violated": 2, "pending": 0, "cancelled": 0}
    user.wait(lambda: list(mode.status.rules.rows) == [("First reply", counts)])
