"""These are the measurements of the benchmark `explore`."""

import os
import shutil
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio import garbage_collection, native_threads
from bamstudio.explore.filters import CaseFilter, HasValue, InRange, PassesThrough, StartedBetween
from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, elapsed
from tests.benchmarks.logs import COMMAND, PROMISE, XES, output_of
from tests.benchmarks.measuring import report
from tests.support.driver import Driver

CONDITIONS = [
    PassesThrough("A_DECLINED"),
    PassesThrough("O_SENT", "W_Completeren aanvraag"),
    HasValue("A_ACCEPTED_in_time/verdict", ("met",)),
    InRange("last_case_AMOUNT_REQ", 10_000, None),
    StartedBetween(datetime(2012, 1, 1, tzinfo=UTC), datetime(2012, 2, 1, tzinfo=UTC)),
]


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


def until_shown(user, action):
    """Return the seconds from an action until the run has answered and the window is painted."""
    simulation = user.window.simulation

    def act():
        action()
        QApplication.processEvents()
        user.wait(lambda: simulation.is_idle and not (simulation.is_playing or simulation.is_out_of_date))

    return elapsed(act)


def filtering(user, name):
    """Set each filter and clear it again, twice."""
    explorer = user.window.modes.explorer
    filters = [CaseFilter(conditions=conditions) for condition in CONDITIONS * 2 for conditions in ((condition,), ())]
    times = [until_shown(user, partial(explorer.set_filter, case_filter)) for case_filter in filters]
    report(
        f"A change of filter, {name}", f"median {median(times) * 1000:.0f} ms, at worst {max(times) * 1000:.0f}", "300"
    )


def scrolling(user, table):
    """Scroll through all cases, a screenful at each frame of 1/60 s."""
    bar, frames, blank = table.verticalScrollBar(), [], 0
    for top in range(0, bar.maximum(), bar.pageStep()):
        frames.append(elapsed(partial(bar.setValue, top)))
        blank += table.rows[top] is None
        time.sleep(max(0, 1 / 60 - frames[-1]))
    figure = f"median {median(frames) * 1000:.0f} ms, 95% within {quantiles(frames, n=20)[-1] * 1000:.0f}"
    report(f"A frame of scrolling {len(table.rows):,} cases", figure, "33")
    report("Frames whose rows had not come yet", f"{blank} of {len(frames)}")


def measure(user, project):
    memory, modes, simulation = MemoryWatch(), user.window.modes, user.window.simulation
    memory.start()
    opening = until_shown(user, lambda: (user.open(project), user.wait(lambda: simulation.snapshot.position)))
    report("Opening the project, until its dashboard is complete", f"{opening:.1f} s")
    report("The first map", f"{until_shown(user, modes.show_explore):.1f} s", "2")
    explore = modes.explore
    assert explore.map.canvas.drawing
    filtering(user, "on the map")
    for name, view in (("Variants", explore.variants), ("Causes", explore.causes), ("Cases", explore.cases)):
        report(f"Opening {name}", f"{until_shown(user, partial(explore.tabs.setCurrentWidget, view)):.1f} s")
        filtering(user, f"in {name}")
    scrolling(user, explore.cases.table)
    until_shown(user, modes.show_dashboard)
    filtering(user, "on the dashboard")
    memory.report("Peak memory of all processes")

    def change_limit():
        user.fill(modes.dashboard.parameters.field, "2 days")
        user.press("Return")

    report("A changed limit, until its figures show", f"{until_shown(user, change_limit):.1f} s")
    memory.report("Peak memory, with that replay")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BAMSTUDIO_HOME"] = folder
        project = Path(folder) / "loans"
        if sys.argv[1:]:  # A project that was imported before saves half a minute.
            shutil.copytree(sys.argv[1], project)
        else:
            output_of(*COMMAND, "import", XES, "-o", project, *PROMISE)
        application = QApplication([])
        garbage_collection.exempt_loaded_modules()  # as the command does
        native_threads.have_polars_return_memory()
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        QTest.qWaitForWindowExposed(window)
        measure(Driver(Waiting(), window), project)
        window.simulation.close()
        application.quit()
