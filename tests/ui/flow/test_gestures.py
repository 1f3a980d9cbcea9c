import json

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from bamstudio.editing.flow.rows import add_map
from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from tests.support.canvas_driver import CanvasDriver

SAMPLES = '{"type": "Opened", "data": {"ticket": "T1", "hours": 2}}\n{"type": "Closed", "data": {"ticket": "T1"}}'


@pytest.fixture
def empty(user, tmp_path):
    user.with_file(lambda: user.press("Ctrl+N"), tmp_path / "Desk")
    return CanvasDriver(user)


@pytest.fixture
def desk(empty):
    empty.paste(SAMPLES)
    return empty


def added(canvas, before):
    [new] = canvas.shown - before
    return new


def is_one_step(canvas, text):
    changed = canvas.user.text
    canvas.press("Ctrl+Z")
    return changed != text == canvas.user.text


def test_a_click_selects_a_node_and_opens_its_form_beside_the_canvas(user, canvas):
    canvas.click(canvas.node("faults"))
    assert (canvas.selected, user.editor("Id").control.text()) == ({"faults"}, "faults")
    assert canvas.view.hasFocus()
    canvas.press("Return")
    assert user.editor("Name").hasFocus()
    canvas.press("Esc", "Esc")
    assert (canvas.selected, canvas.tab.form.isVisible(), canvas.view.hasFocus()) == (set(), False, True)


def test_a_double_click_adds_by_search_at_that_place(user, canvas):
    before, text = canvas.shown, user.text
    point = canvas.space()
    wanted = canvas.view.mapToScene(canvas.view.viewport().mapFrom(user.window, point))
    canvas.double_click(point)
    canvas.search("count")
    new = canvas.item(added(canvas, before))
    assert (new.element.kind.label, new.is_chosen) == ("Counter", True)
    assert new.area.contains(wanted)
    assert canvas.tab.form.isAncestorOf(QApplication.focusWidget())
    assert is_one_step(canvas, text)


def test_escape_closes_the_search_and_adds_nothing(user, canvas, example):
    canvas.press("A")
    canvas.type("no such thing")
    canvas.press("Return", "Esc")
    assert (user.text, canvas.view.hasFocus()) == (example.read_text(), True)


@pytest.mark.parametrize("way", ["handle", "key", "wire", "palette", "menu"])
def test_what_is_appended_is_linked_already(user, canvas, way):
    before, text = canvas.shown, user.text
    canvas.click(canvas.node("repaired"))
    if way == "palette":
        canvas.drag(canvas.tool("Counter"), canvas.node("repaired"))
    elif way == "menu":
        user.menu("Add", "Counter")
    elif way == "wire":
        canvas.drag(canvas.handle("repaired"), canvas.space())
    else:
        canvas.click(canvas.handle("repaired")) if way == "handle" else canvas.press("A")
    canvas.search("counter")
    assert canvas.links["repaired", added(canvas, before)] == "+1"
    assert user.problems == []
    assert is_one_step(canvas, text)
    assert canvas.selected == {"repaired"}


def test_the_palette_adds_by_a_click_or_a_drag(canvas):
    before = canvas.shown
    canvas.click(canvas.tool("Stopwatch"))
    assert canvas.item(added(canvas, before)).element.kind.label == "Stopwatch"
    canvas.press("Ctrl+Z")
    canvas.drag(canvas.tool("Trigger"), canvas.space())
    assert canvas.item(added(canvas, before)).element.kind.label == "Trigger"
    canvas.press("Ctrl+Z")
    canvas.drag(canvas.tool("Trigger"), canvas.centre_of(canvas.tab.search))
    assert canvas.shown == before


def test_a_wire_makes_the_one_legal_link_or_asks_which(user, canvas):
    canvas.drag(canvas.handle("repaired"), canvas.node("cash_is_low"))
    assert '<onEvent ref="repaired"/>' in user.text
    canvas.drag(canvas.node("repaired"), canvas.node("faults"))
    canvas.choose("Set to zero")
    assert '<setToZeroWhen ref="repaired"/>' in user.text
    assert user.problems == []


@pytest.mark.parametrize("ends", [("cash_is_low", "cash"), ("cash", "cash_is_low")])
def test_a_wire_makes_no_loop_and_nothing_twice(user, canvas, example, ends):
    canvas.hold(canvas.handle(ends[0]), end := canvas.node(ends[1]))
    assert canvas.item(ends[1]).is_faded
    canvas.release(end)
    assert (user.text, canvas.tab.hint.text()[:15]) == (example.read_text(), "No further link")


