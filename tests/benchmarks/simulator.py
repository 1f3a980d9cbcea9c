"""This benchmark plays 100,000 cash-machine events in the real window. Run it on a screen, or under xvfb-run."""

import os
import random
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio import garbage_collection
from bamstudio.replay.inputs import Feed
from bamstudio.ui.window import MainWindow
from tests.benchmarks.editor import Waiting, elapsed
from tests.benchmarks.measuring import report, seconds_for
from tests.benchmarks.workloads import cost_of_run
from tests.support.cash_traffic import MODEL, write_cash_log
from tests.support.driver import Driver

EVENTS = 100_000
ROUNDS = 3


def stalls_until(condition):
    stalls = [0]
    while not condition():
        time.sleep(0.002)
        stalls.append(seconds_for(QApplication.processEvents, time.perf_counter))
    return stalls


def peak_megabytes(process_id):
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def measure(user, log):
    simulation, stalls, shares, stops = user.window.simulation, [], [], []
    simulation.set_speed(None)
    for _ in range(ROUNDS):
        simulation.reset()
        simulation.play(Feed((log,)))
        stalls_until(lambda: simulation.snapshot.position > EVENTS // 4 and simulation.snapshot.is_busy)
        stops.append(elapsed(lambda: (simulation.play_or_pause(), stalls_until(lambda: simulation.is_idle))))
        simulation.reset()
        user.settle()
        of_run = seconds_for(partial(cost_of_run, log), time.perf_counter)
        start = time.perf_counter()
        simulation.play(Feed((log,)))
        stalls += stalls_until(lambda: simulation.is_idle and not simulation.is_playing)
        shares.append(of_run / (time.perf_counter() - start))
    report(f"Playing {simulation.snapshot.event_count:,} events", f"{median(shares):.2f} of the speed of run", "0.5")
    report("The window's longest stall", f"{max(stalls) * 1000:.0f} ms", "100")
    report("Pausing", f"{median(stops) * 1000:.0f} ms, at worst {max(stops) * 1000:.0f}", "200")
    positions = random.Random(1).sample(range(simulation.snapshot.moment_count), 30)
    jumps = [elapsed(lambda position=position: (simulation.seek(position), user.settle())) for position in positions]
    report("A jump on the timeline", f"{median(jumps) * 1000:.0f} ms, at worst {max(jumps) * 1000:.0f}", "300")
    window, engine = map(peak_megabytes, (os.getpid(), simulation.model_run.worker.process_id))
    report("Peak memory of the window and the engine", f"{window:.0f} + {engine:.0f} MB", "500")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BAMSTUDIO_HOME"] = folder
        log = write_cash_log(Path(folder) / "events.jsonl", EVENTS)
        application = QApplication([])
        garbage_collection.exempt_loaded_modules()  # as the command does
        window = MainWindow()
        window.show()
        QTest.qWaitForWindowExposed(window)
        user = Driver(Waiting(), window)
        user.open(shutil.copytree(MODEL.parent, Path(folder) / "atm"))
        window.modes.show_simulate()
        measure(user, log)
        window.close()
        application.quit()


if __name__ == "__main__":
    main()
