"""`python -m pytest tests/ui/screenshots.py` retakes the manual's pictures, in docs/images.

The file's name keeps it out of the usual run of the tests.
"""

import csv
import re
import shutil
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFrame

from bamstudio.explore.filters import HasValue
from bamstudio.simulator.inputs import RunOptions
from tests.support import drafting, rule_forms, tutorial
from tests.support import models as m
from tests.support.browser import Browser
from tests.support.canvas_driver import CanvasDriver
from tests.support.folders import ROOT
from tests.support.live_canvas import LiveCanvas
from tests.support.logs_in_window import finish, played
from tests.support.manual import DOCS
from tests.support.planted_causes import imported_tickets
from tests.support.serving import Service
from tests.support.tickets import play_tickets

PAINTING_MILLISECONDS = 800
PALETTE_SIZE = 256
EMPTY = """<trigger id="is_empty" displayName="is empty">
  <onValueChange ref="cash"/><gatingCondition expression="cash = 0"/>
</trigger>"""
SLIP = """<slip kind="sale" number="17">
  <pan>40001234</pan>
  <terminal>bakery-berlin</terminal>
  <cents>1250</cents>
</slip>"""


@pytest.fixture
def user(open_window):
    driver = open_window()
    driver.window.showNormal()
    driver.window.resize(1280, 720)
    return driver


def take(user, name, widget, area=None):
    user.settle()
    user.qtbot.wait(PAINTING_MILLISECONDS)
    picture = widget.grab(area() if area else widget.rect()).toImage()
    assert with_palette(picture).save(str(DOCS / "images" / f"{name}.png"), quality=0)


