"""`bamstudio --self-test`"""

import faulthandler
import os
import tempfile

import click

from bamstudio.ui.requirements import check_requirements
from bamstudio.workspace.user_folders import HOME_VARIABLE

_MOST_SECONDS = 180


def run_self_test() -> int:
    # Each step gives up by itself. This ends the process, and shows where, even if Qt never returns.
    faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)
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
