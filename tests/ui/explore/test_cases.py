"""These tests filter, list, export and open cases in the real window."""

import csv
import shutil

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from bamstudio.explore.case_list import PAGE_ROWS
from bamstudio.explore.filters import HasValue
from bamstudio.simulator.instance_ref import InstanceRef
from tests.support.folders import ROOT
from tests.support.listed_orders import random_orders, write_events, write_orders
from tests.support.logs_in_window import played

COUNT = 4 * PAGE_ROWS
EVENTS = random_orders(COUNT)
TEAM_OF = {event.data["id"]: event.data["part"] for event in EVENTS}


@pytest.fixture
def mode(user, tmp_path):
    write_events(tmp_path, EVENTS)
    user.open(write_orders(tmp_path))
    user.press("Ctrl+6", "F5")
    user.window.simulation.set_speed(None)
    played(user)
    mode = user.window.modes.explore
    user.click_tab(mode.tabs, "Cases")
    user.settle()
    return mode


def in_popup(user, bar, opening, *gestures):
    """Open the filter's popup, and press keys in it. A gesture that is a list holds a text to type."""
    opening()
    for gesture in gestures:
        user.settle()
        for text in gesture if isinstance(gesture, list) else ():
            QTest.keyClicks(bar.popup.focusWidget(), text)
        if isinstance(gesture, str):
            QTest.keyClick(bar.popup.focusWidget(), getattr(Qt.Key, f"Key_{gesture}"))
    user.wait(lambda: user.window.isActiveWindow() or bar.popup.isVisible())
    user.settle()


def of_teams(*teams):
    return [key for key, team in TEAM_OF.items() if team in teams]


def test_filters_are_added_changed_and_removed_by_keys_and_say_when_they_no_longer_fit(user, mode):
    bar, table, explorer = mode.filter_bar, mode.cases.table, user.window.modes.explorer
    height, width = bar.height(), user.window.minimumSizeHint().width()

    def add(*gestures):
        in_popup(user, bar, lambda: user.press("Ctrl+Shift+L"), *gestures)

    assert (bar.count.text(), bar.picker.isVisible()) == ("400 cases", True)
    add(["south"], "Return")
    assert [chip.text for chip in bar.chips] == ["team is South"]
    assert (bar.count.text(), bar.height()) == (f"{len(of_teams('South'))} of 400 cases", height)
    assert [row.label for row in table.rows] == of_teams("South")

    in_popup(user, bar, lambda: user.click(bar.chips[0].button), ["empty"], "Down", "Space", "Return")
    assert [chip.text for chip in bar.chips] == ["team is South or empty"]
    assert len(table.rows) == len(of_teams("South", None))
    in_popup(user, bar, lambda: user.click(bar.chips[0].button), "Backtab", "Down", "Tab", "Return")
    assert len(table.rows) == COUNT - len(of_teams("South", None))

    add("Return", ["29.3."], "Return")
    assert "cannot be read" in bar.popup.page.note.text()
    bar.popup.page.low.clear()
    in_popup(user, bar, lambda: None, ["2026-03-29"], "Tab", ["2026-03-29"], "Return")
    add(["passes"], "Return", ["ship"], "Return")
    add(["duration"], "Return", ["2 h"], "Return")
    assert [chip.text for chip in bar.chips[1:]] == [
        "started on 2026-03-29",
        "passes through Ship",
        "duration is at least 2 h",
    ]
    assert {(row.values["@start"].day, row.values["@state"]) for row in table.rows} == {(29, "closed")}
    explorer.add(*(HasValue("key", (f"a long key that no case has, number {n}",), True) for n in range(3)))
    user.settle()
    assert (bar.height() > height, user.window.minimumSizeHint().width()) == (True, width)

    user.press("Ctrl+1")
    user.go_to("team")
    user.press("Del", "Ctrl+6")
    user.wait(lambda: bar.count.text() == "The filter does not fit")
    assert bar.chips[0].text == "team is not South or empty (no longer in the model)"
    assert not table.rows
    assert "team" in table.when_empty
    bar.chips[0].setFocus()
    user.press("Del")
    user.wait(lambda: table.rows)
    user.pick(bar.picker, "Van")
    user.wait(lambda: bar.count.text() == "0 of 0 cases")
    assert [chip.text for chip in bar.chips] == ["started on 2026-03-29"]
    user.click(bar.clear)
    assert (bar.chips, bar.count.text(), bar.height()) == ([], "0 cases", height)


