"""This benchmark compares `bamstudio run --engine spark` with the local engine, on the cash-machine example.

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
from tests.support.cash_traffic import MODEL, write_cash_log

SMALL, LARGE = 2_000, 2_000_000
ROUNDS = 3
ENGINES = ("local", "spark")


def machine_seconds():
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def cost(log, engine):
    """Return the CPU time and the elapsed time of one replay."""
    with tempfile.TemporaryDirectory() as results:
        options = "--engine", engine, "--results", results
        command = [sys.executable, "-m", "bamstudio", "run", MODEL, log, *options]
        cpu, elapsed = machine_seconds(), time.monotonic()
        subprocess.run(command, capture_output=True, check=True)
        return machine_seconds() - cpu, time.monotonic() - elapsed


def main():
    with tempfile.TemporaryDirectory() as name:
        logs = [write_cash_log(Path(name, f"{count}.jsonl"), count) for count in (SMALL, LARGE)]
        # The engines take turns, so that a change in the machine's speed meets them both.
        rounds = [{engine: [cost(log, engine) for log in logs] for engine in ENGINES} for _ in range(ROUNDS)]
    net = [
        {engine: (long[0] - short[0]) / (LARGE - SMALL) * 1e6 for engine, (short, long) in costs.items()}
        for costs in rounds
    ]
    for engine in ENGINES:
        start_up, whole = (median(costs[engine][at][1] for costs in rounds) for at in (0, 1))
        report(f"{engine}: CPU time for an event, net of start-up", f"{median(costs[engine] for costs in net):.1f} µs")
        report(f"{engine}: elapsed for {SMALL:,} and for {LARGE:,} events", f"{start_up:.1f} s, {whole:.1f} s")
    report(
        "Spark's CPU time against the local engine's",
        f"{median(costs['spark'] / costs['local'] for costs in net):.2f}",
    )


if __name__ == "__main__":
    main()
