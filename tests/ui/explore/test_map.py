"""The Map tab is worked with the mouse and with the keyboard."""

import shutil

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from bamstudio.explore.filters import PassesThrough
from bamstudio.explore.process_map.hits import Hit
from bamstudio.ui.explore.new_rule_popup import NewRulePopup
from tests.support.commands import bamstudio
from tests.support.driver import LEFT
from tests.support.folders import ROOT
from tests.support.logs_in_window import played
from tests.support.step_logs import rows_of, step_model, write_log

RARE = "<b>rare"


class MapDriver:
    def __init__(self, user):
        self.user, self.view = user, user.window.modes.explore.map
        self.canvas, self.explorer = self.view.canvas, user.window.modes.explorer

    def drawn(self):
        """Wait for the map under the present filter and sliders, and return the names of its activities."""
        self.user.wait(lambda: self.canvas.drawing and self.canvas.drawing.map == self.explorer.answer(self.view.query))
        return sorted(node.activity.name for node in self.canvas.drawing.nodes)

    def node(self, name, is_badge=False):
        return self.canvas.position_of(Hit(self.canvas.node_named(name).activity, is_badge))

    def edge(self, *ends):
        return self.canvas.position_of(Hit(next(edge for edge in self.canvas.drawing.edges if edge[:2] == ends)))

    def click(self, position, modifier=Qt.NoModifier):
        QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, position)

    def menu(self, position):
        viewport = self.canvas.viewport()
        QApplication.sendEvent(
            viewport, QContextMenuEvent(QContextMenuEvent.Mouse, position, viewport.mapToGlobal(position))
        )
        return QApplication.activePopupWidget()

    def take_filter(self):
        """Return how many cases the filter leaves, and clear it."""
        self.drawn()
        count = self.canvas.drawing.map.totals.cases
        self.user.click_button("Clear", self.user.window.modes.explore)
        self.drawn()
        return count


@pytest.fixture
def the_map(user, tmp_path):
    rows = rows_of("ABC", "ABC", "ABBC", "AC", ["A", RARE, "C"], "AB")[:-1]
    write_log(tmp_path / "log.jsonl", rows)
    (tmp_path / "logs.yaml").write_text("version: 1\nlogs: [log.jsonl]\n")
    user.open(step_model(tmp_path))
    played(user)
    user.press("Ctrl+6")
    driver = MapDriver(user)
    assert driver.drawn() == [RARE, "A", "B", "C"]
    return driver


def test_clicks_filter_and_menus_lead_to_rules(user, the_map):
    position = the_map.node(RARE)
    QApplication.sendEvent(the_map.canvas.viewport(), QHelpEvent(QEvent.Type.ToolTip, position, position))
    assert "&lt;b&gt;rare\n1 time, in 1 of 6 cases" in QToolTip.text()
    QToolTip.hideText()

    the_map.click(the_map.node("B"))
    assert the_map.drawn() == ["A", "B", "C"]
    assert the_map.take_filter() == 4
    the_map.click(the_map.edge("B", "C"))
    assert the_map.take_filter() == 3
    the_map.click(the_map.node("B", is_badge=True))
    assert the_map.drawn() == ["A", "B"]
    assert the_map.take_filter() == 1
    user.choose(the_map.menu(the_map.edge("C", None)), "Only the 1 case without this")
    assert the_map.take_filter() == 1

    the_map.click(the_map.node("A"), Qt.ControlModifier)
    the_map.click(the_map.node("C"))
    assert not the_map.explorer.filter.conditions
    for name, heading in (("C", "A → C"), ("B", "Start → B")):
        menu = the_map.menu(the_map.node(name))
        assert menu.actions()[0].text() == heading
        user.choose(menu, "Promise this within")
        popup = QApplication.activePopupWidget()
        assert isinstance(popup, NewRulePopup)
        assert name in popup.heading.text()
        popup.close()


def test_sliders_keys_and_pictures(user, the_map, tmp_path):
    view, canvas = the_map.view, the_map.canvas
    view.activities.slider.setFocus()
    user.press("Left")
    assert the_map.drawn() == ["A", "B", "C"]
    assert view.activities.caption.text() == "3 of 4 (94% of events)"
    assert [edge[:2] for edge in canvas.drawing.edges if edge.is_indirect] == [("A", "C")]
    view.paths.slider.setFocus()
    user.press("Home")
    assert view.paths.caption.text() == "2 of 6 (63% of steps)"
    view.measure.setFocus()
    user.press("Down")

    canvas.setFocus()
    user.press(*["+"] * 6)
    corner = canvas.visible_area.left()
    QTest.mousePress(canvas.viewport(), LEFT, pos=QPoint(300, 5))
    QTest.mouseMove(canvas.viewport(), QPoint(200, 5))
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=QPoint(200, 5))
    assert canvas.visible_area.left() == pytest.approx(corner + 100 / canvas.zoom, abs=1)
    user.press("0")
    assert canvas.zoom == pytest.approx(1)
    user.press("Right", "Space", "Right", "Space")
    assert canvas.selected == ["A", "B"]
    user.press("E", "Return")
    assert the_map.explorer.filter.conditions == (PassesThrough("A", "B"),)
    the_map.drawn()

    for name in ("map.svg", "map.png"):
        user.with_file(lambda: user.click_button("Save as a picture", view), tmp_path / name)
    assert ">1 min*<" in (tmp_path / "map.svg").read_text()
    assert "Filter: passes through A → B" in (tmp_path / "map.svg").read_text()
    saved = QImage(str(tmp_path / "map.png"))
    assert bamstudio("explore", tmp_path, "-o", tmp_path / "map.png").exit_code == 0
    assert 0 < saved.width() != QImage(str(tmp_path / "map.png")).width()


def test_run_plays_a_whole_sample_at_once_and_a_rewound_count_says_so(user, tmp_path):
    user.open(shutil.copytree(ROOT / "models/service-desk", tmp_path / "desk"))
    user.press("Ctrl+6")
    count, simulation = user.window.modes.explore.filter_bar.count, user.window.simulation
    user.click_button("Run")
    whole = sum(played(user).case_counts.values())
    user.wait(lambda: count.text() == f"{whole} cases")
    simulation.seek(simulation.snapshot.moment_count // 2)
    user.wait(lambda: count.text().endswith(" cases so far"))
    user.click_button("Run")
    user.wait(lambda: count.text() == f"{whole} cases")
