"""This benchmark compares `bamstudio run` with plain Python and bytewax, and shows how it copes with longer logs."""

import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import cost_of, report
from tests.benchmarks.workloads import CASH_MACHINES, RUN, available_workloads, cost_of_run
from tests.support.cash_traffic import write_cash_log
from tests.support.results import assert_matches

EVENTS, MORE_EVENTS = 300_000, 1_200_000
ROUNDS = 5


def check_same_result(workload, log):
    """Stop unless the engine and the baseline agree, since their times would then say nothing."""
    actual, expected = (
        json.loads(subprocess.run([sys.executable, *arguments, log], capture_output=True).stdout)
        for arguments in ((*RUN, workload.model), workload.baseline)
    )
    assert_matches(actual, expected)
    report("The engine and plain Python give the same result", f"{len(actual['outbound']):,} alerts")


def compare(workload, log):
    programs = {
        "plain Python": partial(cost_of, *workload.baseline),
        "bamstudio run": partial(cost_of_run, model=workload.model),
    }
    if workload is CASH_MACHINES:
        if importlib.util.find_spec("bytewax"):
            programs["bytewax"] = partial(cost_of, "-m", "tests.benchmarks.baseline_on_bytewax")
        else:
            print("bytewax is left out, because it is not installed. The extra `benchmarks` has it.")
    # The programs take turns, so that a change in the machine's speed meets them all.
    rounds = [{name: program(log).seconds for name, program in programs.items()} for _ in range(ROUNDS)]
    for name in programs:
        ratio = median(seconds[name] / seconds["plain Python"] for seconds in rounds)
        figure = f"{median(seconds[name] for seconds in rounds):.1f} s, ratio {ratio:.2f}"
        report(f"{EVENTS:,} events, 1,000 machines: {name}", figure)


def scale(folder):
    start_up = cost_of_run(write_cash_log(folder / "none.jsonl", 0)).seconds
    for count in (EVENTS, MORE_EVENTS):
        log = write_cash_log(folder / "ordered.jsonl", count)
        cost = min(cost_of_run(log) for _ in range(2))
        microseconds = (cost.seconds - start_up) / count * 1e6
        report(f"{count:,} events in order", f"{microseconds:.1f} µs each, {cost.megabytes:.0f} MB")
    disordered = folder / "disordered.jsonl"
    with disordered.open("wb") as file, log.open("rb") as source:
        first = source.readline()
        shutil.copyfileobj(source, file)
        file.write(first)
    report(f"{MORE_EVENTS:,} events, sorted on disk", f"{cost_of_run(disordered).megabytes:.0f} MB")


def main():
    with tempfile.TemporaryDirectory() as name:
        # This comes first because a child's peak memory is never less than its parent's, which reading results raises.
        scale(Path(name))
        for workload in available_workloads():
            log = workload.write_log(Path(name) / "compared.jsonl", EVENTS)
            check_same_result(workload, log)
            compare(workload, log)


if __name__ == "__main__":
    main()
