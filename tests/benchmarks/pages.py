"""This benchmark measures the web pages of a service with 150,000 cases, and what ten open pages cost its intake.

It runs once with nearly all cases evicted, and once with all of them active. `--cases N` chooses another size.
"""

import os
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median

from tests.benchmarks.measuring import report
from tests.benchmarks.service import send
from tests.support.folders import ROOT
from tests.support.serving import Service, json_lines

CASES = int(sys.argv[sys.argv.index("--cases") + 1]) if "--cases" in sys.argv else 150_000
ROUNDS, ROUND_SECONDS, REFRESH_SECONDS = 4, 15, 5
PAGES = (
    "/",
    "/",
    "/",
    "/?is.priority=urgent",
    "/?is.solution/verdict=violated",
    "/?from=2026-02-01&to=2026-02-28",
    "/?through=customer+asked&min.work_time=4h",
    "/cases",
    "/cases?is.reply/verdict=violated&sort=@duration",
    "/inbox",
)
COUNTING = "still being counted"


def tickets():
    """Yield the endless events of tickets that start a minute apart. About a thousand are open at any time."""
    random, start, later = Random(1), datetime(2026, 1, 5, tzinfo=UTC), {}
    for minute in count():
        steps, at = ["Replied", *["Customer_Asked", "Customer_Answered"] * (random.random() < 0.3), "Solved"], minute
        for step in steps:
            at += 1 + int(random.expovariate(1 / (60 if step == "Replied" else 600)))
            later.setdefault(at, []).append((step, {"ticket": f"T-{minute}"}))
        opened = "Opened", {"ticket": f"T-{minute}", "priority": "urgent" if random.random() < 0.2 else "usual"}
        time_text = (start + timedelta(minutes=minute)).isoformat()
        for type_, data in (opened, *later.pop(minute, ())):
            yield json_lines([{"type": type_, "time": time_text, "id": f"{data['ticket']}{type_}", "data": data}])


def write_model(folder, ends_cases):
    shutil.copytree(ROOT / "models" / "service-desk", folder)
    model = folder / "ServiceDesk.mm"
    if not ends_cases:
        model.write_text(model.read_text().replace('terminateContext="true"', ""))
    return model


def children(service):
    tasks = Path(f"/proc/{service.pid}/task").glob("*/children")
    return [child for file in tasks for child in file.read_text().split()]


def cpu_seconds(process):
    return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def megabytes(process):
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def until_counted(service, path, waits):
    """Load a page until it has its figures, add the time of each load to `waits`, and return the time of all."""
    began = time.perf_counter()
    while COUNTING in load(service, path, waits):
        time.sleep(0.2)
    return time.perf_counter() - began


def load(service, path, waits):
    began = time.perf_counter()
    status, page = service.request("GET", path, headers={"Accept": "text/html"})
    waits.append(time.perf_counter() - began)
    assert status == 200, page
    return page


def keep_open(service, path, delay, stop, waits):
    while not stop.wait(delay):
        load(service, path, waits)
        delay = REFRESH_SECONDS


def intake(service, events):
    """Send events for one round, and return how many were taken in a second, and in a second of the service's CPU."""
    began, cpu, sent = time.perf_counter(), cpu_seconds(service.pid), 0
    while time.perf_counter() < began + ROUND_SECONDS:
        send(service, islice(events, 1000))
        sent += 1000
    return sent / (time.perf_counter() - began), sent / (cpu_seconds(service.pid) - cpu)


def intake_with_readers(service, events, waits):
    stop = threading.Event()
    with ThreadPoolExecutor(len(PAGES)) as pool:
        readers = [
            pool.submit(keep_open, service, path, number * REFRESH_SECONDS / len(PAGES), stop, waits)
            for number, path in enumerate(PAGES)
        ]
        try:
            return intake(service, events)
        finally:
            stop.set()
            for reader in readers:
                reader.result()


def until_idle(service):
    """Wait until the service and its children have finished their counting, so that the next round has none of it."""
    before, processes = -1, [service.pid, *children(service)]
    while (used := sum(map(cpu_seconds, processes))) > before + 0.2:
        before = used
        time.sleep(2)


def catch_up(service):
    """Load the pages until they are current, so that a round with readers does not pay for the round before it."""
    while any(" ago." in load(service, path, []) for path in PAGES[2:4]):
        time.sleep(1)
    until_idle(service)


def measure(service, events):
    waits = []
    for name, path in (("dashboard", PAGES[0]), ("filter", PAGES[3])):
        report(f"Until the first {name} after a start is counted", f"{until_counted(service, path, waits):.1f} s")
    firsts = [until_counted(service, path, waits) for path in PAGES[4:9]]
    report("Until another filter or list is counted", f"median {median(firsts):.1f} s, longest {max(firsts):.1f} s")
    report("The slowest page meanwhile", f"{max(waits):.2f} s", "1")
    waits, alone, watched = [], [], []
    for _ in range(ROUNDS):
        catch_up(service)
        watched.append(intake_with_readers(service, events, waits))
        catch_up(service)
        alone.append(intake(service, events))
    report("A page during intake", f"median {median(waits):.2f} s, longest {max(waits):.2f} s", "1")
    for place, name in enumerate(("a second", "a second of the service's CPU")):
        shares = [with_pages[place] / without[place] for with_pages, without in zip(watched, alone, strict=True)]
        report(f"Events {name}, with no page open", f"{median(own[place] for own in alone):,.0f}")
        report("The share of that with ten pages open", f"{median(shares):.2f}", "0.9")
    report("Memory of the service", f"{megabytes(service.pid):.0f} MB")
    report("Memory of the process for filters", f"{sum(map(megabytes, children(service))):.0f} MB")


def main():
    for name, ends_cases in (("evicted", True), ("active", False)):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{CASES:,} cases, {name}:")
            model, events = write_model(Path(folder) / "desk", ends_cases), tickets()
            service = Service(model, Path(folder) / "log", "--clock", "event", prelude="pass")
            try:
                send(service.start(), islice(events, int(CASES * 3.6)))
                service.stop()
                measure(service.start(), events)
            finally:
                service.kill()


if __name__ == "__main__":
    main()
