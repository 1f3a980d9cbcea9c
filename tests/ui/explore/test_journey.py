"""This test counts the gestures from a public log to a promise, the team that breaks it most, and one of its cases."""

import shutil
from datetime import timedelta

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from bamstudio.explore.process_map.hits import Hit
from tests.support.driver import LEFT
from tests.support.logs_in_window import finish, played


class Gestures(QObject):
    """This counts each press of a mouse button or a key. Characters typed in a row count once."""

    def __init__(self):
        super().__init__()
        self.count, self.typed, self._is_typing = 0, "", False

    def eventFilter(self, watched, event):
        # Only the first widget to get a press sees it as spontaneous, not the parents that it is passed on to.
        is_press = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress)
        if is_press and event.spontaneous() and watched.isWidgetType():
            text = event.text() if event.type() == QEvent.Type.KeyPress and event.text().isprintable() else ""
            self.count += not (text and self._is_typing)
            self.typed, self._is_typing = self.typed + text, bool(text)
        return False


def right_click(widget, point):
    QTest.mouseClick(widget, Qt.MouseButton.RightButton, pos=point)
    if not QApplication.activePopupWidget():  # A widget gets the menu's event from its window, which QTest bypasses.
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
        QApplication.sendEvent(widget, event)
    return QApplication.activePopupWidget()


def click_entry(user, picker, wording):
    user.click(picker)
    view = picker.view()
    entry = view.model().index(picker.findText(wording), 0)
    view.scrollTo(entry)
    QTest.qWait(QApplication.doubleClickInterval() + 100)  # Qt ignores a click that comes sooner after the list opens.
    user.click_row(view, entry.row())
    user.wait(lambda: not view.isVisible())


def test_from_incidents_to_a_promise_the_worst_team_and_a_timeline(user, shared, tmp_path, qapp, request):
    log, gestures = shutil.copy(shared / "logs/incidents.csv", tmp_path), Gestures()
    qapp.installEventFilter(gestures)
    request.addfinalizer(lambda: qapp.removeEventFilter(gestures))

    def name_the_log(dialog):
        user.wait(dialog.findChild(QLineEdit, "fileNameEdit").hasFocus)
        user.type(str(log))
        user.press("Return")

    def accept_all(wizard):
        user.wait(wizard.next.isEnabled)
        chosen = [picker.currentText() for picker in wizard.columns.pickers.values()]
        assert chosen[:3] == ["number", "incident_state", "sys_updated_at"]
        finish(user, wizard)

    user.with_dialog(lambda: user.click_button("Start from an event log…"), name_the_log, accept_all)
    played(user)
    user.click_button("Explore")
    mode = user.window.modes.explore
    canvas, causes, cases = mode.map.canvas, mode.causes, mode.cases
    user.wait(lambda: canvas.drawing)
    user.settle()
    resolved = canvas.position_of(Hit(canvas.node_named("Resolved").activity))
    user.choose(right_click(canvas.viewport(), resolved), "Promise this within")
    popup = QApplication.activePopupWidget()
    user.wait(popup.add.isEnabled)
    histogram = popup.limit.histogram
    start, end = (QPoint(int(histogram.x_of(timedelta(days=days))), 50) for days in (21, 7))
    QTest.mousePress(histogram, LEFT, pos=start)
    QTest.mouseMove(histogram, end)
    QTest.mouseRelease(histogram, LEFT, pos=end)
    user.click(popup.add)
    user.wait(popup.test.isEnabled)
    assert popup.share.text() == "67.4% kept (600 of 890 cases)"
    user.click(popup.causes)

    user.wait(lambda: causes.table.rows)
    click_entry(user, causes.field_picker, "by assignment_group")
    user.wait(lambda: {row.factor.field for row in causes.table.rows} == {"assignment_group"})
    worst = causes.table.rows[0]
    assert (worst.factor.value, worst.violated, worst.cases) == ("Group 10", 33, 35)
    user.click_row(causes.table, 0)
    user.wait(lambda: len(cases.table.rows) == worst.cases)
    verdicts = [row.values["Resolved_in_time/verdict"] for row in cases.table.rows]
    assert verdicts == ["violated"] * worst.violated + ["met"] * (worst.cases - worst.violated)
    user.click_row(cases.table, 0)
    user.wait(lambda: cases.panel.lanes.title.text() == f"Case {cases.table.rows[0].label}" and cases.panel.steps.rows)
    assert cases.panel.isVisible()
    assert gestures.typed == str(log)
    assert gestures.count == 18  # The limit for this journey is 20.
