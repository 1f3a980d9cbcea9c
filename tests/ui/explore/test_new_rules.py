"""This test makes rules from the map in the real window, and then tries other limits on the dashboard."""

from datetime import timedelta

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from bamstudio.simulator.snapshot import MOST_ROWS
from tests.support.commands import bamstudio
from tests.support.drafting import TICKETS, draft, open_tickets
from tests.support.driver import LEFT
from tests.support.logs_in_window import tiles

HOUR = timedelta(hours=1)


def type_in(field, text):
    QTest.keySequence(field, "Ctrl+A")
    QTest.keyClicks(field, text)


def test_from_the_map_to_a_promise_its_causes_and_other_limits(user, tmp_path):
    took, imported = open_tickets(user, tmp_path), user.text
    modes = user.window.modes

    def kept(limit):
        return sum(time <= limit for time in took.values())

    popup = draft(user, "“Solved” only after “Assigned”", "Assigned", "Solved")
    assert popup.share.text() == "100% kept (700 of 700 cases)"
    assert popup.counts.text() == "0 violated\nCounted as kept: 20 cases without “Solved”"
    QTest.keyClick(popup.focusWidget(), Qt.Key.Key_Return)
    assert "<bs:requires" in user.text
    QTest.keyClick(popup, Qt.Key.Key_Escape)
    user.activate(user.window)
    user.press("Ctrl+Z")
    assert user.text == imported

    popup = draft(user, "Promise this within", "Solved")
    field, histogram = popup.limit.field, popup.limit.histogram
    QTest.mousePress(histogram, LEFT, pos=QPoint(int(histogram.x_of(24 * HOUR)), 50))
    assert field.text() == "1 d"
    QTest.mouseMove(histogram, QPoint(int(histogram.x_of(3 * HOUR)) + 3, 50))
    assert (field.text(), f"({kept(3 * HOUR)} of {TICKETS} cases)" in popup.share.text()) == ("3 h", True)
    QTest.mouseRelease(histogram, LEFT)
    QTest.keyClick(popup.focusWidget(), Qt.Key.Key_Up)
    assert popup.counts.text() == f"{TICKETS - kept(4 * HOUR)} violated ({680 - kept(4 * HOUR)} late, 20 never came)"
    type_in(field, "soon")
    assert (popup.add.isEnabled(), popup.message.isVisible()) == (False, True)
    type_in(field, "2 working days")
    assert popup.limit.working.isChecked()
    user.click(popup.limit.working)
    assert (field.text(), f"({kept(48 * HOUR)} of " in popup.share.text()) == ("2 d", True)
    type_in(field, "1 day")
    forecast = popup.share.text()
    QTest.keyClick(field, Qt.Key.Key_Return)
    user.wait(popup.test.isEnabled)
    assert (popup.heading.text(), popup.share.text()) == ("Added “Solved in time”, within 1 day", forecast)
    user.click(popup.test)
    user.wait(lambda: tmp_path / "tickets/solved-in-time.scenario.yaml" in user.window.session.snapshot.scenario_files)
    QTest.keyClick(popup.focusWidget(), Qt.Key.Key_Return)
    assert modes.explore.causes.isVisible()

    user.activate(user.window)
    user.press("Ctrl+3")
    before, mode = tiles(user)["Solved in time"], modes.dashboard
    panel, parameter, card = mode.what_if, mode.parameters, mode.board.cards[0]
    assert (panel.isVisible(), parameter.picker.currentText()) == (False, "limit for Solved")
    user.fill(parameter.field, "never")
    user.press("Return")
    assert parameter.error.text() == "'never' is not a duration."
    for limit in ("2 h", "10 min"):
        user.fill(parameter.field, limit)
        user.press("Return")
        user.settle()
    flipped = kept(24 * HOUR) - kept(HOUR / 6)
    assert f"before: {before} ({kept(24 * HOUR)} of " in card.before.text()
    assert panel.edits.text() == "What if: limit for Solved: 1 d → 10 min"
    assert f"{flipped} from met to violated" in panel.summary.text()
    assert len(panel.cases.rows) == MOST_ROWS
    user.press("Shift+Tab", "Shift+Tab")
    assert panel.cases.hasFocus()
    user.press("Ctrl+End")
    user.wait(lambda: len(panel.cases.rows) >= flipped)
    user.click_row(panel.cases, 0)
    user.wait(lambda: modes.explore.cases.panel.lanes.title.text() == f"Case {panel.cases.rows[0].case.label}")
    assert modes.explore.cases.panel.isVisible()

    user.press("Ctrl+3", "Ctrl+S")
    user.wait(panel.isVisible)
    assert bamstudio("test", tmp_path / "tickets").exit_code == 0
    user.click(panel.dismiss)
    user.settle()
    assert (panel.isVisible(), card.before.isVisible()) == (False, False)
    for _ in range(4):
        user.press("Ctrl+Z")
        user.settle()
    assert user.text == imported