def test_escape_ends_a_drag(user, canvas):
    areas = canvas.areas
    canvas.hold(canvas.node("faults"), end := canvas.space())
    canvas.press("Esc")
    canvas.release(end)
    assert (canvas.areas, user.session.model.folder.history.undo_label) == (areas, None)


def test_a_link_is_selected_and_deleted(user, canvas):
    text = user.text
    canvas.click(canvas.on_edge("broke_down", "faults"))
    assert canvas.edge("broke_down", "faults").is_chosen
    canvas.press("Del")
    assert ("broke_down", "faults") not in canvas.links
    assert {"broke_down", "faults"} <= canvas.shown
    assert is_one_step(canvas, text)
    assert canvas.edge("broke_down", "faults").is_chosen


def test_the_meaning_of_a_link_changes_in_place(user, canvas):
    canvas.click(canvas.at(canvas.edge("broke_down", "faults").label_area.center()))
    canvas.choose("Set to zero")
    assert canvas.links["broke_down", "faults"] == "zero"


def test_either_end_of_a_link_can_be_moved(user, canvas):
    canvas.drag(canvas.on_edge("broke_down", "faults", 0.1), canvas.node("refilled"))
    assert (canvas.links["refilled", "faults"], ("broke_down", "faults") in canvas.links) == ("+1", False)
    canvas.drag(canvas.on_edge("refilled", "faults", 0.9), canvas.node("wrong_pins"))
    assert (canvas.links["refilled", "wrong_pins"], ("refilled", "faults") in canvas.links) == ("+1", False)


def test_links_by_keyboard(user, canvas):
    user.session.select(user.item("faults").row.place)
    canvas.press("E", "Shift+L")
    canvas.search("refilled")
    assert canvas.links["refilled", "faults"] == "+1"
    user.session.select(user.item("repaired").row.place)
    canvas.view.setFocus()
    canvas.press("L")
    canvas.search("cash is low")
    assert ("repaired", "cash_is_low") in canvas.links


def test_arrows_walk_the_graph_and_shift_takes_the_whole_stream(canvas):
    canvas.click(canvas.node("send_the_van"))
    canvas.press("Left")
    assert canvas.selected == {"cash_is_low"}
    canvas.press("Right", "Shift+Left")
    assert canvas.selected >= {"send_the_van", "cash_is_low", "cash", "refilled", "paid_out"}
    assert "faults" not in canvas.selected
    canvas.click(canvas.node("refilled"))
    canvas.press("Shift+Right")
    assert "send_the_van" in canvas.selected
    assert "paid_out" not in canvas.selected
    canvas.click(canvas.node("paid_out"))
    canvas.press("Down")
    [below] = canvas.selected
    assert canvas.item(below).area.top() > canvas.item("paid_out").area.top()


def test_several_nodes_are_deleted_at_once_and_undo_selects_them_again(user, canvas):
    text, before = user.text, canvas.shown
    canvas.click(canvas.node("cash_is_low"))
    canvas.click(canvas.node("send_the_van"), Qt.ShiftModifier)
    corner = canvas.view.mapToScene(0, 0)
    canvas.press("Del", "Del")
    assert (before - canvas.shown, canvas.selected) == ({"cash_is_low", "send_the_van"}, set())
    canvas.drag(start := canvas.space(), start + QPoint(90, 70), Qt.MiddleButton)
    assert canvas.view.mapToScene(0, 0) != corner
    assert is_one_step(canvas, text)
    assert (canvas.selected, canvas.view.mapToScene(0, 0)) == ({"cash_is_low", "send_the_van"}, corner)


def test_after_a_click_on_a_node_its_whole_context_is_still_there_and_del_deletes_just_the_node(canvas):
    before = canvas.shown
    canvas.click(canvas.node("faults"))
    canvas.press("0")
    assert canvas.shown == before
    assert all(map(canvas.view.visible_area.contains, canvas.areas.values()))
    canvas.press("Del")
    assert before - canvas.shown == {"faults"}


