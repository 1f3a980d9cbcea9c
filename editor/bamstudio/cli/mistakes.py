"""This module carries out `bamstudio test --mutate`, which lists the planted mistakes that no test notices."""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import click

from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.cli.terminal import printable
from bamstudio.errors import counted
from bamstudio.project.folders import find_model, new_scenario_file
from bamstudio.scenarios.mutation.trials import FailedTests, Trial, trials_of
from bamstudio.scenarios.processes import ProjectSource
from bamstudio.scenarios.runner import ScenarioResult
from bamstudio.scenarios.scenario_file import read_scenario

_CLEAR_LINE = "\r\x1b[K"


def list_unnoticed(files: Iterable[Path], overrides: dict[str, str], trusts_code: bool, as_json: bool) -> int:
    """Try the tests in these files on the mutants of their models, print what they miss, and return the exit status."""
    trials: list[tuple[ProjectSource, Trial]] = []
    failed: list[ScenarioResult] = []
    for model, scenarios in _by_model(files).items():
        source = ProjectSource(model, None, overrides, trusts_code)
        with closing(trials_of(source, dict.fromkeys(scenarios))) as reports:
            for report in reports:
                _show_progress("")
                if isinstance(report, FailedTests):
                    failed = report.results
                    continue
                trials.append((source, report))
                if report.noticed_by is None and not as_json:
                    click.echo(printable(f"{model}:{report.line}:{report.column}: {report.sentence}"))
                    click.echo(printable(f"    {_command_line(_command(source, report))}"))
                _show_progress(printable(f"{model.name}: {(report.position + 1) / report.candidates:.0%}"))
        _show_progress("")
        if failed:
            break
    if as_json:
        click.echo(json.dumps(_as_data(trials, failed), indent=2))
    elif failed:
        for result in failed:
            click.echo(f"FAIL  {printable(result.name)}\n      {_failure(result)}")
    else:
        click.echo(f"{_noticed(trials):,} of {counted(len(trials), 'planted mistake')} noticed")
    if failed:
        click.echo("Mistakes are planted only in a model whose tests all pass.", err=True)
    return 1 if failed else 0


def _by_model(files: Iterable[Path]) -> dict[Path, list[Path]]:
    spellings: dict[Path, Path] = {}
    by_model = defaultdict(list)
    for file in files:
        model = find_model(read_scenario(file).model)
        tidy = Path(os.path.normpath(model))
        shown = tidy if tidy.resolve() == model.resolve() else model
        by_model[spellings.setdefault(model.resolve(), shown)].append(file)
    return by_model


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE + text, err=True, nl=False)


def _command(source: ProjectSource, trial: Trial) -> list[str]:
    """Return the command that writes a test for a mistake, into a new file beside the model."""
    file = new_scenario_file(source.path, trial.id, ())
    settings = (word for name, value in source.overrides.items() for word in ("--set", f"{name}={value}"))
    options = *settings, *["--trust-code"] * source.trusts_code
    return ["bamstudio", "test", str(source.path), "--generate", str(file), "--mistake", trial.id, *options]


def _command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _failure(result: ScenarioResult) -> str:
    return str(result.failure and result.failure.advised(COMMAND_ADVICE))


def _noticed(trials: list[tuple[ProjectSource, Trial]]) -> int:
    return sum(trial.noticed_by is not None for _, trial in trials)


def _as_data(trials: list[tuple[ProjectSource, Trial]], failed: list[ScenarioResult]) -> dict[str, object]:
    mistakes = [
        {
            "id": trial.id,
            "kind": trial.kind,
            "message": trial.sentence,
            "file": str(source.path),
            "line": trial.line,
            "column": trial.column,
            "element": trial.path,
            "noticed_by": trial.noticed_by,
            "never_ends": trial.never_ends,
            "command": _command(source, trial) if trial.noticed_by is None else None,
        }
        for source, trial in trials
    ]
    failures = [{"file": str(result.file), "name": result.name, "message": _failure(result)} for result in failed]
    return {"planted": len(trials), "noticed": _noticed(trials), "mistakes": mistakes, "failed_tests": failures}
