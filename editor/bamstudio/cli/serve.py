"""The command `bamstudio serve` runs a model as a service."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
import msgspec

from bamstudio.cli import parameters
from bamstudio.cli.terminal import printable
from bamstudio.dashboard.layouts import saved_or_automatic
from bamstudio.errors import InputError, system_failure
from bamstudio.project.loading import load_project
from bamstudio.runtime.resources import require_trust
from bamstudio.service.changes.plan import Plan, UnclearChangeError
from bamstudio.validation.validator import require_valid
from bamstudio.workspace.output_kinds import BACKUP, STORE
from bamstudio.workspace.outputs import check_outputs


@click.command("serve")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=9763, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs a token.")
@click.option(
    "--store",
    metavar="PATH_OR_URL",
    envvar="BAMSTUDIO_STORE",
    help="An SQLite file or a PostgreSQL URL.  [default: BAMSTUDIO_STORE, or MODEL.store.sqlite]",
)
@click.option("--clock", type=click.Choice(["wall", "event"]), default="wall", show_default=True)
@click.option("--reorder-delay", type=parameters.DURATION, help="Hold events this long to put them in sequence.")
@parameters.set_option
@parameters.trust_option
@click.option("--dry-run", is_flag=True, help="Only print what starting would do to the store.")
@click.option("--rename", "renames", type=parameters.RENAME, multiple=True, help="Move what is stored to a new id.")
@click.option("--remove", "removals", metavar="OLD", multiple=True, help="Say that an id is gone, and not renamed.")
@click.option("--rebuild", is_flag=True, help="First work out the state anew from the stored events.")
@click.option("--accept-loss", is_flag=True, help="Go on although purged events or dropped values are missed.")
@click.option("--report-start", is_flag=True, hidden=True, help="Tell the editor, in JSON, how the start went.")
def command(report_start: bool, **options: Any) -> None:
    """Run a model as a service, until it is interrupted."""
    from bamstudio.service.api import Listening, Refusal

    def report(message: Listening | Refusal | Plan) -> None:
        if report_start:
            click.echo(b"\n" + msgspec.json.encode(message))  # A model's own code may have left a line open.

    def print_plan(plan: Plan) -> None:
        click.echo("\n".join(map(printable, plan.lines())))

    try:
        _serve(lambda address: report(Listening(address)), report if report_start else print_plan, **options)
    except (InputError, OSError) as failure:
        error = failure if isinstance(failure, InputError) else system_failure(failure)
        if isinstance(error, UnclearChangeError):
            report(error.plan)
        report(Refusal(error.message, str(error.file) if error.file else None, error.line, error.code))
        raise


def _serve(
    on_listening: Callable[[str], None],
    on_planned: Callable[[Plan], None],
    model: Path,
    port: int,
    host: str,
    store: str | None,
    clock: str,
    reorder_delay: timedelta | None,
    overrides: tuple[tuple[str, str], ...],
    trust_code: bool,
    dry_run: bool,
    renames: tuple[tuple[str, str], ...],
    removals: tuple[str, ...],
    rebuild: bool,
    accept_loss: bool,
) -> None:
    # SQLAlchemy and Flask are slow to import, and --help loads every command.
    from bamstudio.project.formats.service_settings import read_settings
    from bamstudio.service.opening import planned_start
    from bamstudio.service.options import ServiceOptions
    from bamstudio.service.server import serve
    from bamstudio.service.store.connecting import Store
    from bamstudio.service.tokens import read_tokens
    from bamstudio.service.writer import Writer

    tokens = read_tokens(os.environ)
    project = require_valid(load_project(model, dict(overrides), trust_code))
    require_trust(project)
    settings = read_settings(project)
    if reorder_delay is not None:
        settings = replace(settings, reorder_delay=reorder_delay)
    gadgets = saved_or_automatic(project)
    options = ServiceOptions(project, settings, gadgets, clock == "wall", rebuild, accept_loss, renames, removals)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", level=logging.INFO)
    database = Store(store or str(project.model.path.with_suffix(".store.sqlite")))
    if database.file:
        check_outputs([(database.file, STORE)], project)
        if database.file.is_file() and BACKUP.is_in(database.file, project):
            raise InputError("This is a backup. Make a store from it with bamstudio restore.", database.file)
    if dry_run:
        on_planned(planned_start(database, options))
    else:
        serve(Writer(database, options), host, port, tokens, on_listening)
