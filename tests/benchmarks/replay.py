"""`bamstudio run` on the published ATM model, beside plain Python and bytewax. It needs ../shared."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.measuring import cost_of, report
from tests.support.folders import SHARED

TOOL = SHARED / "tools/atm.py"
ROUNDS = 5
run = partial(cost_of, "-m", "bamstudio", "run", "--format", "json", SHARED / "cases/atm/ATM.mm")


def make_log(path, events_each):
    with path.open("wb") as file:
        subprocess.run([sys.executable, TOOL, "make", "1", "1000", str(events_each)], stdout=file, check=True)
    return path


def compare(log):
    rivals = {"plain Python": partial(cost_of, TOOL, "replay"), "bamstudio run": run}
    if importlib.util.find_spec("bytewax"):
        rivals["bytewax"] = partial(cost_of, "-m", "tests.benchmarks.atm_on_bytewax")
    else:
        print("bytewax is not installed; the extra `benchmarks` has it.")
    # The rivals take turns, so that a change in the machine's speed meets them all.
    rounds = [{name: rival(log).seconds for name, rival in rivals.items()} for _ in range(ROUNDS)]
    for name in rivals:
        ratio = median(each[name] / each["plain Python"] for each in rounds)
        figure = f"{median(each[name] for each in rounds):.1f} s, ratio {ratio:.2f}"
        report(f"300,000 events, 1,000 machines: {name}", figure, "at most 1.5" * (name == "bamstudio run"))


def scale(folder, log):
    start_up = run(make_log(folder / "none.jsonl", 0)).seconds
    long_log = make_log(folder / "long.jsonl", 1200)
    disordered = folder / "disordered.jsonl"
    with disordered.open("wb") as file, long_log.open("rb") as source:
        first = source.readline()
        source.readline()
        shutil.copyfileobj(source, file)
        file.write(first)
    for name, file, count in (("300,000", log, 0.3), ("1,200,000", long_log, 1.2)):
        cost = min(run(file) for _ in range(2))
        report(f"{name} events in order", f"{(cost.seconds - start_up) / count:.1f} µs each, {cost.megabytes:.0f} MB")
    report("1,200,000 events, sorted on disk", f"{run(disordered).megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        usual_log = make_log(Path(name) / "usual.jsonl", 300)
        compare(usual_log)
        scale(Path(name), usual_log)
