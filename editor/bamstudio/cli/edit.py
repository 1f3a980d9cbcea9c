"""The command `bamstudio [PATH]` opens the editor."""

from pathlib import Path

import click

from bamstudio.ui.requirements import check_requirements


@click.command("edit")
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
def command(path: Path | None) -> None:
    """Open the editor. The word `edit` may be left out."""
    check_requirements()
    from bamstudio.ui.application import run_editor  # Importing Qt would fail before the check could say why.

    raise SystemExit(run_editor(path))
