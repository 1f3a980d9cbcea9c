"""The option `bamstudio --self-test` checks an installation by driving the window on a copy of an example."""

import faulthandler
import os
import tempfile

import click

from bamstudio.ui.requirements import check_requirements
from bamstudio.workspace.user_folders import HOME_VARIABLE

_TIMEOUT_SECONDS = 180


def run_self_test() -> int:
    """Run the self-test in a temporary home folder, print each step, and return the exit status."""
    # Each step has its own timeout. This one ends the process with a traceback even if Qt never returns.
    faulthandler.dump_traceback_later(_TIMEOUT_SECONDS, exit=True)
    check_requirements()
    from bamstudio.ui.self_test import (
        StepError,
        passed_steps,
    )  # Importing Qt would fail before the check could say why.

    with tempfile.TemporaryDirectory(prefix="bamstudio-self-test-", ignore_cleanup_errors=True) as home:
        os.environ[HOME_VARIABLE] = os.environ["XDG_CACHE_HOME"] = home
        try:
            for line in passed_steps():
                click.echo(f"ok      {line}")
        except StepError as error:
            click.echo(f"FAILED  {error}", err=True)
            return 1
    click.echo("The self-test passed.")
    return 0