def test_redoing_a_deletion_selects_no_other_node_in_its_place(canvas):
    canvas.click(canvas.node("wrong_pins"))
    canvas.press("Del", "Ctrl+Z", "Ctrl+Shift+Z")
    assert ("wrong_pins" in canvas.shown, canvas.selected, canvas.tab.form.isVisible()) == (False, set(), False)


def test_with_nothing_selected_no_key_acts_on_the_context(user, canvas, example):
    canvas.press("Ctrl+X", "Ctrl+D", "Del")
    canvas.click(canvas.space())
    canvas.press("Ctrl+X", "Ctrl+D", "Del")
    assert user.text == example.read_text()


def test_a_context_is_opened_renamed_and_deleted_by_its_title(user, desk):
    text, title = user.text, desk.at(desk.scene.bands[0].area.topLeft() + QPointF(60, 16))
    desk.click(title)
    assert (desk.tab.form.isVisible(), user.editor("Id").control.text()) == (True, "Ticket")
    desk.double_click(title)
    desk.type("Case")
    desk.press("Return")
    assert desk.scene.bands[0].holder.name == "Case"
    assert is_one_step(desk, text)
    desk.click(title, button=Qt.RightButton)
    desk.choose("Delete the Context")
    assert desk.shown == set()
    assert is_one_step(desk, text)


def test_a_dragged_node_lines_up_with_another_that_is_nearly_in_line(desk):
    desk.drag_by(desk.node("ticket"), 4, 150)
    desk.press("Esc")
    desk.drag(desk.node("closed"), desk.node("ticket") + QPoint(3, 90))
    assert desk.item("closed").area.left() == desk.item("ticket").area.left()


def test_a_rubber_band_selects_and_the_edit_menu_acts_on_that(user, canvas):
    before, area = canvas.shown, canvas.item("cash_is_low").area | canvas.item("send_the_van").area
    canvas.drag(canvas.at(area.topLeft() - QPointF(6, 6)), canvas.at(area.bottomRight()))
    selected = canvas.selected
    assert selected >= {"cash_is_low", "send_the_van"}
    user.menu("Edit", "Delete")
    assert before - canvas.shown == selected


@pytest.mark.parametrize("keys", [("Ctrl+C", "Ctrl+V"), ("Ctrl+D",)])
def test_copies_are_linked_to_each_other_and_selected(user, canvas, keys):
    before, text = canvas.shown, user.text
    canvas.click(canvas.node("cash_is_low"))
    canvas.click(canvas.node("send_the_van"), Qt.ControlModifier)
    canvas.press(*keys)
    copies = canvas.shown - before
    assert (len(copies), canvas.selected) == (2, copies)
    assert any(set(ends) == copies for ends in canvas.links)
    assert is_one_step(canvas, text)


def test_a_node_is_renamed_in_place(user, canvas):
    text = user.text
    canvas.double_click(canvas.node("faults"))
    canvas.type("outages")
    canvas.press("Return")
    assert (canvas.item("faults").element.name, canvas.view.hasFocus()) == ("outages", True)
    canvas.press("F2")
    canvas.type("dropped")
    canvas.press("Esc")
    assert is_one_step(canvas, text)


def test_a_double_click_renames_a_node_that_its_own_form_then_covers(user, canvas):
    canvas.press("Esc", "0")
    point = canvas.node("lowest_cash")
    canvas.double_click(point)
    assert canvas.tab.form.isAncestorOf(user.window.childAt(point))
    canvas.type("least")
    canvas.press("Return")
    assert (canvas.item("lowest_cash").element.name, canvas.view.hasFocus()) == ("least", True)


def test_a_moved_node_stays_until_tidied_up_and_the_model_is_untouched(user, canvas, example):
    areas = canvas.areas
    canvas.drag(canvas.node("faults"), canvas.space())
    moved = canvas.item("faults").area
    assert moved != areas["faults"]
    canvas.click(canvas.node("faults"))
    canvas.press("Ctrl+Right")
    assert canvas.item("faults").area.left() > moved.left()
    canvas.press("Ctrl+Z")
    assert canvas.item("faults").area == moved
    canvas.press("T")
    assert (canvas.areas, user.text) == (areas, example.read_text())
    canvas.press("Ctrl+Z")
    assert canvas.item("faults").area == moved


