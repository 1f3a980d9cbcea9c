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
from bamstudio.dashboard.layouts import saved_or_automatic
from bamstudio.errors import InputError, system_failure
from bamstudio.project.loading import load_project
from bamstudio.runtime.resources import require_trust
from bamstudio.validation.validator import require_valid
from bamstudio.workspace.output_kinds import STORE
from bamstudio.workspace.outputs import check_outputs


@click.command("serve")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=9763, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs BAMSTUDIO_TOKEN.")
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
@click.option("--rebuild", is_flag=True, help="First work out the state anew from the stored events.")
@click.option("--accept-loss", is_flag=True, help="Rebuild although some events have been purged.")
@click.option("--report-start", is_flag=True, hidden=True, help="Tell the editor, in JSON, how the start went.")
def command(report_start: bool, **options: Any) -> None:
    """Run a model as a service, until it is interrupted."""
    from bamstudio.service.api import Listening, Refusal

    def report(message: Listening | Refusal) -> None:
        if report_start:
            click.echo(b"\n" + msgspec.json.encode(message))  # A model's own code may have left a line open.

    try:
        _serve(lambda address: report(Listening(address)), **options)
    except (InputError, OSError) as failure:
        error = failure if isinstance(failure, InputError) else system_failure(failure)
        report(Refusal(error.message, str(error.file) if error.file else None, error.line, error.code))
        raise


def _serve(
    on_listening: Callable[[str], None],
    model: Path,
    port: int,
    host: str,
    store: str | None,
    clock: str,
    reorder_delay: timedelta | None,
    overrides: tuple[tuple[str, str], ...],
    trust_code: bool,
    rebuild: bool,
    accept_loss: bool,
) -> None:
    # SQLAlchemy and Flask are slow to import, and --help loads every command.
    from bamstudio.project.formats.service_settings import read_settings
    from bamstudio.service.options import ServiceOptions
    from bamstudio.service.server import serve
    from bamstudio.service.store.connecting import Store
    from bamstudio.service.web.guards import TOKEN_VARIABLE
    from bamstudio.service.writer import Writer

    project = require_valid(load_project(model, dict(overrides), trust_code))
    require_trust(project)
    settings = read_settings(project)
    if reorder_delay is not None:
        settings = replace(settings, reorder_delay=reorder_delay)
    options = ServiceOptions(project, settings, saved_or_automatic(project), clock == "wall", rebuild, accept_loss)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", level=logging.INFO)
    store = store or str(project.model.path.with_suffix(".store.sqlite"))
    if "://" not in store and not Path(store).is_dir() and Path(store).parent.is_dir():  # `Store` refuses the others.
        check_outputs([(Path(store), STORE)], project)
    writer = Writer(Store(store), options)
    serve(writer, host, port, os.environ.get(TOKEN_VARIABLE, ""), on_listening)
