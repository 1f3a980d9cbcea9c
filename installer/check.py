"""This script sets up .venv if need be, and runs the linters and the tests. Its arguments go to pytest."""

import os
import subprocess
import sys

from environment import ROOT, prepare, tool

PROCESSES = min((os.cpu_count() or 1) + 1, 8)  # One more than the cores, since many tests wait for a server.
CHECKS = {
    "ruff": [tool("python"), "-m", "ruff", "check", "."],
    "formatting": [tool("python"), "-m", "ruff", "format", "--check", "."],
    "mypy": [tool("python"), "-m", "mypy"],
    "import-linter": [tool("lint-imports")],
    "pytest": [
        tool("python"),
        "-m",
        "pytest",
        f"--numprocesses={PROCESSES}",
        "--dist=worksteal",
        *sys.argv[1:],
    ],
}

if __name__ == "__main__":
    prepare(with_developer_tools=True)
    failed = []
    for name, command in CHECKS.items():
        print(f"== {name}", flush=True)
        if subprocess.call(command, cwd=ROOT):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
