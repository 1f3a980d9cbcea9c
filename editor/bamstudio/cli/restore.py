"""The command `bamstudio restore` makes a new store from a backup."""

from pathlib import Path

import click

from bamstudio.cli.backup import contents
from bamstudio.cli.notices import notify
from bamstudio.workspace.output_kinds import STORE
from bamstudio.workspace.outputs import check_outputs


@click.command("restore")
@click.argument("backup", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--store",
    required=True,
    metavar="PATH_OR_URL",
    envvar="BAMSTUDIO_STORE",
    help="A new SQLite file, or a PostgreSQL database without a store.  [default: BAMSTUDIO_STORE]",
)
def command(backup: Path, store: str) -> None:
    """Make a new store from a backup, in either kind of database."""
    from bamstudio.service.store.backups import restore  # SQLAlchemy is slow to import, and --help loads every command.
    from bamstudio.service.store.connecting import Store

    target = Store(store)
    check_outputs([(target.file, STORE)], None, [backup])
    notify(f"Restored {target.name}, {contents(restore(Store(str(backup.resolve()), is_only_read=True), target))}.")
