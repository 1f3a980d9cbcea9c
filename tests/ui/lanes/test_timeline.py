"""The timeline of one instance is used with real clicks and keys."""

import json
import shutil
from datetime import timedelta

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from bamstudio.simulator.lanes.data import Style
from bamstudio.ui.lanes import styles
from tests.support import rule_forms
from tests.support.folders import ROOT
from tests.support.logs_in_window import played
from tests.support.models import inbound, metric, thing, write_model
from tests.support.tickets import play_tickets

LEFT = Qt.MouseButton.LeftButton


class Timeline:
    def __init__(self, user):
        self.user, self.mode, self.simulation = user, user.window.modes.simulate, user.window.simulation
        self.panel, self.view = self.mode.lanes, self.mode.lanes.view
        self.settle()

    def settle(self):
        self.user.settle()
        self.user.wait(lambda: self.view.timeline and self.view.timeline.viewport == self.view.wanted)
        self.user.settle()

    def position(self, name):
        return [lane.name for lane in self.view.lanes].index(name)

    def marks(self, name, *wanted):
        return [mark for mark in self.view.lanes[self.position(name)].marks if not wanted or mark.style in wanted]

    def point(self, name, mark=None):
        """Return the middle of a mark, or of the lane's name."""
        self.view.scroll_to_lane(position := self.position(name))
        area = self.view.area_of(position, mark) if mark else self.view.row_of(position)
        return QPoint(round(area.center().x()) if mark else 40, round(area.center().y()))

    def click(self, point, twice=False):
        QTest.mouseClick(self.view.viewport(), LEFT, pos=point)
        self.settle()
        if twice:
            QTest.mouseDClick(self.view.viewport(), LEFT, pos=point)
            self.user.settle()

    def press(self, *keys):
        for key in keys:
            self.user.press(key)
            self.settle()

    def tooltip(self, point):
        viewport = self.view.viewport()
        QApplication.sendEvent(viewport, QHelpEvent(QHelpEvent.Type.ToolTip, point, viewport.mapToGlobal(point)))
        text = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
        QToolTip.hideText()
        return text

    @property
    def clock(self):
        return f"{self.simulation.snapshot.clock:%H:%M}"

    @property
    def answer(self):
        return [line.text for line in self.mode.inspector.answer.remarks]


@pytest.fixture
def late(user, tmp_path):
    """Return the timeline of the ticket that was resolved late, with the explanation open beside it."""
    mode = play_tickets(user, tmp_path)
    user.click_row(mode.instances.table, 0)
    return Timeline(user)


def play(user, model, events):
    lines = (json.dumps({"type": type, "time": time, "data": data}) for type, time, data in events)
    model.with_name("sample.jsonl").write_text("\n".join(lines))
    user.open(model)
    return play_sample(user)


def play_sample(user):
    user.press("Ctrl+2", "F5")
    user.window.simulation.set_speed(None)
    played(user)
    return Timeline(user)


def test_a_click_rewinds_and_explains_and_the_whole_life_stays(user, late):
    whole, [violation] = late.view.lanes, late.marks("resolution", Style.VIOLATED)
    assert late.panel.summary.text() == "Violated: resolution. Its events span 3 h 25 min."
    late.click(late.point("resolution", violation))
    assert late.clock == "11:50"
    assert late.answer[0] == "resolution is violated for T-101"
    late.click(late.point("status", late.marks("status")[1]))
    assert (late.clock, late.answer[0]) == ("09:40", "status: 'Opened' → 'Waiting'")
    assert late.view.present.is_rewound
    assert late.view.lanes == whole
    late.click(late.point("step", late.marks("step")[-2]))
    assert late.clock == "10:50"
    assert "status: Escalated" in late.mode.inspector.steps.remarks[0].detail
    late.click(late.point("Alerts of rules", late.marks("Alerts of rules", Style.WARNED)[0]))
    assert any("at risk" in line for line in late.answer)
    user.click(late.panel.to_end)
    late.settle()
    assert (late.clock, late.panel.to_end.isEnabled()) == ("12:25", False)


