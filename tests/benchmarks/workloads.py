"""A workload is a model, a generator of its events, and the same monitor written directly in Python."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.measuring import cost_of
from tests.support.cash_traffic import MODEL, write_cash_log
from tests.support.folders import SHARED

RUN = "-m", "bamstudio", "run", "--format", "json"
_MACHINES = 1000
_PUBLISHED_TOOL = SHARED / "tools/atm.py"


class Workload(NamedTuple):
    title: str
    model: Path
    write_log: Callable[[Path, int], Path]
    """This writes a log of about so many events on 1,000 machines, and returns its path."""
    baseline: tuple
    """These arguments make Python replay a log, whose path follows them, without BAM Studio."""


def _write_published_log(path, count):
    with path.open("wb") as file:
        arguments = "make", "1", str(_MACHINES), str(count // _MACHINES)
        subprocess.run([sys.executable, _PUBLISHED_TOOL, *arguments], stdout=file, check=True)
    return path


CASH_MACHINES = Workload("The cash-machine example", MODEL, write_cash_log, ("-m", "tests.benchmarks.baseline"))
PUBLISHED_ATM = Workload(
    "IBM's published ATM model", SHARED / "cases/atm/ATM.mm", _write_published_log, (_PUBLISHED_TOOL, "replay")
)


def cost_of_run(log, model=MODEL):
    return cost_of(*RUN, model, log)


def available_workloads():
    """Yield our workload, and then the published one if ../shared has it. Print a heading before each."""
    print(f"{CASH_MACHINES.title}:", flush=True)
    yield CASH_MACHINES
    if PUBLISHED_ATM.model.exists() and _PUBLISHED_TOOL.exists():
        print(f"{PUBLISHED_ATM.title}:", flush=True)
        yield PUBLISHED_ATM
    else:
        print(f"{PUBLISHED_ATM.title} is left out, because it needs the folder ../shared.", flush=True)
