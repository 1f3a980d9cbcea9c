"""This script prints the share of statements that the last run of pytest with --cov reached, for each package."""

from collections import Counter
from pathlib import Path

from coverage import Coverage

from environment import ROOT

_SOURCE = ROOT / "editor" / "bamstudio"


def main() -> None:
    coverage = Coverage(ROOT / ".coverage", config_file=ROOT / "pyproject.toml")
    coverage.load()
    statements, reached = Counter[str](), Counter[str]()
    for file in _SOURCE.rglob("*.py"):
        _, lines, _, missed, _ = coverage.analysis2(str(file))
        for name in (_package_of(file), "total"):
            statements[name] += len(lines)
            reached[name] += len(lines) - len(missed)
    print("== coverage, of the tests' own processes and the services that they fork")
    for name in [*sorted(statements.keys() - {"total"}), "total"]:
        print(f"{name:<16}{reached[name] / (statements[name] or 1):>7.1%} of {statements[name]:>6,} statements")


def _package_of(file: Path) -> str:
    first, *rest = file.relative_to(_SOURCE).parts
    return first if rest else "(top level)"


if __name__ == "__main__":
    main()
