"""`bamstudio run --engine spark` beside the local engine, on the published ATM model. It needs ../shared.

Spark's processes do not report their time to their parents, so this counts that of the whole, idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import report
from tests.benchmarks.replay import make_log
from tests.support.folders import SHARED

ROUNDS = 3
ENGINES = ("local", "spark")


def machine_seconds():
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def cost(log, engine):
    """CPU time and elapsed time."""
    with tempfile.TemporaryDirectory() as results:
        options = "--engine", engine, "--results", results
        command = [sys.executable, "-m", "bamstudio", "run", SHARED / "cases/atm", log, *options]
        cpu, elapsed = machine_seconds(), time.monotonic()
        assert subprocess.run(command, capture_output=True).returncode in (0, 1)
        return machine_seconds() - cpu, time.monotonic() - elapsed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        logs = [make_log(Path(name, f"{each}.jsonl"), each) for each in (1, 2000)]
        small, large = (sum(1 for _ in log.open("rb")) for log in logs)
        # The engines take turns, so that a change in the machine's speed meets them both.
        rounds = [{engine: [cost(log, engine) for log in logs] for engine in ENGINES} for _ in range(ROUNDS)]
    net = [
        {engine: (long[0] - short[0]) / (large - small) * 1e6 for engine, (short, long) in each.items()}
        for each in rounds
    ]
    for engine in ENGINES:
        start_up, whole = (median(each[engine][at][1] for each in rounds) for at in (0, 1))
        report(f"{engine}: CPU time for an event, net of start-up", f"{median(each[engine] for each in net):.1f} µs")
        report(f"{engine}: elapsed for {small:,} and for {large:,} events", f"{start_up:.1f} s, {whole:.1f} s")
    report(
        "Spark's CPU time against the local engine's",
        f"{median(each['spark'] / each['local'] for each in net):.2f}",
        "at most 3",
    )