def test_a_click_on_the_axis_goes_to_what_last_happened_before_that_time(late):
    [pause] = late.marks("resolution", Style.PAUSED)
    late.click(QPoint(late.point("resolution", pause).x(), 5))
    assert late.clock == "09:40"


def test_a_limit_that_is_still_ahead_is_explained_at_the_end_of_the_run(user, late):
    user.click_row(late.mode.instances.table, 2)
    late.settle()
    late.click(late.point("step", late.marks("step")[0]))
    late.click(late.point("resolution: limit"))
    late.press("End", "Return")
    assert late.view.current_mark.text == "due Mon 02 Mar 20:00"
    assert late.view.area_of(late.view.current_lane, late.view.current_mark).isValid()
    assert (late.clock, late.answer[0]) == ("12:25", "resolution is pending for T-103")


def test_the_timeline_stays_when_the_run_is_rewound_to_before_its_instance(user, late):
    user.click_row(late.mode.instances.table, 2)
    late.mode.timeline.slider.setFocus()
    late.press("Home")
    assert not late.mode.instances.table.rows
    assert late.panel.title.text() == "Ticket T-103"
    late.click(late.point("step", late.marks("step")[0]))
    assert late.clock == "12:00"


def test_the_keyboard_walks_zooms_explains_and_leads_to_the_element(user, late):
    late.view.setFocus()
    late.press("Right", "Right")
    assert late.panel.current.text() == "resolution: paused (2026-03-02 09:40:00 to 2026-03-02 10:30:00)"
    fitted = late.view.scale
    late.press("+", "+")
    assert late.view.scale.length == pytest.approx(fitted.length / 4, abs=timedelta(seconds=1))
    zoomed = late.view.scale.period
    late.press("Shift+Right")
    assert late.view.scale.period.start > zoomed.start
    late.press(*["Right"] * 8, "Return")
    assert (late.view.current_mark.text, late.clock) == ("35 min late", "12:25")
    late.press("Home", "Return", "-", "0")
    assert (late.clock, late.view.scale) == ("09:00", fitted)
    late.press("PgDown")
    assert late.view.lanes[late.view.current_lane].name == "priority"
    late.press("Up")
    user.press("Ctrl+Return")
    assert user.window.modes.current is user.window.modes.model
    assert user.session.element.name == "status"


def test_the_wheel_zooms_at_the_pointer_and_a_drag_pans_without_rewinding(late):
    view, point = late.view, QPointF(late.point("step", late.marks("step")[2]))
    fitted = view.scale
    wheel = QWheelEvent(
        point, point, QPoint(), QPoint(0, 480), Qt.NoButton, Qt.ControlModifier, Qt.NoScrollPhase, False
    )
    QApplication.sendEvent(view.viewport(), wheel)
    late.settle()
    zoomed = view.scale
    assert zoomed.length < fitted.length / 3
    assert zoomed.x(fitted.time(point.x())) == pytest.approx(point.x())
    QTest.mousePress(view.viewport(), LEFT, pos=point.toPoint())
    QTest.mouseMove(view.viewport(), point.toPoint() + QPoint(50, 0))
    QTest.mouseRelease(view.viewport(), LEFT, pos=point.toPoint() + QPoint(50, 0))
    late.settle()
    assert view.scale.x(zoomed.time(point.x())) == pytest.approx(point.x() + 50)
    assert late.clock == "12:25"
    late.user.click_button("Fit the whole life (0)")
    assert view.scale == fitted


