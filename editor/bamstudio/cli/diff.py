"""The command `bamstudio diff` prints the differences between two models."""

import json
from pathlib import Path

import click

from bamstudio.cli.terminal import printable
from bamstudio.comparison.changes import Comparison
from bamstudio.errors import counted
from bamstudio.project.loading import load_model


@click.command("diff")
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
@click.option("--exit-code", is_flag=True, help="Exit with 1 when the models differ.")
def command(old: Path, new: Path, output_format: str, exit_code: bool) -> None:
    """Print what differs between two models, element by element."""
    changes = Comparison(load_model(old).root, load_model(new).root).changes
    if output_format == "json":
        records = [
            {
                "what": change.what,
                "how": change.how,
                "old": change.old,
                "new": change.new,
                "element": change.element.path,
            }
            for change in changes
        ]
        click.echo(json.dumps({"changes": records}, indent=1))
    else:
        for change in changes:
            sides = (f"    {sign} {text}" for sign, text in (("-", change.old), ("+", change.new)) if text)
            click.echo("\n".join(map(printable, (str(change), *sides))))
        click.echo(f"{counted(len(changes), 'difference')}." if changes else "No differences.", err=True)
    raise SystemExit(1 if changes and exit_code else 0)
