"""These tests go from the Variants and the Causes tab to the cases behind their rows, in the real window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QFontMetrics
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.ui.explore.variants_sequence import SequenceDrawing
from tests.support.logs_in_window import played
from tests.support.planted_causes import imported_tickets


@pytest.fixture
def mode(user, tmp_path):
    user.open(imported_tickets(tmp_path))
    user.press("Ctrl+6")
    played(user)
    return user.window.modes.explore


def cells(table, row):
    return [table.model().index(row, column).data() for column in range(table.model().columnCount())]


def choose_for_first_row(user, view, entry):
    view.table.setFocus()
    user.press("Ctrl+Home")
    viewport, place = view.table.viewport(), QPoint(20, 10)
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, viewport.mapToGlobal(place))
    )
    user.choose(view.menu, entry)
    user.wait(user.window.isActiveWindow)


def wait_for_cases(user, mode, count):
    user.wait(lambda: mode.cases.isVisible() and len(mode.cases.table.rows) == count)


def test_variants_are_scrolled_sorted_left_out_and_lead_to_their_cases(user, mode):
    view, table = mode.variants, mode.variants.table
    user.click_tab(mode.tabs, "Variants")
    user.wait(lambda: table.rows)
    commonest, listed = table.rows[0], len(table.rows)
    assert cells(table, 0)[-1] == "Opened → Resolved → Closed"
    table.setFocus()
    user.press("Ctrl+End")
    user.wait(lambda: len(table.rows) > listed)
    choose_for_first_row(user, view, "Leave Out These Cases")
    user.wait(lambda: table.rows[0].activities != commonest.activities)
    assert f"in {406 - commonest.cases} cases" in view.summary.text()
    header = table.horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionPosition(4) + 30, 8))
    user.wait(lambda: len(table.rows[0].activities) > 10)
    assert table.rowHeight(0) > 1.5 * table.verticalHeader().defaultSectionSize()
    longest = table.rows[0]
    user.click_row(table, 0, 5)
    wait_for_cases(user, mode, longest.cases)


def test_a_cause_leads_to_exactly_its_cases_and_a_new_rule_becomes_the_chosen_one(user, mode):
    view, table = mode.causes, mode.causes.table
    user.click_tab(mode.tabs, "Causes")
    user.wait(lambda: table.rows)
    assert cells(table, 0)[:2] == ["team was North", "31 of 33"]
    user.click_row(table, 0)
    wait_for_cases(user, mode, 33)
    user.click_tab(mode.tabs, "Causes")
    user.wait(lambda: view.summary.text().startswith("31 of 33 cases"))
    assert not table.rows
    assert table.when_empty.startswith("Nothing goes with it")
    user.click_button("Clear", mode.filter_bar)
    user.pick(view.picker, "slow cases")
    user.wait(lambda: "counts as slow" in view.summary.text() and table.rows)
    slow = table.rows[0].violated
    choose_for_first_row(user, view, "Show Only the Slow Ones")
    wait_for_cases(user, mode, slow)
    user.click_button("Clear", mode.filter_bar)
    model = user.window.session.model.path
    never = """<bs:forbids id="never"><bs:on ref="step" if="step/extendedData/activity = 'Escalated'"/></bs:forbids>"""
    model.write_text(model.read_text("utf-8").replace("<bs:promise", f"{never}<bs:promise"), "utf-8")
    user.click_tab(mode.tabs, "Causes")
    user.wait(lambda: view.picker.currentData() == "never" and "violated it" in view.summary.text())


@pytest.mark.parametrize("width", [40, 300, 900])
def test_a_long_sequence_is_folded_without_losing_count_of_a_step(qapp, width):
    drawing = SequenceDrawing(QFontMetrics(qapp.font()))
    sequence = ("Check", "Mend", "Test") * 4 + tuple(f"Step {number}" for number in range(60)) + ("Close",) * 2
    drawing.take_activities(sorted(set(sequence)))
    lines = drawing.lines(sequence, width)
    boxes = [box for line in lines for box in line]
    assert len(lines) <= 3
    assert sum(box.steps for box in boxes) == len(sequence)
    assert [box.text for box in boxes[-2:]] == [f"{boxes[-2].steps} more", "Close"]
    assert sum("(" in box.opening for box in boxes) == sum(")" in box.closing for box in boxes)
