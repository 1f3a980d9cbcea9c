"""These tests run a model from the canvas, with real keys and clicks."""

import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QApplication

from bamstudio.ui.flow.painting import MIN_ZOOM_FOR_CAPTIONS
from tests.support.folders import ROOT, replace_in
from tests.support.live_canvas import LiveCanvas
from tests.support.logs_in_window import played


@pytest.fixture
def cold_chain(tmp_path):
    return shutil.copytree(ROOT / "models" / "cold-chain", tmp_path / "cold-chain") / "ColdChain.mm"


@pytest.fixture
def live(user, cold_chain):
    return LiveCanvas.opened(user, cold_chain)


def test_an_event_is_filled_in_from_the_samples_and_lights_only_its_path(live):
    assert live.send("loaded") == {"shipment": "S-101", "carrier": "air", "limit": "-18"}
    assert live.lit == {"loaded", "shipment", "carrier", "limit"}
    assert live.send("reading", "-20") == {"shipment": "S-101", "temperature": "-19.3"}
    assert live.lit == {"reading", "temperature", "highest_temperature", "keeps_reporting"}
    assert live.lit_links == {("reading", target) for target in live.lit - {"reading"}}
    assert live.notes("temperature", "limit", "reading", "unloaded") == ["-20", "-18", "1 event", ""]
    assert live.view.hasFocus()


def test_samples_with_large_numbers_can_be_sent_as_they_are(user, example):
    live = LiveCanvas.opened(user, example)
    assert int(live.send("refilled")["cash"]) > 999
    assert "cash" in live.lit


def test_an_event_that_opens_an_instance_gets_a_new_key_and_others_get_the_chosen_one(live):
    live.send("loaded", "T-09")
    assert live.send("loaded")["shipment"] == "T-10"
    assert live.send("reading", "1")["shipment"] == "T-10"
    live.choose_instance("T-09")
    assert live.send("reading", "2") == {"shipment": "T-09", "temperature": "1"}
    assert (live.bar.picker.text(), live.notes("temperature")) == ("T-09", ["2"])
    live.send("loaded")
    assert live.bar.picker.text() == "Latest: T-11"


def test_a_filter_fills_in_the_value_that_it_asks_for(user, atm):
    live = LiveCanvas.opened(user, atm)
    live.send("ATM_ready")
    assert live.send("invalid_PIN")["customer_action"] == "invalid PIN"
    assert live.lit == {"invalid_PIN", "invalid_PIN_count"}


def test_a_wrong_value_stays_in_the_popup_and_escape_sends_nothing(user, live):
    live.send("loaded")
    live.send("reading", "warm")
    popup = user.window.modes.live.sending
    assert popup.isVisible()
    assert "'warm' is not" in popup.form.error_notes.text()
    live.press("Esc")
    assert (popup.isVisible(), user.window.simulation.snapshot.event_count) == (False, 1)


def test_an_event_that_goes_astray_lights_nothing_and_the_bar_says_why(live):
    live.send("reading")
    assert (live.lit, live.news) == (set(), "Reading was not delivered. It matched no instance.")
    assert "It did not deliver the latest event of its type" in live.why("reading")


def test_a_failed_event_counts_nowhere(user, cold_chain):
    replace_in(cold_chain, 'condition="temperature gt limit"', 'condition="1 div temperature gt limit"')
    live = LiveCanvas.opened(user, cold_chain)
    live.send("loaded")
    live.send("reading", "0")
    assert live.news.startswith("Reading failed: ")
    assert (live.lit, live.notes("reading", "temperature")) == (set(), ["", "empty"])


