"""What a replay says on standard error."""

from functools import cache

import click

from bamstudio.errors import counted, quoted, suggestion
from bamstudio.project.loading import Project
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.folder import FAILED

_MOST_FAILURES_ECHOED = 10


def notify_of_failures(outcome: ReplayResult) -> None:
    for _, failure in zip(range(_MOST_FAILURES_ECHOED), outcome.failures, strict=False):
        click.echo(f"{failure.source}: {failure.reason}", err=True)
    if (rest := (outcome.counts[FAILED] if outcome.counts else len(outcome.failures)) - _MOST_FAILURES_ECHOED) > 0:
        click.echo(f"… and {counted(rest, 'more failure')}", err=True)


def notify_of_lost_events(outcome: ReplayResult, project: Project) -> None:
    if not outcome.engine.fates.total():
        notify("The input holds no events.")
    for name, count in outcome.engine.unknown_types.items():
        what = f"the type {quoted(name)}" if name else "no type, and a root element that no inbound event names"
        catalog = project.catalog
        advice = "" if catalog.find(name) else suggestion(name or "", catalog.definitions.keys() - {name})
        notify(f"The model ignored {counted(count, 'event')} with {what}.{advice}")


@cache  # A log that turns out to need sorting is read twice.
def notify(message: str) -> None:
    click.echo(message, err=True)
