"""In a large model, gestures go on while the edits before them are analysed. None may be lost or go astray."""

import pytest
from PySide6.QtCore import QPoint, QTimer

from bamstudio.ui.kit.background import Background
from tests.benchmarks.large_model import chain
from tests.support.canvas_driver import CanvasDriver
from tests.support.models import context, inbound, key, write_model


class HastyDriver(CanvasDriver):
    """While it is hasty, no background work reports back, so that each gesture comes before the last is analysed."""

    def __init__(self, user):
        super().__init__(user)
        self.is_hasty = False

    def hurry(self, is_hasty=True):
        self.is_hasty = is_hasty
        self.let_work_report(not is_hasty)
        self._done()

    def let_work_report(self, may_report):
        for worker in self.user.window.findChildren(Background):
            for timer in worker.findChildren(QTimer):
                timer.blockSignals(not may_report)

    def near(self, id):
        self.view.centerOn(self.item(id).area.center())
        return self.node(id)

    def _done(self):
        if not self.is_hasty:
            super()._done()


@pytest.fixture
def hasty(user, tmp_path):
    members = [member for number in range(40) for member in chain(number)]
    user.open(
        write_model(tmp_path, context("Case", inbound("open", creates=True), key("open/extendedData/id"), *members))
    )
    driver = HastyDriver(user)
    driver.press("Alt+3")
    assert driver.view.is_large
    driver.view.hold_still()
    driver.view.resetTransform()
    driver.hurry()
    return driver


def test_gestures_act_on_what_they_point_at_after_a_deletion_has_shifted_it(user, hasty):
    text, before = user.text, hasty.shown
    for doomed in ("watch_0", "watch_1"):
        hasty.click(hasty.near(doomed))
        hasty.press("Del")
    hasty.click(hasty.near("watch_2"))
    hasty.press("F2")
    hasty.type("clock")
    hasty.press("Return", "A")
    hasty.search("kpi average")
    hasty.drag_by(hasty.near("watch_3"), 30, 0)
    moved = hasty.item("watch_3").area
    assert (user.text, hasty.item("watch_0").is_hidden, hasty.selected) == (text, True, {"watch_3"})
    hasty.hurry(False)
    assert (before - hasty.shown, hasty.shown - before) == ({"watch_0", "watch_1"}, {"average_clock"})
    assert (hasty.item("watch_2").element.name, ("watch_2", "average_clock") in hasty.links) == ("clock", True)
    assert (hasty.item("watch_3").area.left(), user.session.element.id) == (moved.left(), "watch_3")
    hasty.hurry()
    hasty.press(*["Ctrl+Z"] * 5)
    hasty.hurry(False)
    assert (user.text, hasty.selected) == (text, {"watch_0"})


def test_typing_that_follows_an_addition_reaches_its_blank(user, hasty):
    hasty.near("in_0")
    hasty.click(hasty.handle("in_0"))
    hasty.search("heartbeat")
    hasty.type("30 min")
    hasty.press("Return")
    hasty.hurry(False)
    assert ("PT30M" in user.text, user.session.snapshot.can_run) == (True, True)


def test_saving_and_undoing_come_after_the_edits_that_wait(user, hasty):
    text = user.text
    hasty.click(hasty.near("watch_0"))
    hasty.press("Del", "Ctrl+Z")
    assert (user.text, user.session.model.folder.history.redo_label) == (text, "Delete watch_0")
    hasty.click(hasty.near("watch_1"))
    hasty.press("Del", "Ctrl+S")
    assert 'id="watch_1"' not in user.session.model.path.read_text()


def test_a_drag_outlasts_the_picture_that_arrives_meanwhile(user, hasty):
    hasty.click(hasty.near("watch_0"))
    hasty.press("Del")
    start, left = hasty.near("watch_1"), hasty.item("watch_1").area.left()
    hasty.hold(start, end := start + QPoint(40, 0))
    hasty.let_work_report(True)
    user.wait(lambda: 'id="watch_0"' not in user.text and not user.session.model.is_stale)
    hasty.release(end)
    hasty.hurry(False)
    assert ("watch_0" in hasty.shown, hasty.item("watch_1").area.left()) == (False, left + 40)
