"""This benchmark times the editor on a model of 2,000 named elements. Run it on a screen, or under xvfb-run."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio import garbage_collection
from bamstudio.ui.window import MainWindow
from tests.benchmarks.large_model import write_large_model
from tests.benchmarks.measuring import report, seconds_for
from tests.support.driver import Driver

UNTIL_SHOWN = """
import os, sys
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from bamstudio.cli.main import main

def shown():
    QTest.qWaitForWindowExposed(next(widget for widget in QApplication.topLevelWidgets() if widget.isVisible()))
    QApplication.processEvents()
    os._exit(0)

QApplication.exec = staticmethod(shown)
main()
"""


class Waiting:
    """This stands in for pytest-qt's `qtbot`, which the driver needs only for waiting."""

    def waitUntil(self, condition, timeout):
        while not condition():
            time.sleep(0.002)
            QApplication.processEvents()


def elapsed(work):
    """Return the seconds that the work takes, with the painting that it causes."""
    return seconds_for(lambda: (work(), QApplication.processEvents(), QApplication.processEvents()), time.perf_counter)


def typing(user, name):
    """Time typing at one key every 150 ms, so that some arrive while the last is being analysed."""
    keys, follows = [], []
    for _ in range(8):
        for character in "abcd":
            keys.append(elapsed(lambda character=character: user.type(character)))
            start = time.perf_counter()
            while time.perf_counter() - start < 0.15:
                keys[-1] = max(keys[-1], elapsed(lambda: time.sleep(0.002)) - 0.002)
        follows.append(keys[-1] + time.perf_counter() - start + elapsed(user.settle))
    report(f"A keystroke in {name}", f"{median(keys) * 1000:.0f} ms, at worst {max(keys) * 1000:.0f}", "50")
    report("  until its problems show", f"{median(follows) * 1000:.0f} ms, at worst {max(follows) * 1000:.0f}", "500")


def drawing(user):
    start = time.perf_counter()
    stalls = [seconds_for(lambda: user.press("Alt+3"), time.perf_counter)]
    view = user.mode.flow.view
    while not view.drawn:
        stalls.append(seconds_for(lambda: (time.sleep(0.002), QApplication.processEvents()), time.perf_counter))
    figure = f"{time.perf_counter() - start:.2f} s, stalled {max(stalls) * 1000:.0f} ms"
    report(f"Laying out and showing {len(view.drawn.nodes):,} nodes", figure, "1.5")


def measure(folder):
    starts = [
        seconds_for(lambda: subprocess.run([sys.executable, "-c", UNTIL_SHOWN], check=True), time.perf_counter)
        for _ in range(5)
    ]
    report("From the command to the window", f"{median(starts):.2f} s", "1.5")
    model, window = write_large_model(folder), MainWindow()
    window.show()
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    user = Driver(Waiting(), window)
    report("Opening the model", f"{elapsed(lambda: user.open(model)):.2f} s", "2")
    user.go_to("high_10_3")
    for label in ("Condition", "Id"):
        user.enter(label)
        typing(user, f"the field {label}")
    report("Showing the XML tab", f"{elapsed(lambda: user.place_cursor('mean_15_3 &gt; 100')):.2f} s")
    typing(user, "XML")
    drawing(user)
    report("Objects left for the cycle collector", f"{gc.collect():,}")
    window.session.workspace.models.clear()
    window.close()


def in_the_application(benchmark):
    """Run a benchmark, which takes a temporary folder, in an application that is set up as the command's is."""
    application = QApplication([])
    garbage_collection.exempt_loaded_modules()
    with tempfile.TemporaryDirectory() as name:
        os.environ["BAMSTUDIO_HOME"] = f"{name}/home"  # A new file beside the model would have it analysed again.
        benchmark(Path(name))
    application.quit()


if __name__ == "__main__":
    in_the_application(measure)
