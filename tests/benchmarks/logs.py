"""This benchmark imports and replays a real log, BPI Challenge 2012, and compares the replay with plain Python."""

import csv
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import cost_of, report
from tests.support.folders import SHARED, replace_in

TOOL, XES = SHARED / "tools/loans.py", SHARED / "logs/bpic2012.xes.gz"
PROMISE = "--within", "A_ACCEPTED", "P1D", "A_SUBMITTED"
COMMAND = "-m", "bamstudio"
ROUNDS = 5
COPIES = 10


def output_of(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True, text=True).stdout


def time_import(name, log, project):
    cost = cost_of(*COMMAND, "import", log, "-o", project, *PROMISE)
    report(f"bamstudio import, {name}", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


def check_same_result(project, table):
    """Stop unless the engine and the baseline agree, since their times would then say nothing."""
    cases, in_time = output_of(TOOL, "replay", table).split()
    cube = "--cube", "Case", "--by", "A_ACCEPTED_in_time/verdict", "--format", "csv"
    _, *rows = csv.reader(output_of(*COMMAND, "run", project, table, *cube).splitlines())
    counts = {verdict: int(count) for verdict, count, *_ in rows}
    assert (sum(counts.values()), counts["met"]) == (int(cases), int(in_time)), counts
    report("The engine and plain Python give the same result", f"{int(in_time):,} of {int(cases):,} in time")


def compare(project, table):
    programs = {
        "plain Python": (TOOL, "replay", table),
        "bamstudio run, as JSON": (*COMMAND, "run", project, table, "--format", "json"),
        "bamstudio run, as text": (*COMMAND, "run", project, table),
    }
    # The programs take turns, so that a change in the machine's speed meets them all.
    rounds = [{name: cost_of(*arguments).seconds for name, arguments in programs.items()} for _ in range(ROUNDS)]
    for name in programs:
        ratio = median(seconds[name] / seconds["plain Python"] for seconds in rounds)
        figure = f"{median(seconds[name] for seconds in rounds):.1f} s, ratio {ratio:.2f}"
        report(name, figure, "at most 3" * (name != "plain Python"))


def write_copies(table, path):
    """Write the table's rows several times, each time with other case ids, which are in its first column."""
    with path.open("w") as file:
        for copy in range(COPIES):
            with table.open() as rows:
                header = next(rows)
                file.write("" if copy else header)
                file.writelines(f"{copy}-{row}" for row in rows)
    return path


def without_instances(project, folder):
    """Return a copy of the project whose filter rejects every event, so that only the reader takes memory."""
    shutil.copytree(project, folder)
    [model] = folder.glob("*.mm")
    replace_in(model, "step/extendedData/case != ''", "step/extendedData/case = ''")
    return folder


def scale(project, table, folder):
    reader_only = without_instances(project, folder / "filtered")
    for name, log in (("The table", table), (f"{COPIES} times the table", write_copies(table, folder / "copies.csv"))):
        whole, reader = (cost_of(*COMMAND, "run", model, log, "--format", "json") for model in (project, reader_only))
        report(f"{name}: the whole run", f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB")
        report(f"{name}: with no instances", f"{reader.megabytes:.0f} MB")


def main():
    if not (TOOL.exists() and XES.exists()):
        sys.exit("This benchmark needs the folder ../shared.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table, project = folder / "loans.csv", folder / "loans"
        output_of(TOOL, "csv", table)
        time_import("as a table", table, project)
        time_import("as XES", XES, folder / "from-xes")
        check_same_result(project, table)
        compare(project, table)
        scale(project, table, folder)


if __name__ == "__main__":
    main()
