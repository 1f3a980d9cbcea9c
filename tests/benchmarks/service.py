"""The rate, memory and restart time of `bamstudio serve`. With --postgres, the store is a PostgreSQL of its own."""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import report, seconds_for
from tests.support import models
from tests.support.folders import SHARED
from tests.support.serving import Service, json_lines
from tests.support.summaries import MEMBERS, aggregate, kpi, kpis

BATCH = 1_000
TOOL = SHARED / "tools" / "atm.py"


def megabytes(service):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{service.process.pid}/status").read_text())[1]) / 1024


def restart_seconds(service):
    service.kill()
    return seconds_for(service.start, time.perf_counter)


def send(service, lines):
    """One producer, which waits for each answer."""
    while batch := "".join(islice(lines, BATCH)):
        service.post("/events", batch)


def rate(folder, new_store):
    log = folder / "atm.jsonl"
    log.write_bytes(subprocess.check_output([sys.executable, TOOL, "make", "1", "1000", "200"]))
    lines = [f'{{"id": "{number}", {line[1:]}\n' for number, line in enumerate(log.read_text().splitlines())]
    baseline, served = [], []
    for _ in range(3):
        replay = [sys.executable, TOOL, "replay", log]
        baseline.append(seconds_for(partial(subprocess.check_output, replay), time.perf_counter))
        service = Service(
            SHARED / "cases/atm/ATM.mm", folder / "log", "--clock", "event", "--store", new_store(), prelude="pass"
        ).start()
        began = time.perf_counter()
        send(service, iter(lines))
        service.stop()  # It publishes what is left.
        served.append(time.perf_counter() - began)
    report(f"atm.py replay, {len(lines):,} events", f"{len(lines) / median(baseline):,.0f} a second")
    report("Served, stored and published", f"{len(lines) / median(served):,.0f} a second")
    report("Share of the baseline", f"{median(baseline) / median(served):.3f}", "at least 0.1")


def short_lives():
    """Each case has three events and ends, while a thousand others are open."""
    start = datetime(2026, 1, 5, tzinfo=UTC)
    for case in count():
        about = {"time": (start + timedelta(seconds=case)).isoformat()}
        for type_, key in (("Open", case), ("Step", case - 500), ("Close", case - 1000)):
            yield json_lines([about | {"type": type_, "id": f"{case}{type_}", "data": {"id": str(key), "n": case % 7}}])


def growth(folder, new_store):
    model = models.write_model(folder, models.thing(*MEMBERS), more=kpis(kpi("mean", aggregate("avg", "n"))))
    service = Service(model, folder / "log", "--clock", "event", "--store", new_store(), prelude="pass")
    events, sent = short_lives(), 0
    for total in (100_000, 300_000, 900_000):
        service.kill()
        send(service.start(), islice(events, total - sent))
        sent = total
        report(
            f"After {total:,} events", f"{megabytes(service):.0f} MB, restart {restart_seconds(service):.2f} s", "flat"
        )
    service.stop()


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
        rate(folder, new_store)
        growth(folder, new_store)


if __name__ == "__main__":
    main()
