"""This benchmark measures the event rate, the memory and the restart time of `bamstudio serve`.

The store is SQLite. With --postgres, it is a PostgreSQL server that the benchmark starts.
"""

import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from tests.benchmarks.measuring import report, seconds_for
from tests.benchmarks.workloads import available_workloads
from tests.support import models
from tests.support.serving import Service, json_lines
from tests.support.summaries import MEMBERS, aggregate, kpi, kpis

BATCH = 1_000
EVENTS = 200_000
TOTALS = (50_000, 150_000, 450_000)


def megabytes(service):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) / 1024


def restart_seconds(service):
    service.kill()
    return seconds_for(service.start, time.perf_counter)


def send(service, lines):
    """Post the lines in batches, and wait for each answer before sending the next."""
    while batch := "".join(islice(lines, BATCH)):
        service.post("/events", batch)


def rate(workload, folder, new_store):
    log = workload.write_log(folder / "events.jsonl", EVENTS)
    lines = [f'{{"id": "{number}", {line[1:]}\n' for number, line in enumerate(log.read_text().splitlines())]
    baseline, served = [], []
    for _ in range(3):
        replay = [sys.executable, *workload.baseline, log]
        baseline.append(seconds_for(partial(subprocess.check_output, replay), time.perf_counter))
        service = Service(
            workload.model, folder / "log", "--clock", "event", "--store", new_store(), prelude="pass"
        ).start()
        began = time.perf_counter()
        send(service, iter(lines))
        service.stop()  # It publishes what is left.
        served.append(time.perf_counter() - began)
    report(f"Plain Python, {len(lines):,} events", f"{len(lines) / median(baseline):,.0f} a second")
    report("Served, stored and published", f"{len(lines) / median(served):,.0f} a second")
    report("Share of the baseline", f"{median(baseline) / median(served):.3f}")


def short_lives():
    """Yield endless cases that end after three events. A thousand of them are open at any time."""
    start = datetime(2026, 1, 5, tzinfo=UTC)
    for case in count():
        about = {"time": (start + timedelta(seconds=case)).isoformat()}
        for type_, key in (("Open", case), ("Step", case - 500), ("Close", case - 1000)):
            yield json_lines([about | {"type": type_, "id": f"{case}{type_}", "data": {"id": str(key), "n": case % 7}}])


def growth(folder, new_store):
    model = models.write_model(folder, models.thing(*MEMBERS), more=kpis(kpi("mean", aggregate("avg", "n"))))
    service = Service(model, folder / "log", "--clock", "event", "--store", new_store(), prelude="pass")
    events, sent = short_lives(), 0
    for total in TOTALS:
        service.kill()
        send(service.start(), islice(events, total - sent))
        sent = total
        report(
            f"After {total:,} events", f"{megabytes(service):.0f} MB, restart {restart_seconds(service):.2f} s", "flat"
        )
    purge = {"to": "2026-01-06T12:00:00Z", "archive": True}
    for name, request in (
        ("/state", partial(download, service, "/state")),
        ("a purge", partial(service.post, "/purge", purge)),
    ):
        report(f"The slowest single event during {name}", f"{longest_wait(service, events, request):.2f} s")
    service.stop()


def download(service, path):
    with urlopen(service.url + path) as answer:
        while answer.read(1 << 20):
            pass


def longest_wait(service, events, request):
    """Send events one by one for as long as a request takes, and return the longest time that one of them took."""
    with ThreadPoolExecutor() as pool:
        answer, waits = pool.submit(request), []
        while not answer.done():
            waits.append(seconds_for(partial(service.post, "/events", next(events)), time.perf_counter))
            time.sleep(0.02)
    answer.result()
    return max(waits)


def main():
    with ExitStack() as stack:
        folder, numbers = Path(stack.enter_context(tempfile.TemporaryDirectory())), count()
        if "--postgres" in sys.argv:
            from tests.support.postgres import Postgres

            server = Postgres()
            stack.callback(server.remove)
            new_store = server.new_database
        else:
            new_store = (folder / f"{number}.sqlite" for number in numbers).__next__
        for workload in available_workloads():
            rate(workload, folder, new_store)
        print("Cases of three events:")
        growth(folder, new_store)


if __name__ == "__main__":
    main()