def test_nodes_are_grouped_named_collapsed_and_ungrouped(canvas):
    before = canvas.shown
    canvas.click(canvas.node("cash_is_low"))
    canvas.press("Shift+Right", "G", "F2")
    canvas.type("Refill")
    canvas.press("Return")
    assert [group.name for group in canvas.scene.groups] == ["Refill"]
    canvas.press("F")
    assert len(canvas.shown) < len(before)
    canvas.press("F")
    assert canvas.shown == before
    canvas.press("Shift+G")
    assert canvas.scene.groups == []


def test_the_context_menu_is_about_what_was_clicked(canvas):
    canvas.click(canvas.node("faults"), button=Qt.RightButton)
    canvas.choose("Delete")
    assert "faults" not in canvas.shown
    canvas.click(canvas.space(), button=Qt.RightButton)
    canvas.choose("Select All")
    assert canvas.selected == canvas.shown


def test_a_new_model_opens_on_a_canvas_that_says_how_to_begin(user, empty):
    assert (empty.view.hasFocus(), empty.tab.first_steps.isVisible()) == (True, True)
    QApplication.clipboard().setText(SAMPLES)
    user.click_button("Paste events (Ctrl+V)")
    assert not empty.tab.first_steps.isVisible()
    opened = empty.item("opened")
    assert {port.name: opened.mark.samples[port.path] for port in opened.ports} == {"ticket": "T1", "hours": "2"}
    assert user.problems == []
    empty.press("Ctrl+Z")
    assert empty.tab.first_steps.isVisible()


def test_pasting_other_text_says_why_and_changes_nothing(user, empty):
    text = user.text
    empty.paste("{ this is no event")
    assert (user.text, empty.shown) == (text, {"key"})
    assert user.window.banner.text


def test_a_dropped_log_gives_inbound_events(user, empty, tmp_path):
    log = tmp_path / "desk.csv"
    log.write_text("time,type,ticket\n2026-01-05T09:00:00Z,Opened,T1\n2026-01-05T10:00:00Z,Closed,T1\n")
    user.drop(empty.view, log)
    user.wait(lambda: "closed" in empty.shown)
    user.wait(lambda: list(user.session.snapshot.log_stamps) == [log])


def test_a_log_is_also_chosen_by_a_button_and_a_bad_one_changes_nothing(user, empty, tmp_path):
    text, log = user.text, tmp_path / "desk.csv"
    log.write_text("colour\nred\n")
    user.with_file(lambda: user.click_button("Open a log…"), log)
    user.wait(lambda: "desk.csv" in user.window.banner.text)
    assert (user.text, empty.shown) == (text, {"key"})
    log.write_text("time,type,ticket\n2026-01-05T09:00:00Z,Opened,T1\n")
    user.with_file(lambda: user.click_button("Open a log…"), log)
    user.wait(lambda: "opened" in empty.shown)
    user.wait(lambda: user.window.banner.text.startswith("Added desk.csv: 1 new event"))


def test_an_event_type_is_dragged_from_the_navigator(user, desk):
    desk.click(desk.node("closed"))
    desk.press("Del", "Alt+0")
    tree = user.mode.navigator
    items = tree.findItems("Closed", Qt.MatchExactly | Qt.MatchRecursive)
    tree.scrollToItem(items[0])
    desk.drag(tree.viewport().mapTo(user.window, tree.visualItemRect(items[0]).center()), desk.node("ticket"))
    assert (desk.item("closed").is_expanded, user.problems) == (True, [])


def test_a_field_becomes_a_typed_metric(user, desk):
    desk.drag(desk.port("opened", "hours"), desk.space("opened"))
    desk.press("Return")
    assert (("opened", "hours") in desk.links, user.problems) == (True, [])
    assert desk.item("hours").element.value_type is Type.DECIMAL


def test_a_field_is_dropped_on_a_node(user, desk):
    before = desk.shown
    desk.drag(desk.tool("Metric"), desk.space("opened"))
    new = added(desk, before)
    desk.drag(desk.port("opened", "hours"), desk.node(new))
    if QApplication.activePopupWidget():
        desk.press("Return")
    assert ("opened/extendedData/hours" in user.text, user.problems) == (True, [])