def test_cases_are_scrolled_sorted_searched_exported_and_opened(user, mode, tmp_path):
    view, table, modes = mode.cases, mode.cases.table, user.window.modes
    assert (len(table.rows), table.rows[0].label, table.rows[-1]) == (COUNT, "001", None)
    user.click_row(table, 0)
    user.press("Ctrl+End")
    user.wait(lambda: view.panel.lanes.title.text() == "Order 400" and view.panel.steps.rows)
    assert [row.name for row in view.panel.steps.rows] == [e.data["text"] for e in EVENTS if e.data["id"] == "400"]
    user.press("Up")
    user.wait(lambda: view.panel.lanes.title.text() == "Order 399")
    user.press("Esc", "Home", "Ctrl+F")
    assert view.panel.isHidden()

    user.type("TEAM")
    table.horizontalScrollBar().setValue(0)
    for _ in range(2):
        QTest.mouseClick(table.horizontalHeader().viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
    user.settle()
    expected = of_teams("Team 9", "Team 10")[::-1]
    assert ([row.label for row in table.rows], view.note.text()) == (expected, f"{len(expected)} cases found")

    user.with_file(lambda: user.click(view.export), tmp_path / "teams.csv")
    user.wait(lambda: user.window.status_bar.saved.text() == f"teams.csv is saved, with {len(expected)} cases.")
    assert mode.notice.isHidden()
    rows = csv.DictReader((tmp_path / "teams.csv").read_text("utf-8-sig").splitlines())
    assert [row["key"] for row in rows] == expected

    user.press("Ctrl+3")
    modes.explorer.show_cases(HasValue("team", ("South",)))
    user.settle()
    assert [row.label for row in table.rows] == of_teams("South")[::-1]
    user.press("Ctrl+3")
    closed = next(event.data["id"] for event in EVENTS if event.data["text"] == "Ship")
    modes.explorer.open_case(InstanceRef(0, "Order", (closed,), closed))
    user.wait(lambda: view.panel.isVisible() and view.panel.lanes.title.text() == f"Order {closed}")
    user.click_button("Ask why, in Simulate")
    user.wait(lambda: modes.simulate.lanes.title.text() == f"Order {closed}" and modes.simulate.instances.table.rows)
    instances = modes.simulate.instances.table
    assert instances.model().index(int(closed) - 1, 1).data() == "closed"

    user.click_tab(modes.simulate.results, "Alerts")
    user.click_row(modes.simulate.alerts, 0)
    user.settle()
    user.click_button("Show its timeline", modes.simulate.inspector)
    user.wait(lambda: modes.simulate.lanes.title.text() == f"Order {modes.simulate.alerts.rows[0].data['key']}")


def test_a_tile_lists_its_violations_first_and_a_search_stays_with_its_model(user, tmp_path):
    user.open(shutil.copytree(ROOT / "models/orders", tmp_path / "orders"))
    user.press("Ctrl+6")
    user.click_button("Run")
    played(user)
    user.press("Ctrl+3")
    user.settle()
    user.click(user.window.modes.dashboard.board.cards[0].view)
    cases = user.window.modes.explore.cases
    user.wait(lambda: cases.isVisible() and cases.table.rows)
    assert [row.values["dispatch/verdict"] for row in cases.table.rows[:3]] == ["violated", "violated", "met"]
    user.fill(cases.search, "A-1002")
    user.open(shutil.copytree(ROOT / "models/atm", tmp_path / "atm"))
    assert cases.search.text() == ""
