"""The command `bamstudio backup` copies a service's store to a file."""

from pathlib import Path

import click

from bamstudio.cli.notices import notify
from bamstudio.errors import counted
from bamstudio.workspace.output_kinds import BACKUP, BACKUP_MARK
from bamstudio.workspace.outputs import check_outputs


@click.command("backup")
@click.argument("store", envvar="BAMSTUDIO_STORE")
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="The file to write.")
def command(store: str, output: Path) -> None:
    """Copy a store to a file, also while a service uses it.

    STORE is an SQLite file or a PostgreSQL URL. The default is the environment variable BAMSTUDIO_STORE.
    """
    from bamstudio.service.store.backups import back_up  # SQLAlchemy is slow to import, and --help loads every command.
    from bamstudio.service.store.connecting import Store

    source = Store(store, is_only_read=True)
    check_outputs([(output, BACKUP)], None, filter(None, [source.file]))
    notify(f"Wrote {output}, {contents(back_up(source, output, BACKUP_MARK))}.")


def contents(counts: dict[str, int]) -> str:
    return f"as of {counted(counts.get('inputs', 0), 'event')} and {counted(counts.get('alerts', 0), 'alert')}"