@pytest.mark.parametrize("kind", ["Metric", "Stopwatch", "Outbound event"])
def test_a_first_link_to_a_new_element_is_finished_and_moves_nothing_else(user, desk, kind):
    before = desk.shown
    desk.drag(desk.tool(kind), desk.space("opened"))
    new, areas = added(desk, before), desk.areas
    desk.drag(desk.node("opened"), desk.node(new))
    if QApplication.activePopupWidget():
        desk.press("Return")
    user.settle()
    assert user.session.snapshot.can_run
    assert any(target == new for _, target in desk.links)
    rows = desk.item(new).element.children
    assert rows
    assert [row.kind.label for row in rows if not any(map(str.strip, row.texts.values()))] == []
    assert {id: desk.areas[id].topLeft() for id in before} == {id: areas[id].topLeft() for id in before}


def test_a_stopwatch_dragged_to_a_trigger_sets_it_off_when_it_reaches_a_time(user, canvas):
    canvas.drag(canvas.node("downtime"), canvas.node("cash_is_low"))
    if QApplication.activePopupWidget():
        canvas.choose("When")
    [timer] = canvas.item("cash_is_low").element.of_kind(kinds.AFTER_DURATION)
    assert timer.node.attributes["ref"].text == "downtime"
    assert canvas.tab.form.isAncestorOf(QApplication.focusWidget())


def test_the_side_panes_make_way_in_a_small_window_until_they_are_asked_for(user, example):
    user.window.showNormal()
    user.window.resize(1366, 740)
    user.open(example)
    user.press("Alt+3")
    assert (user.mode.navigator.isVisible(), user.mode.below.isVisible()) == (False, False)
    user.press("Alt+0", "Ctrl+J")
    assert (user.mode.navigator.hasFocus(), user.mode.below.isVisible()) == (True, True)
    assert user.window.width() == 1366


@pytest.fixture
def wide(empty):
    data = {"ticket": "T1", "opened_by": "Ann"} | {f"field{number}": number for number in range(34)}
    empty.paste(json.dumps({"type": "Opened", "data": data}))
    return empty


def test_an_event_with_more_fields_than_fit_shows_its_name(wide):
    area = wide.item("opened").area
    assert area.height() > wide.view.visible_area.height()
    assert wide.view.visible_area.contains(area.topLeft())


def test_a_field_that_is_too_small_to_be_drawn_cannot_be_clicked(wide):
    wide.press("Esc", "-", "-", "-", "-")
    wide.click(wide.port("opened", "field3"))
    assert (wide.selected, wide.view.hasFocus(), QApplication.activePopupWidget()) == ({"opened"}, True, None)


def test_the_search_finds_a_field_by_its_name_as_the_node_shows_it(wide):
    before = wide.shown
    wide.press("A")
    wide.search("opened_by")
    assert wide.item(added(wide, before)).element.name == "opened by"


def test_the_hint_speaks_of_fields_only_while_they_are_shown(wide):
    wide.press("F")
    assert wide.tab.hint.text().startswith("A appends")
    wide.press("F")
    assert wide.tab.hint.text().startswith("Drag a field")


def test_the_key_moves_to_the_right_of_the_first_event_that_sets_it(empty):
    empty.click(empty.tool("Inbound event"))
    empty.press("Esc")
    event = empty.item("new_inbound_event").area
    assert empty.item("key").area.left() == event.left()
    empty.user.session.perform(
        lambda now: add_map(now.project.model.of_kind(kinds.METRIC)[0], "new_inbound_event/predefinedData/msg")
    )
    empty.press("0")
    assert empty.item("new_inbound_event").area.topLeft() == event.topLeft()
    assert empty.item("key").area.left() > event.right()


def test_pasted_copies_take_neither_the_group_nor_the_position_of_an_original(user, desk):
    before = desk.shown
    for words in ("counter", "stopwatch"):
        desk.click(desk.node("opened"))
        desk.press("A")
        desk.search(words)
        desk.press("Esc", "Esc", "0")
    first, second = sorted(desk.shown - before)
    desk.click(desk.node(first))
    desk.click(desk.node(second), Qt.ShiftModifier)
    desk.press("Ctrl+Right", "G")
    arranged = user.session.snapshot.arrangement
    desk.press("Ctrl+C", "Ctrl+V")
    assert (len(desk.shown - before), len(arranged.positions)) == (4, 2)
    assert user.session.snapshot.arrangement == arranged


def test_linking_by_name_says_so_if_no_node_can_take_the_link(empty):
    empty.press("Down", "L")
    assert (empty.view.hasFocus(), empty.tab.hint.text()) == (True, "No other node can be linked with key in this way.")