def test_a_burst_in_a_long_case_comes_apart_and_its_text_stays_text(user, tmp_path):
    model = write_model(tmp_path, thing(inbound("step"), metric("text", "string", "step/extendedData/text")))
    times = ["01-10T10:00:00", "01-10T10:00:05", "01-10T10:00:05", "01-10T10:00:09", "02-20T08:00:00"]
    steps = [("Step", f"2026-{time}Z", {"id": "<b>a", "text": f"<i>&{n}"}) for n, time in enumerate(times)]
    timeline = play(user, model, [("Open", "2026-01-01T00:00:00Z", {"id": "<b>a"}), *steps])
    burst, last = timeline.marks("step")
    assert timeline.tooltip(timeline.point("step", burst)).startswith("step: 4 events")
    assert timeline.tooltip(timeline.point("step", last)).endswith("id: <b>a\ntext: <i>&4")
    assert "close marks are merged" in timeline.panel.notes.text()
    timeline.click(timeline.point("step", burst), twice=True)
    timeline.settle()
    assert [mark.merged for mark in timeline.marks("step")] == [1, 2, 1, 1]
    timeline.press("Right", "Space")
    user.wait(timeline.view.menu.isVisible)
    assert timeline.view.menu.actions()[0].text().endswith("<i>&&1")
    user.choose(timeline.view.menu, "id: <b>a text: <i>1")
    timeline.settle()
    assert timeline.simulation.snapshot.focus.values["text"] == "<i>&1"


def test_the_context_menu_copies_a_mark_and_opens_the_form(user, late):
    point, viewport = late.point("resolution", late.marks("resolution", Style.CLEARED)[0]), late.view.viewport()
    for action in ("Copy", "Open Its Form"):
        QApplication.sendEvent(
            viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
        )
        user.wait(late.view.menu.isVisible)
        user.choose(late.view.menu, action)
    assert QApplication.clipboard().text().endswith("Round 1\nCounted: 2 h 35 min\nLimit: 2 h")
    assert user.session.element.name == "resolution"


def test_a_child_s_lane_leads_to_its_timeline_and_back(user, tmp_path):
    user.open(shutil.copytree(ROOT / "models/orders", tmp_path / "orders"))
    timeline = play_sample(user)
    user.click_row(timeline.mode.instances.table, 0)
    timeline.settle()
    parent, lane = timeline.view.timeline.instance, next(lane for lane in timeline.view.lanes if lane.child)
    timeline.click(timeline.point(lane.name), twice=True)
    timeline.settle()
    assert timeline.view.timeline.instance == lane.child
    user.click_button("Show the parent's timeline")
    timeline.settle()
    assert timeline.view.timeline.instance == parent


def test_the_timeline_can_take_the_room_of_the_panes_around_it(user, late):
    size, explanation = late.view.size(), late.mode.inspector.width()
    user.click(late.panel.enlarge)
    late.settle()
    assert late.view.width() > size.width() + 200
    assert late.view.height() > size.height() + 100
    assert late.mode.inspector.width() == pytest.approx(explanation, abs=2)
    user.click_tab(late.mode.results, "Alerts")
    assert late.mode.instances.isVisible()
    assert late.mode.events.isVisible()
    user.settle()
    assert late.simulation.snapshot.lanes is None


def test_the_model_mode_leads_to_the_timeline_of_its_instance(user, late):
    user.click_row(late.mode.instances.table, 1)
    user.click_tab(late.mode.results, "Alerts")
    user.press("Ctrl+1")
    user.settle()
    user.click_button("Show the timeline of this instance")
    late.settle()
    assert late.view.hasFocus()
    assert late.panel.title.text() == "Ticket T-102"
    user.press("F1")
    assert user.window.help.pane.topic == "timeline.md"


def test_an_edit_redraws_the_same_instance_and_a_reset_empties_the_timeline(user, late):
    user.press("Ctrl+1")
    user.go_to("resolution")
    rule_forms.write(user, "Limit for Urgent", "3 h")
    user.press("Ctrl+2")
    user.settle()
    user.click_tab(late.mode.results, "Timeline")
    user.wait(lambda: late.panel.summary.text().startswith("Met: resolution."))
    assert late.panel.title.text() == "Ticket T-101"
    user.press("Shift+F5")
    user.wait(lambda: late.view.timeline is None)


def test_no_two_styles_differ_by_colour_alone():
    assert len({icon.glyph for icon in styles.POINTS.values()}) == sum(not style.is_bar for style in Style)
    assert len({look[2:] for look in styles.BARS.values()}) == len(styles.BARS)
