"""The command `bamstudio validate` prints the problems of models as text, JSON or SARIF."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from bamstudio.project.folders import model_files
from bamstudio.validation.other_files import problems_in_other_files
from bamstudio.validation.problems import Problem, Severity, errors_among, tally
from bamstudio.validation.validator import rule_help, rule_name, validate_file


@click.command("validate")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--format", "output_format", type=click.Choice(["text", "json", "sarif"]), default="text")
def command(models: tuple[Path, ...], output_format: str) -> None:
    """Print the problems of models, and of their dashboards, scenarios, columns.yaml and service.yaml.

    A folder stands for the models in it or, if it has none, for all those under it.
    """
    files = [file for path in models for file in model_files(path)]
    found = (problem for file in files for problem in validate_file(file, problems_in_other_files))
    problems = list(
        {str(problem): problem for problem in found}.values()
    )  # Models in one folder share their other files.
    if output_format == "text":
        for problem in problems:
            click.echo(problem)
        click.echo(f"{tally(problems)}.", err=True)
    elif output_format == "json":
        click.echo(json.dumps({"problems": [problem.as_record() for problem in problems]}, indent=1))
    else:
        click.echo(json.dumps(_sarif(problems), indent=1))
    raise SystemExit(1 if errors_among(problems) else 0)


def _sarif(problems: list[Problem]) -> dict[str, Any]:
    run = {
        "tool": {
            "driver": {
                "name": "BAM Studio",
                "rules": list(map(_sarif_rule, sorted({problem.code for problem in problems}))),
            }
        },
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(problem) for problem in problems],
    }
    return {"version": "2.1.0", "runs": [run]}


def _sarif_rule(code: str) -> dict[str, Any]:
    return {"id": code, "name": rule_name(code), "fullDescription": {"text": rule_help(code)}}


def _sarif_result(problem: Problem) -> dict[str, Any]:
    uri = problem.file.as_uri() if problem.file.is_absolute() else quote(problem.file.as_posix())
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": problem.line, "startColumn": problem.column}}
    return {
        "ruleId": problem.code,
        "level": "note" if problem.severity is Severity.NOTICE else problem.severity.value,
        "message": {"text": problem.message},
        "locations": [{"physicalLocation": place}],
    }
