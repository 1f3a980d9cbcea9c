"""This benchmark times the canvas's frames on a model of 2,000 named elements. Run it on a screen, or under xvfb-run.

Each figure is the CPU time from a mouse event to the end of the painting that it causes.
"""

from functools import partial
from statistics import median, quantiles

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.ui.flow.picture import Picture
from bamstudio.ui.flow.scene_items import SceneItems
from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, in_the_application
from tests.benchmarks.large_model import write_large_model
from tests.benchmarks.measuring import report, seconds_for
from tests.support.driver import Driver

ZOOMS = {"at full size": 1, "with small captions": 0.65, "with names only": 0.35, "far out": 0.1, "all in sight": None}
FRAMES = 60


def frames(name, view, button, start):
    """Move the pointer to and fro from a point of the view, with a button held, and report the time for each frame."""
    window = view.window().windowHandle()
    start = view.viewport().mapTo(view.window(), start)

    def move(step):
        QTest.mouseMove(window, start + QPoint(5, 3) * (FRAMES // 2 - abs(FRAMES // 2 - step)))
        QApplication.processEvents()
        QApplication.processEvents()

    move(0)
    if button:
        QTest.mousePress(window, button, pos=start)
    times = [seconds_for(partial(move, step)) * 1000 for step in range(1, FRAMES)]
    if button:
        QTest.keyClick(window, Qt.Key.Key_Escape)
        QTest.mouseRelease(window, button, pos=start)
    report(name, f"{median(times):.0f} ms, 95% within {quantiles(times, n=20)[-1]:.0f}", "33")


def pictures(view):
    """Time the first picture, and the next one, which is what an edit costs beyond its analysis."""
    project, font, scene, made = view.snapshot.project, QApplication.font(), view.flow_scene, []
    for name, earlier in {"The first picture": None, "A picture after an edit": scene.picture}.items():
        make = partial(Picture, project, None, font, earlier=earlier)
        times = [seconds_for(lambda make=make: made.append(SceneItems(make(), set()))) for _ in range(3)]
        report(f"{name}, in the background", f"{median(times) * 1000:.0f} ms")
    times = [seconds_for(partial(scene.show_items, items, animate=True)) for items in made[3:]]
    report("  showing it, on the window's thread", f"{median(times) * 1000:.0f} ms")


def measure(folder):
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    user = Driver(Waiting(), window)
    user.open(write_large_model(folder))
    user.press("Alt+3")
    view = user.mode.flow.view
    user.wait(lambda: view.drawn)
    for name, zoom in ZOOMS.items():
        node = next(node for element, node in view.drawn.nodes.items() if element.id == "mean_10_3")
        view.fit_all()
        if zoom:
            view.hold_still()
            view.scale(zoom / view.zoom, zoom / view.zoom)
            view.centerOn(node.area.center())
        for action, button in {
            "Hovering": None,
            "Panning": Qt.MouseButton.MiddleButton,
            "Dragging a node": Qt.MouseButton.LeftButton,
        }.items():
            frames(f"{action}, {name}", view, button, view.mapFromScene(node.area.center()))
        if zoom == 1:
            user.press("Ctrl+A")
            frames("Dragging all nodes", view, Qt.MouseButton.LeftButton, view.mapFromScene(node.area.center()))
            user.press("Escape")
    pictures(view)
    window.session.workspace.models.clear()
    window.close()


if __name__ == "__main__":
    in_the_application(measure)
