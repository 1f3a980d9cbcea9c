"""This benchmark explores a real log, BPI Challenge 2012, in the real window. Run it on a screen, or under xvfb-run."""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio import garbage_collection, native_threads
from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, elapsed
from tests.benchmarks.logs import COMMAND, PROMISE, XES, output_of
from tests.benchmarks.measuring import report
from tests.support.driver import Driver


class MemoryWatch(threading.Thread):
    """This thread samples the resident memory of this process and its children, and keeps the largest sum."""

    def __init__(self):
        super().__init__(daemon=True)
        self.peak = []

    def run(self):
        while True:
            self.peak = max(self.peak, resident_megabytes(), key=sum)
            time.sleep(0.05)

    def report(self, name):
        parts = " + ".join(f"{part:.0f}" for part in self.peak)
        report(name, f"{sum(self.peak):.0f} MB ({parts})", "600")


def resident_megabytes():
    children = (child for file in Path("/proc/self/task").glob("*/children") for child in file.read_text().split())
    pages = [int(Path(f"/proc/{process}/statm").read_text().split()[1]) for process in ("self", *children)]
    return [count * os.sysconf("SC_PAGE_SIZE") / 2**20 for count in pages]


def measure(user, project):
    memory, simulation = MemoryWatch(), user.window.simulation
    memory.start()

    def load():
        user.open(project)
        user.wait(lambda: simulation.snapshot.position and simulation.is_idle and not simulation.is_playing)

    report("Opening the project, until its dashboard is complete", f"{elapsed(load):.1f} s")
    memory.report("Peak memory so far")
    print(resident_megabytes())


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BAMSTUDIO_HOME"] = folder
        project = Path(sys.argv[1]) if sys.argv[1:] else Path(folder) / "loans"
        if not project.exists():
            output_of(*COMMAND, "import", XES, "-o", project, *PROMISE)
        application = QApplication([])
        garbage_collection.exempt_loaded_modules()  # as the command does
        native_threads.have_polars_return_memory()
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        QTest.qWaitForWindowExposed(window)
        measure(Driver(Waiting(), window), project)
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
