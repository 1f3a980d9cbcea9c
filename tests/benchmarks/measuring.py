"""These helpers measure and print for the benchmarks, which assert no time. Run a benchmark with `python -m`."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost_of(*arguments):
    """Run Python with these arguments, and return its CPU time and its peak memory."""
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"This failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def seconds_for(work, clock=time.process_time):
    start = clock()
    work()
    return clock() - start


def report(name, figure, target=""):
    print(f"{name:<62}{figure:<34}{target}", flush=True)
