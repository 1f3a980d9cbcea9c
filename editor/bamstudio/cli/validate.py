"""The command `bamstudio validate` prints the problems of models as text, JSON or SARIF."""

import json
from pathlib import Path

import click

from bamstudio.project.folders import model_files
from bamstudio.validation.other_files import problems_in_other_files
from bamstudio.validation.problems import errors_among, tally
from bamstudio.validation.sarif import sarif_log
from bamstudio.validation.validator import validate_file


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
        click.echo(json.dumps(sarif_log(problems), indent=1))
    raise SystemExit(1 if errors_among(problems) else 0)
