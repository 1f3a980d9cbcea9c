"""This module prints a replay's notices on standard error."""

from functools import cache

import click

from bamstudio.errors import counted, quoted, suggestion
from bamstudio.project.loading import Project
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.folder import FAILED

_MAX_FAILURES_ECHOED = 10


def notify_of_failures(result: ReplayResult) -> None:
    for _, failure in zip(range(_MAX_FAILURES_ECHOED), result.failures, strict=False):
        click.echo(f"{failure.source}: {failure.reason}", err=True)
    if (rest := (result.counts[FAILED] if result.counts else len(result.failures)) - _MAX_FAILURES_ECHOED) > 0:
        click.echo(f"… and {counted(rest, 'more failure')}", err=True)


def notify_of_lost_events(result: ReplayResult, project: Project) -> None:
    """Print a notice if the input was empty, and one for each event type that the model ignored."""
    if not result.engine.fates.total():
        notify("The input holds no events.")
    for name, count in result.engine.unknown_types.items():
        what = f"the type {quoted(name)}" if name else "no type, and a root element that no inbound event names"
        catalog = project.catalog
        advice = "" if catalog.find(name) else suggestion(name or "", catalog.definitions.keys() - {name})
        notify(f"The model ignored {counted(count, 'event')} with {what}.{advice}")


@cache  # A log that turns out to need sorting is read twice.
def notify(message: str) -> None:
    """Print a notice on standard error, unless the same one has been printed already."""
    click.echo(message, err=True)
