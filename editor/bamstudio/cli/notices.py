"""This module prints notices on standard error."""

import click

from bamstudio.cli.terminal import printable
from bamstudio.errors import counted
from bamstudio.replay.log_replay import ReplayResult
from bamstudio.replay.results.folder import FAILED

_MAX_FAILURES_ECHOED = 10


def notify_of_failures(result: ReplayResult) -> None:
    for _, failure in zip(range(_MAX_FAILURES_ECHOED), result.failures, strict=False):
        click.echo(f"{failure.source}: {failure.reason}", err=True)
    if (rest := (result.counts[FAILED] if result.counts else len(result.failures)) - _MAX_FAILURES_ECHOED) > 0:
        click.echo(f"… and {counted(rest, 'more failure')}", err=True)


def notify(*lines: object) -> None:
    for line in lines:
        click.echo(printable(str(line)), err=True)