def with_palette(picture):
    """Return the picture in 256 colours, which makes its file less than half as large.

    Each colour is the most frequent of a group of similar ones, so that the rare colours of icons are kept too.
    """
    picture = picture.convertToFormat(QImage.Format.Format_RGB32)
    counts = Counter(picture.constBits().cast("I"))
    frequent = [colour for colour, _ in counts.most_common()]
    by_group = {}
    for colour in frequent:
        by_group.setdefault(colour & 0xE0E0E0, colour)
    palette = list(dict.fromkeys([*frequent[: PALETTE_SIZE // 4], *by_group.values(), *frequent]))[:PALETTE_SIZE]
    return picture.convertToFormat(QImage.Format.Format_Indexed8, palette, Qt.ImageConversionFlag.ThresholdDither)


def open_example(user, folder, name):
    project = shutil.copytree(ROOT / "models" / name, folder / name)
    user.open(project)
    return project


def play_the_sample(user):
    simulation = user.window.simulation
    user.press("F5")
    simulation.set_speed(None)
    user.wait(lambda: simulation.snapshot.event_count and not simulation.is_playing)
    user.settle()


def take_form(user, name, element):
    user.go_to(element)
    user.press("Ctrl+J")
    take(user, name, user.window)


def test_the_editor(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.go_to("cash is low")
    user.click_tab(user.mode.below, "Flow")
    user.mode.below.parent().setSizes([390, 210])
    take(user, "editor", user.window)


def test_an_example_of_an_alert(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.go_to("check the slot")
    user.press("Ctrl+Shift+H")
    user.wait(user.window.modes.search.save.isVisible)
    take(user, "show-me", user.window)


def test_the_canvas(user, tmp_path):
    user.window.resize(1500, 720)
    open_example(user, tmp_path, "cold-chain")
    canvas = CanvasDriver(user)
    canvas.press("Alt+3")
    canvas.click(canvas.at(canvas.item("reading").toggle_point))
    canvas.click(canvas.node("stays_cold"))
    canvas.view.zoom_by(-0.7)
    canvas.view.scroll_to(canvas.scene.contents_rect.topLeft())
    canvas.scene.hover(None)
    take(user, "canvas", user.window)


def test_a_comparison(user, tmp_path):
    model = open_example(user, tmp_path, "atm") / "CashMachines.mm"
    text = model.read_text().replace("cash lt 2000", "cash lt 1500", 1).replace("total_paid", "turnover")
    text = text.replace("total paid", "turnover").replace(
        '<trigger id="pin_is_guessed"', EMPTY + '<trigger id="pin_is_guessed"'
    )
    (earlier := tmp_path / "Earlier.mm").write_text(
        re.sub('<outboundEvent id="check_the_slot".*?</outboundEvent>', "", text, flags=re.S)
    )
    user.window.resize(1540, 680)
    user.press("Alt+3")
    user.with_file(partial(user.menu, "File", "Compare with"), earlier)
    user.press("Ctrl+J")
    user.settle()
    user.mode.flow.view.fit_all()
    take(user, "compare", user.mode.flow)


def test_an_inbound_event(user, tmp_path):
    open_example(user, tmp_path, "atm")
    take_form(user, "inbound-event", "card inserted")


def test_the_timeline_of_an_instance(user, tmp_path):
    open_example(user, tmp_path, "service-desk")
    play_the_sample(user)
    mode = user.window.modes.simulate
    user.click_row(mode.instances.table, 2)
    user.click(mode.lanes.enlarge)
    for key in ("Down", "Down", "End", "Left", "Left", "Return"):
        user.settle()
        user.press(key)
    take(user, "timeline", mode)


def test_a_kpi(user, tmp_path):
    open_example(user, tmp_path, "orders")
    take_form(user, "kpi", "open orders")


def test_a_calendar(user, tmp_path):
    open_example(user, tmp_path, "service-desk")
    take_form(user, "calendar", "Office")


def test_a_rule(user, tmp_path):
    log = Path(shutil.copy(ROOT / "models/service-desk/spring.csv", tmp_path))
    user.with_dialog(lambda: user.window.imports.from_logs([log]), partial(finish, user))
    played(user)
    user.press("Ctrl+1", "Ctrl+J")
    rule_forms.add_rule(user, "Promise", "solved in time")
    rule_forms.choose(user, "Until", "Solved")
    rule_forms.choose(user, "From", "Opened")
    rule_forms.write(user, "Within", "2 working days")
    rule_forms.choose(user, "Within", "a time by last priority")
    rule_forms.write(user, "Limit for urgent", "4 working hours")
    rule_forms.choose(user, "Row 2: last priority", "Remove the row")
    rule_forms.choose(user, "Paused while", "last activity")
    rule_forms.choose(user, "Paused while: compared with", "Customer_Asked")
    rule_forms.write(user, "Warn at", "80%")
    rule_forms.counts(user)
    user.mode.navigator.setFocus()
    take(user, "rule-form", user.window)


def test_a_chat_binding(user, tmp_path):
    hook = '<bs:httpEndpoint id="Desk_channel" urlVariable="DESK_HOOK"/>'
    binding = '<bs:outboundBinding id="To_the_desk" endpoint="Desk_channel" format="slack" groupWithin="PT5M"/>'
    (tmp_path / "service.yaml").write_text("public_url: https://monitor.example.org\n")
    context = m.thing(m.rule("forbids", "never_reopened", m.role("on", "open")))
    user.open(m.write_model(tmp_path, context, more=hook + binding, zone="Europe/Berlin"))
    take_form(user, "chat-binding", "To_the_desk")


def test_a_binding(user, tmp_path):
    open_example(user, tmp_path, "card-fraud")
    take_form(user, "binding", "from terminals")


def test_a_classifier(user, tmp_path):
    open_example(user, tmp_path, "card-fraud")
    user.press("Ctrl+2")
    user.click_button("Trust this folder")
    user.settle()
    user.send("Card_Issued", card="40001234", account="A-1")
    mode = user.window.modes.simulate
    user.click_tab(mode.sources, "Message")
    user.click(mode.messages.message)
    QApplication.clipboard().setText(SLIP)
    user.press("Ctrl+V", "Ctrl+Return")
    user.wait(lambda: len(mode.events.rows) == 2)
    user.click_row(mode.events, 0)
    take(user, "classifier", user.window)


def test_the_simulator(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.press("Ctrl+2")
    play_the_sample(user)
    mode = user.window.modes.simulate
    user.click_row(mode.events, next(row for row, event in enumerate(mode.events.rows) if "Paid_Out" in str(event)))
    take(user, "simulator", user.window)


def test_the_dashboard(user, tmp_path):
    open_example(user, tmp_path, "orders")
    user.press("Ctrl+3")
    play_the_sample(user)
    user.window.resize(1280, 880)
    take(user, "dashboard", user.window)


def test_the_gadgets_of_rules(user, tmp_path):
    project = shutil.copytree(ROOT / "models" / "service-desk", tmp_path / "service-desk")
    log = project / "spring.csv"
    rows = log.read_text().splitlines(keepends=True)
    log.write_text("".join(rows[: len(rows) * 3 // 5]))  # By the log's end, hardly a ticket is open.
    user.open(project)
    user.press("Ctrl+3")
    play_the_sample(user)
    user.window.resize(1280, 810)
    take(user, "rule-gadgets", user.window)


def test_a_failing_scenario(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.go_to("cash is low")
    user.set("Condition", "cash lt 1800")
    user.settle()
    user.press("Ctrl+4")
    user.wait(lambda: user.window.modes.tests.difference.text)
    take(user, "tests", user.window)
    user.click_button("Show on the canvas")
    user.wait(lambda: user.mode.flow.view.drawn and user.window.simulation.snapshot.event_count)
    user.settle()
    take(user, "failing-test", user.window)


def test_the_step_table(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.go_to("cash is low")
    user.set("Condition", "cash lt 1800")
    user.settle()
    user.window.resize(1500, 840)
    user.press("Ctrl+4")
    user.wait(lambda: user.session.tests.is_current)
    steps = user.window.modes.tests.steps
    user.click_row(steps.table, 5)
    user.press("Return")
    user.wait(lambda: steps.editor.form)
    take(user, "step-table", user.window.modes.tests.editors)


def test_unnoticed_mistakes(user, tmp_path):
    open_example(user, tmp_path, "atm")
    user.press("Ctrl+4")
    mode = user.window.modes.tests
    user.click_tab(mode.below, "Unnoticed mistakes")
    user.click_button("Plant mistakes")
    user.wait(lambda: not mode.mistakes.planting.is_running)
    user.click_row(mode.mistakes.table, 1)
    take(user, "unnoticed-mistakes", mode.below)


def test_the_plan_of_a_restart(user, tmp_path):
    project = open_example(user, tmp_path, "atm")
    user.press("Ctrl+5")
    mode = user.window.modes.service
    user.fill(mode.start_page.port, "0")
    user.pick(mode.start_page.clock, "The times of the events")
    user.click_button("Start")
    user.wait(lambda: mode.link.is_ready)
    urlopen(f"{mode.link.client.address}/events", (project / "monday.jsonl").read_bytes()).close()
    user.press("Ctrl+1")
    user.go_to("place")
    user.set("Id", "site")
    user.go_to("total paid")
    user.press("Ctrl+D", "Ctrl+5")
    user.wait(lambda: mode.notice.text)
    user.click_button("Save and restart…")
    user.wait(lambda: mode.planner.plan and not mode.planner.is_busy)
    take(user, "service-plan", mode.plan_page.widget().findChild(QFrame))


def test_the_inbox(user, tmp_path):
    project = open_example(user, tmp_path, "service-desk")
    rows = list(csv.DictReader((project / "spring.csv").read_text().splitlines()))
    events = [{"type": row.pop("type"), "time": row.pop("time"), "data": row} for row in rows]
    service, desk = Service(project, tmp_path / "service.log", "--clock", "event"), {"Authorization": "Basic ZGVzazo="}
    try:
        service.start().post("/events", events)
        [latest] = service.get("/alerts?state=open&order=newest&limit=1")["items"]
        service.post(f"/alerts/{latest['id']}/acknowledge", {"note": "Calling the customer"}, desk)
        service.post("/mutes", {"type": "Rule_At_Risk", "for": "PT4H"}, desk)
        user.press("Ctrl+5")
        mode = user.window.modes.service
        user.fill(mode.start_page.address, service.url)
        user.press("Return")
        user.wait(mode.tabs.isVisible)
        user.click_tab(mode.tabs, mode.tabs.tabText(mode.tabs.indexOf(mode.inbox)))
        user.pick(mode.inbox.state, "All alerts")
        user.wait(lambda: mode.inbox.mutes.table.rows and latest["id"] in [row.id for row in mode.inbox.table.rows])
        user.click_row(mode.inbox.table, [row.id for row in mode.inbox.table.rows].index(latest["id"]))
        user.wait(mode.inbox.case_button.isEnabled)
        take(user, "inbox", user.window)
    finally:
        service.kill()


def test_the_service_mode(user, tmp_path):
    project = open_example(user, tmp_path, "atm")
    service = Service(project, tmp_path / "service.log", "--clock", "event")
    try:
        service.start().post("/events", (project / "monday.jsonl").read_text())
        user.press("Ctrl+5")
        mode = user.window.modes.service
        user.fill(mode.start_page.address, service.url)
        user.press("Return")
        user.wait(mode.tabs.isVisible)
        user.click_tab(mode.tabs, "Instances")
        user.wait(lambda: mode.instances.table.rows)
        user.click_row(mode.instances.table, 0)
        user.wait(lambda: mode.instances.history.steps.rows)
        take(user, "service", user.window)
    finally:
        service.kill()


def test_the_log_wizard(user, tmp_path):
    log = Path(shutil.copy(ROOT / "models/service-desk/spring.csv", tmp_path))

    def go_through(wizard):
        user.wait(wizard.next.isEnabled)
        take(user, "log-columns", wizard)
        for _ in range(3):
            user.click(wizard.next)
        user.click_button("Add a promise", wizard)
        [card] = wizard.promises.cards
        user.pick(card.activity, "Solved")
        user.fill(card.limit, "3 working days")
        user.pick(card.limits.column, "priority")
        user.fill(card.limits.fields["urgent"], "1 day")
        user.pick(card.pausing.column, "The latest activity")
        [asked] = card.pausing.values.findItems("Customer_Asked", Qt.MatchFlag.MatchExactly)
        asked.setCheckState(0, Qt.CheckState.Checked)
        card.pausing.values.scrollToItem(asked)
        user.pick(wizard.promises.country, "Germany")
        take(user, "log-promises", wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([log]), go_through)


def test_a_doubt_in_the_log_wizard(user, tmp_path):
    log, rows = (
        tmp_path / "shop.csv",
        ["ocel:timestamp,ocel:activity,ocel:type:order,ocel:type:item,ocel:type:customer"],
    )
    for order in range(1, 41):
        items = [f"item-{order}-{item}" for item in range(order % 3 + 1)]
        steps = [("Place order", items), *(("Pick item", [item]) for item in items), ("Ship", items)]
        for hour, (activity, concerned) in enumerate(steps, 9):
            objects = [f"order-{order}"], concerned, [f"customer-{order % 7}"]
            rows.append(
                f"2026-03-{order // 2 + 1:02} {hour:02}:00,{activity}," + ",".join(f'"{ids}"' for ids in objects)
            )
    log.write_text("\n".join(rows))

    def look(wizard):
        user.wait(wizard.columns.doubt.isVisible)
        take(user, "log-doubt", wizard)

    user.with_dialog(lambda: user.window.imports.from_logs([log]), look)


def test_the_logs_of_a_project(user, tmp_path):
    header, *rows = (ROOT / "models/service-desk/spring.csv").read_text().splitlines()
    first, second = tmp_path / "earlier.csv", tmp_path / "later.csv"
    first.write_text("\n".join([header, *rows[: len(rows) * 6 // 10]]))
    second.write_text("\n".join([header, *rows[len(rows) // 2 :]]))
    user.with_dialog(lambda: user.window.imports.from_logs([first]), partial(finish, user))
    user.drop(user.window.modes, second)
    played(user)
    user.press("Ctrl+1")
    user.go_to("later.csv")
    take(user, "project-logs", user.window)


def test_the_insights_dialog(user):
    def fill_in(dialog):
        # Relative names keep the folders of this machine out of the picture.
        dialog.add([Path("shop-solution/BusinessModel.bmd"), Path("shop-solution/agent.adsc")])
        user.fill(dialog.folder, "~/projects/shop")
        take(user, "insights", dialog)

    user.with_dialog(lambda: user.click_button("From Decision Server Insights…", user.window.welcome), fill_in)


def test_the_tutorial(user, tmp_path):
    tutorial.build(user, tmp_path)
    user.press("Alt+3", "Esc", "0")
    view = user.mode.flow.view
    take(
        user, "tutorial-flow", view.viewport(), lambda: view.mapFromScene(view.flow_scene.contents_rect).boundingRect()
    )
    tutorial.try_it(user)
    take(user, "tutorial-simulator", user.window)


def test_why_a_promise_was_violated(user, tmp_path):
    user.window.resize(1280, 820)
    mode = play_tickets(user, tmp_path)
    user.click_tab(mode.results, "Alerts")
    user.click_row(mode.alerts, 1)
    user.wait(lambda: mode.inspector.answer.count())
    mode.inspector.parent().setSizes([290, 470, 460])
    mode.inspector.values.parent().setSizes([145, 545])
    take(user, "rule-why", user.window)


def test_live_canvas(user, tmp_path):
    live = LiveCanvas.opened(user, open_example(user, tmp_path, "cold-chain") / "ColdChain.mm")
    user.window.resize(1366, 740)
    user.window.simulation.restart(RunOptions(datetime(2026, 6, 1, 8, tzinfo=UTC)), [])
    live.send("loaded")
    for reading in ("-19.3", "-12.5", "-9.8"):
        user.click_button("+10 min", live.bar)
        live.send("reading", reading)
    user.click_button("+10 min", live.bar)
    live.send("reading", "-8.1")
    live.press("Esc")
    live.view.fit_all()
    user.click_button("Why?", live.bar)
    take(user, "live-canvas", user.window)


def test_the_list_of_cases(user, tmp_path):
    open_example(user, tmp_path, "service-desk")
    user.press("Ctrl+6")
    play_the_sample(user)
    mode = user.window.modes.explore
    user.window.modes.explorer.show_cases(HasValue("reply/verdict", ("violated",)))
    user.wait(lambda: mode.cases.table.rows)
    user.click_row(mode.cases.table, 2)
    user.wait(lambda: mode.cases.panel.steps.rows)
    take(user, "cases", user.window)


def test_the_process_map(user, tmp_path):
    open_example(user, tmp_path, "service-desk")
    user.press("Ctrl+6")
    play_the_sample(user)
    view = user.window.modes.explore.map
    user.window.resize(1280, 600)
    user.wait(lambda: view.canvas.drawing)
    take(user, "process-map", view)


def test_a_new_promise_and_another_limit(user, tmp_path):
    drafting.open_tickets(user, tmp_path)
    popup = drafting.draft(user, "Promise this within", "Solved")
    take(user, "new-promise", popup)
    user.click(popup.add)
    user.click_button("Close", popup)
    user.activate(user.window)
    user.press("Ctrl+3")
    user.settle()
    user.fill(user.window.modes.dashboard.parameters.field, "1 day")
    user.press("Return")
    take(user, "what-if", user.window)


def test_trends_under_a_filter(user, tmp_path):
    project = shutil.copytree(ROOT / "models" / "service-desk", tmp_path / "service-desk")
    (project / "ServiceDesk.dashboard.yaml").write_text(
        """version: 1
gadgets:
- {show: trend, rule: solution, by: day, width: full}
- {show: trend, kpi: median_work_time, by: week}
- {show: alerts}
"""
    )
    user.open(project)
    user.press("Ctrl+3")
    play_the_sample(user)
    user.window.resize(1280, 740)
    user.settle()
    user.press("Ctrl+Shift+L")
    popup = user.window.modes.dashboard.filter_bar.popup
    user.settle()
    user.qtbot.keyClicks(popup.focusWidget(), "usual")
    user.settle()
    user.qtbot.keyClick(popup.focusWidget(), Qt.Key.Key_Return)
    take(user, "trend", user.window)


def test_variants_and_causes(user, tmp_path):
    user.open(imported_tickets(tmp_path))
    user.window.resize(1280, 560)
    user.press("Ctrl+6")
    played(user)
    mode = user.window.modes.explore
    for title, view, height in (("Variants", mode.variants, 420), ("Causes", mode.causes, 170)):
        user.click_tab(mode.tabs, title)
        user.wait(lambda view=view: view.table.rows)
        take(user, title.lower(), mode, partial(QRect, 0, 0, mode.width(), height))


def test_web_page(tmp_path):
    folder = shutil.copytree(ROOT / "models/service-desk", tmp_path / "desk")
    rows = csv.DictReader((folder / "spring.csv").read_text().splitlines())
    events = [{"type": row.pop("type"), "time": row.pop("time"), "data": row} for row in rows]
    service = Service(folder / "ServiceDesk.mm", tmp_path / "log", "--clock", "event").start()
    browser = Browser(tmp_path / "profile")
    try:
        service.post("/events", [each for each in events if each["time"] < "2026-04-08T11"])
        browser.emulate(1100, 720)
        browser.open(f"{service.url}/case?context=Ticket&key=T-1090")
        assert browser.text("h1") == "Ticket T-1090"
        browser.save_picture(DOCS / "images/web-case.png")
    finally:
        browser.close()
        service.discard()
