"""This benchmark times the canvas's gestures on a model of 2,000 named elements. Run it under xvfb-run.

A gesture's time runs from when its last event is due until the canvas has been painted after it. So it includes any
wait for the window to finish the work of earlier gestures. For a gesture of several steps, the slowest counts.
"""

import time
from collections import defaultdict
from itertools import count
from statistics import median

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, in_the_application
from tests.benchmarks.large_model import write_large_model
from tests.benchmarks.measuring import report
from tests.support.canvas_driver import CanvasDriver
from tests.support.driver import LEFT, Driver

ROUNDS = 6
QUICK_SECONDS = 0.15


class Watcher(QObject):
    """This event filter notes when the canvas has first been painted after a button was released or a key pressed."""

    def __init__(self, view):
        super().__init__(view)
        self._view, self._is_waiting, self.painted_at = view, False, None
        view.window().windowHandle().installEventFilter(self)
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() in (QEvent.Type.MouseButtonRelease, QEvent.Type.KeyPress):
            self._is_waiting, self.painted_at = True, None
        elif event.type() == QEvent.Type.Paint and self._is_waiting:
            self._is_waiting = False
            self._view.viewportEvent(event)
            self.painted_at = time.perf_counter()
            return True
        return False


class Hands(CanvasDriver):
    """This driver does not wait for the analysis. It notes how long each click, drag or key takes to show."""

    def __init__(self, user):
        super().__init__(user)
        self._watcher = Watcher(self.view)
        self.pause, self.seconds, self._due = 0, [], 0

    def click(self, point):
        QTest.mouseMove(self._window, point)
        self._await_turn()
        QTest.mouseClick(self._window, LEFT, pos=point)
        self._done()

    def release(self, *arguments):
        self._await_turn()
        super().release(*arguments)

    def press(self, sequence):
        self._await_turn()
        super().press(sequence)

    def type(self, text):
        self.user.type(text)

    def look_at(self, id):
        """Scroll to a node, and return its place in the window."""
        self.view.hold_still()
        self.view.centerOn(self.item(id).area.center())
        QApplication.processEvents()
        return self.node(id)

    def until_drawn(self):
        """Return the seconds from the last gesture until the analysed model has been painted."""
        while self.view.is_behind or not self.view.is_selection_drawn:
            idle(0.002)
        self.view.viewport().repaint()
        return time.perf_counter() - self._due

    def _await_turn(self):
        self._due = time.perf_counter() + self.pause
        idle(self.pause)

    def _done(self):
        self.view.viewport().repaint()
        self.seconds.append((self._watcher.painted_at or time.perf_counter()) - self._due)
        self._watcher.painted_at = None


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop, loop.quit)
    loop.exec()


def select(hands, name):
    hands.click(hands.look_at(f"count_{name}"))


def append(hands, name):
    hands.look_at(f"in_{name}")
    hands.click(hands.handle(f"in_{name}"))
    hands.search("counter")


def add_at_a_place(hands, name):
    hands.look_at(f"in_{name}")
    hands.drag(hands.tool("Stopwatch"), hands.node(f"in_{name}") - QPoint(160, 0))


def link_by_name(hands, name):
    hands.click(hands.look_at(f"high_{name}"))
    hands.press("L")
    hands.search("opened")
    if QApplication.activePopupWidget():
        hands.press("Return")


def link(hands, name):
    hands.drag(hands.look_at(f"high_{name}"), hands.node(f"watch_{name}"))
    hands.press("Return")


def change_a_link(hands, name):
    hands.look_at(f"count_{name}")
    hands.click(hands.at(hands.edge(f"in_{name}", f"count_{name}").label_area.center()))
    hands.press("Return")


def delete_a_link(hands, name):
    hands.look_at(f"count_{name}")
    hands.click(hands.on_edge(f"in_{name}", f"count_{name}", 0.9))
    hands.press("Del")


def move(hands, name):
    hands.drag_by(hands.look_at(f"count_{name}"), 40, 0)
    hands.press("Ctrl+Right")


def rename(hands, name):
    hands.click(hands.look_at(f"watch_{name}"))
    hands.press("F2")
    hands.type(f"clock {name}")
    hands.press("Return")


def duplicate(hands, name):
    select(hands, name)
    hands.press("Ctrl+D")


def paste(hands, name):
    select(hands, name)
    hands.press("Ctrl+C")
    hands.press("Ctrl+V")


def delete(hands, name):
    select(hands, name)
    hands.press("Del")


def group(hands, name):
    select(hands, name)
    hands.press("G")


def undo(hands, _name):
    hands.press("Ctrl+Z")


def tidy_up(hands, _name):
    hands.press("T")


GESTURES = (select, append, add_at_a_place, link, link_by_name, change_a_link, delete_a_link, move, rename)
GESTURES += (duplicate, paste, delete, group)


def in_milliseconds(seconds):
    return f"{median(seconds) * 1000:.0f} ms, at worst {max(seconds) * 1000:.0f}"


def measure(folder):
    model, window = write_large_model(folder), MainWindow()
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    user = Driver(Waiting(), window)
    user.open(model)
    user.press("Alt+3")
    hands = Hands(user)
    user.wait(lambda: hands.view.drawn)
    hands.view.resetTransform()
    names = ("{}_{}".format(*divmod(number, 12)) for number in count())
    for gesture in (*GESTURES, undo, tidy_up):
        shown, drawn = [], []
        for _ in range(ROUNDS):
            hands.seconds = []
            gesture(hands, next(names))
            shown.append(max(hands.seconds))
            drawn.append(hands.until_drawn())
            idle(0.3)
        name = gesture.__name__.replace("_", " ").capitalize()
        if gesture in GESTURES:
            report(name, in_milliseconds(shown), "100")
            report("  until the analysed model is drawn", in_milliseconds(drawn))
        else:  # Nothing of the result can be shown in advance.
            report(name, in_milliseconds(drawn), "100")
    hands.pause, quick, drawn = QUICK_SECONDS, defaultdict(list), []
    for _ in range(ROUNDS):
        for gesture in GESTURES:
            hands.seconds = quick[gesture]
            gesture(hands, next(names))
        drawn.append(hands.until_drawn())
    every = sorted(seconds for own in quick.values() for seconds in own)
    report(f"All of these, {QUICK_SECONDS * 1000:.0f} ms apart", in_milliseconds(every), "100")
    report("  the share that takes longer than 100 ms", f"{sum(seconds > 0.1 for seconds in every)} of {len(every)}")
    report("  from the last until the analysed model is drawn", in_milliseconds(drawn))
    assert not window.banner.isVisible(), window.banner.text
    window.session.workspace.models.clear()
    window.close()


if __name__ == "__main__":
    in_the_application(measure)