def test_values_and_counts_are_those_of_the_chosen_instance_at_the_chosen_moment(user, live):
    for key, readings in (("A", "123"), ("B", "45")):
        live.send("loaded", key)
        for reading in readings:
            live.send("reading", reading)
    assert (live.notes("temperature"), live.count("reading", "temperature")) == (["5"], 2)
    live.choose_instance(None, "Down")
    assert (live.bar.picker.text(), live.count("reading", "temperature")) == ("All instances", 5)
    live.choose_instance("A")
    assert (live.notes("temperature"), live.count("reading", "temperature"), live.lit) == (["3"], 3, set())

    live.press("Ctrl+F10")  # This passes over the events of B.
    assert (live.bar.where.text(), live.news) == ("4 of 7", "Rewound to Reading for A.")
    assert "temperature" in live.lit
    live.click(live.centre_of(live.bar.previous))
    assert (live.notes("temperature", "warmest_reading"), live.count("reading", "temperature")) == (["2", "2.0"], 2)
    live.press("F10", "F10")
    assert live.bar.where.text() == "7 of 7"

    live.choose_instance("B")
    slider = live.bar.slider
    start, end = (slider.mapTo(user.window, QPoint(x, slider.height() // 2)) for x in (slider.width() - 6, 0))
    live.drag(start, end)
    assert (live.bar.picker.text(), live.notes("temperature", "reading")) == ("Not yet: B", ["", ""])


def test_an_alert_shows_on_its_node_and_in_the_bar_and_is_explained(user, live):
    live.send("loaded")
    live.send("reading", "9")
    live.send("loaded")
    user.fill(live.bar.advancing.line, "20 min")
    live.press("Return")
    assert (live.notes("stays_cold"), live.badges("stays_cold")) == (["violated"], ["bell"])
    assert "S-101" in live.news
    live.choose_instance("S-102")
    assert (live.badges("stays_cold"), live.news) == ([], "No alert for S-102 so far.")
    live.choose_instance(None)
    user.click_button("Why?", live.bar)
    assert live.answer[0] == "stays cold is violated for S-101"
    assert (live.bar.picker.text(), live.notes("temperature")) == ("Latest: S-101", ["9"])


def test_the_bar_shows_and_explains_the_latest_alert_of_the_chosen_instance(user, live):
    for key in "AB":
        live.send("loaded", key)
        live.send("reading", "9")
    user.fill(live.bar.advancing.line, "20 min")  # Both violate the rule at the same moment.
    live.press("Return")
    live.choose_instance("B")
    live.send("reading", "-30")
    assert "B no longer violates" in live.news
    live.choose_instance("A")
    assert "A violates" in live.news
    user.click_button("Why?", live.bar)
    assert (live.answer[0], live.bar.picker.text()) == ("stays cold is violated for A", "A")


def test_the_bar_tells_the_outbound_events_of_instances_apart(user, example):
    live = LiveCanvas.opened(user, example)
    for key, cash in (("A", "90000"), ("A", "11"), ("B", "90000"), ("B", "22"), ("C", "90000")):
        live.send("refilled", machine=key, cash=cash)
    for key, ending in (("A", "11"), ("B", "22"), ("C", "No alert for C so far.")):
        live.choose_instance(key)
        assert live.news.endswith(ending)


def test_an_edit_ends_the_notice_of_a_breakpoint(user, live):
    live.click(live.node("stays_cold"))
    live.press("B")
    live.set_speed("Full speed")
    live.press("F5")
    played(user)
    assert live.news.startswith("Stopped at a breakpoint")
    user.set("Name", "is cold")
    live.press("Return")
    user.wait(lambda: not user.window.simulation.is_out_of_date)
    assert "breakpoint" not in live.news
    user.press("Ctrl+2")
    assert "breakpoint" not in user.window.modes.simulate.notice.text


def test_why_leads_further_back_and_to_its_moment(user, live):
    live.send("loaded")
    live.send("reading", "-21")
    live.send("reading", "-25")
    assert live.why("highest_temperature")[0] == "highest temperature: empty → -21"
    panel = user.window.modes.live.why
    user.click_text(panel.answer, "Reading arrived")
    assert (live.bar.where.text(), live.notes("temperature")) == ("2 of 3", ["-21"])
    assert not panel.geometry().intersects(live.view.mapFromScene(live.item("highest_temperature").area).boundingRect())
    text = user.text
    live.press("Del", "Esc")
    assert (panel.isVisible(), live.view.hasFocus(), user.text) == (False, True, text)
    assert live.why("has_arrived")[0] == "has arrived has not fired for S-101"
    assert live.why("warmest_reading")[0] == "warmest reading = -21"


def test_a_breakpoint_stops_the_run_at_its_instance_and_follows_a_new_id(user, live):
    live.click(live.node("stays_cold"))
    live.press("B")
    assert live.badges("stays_cold") == ["octagon"]
    live.set_speed("Full speed")
    live.press("F5")
    snapshot = played(user)
    assert live.news == "Stopped at a breakpoint: stays cold was violated."
    assert (live.tab.isVisible(), snapshot.waiting_count > 0, "stays_cold" in live.lit) == (True, True, True)
    assert live.notes("stays_cold") == ["violated"]

    user.set("Id", "is_cold")
    live.press("Return")
    assert "octagon" in live.badges("is_cold")
    live.click(live.node("is_cold"))
    live.press("B", "F6")
    assert played(user).waiting_count == 0
    assert "octagon" not in live.badges("is_cold")


def test_a_file_shows_all_instances_and_a_case_on_a_form_leads_to_its_instance(user, live):
    live.set_speed("Full speed")
    live.click(live.centre_of(live.bar.play))
    played(user)
    live.press("Ctrl+2", "Ctrl+1")
    assert live.bar.picker.text() == "All instances"
    live.click(live.node("stays_cold"))
    user.wait(lambda: user.window.simulation.snapshot.rule_results)
    results = user.window.simulation.snapshot.rule_results
    assert live.notes("stays_cold") == [f"{results.counts['violated']} of {results.instance_count} violated"]
    label = results.cases["violated"][0].label
    user.click_button(label, live.tab.form)
    assert (live.answer[0], live.bar.picker.text()) == (f"stays cold is violated for {label}", label)


def test_an_edit_makes_the_figures_stale_until_the_replay_marks_what_changed(user, example):
    live = LiveCanvas.opened(user, example)
    live.send("refilled", cash="5000")
    live.click(live.node("cash_is_low"))
    assert user.editor("Condition").live_value.text().endswith(": false")
    user.enter("Condition")
    user.type("0")
    assert (live.notes("cash"), live.lit, live.news.startswith("Out of date")) == (["(5,000)"], set(), True)
    live.settle()
    assert user.editor("Condition").live_value.text().endswith(": true")
    assert live.notes("cash", "cash_is_low") == ["5,000", "1 firing"]
    assert (live.badges("cash_is_low"), live.badges("cash")) == (["delta"], [])
    assert "How often: 0 → 1" in user.hover("cash_is_low")
    assert live.news == "The edit changed 1 result."

    user.type(" +")
    live.settle()
    assert live.notes("cash") == ["(5,000)"]
    assert live.news == "The model has 1 error, so this run is of its last good state."
    live.press("Backspace", "Backspace", "Backspace")
    user.click_button("Show", live.bar)
    assert user.window.modes.simulate.differences.isVisible()


def test_the_dashboard_marks_figures_that_are_of_an_earlier_model(user, example):
    def marks():
        user.press("Ctrl+3")
        user.settle()
        return {card.staleness.isVisible() for card in user.window.modes.dashboard.board.cards}

    live = LiveCanvas.opened(user, example)
    live.send("refilled")
    live.click(live.node("cash_is_low"))
    user.enter("Condition")
    user.type(" +")
    assert marks() == {True}
    live.press("Ctrl+Z")
    assert marks() == {False}


def test_moving_a_node_neither_replays_the_run_nor_makes_it_stale(user, live):
    live.send("loaded")
    simulation, stale = user.window.simulation, []
    simulation.updated.connect(lambda: stale.append(simulation.is_out_of_date))
    for _ in range(2):
        live.drag_by(live.node("has_arrived"), 0, 30)
    assert (any(stale), simulation.model_run.version) == (False, 1)


def test_an_expression_shows_its_value_on_the_chosen_instance(user, live):
    for key, reading in (("A", "1"), ("B", "2")):
        live.send("loaded", key)
        live.send("reading", reading)
    live.choose_instance("A")
    live.click(live.node("temperature"))
    value = user.editor("Set to").live_value
    assert value.text() == "On the latest reading for A: 1"
    user.enter("Set to")
    user.type(" * 10")
    live.settle()
    assert (user.editor("Set to").live_value.text(), live.notes("temperature")) == (
        "On the latest reading for A: 10",
        ["10"],
    )


def test_a_line_that_stands_for_several_links_has_no_count_unless_theirs_agree(user, atm):
    live = LiveCanvas.opened(user, atm)
    live.set_speed("Full speed")
    live.press("F5")
    counts = played(user).live.counts
    by_line = {}
    elements = {element.path: element for element in user.session.snapshot.project.flow.graph if element.id}
    for (source, target), count in counts.items():
        if line := source in elements and live.scene.edge_between(elements[source], elements[target]):
            by_line.setdefault(line, set()).add(count)
    assert any(len(own) > 1 for own in by_line.values())
    assert all(line.mark.count == (min(own) if len(own) == 1 else None) for line, own in by_line.items())


def test_the_bar_fits_a_small_window_and_leaves_room_for_an_alert(user, live):
    user.window.showNormal()
    user.window.resize(1366, 700)
    user.wait(lambda: user.window.width() == 1366)
    live.send("loaded")
    QApplication.processEvents()
    assert live.bar.height() < 45
    assert live.bar.news.width() > 350
    assert live.bar.slider.width() > 100


def test_the_status_bar_accounts_for_rows_only_once_a_file_is_played(user, live):
    live.send("loaded")
    assert not user.window.status_bar.account.isVisible()
    user.press("Shift+F5")
    user.press("F5")
    user.wait(user.window.status_bar.account.isVisible)


def test_a_value_can_still_be_seen_when_the_captions_no_longer_can(live):
    def picture_at(temperature):
        live.send("reading", temperature)
        live.view.setTransform(QTransform.fromScale(0.55, 0.55))
        node = next(node for element, node in live.view.flow_scene.nodes.items() if element.id == "temperature")
        live.view.centerOn(node.area.center())
        assert live.view.zoom < MIN_ZOOM_FOR_CAPTIONS
        return live.view.viewport().grab(live.view.mapFromScene(node.area).boundingRect()).toImage()

    live.send("loaded")
    assert picture_at("-20") == picture_at("-20") != picture_at("-21")


def test_the_fields_of_an_event_show_its_latest_values_in_place_of_the_samples(live):
    live.click(live.node("reading"))
    live.press("F", "0")
    assert "-19.3" in live.item("reading").mark.samples.values()
    live.send("loaded", "T-09")
    live.send("reading", "7")
    assert set(live.item("reading").mark.samples.values()) == {"T-09", "7"}
